"""`pincite bench`: each speed beside its peer's or its yardstick's, in one run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pincite.evals.bench import adding, answering, drafts, gpu, pages, reader, retrieval, scale, served, start
from pincite.evals.bench.line import Line, Setup
from pincite.pipeline import Models, PinciteError
from pincite.pipeline.teaching.labelled import read_labelled


@dataclass(frozen=True)
class _Part:
    measure: Callable[[Setup], Iterator[Line]]
    needs_a_set: bool = False


PARTS = {
    "retrieval": _Part(retrieval.measure, needs_a_set=True),
    "adding": _Part(adding.measure, needs_a_set=True),
    "start": _Part(start.measure),
    "scale": _Part(scale.measure),
    "pdf": _Part(pages.measure),
    "diff": _Part(drafts.measure),
    "reader": _Part(reader.measure),
    "rag": _Part(answering.measure_rag, needs_a_set=True),
    "review": _Part(answering.measure_review, needs_a_set=True),
    "window": _Part(answering.measure_window, needs_a_set=True),
    "served": _Part(served.measure_cpu, needs_a_set=True),
    "slots": _Part(served.measure_slots, needs_a_set=True),
    "across": _Part(served.measure_across, needs_a_set=True),
    "gpu": _Part(gpu.measure),
}


def bench(
    models: Models, labelled: Path | None, parts: Sequence[str] = (), questions: int | None = None, shrink: int = 1
) -> Iterator[Line]:
    """With no parts named, all that can run here. `shrink` divides the sizes of made-up material."""
    if not labelled and (wanting := [name for name in parts if PARTS[name].needs_a_set]):
        raise PinciteError(f"{wanting[0]} is measured on a labelled set; name one")
    setup = Setup(models, read_labelled(labelled) if labelled else None, questions, shrink)
    for name in parts or PARTS:
        if PARTS[name].needs_a_set and not labelled:
            models.progress.note(f"{name} is not measured: it needs a labelled set.")
        elif name == "gpu" and models.device == "cpu":
            models.progress.note("gpu is not measured: there is no CUDA device.")
        else:
            yield from PARTS[name].measure(setup)
