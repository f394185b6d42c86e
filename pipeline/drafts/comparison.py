"""What a comparison of two drafts gives."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.drafts.values import ChangedValue

Kind = Literal["changed", "inserted", "deleted", "moved"]
Favours = Literal["us", "them", "neither"]
UNTRACKED = "Made without tracking"
_FAVOURS = {"us": "Favours us.", "them": "Favours the other side.", "neither": "Favours neither side."}


@dataclass(frozen=True)
class Segment:
    """A stretch of a clause in both drafts. Words that are `renumbered` differ, but are no change."""

    state: Literal["same", "edited", "renumbered"]
    old: str
    new: str
    untracked: bool = False

    @property
    def described(self) -> str:
        old, new = self.old.strip(), self.new.strip()
        return f"“{old}” became “{new}”" if old and new else f"“{old}” was deleted" if old else f"“{new}” was added"


@dataclass(frozen=True)
class Uses:
    """A term whose definition changed, and the pincites of the clauses that use it."""

    term: str
    used_in: tuple[str, ...]


@dataclass(frozen=True)
class Change:
    """For an insertion `old` is an empty quote at the place where it went in, and so is `new` for a deletion.

    `effect` is the reader's verified sentence, and `unverified` says why a change has none though one was asked for.
    """

    number: int
    kind: Kind
    old: Citation
    new: Citation
    segments: tuple[Segment, ...]
    values: tuple[ChangedValue, ...] = ()
    definitions: tuple[Uses, ...] = ()
    untracked: bool = False
    effect: str | None = None
    favours: Favours | None = None
    unverified: str | None = None

    @property
    def edits(self) -> list[Segment]:
        return [segment for segment in self.segments if segment.state == "edited"]

    @property
    def label(self) -> str:
        return "Moved and changed" if self.kind == "moved" and self.edits else self.kind.title()

    @property
    def heading(self) -> str:
        return (self.old if self.kind == "deleted" else self.new).heading or ""

    @property
    def title(self) -> str:
        return f"{self.label}: {self.heading}" if self.heading else self.label

    @property
    def old_pincite(self) -> str:
        return _pincite(self.old)

    @property
    def new_pincite(self) -> str:
        return _pincite(self.new)

    @property
    def remarks(self) -> list[str]:
        """All that is said of it beside its words, a sentence each."""
        said = [f"{self.effect} {_FAVOURS.get(self.favours or '', '')}".strip()] if self.effect else []
        said += [f"No summary: {self.unverified}"] if self.unverified else []
        for each in self.definitions:
            said.append(f"“{each.term}” is used in {'; '.join(each.used_in) or 'no other clause'}.")
        return said

    def as_dict(self) -> dict[str, Any]:
        shown = ("title", "old_pincite", "new_pincite", "remarks")
        return asdict(self) | {name: getattr(self, name) for name in shown}


@dataclass(frozen=True)
class Line:
    """A clause, paragraph or row of both drafts. A moved one has a line where it `left`, and one where it arrived."""

    kind: Kind | Literal["same", "left"]
    segments: tuple[Segment, ...]
    change: int | None = None


@dataclass(frozen=True)
class Comparison:
    """`changes` are in reading order. `lines` hold the whole of both drafts, for showing them side by side."""

    old: str
    new: str
    changes: tuple[Change, ...]
    warnings: tuple[str, ...] = ()
    lines: tuple[Line, ...] = field(default=(), repr=False)
    documents: tuple[Document, Document] | None = field(default=None, repr=False, compare=False)

    @property
    def values(self) -> Iterator[tuple[Change, ChangedValue]]:
        return ((change, value) for change in self.changes for value in change.values)

    @property
    def summary(self) -> str:
        """As in "3 changes: 2 changed, 1 moved. 1 was made without tracking."."""
        if not self.changes:
            return "No changes."
        kinds = ", ".join(f"{count} {kind}" for kind, count in Counter(each.kind for each in self.changes).items())
        said = f"{len(self.changes):,} change{'s' * (len(self.changes) > 1)}: {kinds}."
        untracked = [str(each.number) for each in self.changes if each.untracked]
        return f"{said} {UNTRACKED}: change{'s' * (len(untracked) > 1)} {', '.join(untracked)}." if untracked else said

    def as_dict(self, with_lines: bool = False) -> dict[str, Any]:
        return {
            "old": self.old,
            "new": self.new,
            "summary": self.summary,
            "values": [{"change": change.number} | asdict(value) for change, value in self.values],
            "changes": [change.as_dict() for change in self.changes],
            "warnings": list(self.warnings),
        } | ({"lines": [asdict(line) for line in self.lines]} if with_lines else {})


def _pincite(cited: Citation) -> str:
    if cited.clause and cited.place:  # The heading is in the change's title.
        cited = replace(cited, place=re.sub(r"“.*”(?:, )?", "", cited.place))
    if cited.quote:
        return cited.pincite
    return f"after {cited.pincite}" if cited.end else "at the start"
