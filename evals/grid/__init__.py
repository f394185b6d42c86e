"""`eval grid`: how long a prompt a reader really uses, wherever the evidence lies."""

import dataclasses
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from statistics import median
from typing import Any

from pincite.evals.grid.haystack import REPLY_TOKENS
from pincite.evals.grid.summary import effective_length, in_words, table
from pincite.evals.grid.tasks import TASKS
from pincite.evals.grid.trials import GridConfig, Reading, each_read, layouts, trials_of
from pincite.evals.report import write_report
from pincite.evals.run import Run, server_errors
from pincite.pipeline import Models, PinciteError
from pincite.pipeline.files import Outputs
from pincite.pipeline.models.hub import revision
from pincite.pipeline.models.lengths import Measured, save_length
from pincite.readers.window import Overflow, Scaling, Window

__all__ = ["TASKS", "GridConfig", "grid"]

_TIMES = ("seconds_to_first_token", "seconds_per_output_token", "seconds_per_cached_question")


@server_errors()
def grid(
    folder: str | Path,
    models: Models,
    design: GridConfig | None = None,
    *,
    methods: Sequence[str] = (),
    threshold: float = 0.8,
    seed: int = 0,
    save: bool = False,
    replace: bool = False,
) -> dict[str, Any]:
    """Write report.json and report.html to the folder, and return the report. `methods` may hold "none"."""
    design = design or GridConfig()
    run = Run(Path(folder), models, seed, Outputs("eval grid", design.filler, replace))
    window: Window | None = getattr(models.reader, "window", None)
    if methods and not window:
        raise PinciteError("a server's scaling is fixed at its launch; leave out --scaling")
    if save and set(methods) == {"none"}:
        raise PinciteError("a length is saved for the scaling that answers use: yarn, linear or ntk")
    methods = list(dict.fromkeys(methods)) or [models.scaling]
    _, unscaled = layouts(design, run)
    readings = [
        dataclasses.replace(each, method=method, scaling=_scaling(window, method, each.haystack.tokens))
        for each in unscaled
        for method in methods
    ]
    for _ in each_read(readings, run):
        pass
    trials = [trial for reading in readings for trial in trials_of(reading, run)]
    by_method = {method: [trial for trial in trials if trial["scaling"] == method] for method in methods}
    found = {method: effective_length(by_method[method], threshold) for method in methods}
    report = {
        "recommendation": " ".join(in_words(method, found[method], design.lengths) for method in methods),
        "threshold": threshold,
        "design": dataclasses.asdict(design) | {"filler": [path.name for path in design.filler]},
        "haystacks": len({reading.key(run) for reading in readings}),
        "effective_length": {method: dataclasses.asdict(each) for method, each in found.items()},
        "effective_length_by_task": {
            method: {
                task: dataclasses.asdict(
                    effective_length([t for t in by_method[method] if t["task"] == task], threshold)
                )
                for task in design.tasks
            }
            for method in methods
        },
        "cells": table(trials, "scaling", "distractors", "position", "length"),
        "by_task": table(trials, "scaling", "task", "length"),
        "by_length": table(trials, "scaling", "length"),
        "latency": list(_latency(readings, run)),
        "trials": trials,
        "run": run.provenance(["reader"]),
    }
    for method in (each for each in methods if save and each != "none"):
        measured = Measured(
            length=found[method].length or 0,
            tested=list(design.lengths),
            tasks=list(design.tasks),
            threshold=threshold,
            revision=revision(models.name("reader")),
        )
        path = save_length(models.name("reader"), method, measured)
        models.progress.note(f"The length under {method} is saved in {path}.")
        if measured.length == design.lengths[-1] < models.profile.prompt_budget:
            models.progress.note(f"No longer one was tested, so auto now reads at most {measured.length:,} tokens.")
    return write_report("grid", report, run)


def _scaling(window: Window | None, method: Any, length: int) -> Scaling | None:
    """As an answer would be scaled. None leaves it to the reader, which refuses what it cannot hold."""
    if window is None or length + REPLY_TOKENS <= window.native:
        return None
    if method == "none":
        return dataclasses.replace(window.shipped, window=length + REPLY_TOKENS)
    try:
        return window.choose(length, REPLY_TOKENS, method)
    except Overflow:
        return None


def _latency(readings: Sequence[Reading], run: Run) -> Iterator[dict[str, Any]]:
    def cell(reading: Reading) -> tuple[str, int]:
        return reading.method, reading.length

    for (method, length), alike in groupby(sorted(readings, key=cell), cell):
        results = [run.get(reading.key(run)) for reading in alike]
        times = {name: [each[name] for each in results if each.get(name) is not None] for name in _TIMES}
        yield {"scaling": method, "length": length} | {k: median(v) if v else None for k, v in times.items()}
