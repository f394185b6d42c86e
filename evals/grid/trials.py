"""Read the haystacks of a design, many questions to each."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from pincite.evals.grid.filler import filler_sentences
from pincite.evals.grid.haystack import REPLY_TOKENS, Haystack, Haystacks, prompt_for
from pincite.evals.grid.tasks import MAX_DISTRACTORS, MAX_PROBES, TASKS, Probe, make_probes
from pincite.evals.run import Run
from pincite.pipeline import PinciteError, ServerError
from pincite.readers.connection import ServerFailed, TimedOut
from pincite.readers.reading import Prompt, Reader
from pincite.readers.window import Overflow, Scaling

LONGEST = 2**21
_DOUBLING = 10_000  # Tokens. At about this length attention costs as much as the rest of a small transformer.
_MAX_PLANTED = 0.8  # Of the shortest length. Past it the facts are shared out over several haystacks.


@dataclass(frozen=True)
class GridConfig:
    """There are `samples` facts for each task and position, and every fact visits every position."""

    lengths: tuple[int, ...] = (2_000, 4_000)
    positions: tuple[float, ...] = (0.1, 0.5, 0.9)
    distractors: tuple[int, ...] = (0, 2)
    tasks: tuple[str, ...] = TASKS
    samples: int = 1
    filler: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        for name in ("lengths", "positions", "distractors"):
            object.__setattr__(self, name, tuple(sorted(set(getattr(self, name)))))
        object.__setattr__(self, "tasks", tuple(dict.fromkeys(self.tasks)))
        limits = {
            f"a length is from 500 to {LONGEST:,} tokens": all(500 <= each <= LONGEST for each in self.lengths),
            "a position is from 0 to 1": all(0 <= each <= 1 for each in self.positions),
            f"distractors number 0 to {MAX_DISTRACTORS}": all(0 <= n <= MAX_DISTRACTORS for n in self.distractors),
            f"the tasks are {', '.join(TASKS)}": set(self.tasks) <= set(TASKS),
            f"tasks x positions x samples is from 1 to {MAX_PROBES}": 0 < self.facts <= MAX_PROBES,
            "give at least one length and one number of distractors": bool(self.lengths and self.distractors),
        }
        if broken := next((rule for rule, kept in limits.items() if not kept), None):
            raise PinciteError(broken)

    @property
    def facts(self) -> int:
        return len(self.tasks) * len(self.positions) * self.samples


@dataclass(frozen=True)
class Reading:
    """One haystack under one scaling."""

    method: str
    scaling: Scaling | None
    length: int
    distractors: int
    probes: Sequence[Probe]
    positions: Sequence[float]
    haystack: Haystack

    def key(self, run: Run) -> str:
        return run.key(self.haystack.text, [probe.question for probe in self.probes], repr(self.scaling))


def layouts(design: GridConfig, run: Run, turns: int | None = None) -> tuple[Haystacks, list[Reading]]:
    """Unscaled. With fewer `turns` than positions, a fact visits only so many of them."""
    haystacks = Haystacks(filler_sentences(design.filler, run.models, run.seed), run.models.reader, run.seed)
    probes = make_probes(design.tasks, len(design.positions) * design.samples, run.seed)
    home = {probe: number // len(design.tasks) for number, probe in enumerate(probes)}
    room = _MAX_PLANTED * design.lengths[0]
    splits = ([probes[first::count] for first in range(count)] for count in range(1, len(probes) + 1))
    groups = next(
        (s for s in splits if all(haystacks.planted_tokens(g, design.distractors[-1]) <= room for g in s)), None
    )
    if groups is None:
        raise PinciteError(f"{design.distractors[-1]} distractors do not fit in {design.lengths[0]:,} tokens")
    readings = []
    for length, distractors, turn, group in product(
        design.lengths, design.distractors, range(turns or len(design.positions)), groups
    ):
        positions = [design.positions[(home[probe] + turn) % len(design.positions)] for probe in group]
        haystack = haystacks.build(group, positions, length, distractors)
        readings.append(Reading("", None, length, distractors, group, positions, haystack))
    return haystacks, readings


@contextmanager
def held_at(reader: Any, scaling: Scaling | None) -> Iterator[None]:
    if scaling:
        reader.held = scaling
    try:
        yield
    finally:
        if scaling:
            reader.held = None


def each_read(readings: Sequence[Reading], run: Run) -> Iterator[Reading]:
    """Yields a reading just after it is made, while its haystack is cached. Like readings are made once."""
    waiting = {key: each for each in readings if _is_due(run.get(key := each.key(run)))}
    if not waiting:
        return
    reader = run.models.reader
    reader.read([Prompt("Pick one.", "Yes or no?", choices=("Yes", "No"))], 1)  # Warming up is not to be timed.
    costs = [each.length * (1 + each.length / _DOUBLING) for each in waiting.values()]
    run.announce(len(waiting), len({each.key(run) for each in readings}), "haystacks")
    for done, (key, reading) in enumerate(waiting.items()):
        run.models.progress.advance("Measuring", int(sum(costs[:done])), int(sum(costs)) + 1)
        reader.cache_for(f"haystack {time.time()}")
        with held_at(reader, reading.scaling):
            run.put(key, _read(reading, reader))
        yield reading
    run.models.progress.advance("Measuring", 1, 1)


def _is_due(result: dict[str, Any] | None) -> bool:
    """An overflow is tried again: it is quick, and memory may be free by now."""
    return result is None or result.get("overflow", False)


def _read(reading: Reading, reader: Reader) -> dict[str, Any]:
    """The first question goes alone, to time a cold start."""
    first, *rest = (prompt_for(reading.haystack.text, probe.question) for probe in reading.probes)
    try:
        (cold,), started = reader.read([first], REPLY_TOKENS), time.perf_counter()
        replies = [cold, *reader.read(rest, REPLY_TOKENS)]
    except (Overflow, TimedOut) as error:
        return {"replies": [None] * len(reading.probes), "failure": str(error), "overflow": isinstance(error, Overflow)}
    except ServerFailed as failure:
        raise ServerError(f"the server failed: {failure}") from None
    return {
        "replies": [each.text for each in replies],
        "cut": [probe.question for probe, each in zip(reading.probes, replies, strict=True) if not each.finished],
        "seconds_to_first_token": cold.usage.seconds_to_first_token,
        "seconds_per_output_token": cold.usage.output_seconds / max(cold.usage.output_tokens, 1),
        "seconds_per_cached_question": (time.perf_counter() - started) / len(rest) if rest else None,
    }


def trials_of(reading: Reading, run: Run) -> Iterator[dict[str, Any]]:
    """An overflow or a time-out is a wrong answer."""
    result, depths = run.get(reading.key(run)), reading.haystack.depths
    for probe, position, depth, reply in zip(reading.probes, reading.positions, depths, result["replies"], strict=True):
        yield {
            "scaling": reading.method,
            "length": reading.length,
            "tokens": reading.haystack.tokens,
            "position": position,
            "depth": depth,
            "distractors": reading.distractors,
            "task": probe.task,
            "question": probe.question,
            "evidence": probe.evidence,
            "expected": probe.expected,
            "reply": reply,
            "cut": probe.question in result.get("cut", ()),
            "failure": result.get("failure"),
            "right": reply is not None and probe.is_right(reply),
        }
