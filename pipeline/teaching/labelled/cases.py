"""Questions with known answers, whatever format they came in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pincite.pipeline.documents.document import find_quote
from pincite.pipeline.documents.spans import Span

_TOLERANCE = 0.01


def tolerance_for(answer: str) -> float | None:
    """The usual one, if the label is a figure alone."""
    return _TOLERANCE if re.fullmatch(r"\s*-?\$?-?\d[\d,]*(?:\.\d+)?\s*%?\s*", answer) else None


@dataclass(frozen=True)
class Case:
    """`documents` is the scope; none means all. With no answer, evidence or quote, the documents do not say.

    `quotes` are evidence given as words, and still to be found in the documents. A free answer may be labelled by
    its `verdict`, the `points` that it must make, each in one of several wordings, and words that are `wrong` in it.
    Evidence may be given as `pages` of the first document. With a `tolerance`, the answer is a figure.
    """

    id: str | int
    question: str
    documents: tuple[str, ...] = ()
    item: str | None = None
    choices: tuple[str, ...] = ()
    group: str = ""
    answers: tuple[str, ...] = ()
    evidence: tuple[Span, ...] = ()
    quotes: tuple[str, ...] = ()
    verdict: str = ""
    points: tuple[tuple[str, ...], ...] = ()
    wrong: tuple[str, ...] = ()
    pages: tuple[int, ...] = ()
    tolerance: float | None = None  # As a share of the figure.

    @property
    def is_answerable(self) -> bool:
        return bool(self.answers or self.evidence or self.quotes or self.points)

    def located(self, names: list[str], text_of: Callable[[str], str]) -> "Case":
        """With each quote that stands in a document of its scope turned into evidence."""
        found = {
            quote: next(
                (Span(name, *place) for name in self.documents or names if (place := find_quote(text_of(name), quote))),
                None,
            )
            for quote in self.quotes
        }
        lost = tuple(quote for quote, span in found.items() if span is None)
        return replace(self, evidence=(*self.evidence, *filter(None, found.values())), quotes=lost)


@dataclass
class LabelledSet:
    """`documents` are by name: a file, or the text itself."""

    documents: dict[str, Path | str] = field(default_factory=dict)
    cases: list[Case] = field(default_factory=list)

    def hold(self, title: str, text: str) -> str:
        """Keep a text under a name of its own. Its line ends are made plain without moving any offset."""
        text = re.sub("[\0\ufeff\ud800-\udfff]", " ", text).replace("\r\n", " \n").replace("\r", "\n")
        stem = re.sub(r"[/\\\s]+", " ", title).strip().removesuffix(".txt")[:150]
        name, copy = f"{stem}.txt", 1
        while self.documents.setdefault(name, text) != text:
            copy += 1
            name = f"{stem} ({copy}).txt"
        return name

    @property
    def files(self) -> list[Path]:
        return [each for each in self.documents.values() if isinstance(each, Path)]
