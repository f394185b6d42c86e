"""`eval scaling`: what each way of stretching positions costs on short prompts, and gains on long ones."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from pincite.evals.grid.haystack import REPLY_TOKENS, Haystacks, prompt_for
from pincite.evals.grid.summary import table
from pincite.evals.grid.trials import GridConfig, Reading, each_read, held_at, layouts, trials_of
from pincite.evals.report import NAMES, write_report
from pincite.evals.run import Run
from pincite.evals.statistics import Bootstrap
from pincite.pipeline import DoesNotFit, Models, PinciteError
from pincite.pipeline.files import Outputs
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.prefixes import shared_length
from pincite.readers.window import Overflow, Scaling

METHODS = ("none", "linear", "ntk", "yarn")
_TASKS = ("needle", "similar-keys", "several-values")
_TARGET, _SHORT_PREFIX = 256, 512  # Tokens.


def compare_scalings(
    folder: str | Path,
    models: Models,
    *,
    factor: float = 2,
    short: int | None = None,
    long: int | None = None,
    samples: int = 2,
    filler: Sequence[Path] = (),
    seed: int = 0,
    replace: bool = False,
) -> dict[str, Any]:
    """Write report.json and report.html to the folder, and return the report."""
    run = Run(Path(folder), models, seed, Outputs("eval scaling", filler, replace))
    reader = models.reader
    if not isinstance(reader, EmbeddedReader) or not reader.window.extendable:
        raise PinciteError("scalings can be compared only on an embedded reader with unscaled rotary positions")
    native = reader.window.native
    window = int(reader.window.native * factor)
    short = short or min(1_500, native - REPLY_TOKENS)
    long = long or min(int(1.25 * native), window - _TARGET)
    if not short <= native < long <= window - _TARGET:
        raise PinciteError(f"--short must be at most {native:,}, and --long from there to {window - _TARGET:,}")
    design = GridConfig((short, long), distractors=(0,), tasks=_TASKS, samples=samples, filler=tuple(filler))
    haystacks, unscaled = layouts(design, run, turns=1)
    readings = [
        dataclasses.replace(each, method=method, scaling=Scaling(method, 1 if method == "none" else factor, window))
        for each in unscaled
        for method in METHODS
    ]
    longest = {each.method: each for each in readings}
    for reading in each_read(readings, run):
        if longest[reading.method] is reading:
            _losses(reading, haystacks, reader, run)
    trials = [trial for reading in readings for trial in trials_of(reading, run)]
    loss = {method: _losses(reading, haystacks, reader, run) for method, reading in longest.items()}
    right = {
        (method, length): [(t["right"], 1) for t in trials if (t["scaling"], t["length"]) == (method, length)]
        for method in METHODS
        for length in (short, long)
    }
    bootstrap = Bootstrap(range(design.facts), seed)
    gains = [
        {"scaling": method, "length": length}
        | dataclasses.asdict(bootstrap.difference(right[method, length], right["none", length]))
        for method, length in right
        if method != "none"
    ]
    report = {
        "recommendation": _recommend(right, bootstrap, short, long),
        "factor": factor,
        "native": native,
        "design": dataclasses.asdict(design) | {"filler": [path.name for path in design.filler]},
        "by_length": table(trials, "scaling", "length"),
        "against_none": gains,
        "loss": loss,
        "trials": trials,
        "run": run.provenance(["reader"]),
    }
    return write_report("scaling", report, run)


def _losses(reading: Reading, haystacks: Haystacks, reader: EmbeddedReader, run: Run) -> dict[str, Any]:
    """On the filler that follows the haystack, after all of the haystack and after its last tokens alone."""
    key, text = run.key("loss", reading.key(run)), reading.haystack.text
    if run.get(key) is None:
        lines = haystacks.filler(len(text) + 12 * _TARGET)
        following = "\n".join(lines[reading.haystack.filler_lines :])
        asked, longer = (reader.tokens.of_prompt(prompt_for(each, "")) for each in (text, f"{text} x"))
        prefix = asked[: shared_length(asked, longer)]
        target = reader.tokens.of_text(f"\n{following}")[:_TARGET]
        try:
            with held_at(reader, reading.scaling):
                losses = [reader.losses(each + target, len(target)) for each in (prefix, prefix[-_SHORT_PREFIX:])]
        except Overflow as overflow:
            raise DoesNotFit(str(overflow)) from None
        figures = [
            {"prefix_tokens": tokens, "loss": mean(each), "standard_error": stdev(each) / len(each) ** 0.5}
            for tokens, each in zip((len(prefix), min(len(prefix), _SHORT_PREFIX)), losses, strict=True)
        ]
        run.put(key, {"target_tokens": len(target), "long": figures[0], "short": figures[1]})
    return dict(run.get(key))


def _recommend(right: dict[tuple[str, int], list[tuple[Any, int]]], bootstrap: Bootstrap, short: int, long: int) -> str:
    best = max(reversed(METHODS), key=lambda method: (sum(r for r, _ in right[method, long]), method == "none"))
    gain, cost = (bootstrap.difference(right[best, length], right["none", length]) for length in (long, short))
    if gain.low <= 0:
        return f"Too few questions to tell: no method is surely better than the unscaled model at {long:,} tokens."
    level = [m for m in METHODS[1:] if m != best and bootstrap.difference(right[best, long], right[m, long]).low <= 0]
    advice = (
        f"Past the native window use {NAMES[best]}: against no scaling it gains {100 * gain.value:.0f} points at"
        f" {long:,} tokens, and changes accuracy by {100 * cost.value:+.0f} at {short:,}"
    )
    if level:
        advice += f"; there are too few questions to tell it from {' or '.join(NAMES[method] for method in level)}"
    return f"{advice}."
