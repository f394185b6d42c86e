"""What a reviewer decided about a cell. Decisions are only ever added; the latest on a cell stands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, get_args

from pydantic import TypeAdapter

from pincite.pipeline.answer import Answer, Status
from pincite.pipeline.document import Citation, Document, find_quote
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import AS_WORDED, DIMENSIONS, SAMPLES, typed
from pincite.pipeline.spans import Span, trim

Verdict = Literal["accept", "correct", "reject", "missed"]
_LONGEST_QUOTE = 20_000


@dataclass(frozen=True)
class Decision:
    """`answer` and `citations` are what the reviewer holds to be so; no answer means that the contract is silent.

    `versions` are those of the row's documents then. It is `stale` once they or the question have changed.
    Stored as JSON: a new field needs a default.
    """

    document: str
    item: str
    question: str
    verdict: Verdict
    answer: str | None
    citations: tuple[Citation, ...]
    by: str
    at: str
    versions: dict[str, str]
    note: str = ""
    as_worded: bool = False  # The answer is a clause's words, from which no value may be read.
    stale: bool = False

    def as_answer(self) -> Answer:
        status: Status = "answered" if self.answer else "not_found"
        return Answer(status=status, answer=self.answer, reason=AS_WORDED * self.as_worded, citations=self.citations)

    def as_it_stands(self, documents: Mapping[str, Document], item: Item | None = None) -> "Decision":
        """Judged against the row's present documents. A new extractor may move a quote without changing the file."""
        versions = {name: document.version for name, document in documents.items()}
        if versions != self.versions or (item and item.question != self.question):
            return replace(self, stale=True)
        moved = [documents[citation.document].cite_again(citation) for citation in self.citations]
        return replace(self, citations=tuple(filter(None, moved))) if all(moved) else replace(self, stale=True)


DECISION_JSON = TypeAdapter(Decision)


@dataclass(frozen=True)
class Ruling:
    """A decision as a reviewer gives it. A passage is a span, or words to look for."""

    verdict: Verdict
    by: str
    value: str | None = None
    passages: Sequence[Span | str] = ()
    note: str = ""

    def on(self, item: Item, found: Answer, documents: Mapping[str, Document]) -> Decision:
        """`found` is what the cell holds now, and `documents` are its row's, the contract first."""
        if self.verdict not in get_args(Verdict):
            raise PinciteError(f"a verdict is one of {', '.join(get_args(Verdict))}")
        if not self.by.strip():
            raise PinciteError("a decision needs the reviewer's name")
        answer, citations = self._outcome(item, found, tuple(_cited(each, documents) for each in self.passages))
        versions = {name: document.version for name, document in documents.items()}
        as_worded = found.reason == AS_WORDED and answer == found.answer and not self.value
        at = datetime.now(UTC).isoformat(timespec="seconds")
        return Decision(
            next(iter(documents)),
            item.title,
            item.question,
            self.verdict,
            answer,
            citations,
            self.by,
            at,
            versions,
            self.note,
            as_worded,
        )

    def _outcome(
        self, item: Item, found: Answer, marked: tuple[Citation, ...]
    ) -> tuple[str | None, tuple[Citation, ...]]:
        if self.verdict in ("accept", "reject") and (self.value or marked):
            raise PinciteError(f'"{self.verdict}" takes no value or passage; use "correct" or "missed"')
        if self.verdict == "reject" and found.status == "not_found":
            raise PinciteError('nothing was found here; to say that the contract has it, use "missed" with the passage')
        if self.verdict == "reject" or (self.verdict == "accept" and found.status == "not_found"):
            return None, ()
        if self.verdict == "missed" and not marked:
            raise PinciteError('"missed" needs the passage')
        if self.verdict == "correct" and not (self.value or marked):
            raise PinciteError('"correct" needs a value, a passage or both')
        if item.type == "clause" and marked and found.answer == "No" and not self.value:
            return "Yes", marked
        kept = found.citations if self.verdict != "missed" or found.status == "answered" else ()
        citations = marked if marked and self.verdict == "correct" else tuple(dict.fromkeys((*kept, *marked)))
        if not citations:
            raise PinciteError("an answer needs the passage that it rests on")
        if self.value:
            return _checked(item, self.value), citations
        if found.answer and not (marked and self.verdict == "correct" and len(item.labels) == 1):
            return found.answer, citations
        if item.type == "clause":
            return "Yes", citations
        if len(item.labels) > 1 or not marked:
            raise PinciteError('the cell has no answer yet; use "correct" or "missed" with the value')
        words, held = " ".join(marked[0].quote.split()), item.value_of(found)
        if item.type in DIMENSIONS and held and held != typed(item.type, words):
            raise PinciteError(f"that passage does not plainly say {held.text}; give the value too")
        return words, citations


def _checked(item: Item, value: str) -> str:
    if len(item.labels) > 1:
        if label := item.label_for(value):
            return label if item.choices else label.title()
        raise PinciteError(f'the answers to "{item.title}" are {", ".join(item.labels)}')
    read = typed(item.type, value)
    if item.type == "clause" and (not read or read.text != "Yes"):
        raise PinciteError('a clause is there or not: give its passage, or use "reject"')
    if item.type in DIMENSIONS and not read and any(map(str.isdigit, value)) and len(value.split()) < 3:
        raise PinciteError(f'"{value}" is not a {item.type} with one reading; write it like "{SAMPLES[item.type]}"')
    return "Yes" if item.type == "clause" else value.strip()


def _cited(passage: Span | str, documents: Mapping[str, Document]) -> Citation:
    if isinstance(passage, str):
        for document in documents.values():
            if len(passage) <= _LONGEST_QUOTE and (place := find_quote(document.text, passage)):
                return document.cite(*place)
        raise PinciteError(f"those words do not stand in {' or '.join(documents)}")
    holder = documents.get(passage.document)
    if not holder or not 0 <= passage.start < passage.end <= min(len(holder.text), passage.start + _LONGEST_QUOTE):
        raise PinciteError(f"a passage must lie within {' or '.join(documents)}, and have at most 20,000 characters")
    start, end = trim(holder.text, passage.start, passage.end)
    if start == end:
        raise PinciteError("the passage is blank")
    return holder.cite(start, end)
