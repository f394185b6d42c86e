"""Adding a thousand of a set's documents, repeated with changes, beside a hundred."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from pincite.evals.bench.line import Line, Setup, in_a_new_process, peak_memory, seconds
from pincite.pipeline import Library, Models, Settings
from pincite.pipeline.storage.preparation import read_alone


def measure(setup: Setup) -> Iterator[Line]:
    few, many = (max(count // setup.shrink, 1) for count in (100, 1_000))
    texts = texts_of(setup)
    (short, lean), (long, heavy) = (in_a_new_process(_add, texts, n, setup.models.settings) for n in (few, many))
    yield Line(f"adding {many:,} documents", "s", long, short, f"{few:,}")
    yield Line("its peak memory, with the embedder", "GiB", heavy, lean, f"{few:,}")


def texts_of(setup: Setup) -> list[str]:
    sources = list(setup.documents.items())[:100]
    return [each if isinstance(each, str) else read_alone(name, each, setup.models).text for name, each in sources]


def write_copies(texts: Sequence[str], count: int, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for number in range(count):
        changed = re.sub(r"(?<=\$)\d", str(number + 1), texts[number % len(texts)])
        (folder / f"{number}.txt").write_text(f"{changed}\n\nCopy {number}.", "utf-8")


def _add(texts: Sequence[str], count: int, settings: Settings) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, Library(Path(folder, "library"), models=Models(settings)) as library:
        write_copies(texts, count, files := Path(folder, "files"))
        library.models.embedder.embed(["warm"])
        with peak_memory() as peak:
            took = seconds(library.add, files)
    return took, peak[0]
