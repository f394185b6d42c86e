"""A question in a new process beside the same in a running one, and the memory that asking and reviewing take."""

import time
from collections.abc import Iterator
from pathlib import Path

from pincite.evals.bench.line import Line, Setup, in_a_new_process, peak_memory, seconds
from pincite.pipeline import Library, Models, Playbook, Settings

_CONTRACT = Path(__file__).parents[1] / "compare" / "example" / "lease.txt"
_QUESTION = "Which law governs this agreement?"


def measure(setup: Setup) -> Iterator[Line]:
    models = setup.models
    _ = models.reader, models.checker  # Downloading and converting happen once, and are no part of a start.
    contract = next((each for each in setup.documents.values() if isinstance(each, Path)), _CONTRACT)
    cold, warm, asking, reviewing = in_a_new_process(_run, contract, models.settings, setup.questions, time.time())
    yield Line(f"a cold question on {contract.name}", "s", cold, warm, "a warm one")
    yield Line("its peak memory", "GiB", asking)
    yield Line("that of a review", "GiB", reviewing)


def _run(contract: Path, settings: Settings, items: int | None, started: float) -> tuple[float, float, float, float]:
    """The warm question finds its models loaded, but none of its prompt cached."""
    with Library(None, models=Models(settings)) as library:
        with peak_memory() as asking:
            library.ask(_QUESTION, contract)
        cold = time.time() - started
        library.models.forget()
        warm = seconds(library.ask, _QUESTION, contract)
        with peak_memory() as reviewing:
            library.review("commercial", contract, items=[i.title for i in Playbook.load("commercial").items[:items]])
    return cold, warm, asking[0], reviewing[0]
