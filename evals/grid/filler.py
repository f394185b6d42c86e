"""The text in which facts are hidden: the user's documents, or made-up minutes."""

from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random

from pincite.pipeline import Models, UnreadableFile
from pincite.pipeline.documents.formats import is_supported
from pincite.pipeline.storage.indexer import find_files
from pincite.pipeline.storage.preparation import read_alone

_PARTS = (
    "The committee|The clerk|The treasurer|A tenant|The surveyor|The chair|A neighbour|The caretaker|The auditor"
    "|A visitor|The foreman|The secretary|A supplier|The gardener",
    "reviewed|questioned|described|approved|postponed|inspected|summarised|praised|revised|reported on|asked about"
    "|took notes on|objected to|returned to",
    "the plan for the east wing|the state of the footpath|the winter timetable|the draft of the newsletter"
    "|the cost of new lighting|the rules on parking|the repairs to the roof|the choice of paint|the summer fair"
    "|the training of volunteers|the drainage of the lower field|the lending of tools|the annual accounts",
    "before the break|at some length|without further debate|after a short delay|in a written note|once again"
    "|on behalf of the members|with some reluctance|as had been agreed|late in the evening|for the record",
)


def made_up_minutes(seed: int) -> Iterator[str]:
    random, parts = Random(seed), [part.split("|") for part in _PARTS]
    while True:
        yield " ".join(map(random.choice, parts)) + "."


def filler_sentences(paths: Sequence[Path], models: Models, seed: int) -> Iterator[str]:
    """Without end. Documents that run out are repeated, with a note."""
    if not paths:
        yield from made_up_minutes(seed)
    seen = []
    for name, path in find_files(paths):
        if path in paths or is_supported(name):
            document = read_alone(name, path, models)
            for sentence in document.sentences:
                seen.append(document.words(sentence.start, sentence.end))
                yield seen[-1]
    if not seen:
        raise UnreadableFile(f"there is no text for filler in {', '.join(map(str, paths))}")
    models.progress.note("The filler is shorter than the longest length, so it is repeated.")
    yield from cycle(seen)
