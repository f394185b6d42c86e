"""A cell's answer as the library keeps it, with the reader and the version that made it.

It stays until its item or its documents change, or the user has it redone.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version

from pincite.pipeline.core.answer import ANSWER_JSON, Answer, Term
from pincite.pipeline.core.digests import digest
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook, commercial
from pincite.pipeline.playbooks.term_facts import EFFECTIVE, EXPIRES, FROM, LENGTH, START, role_of
from pincite.pipeline.quantities import find_quantities
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store

_ASKED = {"question", "type", "choices", "like", "fields", "examples", "counter_examples"}
_NOT_CONFIRMED = "It could not be read again to confirm it."


@cache
def present_version() -> str:
    return version("pincite")


@dataclass(frozen=True)
class Maker:
    """`version` is Pincite's, and None for a cell from before 0.5.0. `reader` is None for a preview.

    It is `capable` if a capable reader read the contract for the cell.
    """

    reader: str | None = None
    version: str | None = None
    capable: bool = False

    def __str__(self) -> str:
        return f"{self.reader or 'the scan'}, Pincite {self.version or '0.4.4 or earlier'}"


@dataclass(frozen=True)
class StoredCell:
    """One that is `due` is still shown, and the next review works it out again. `as_of` is as it was asked for."""

    answer: Answer
    maker: Maker
    due: bool = False
    as_of: str | None = None


@dataclass(frozen=True)
class Slot:
    """Where one item's answer on one contract is kept. An error is kept apart, so that it costs no answer.

    The facts of the term are kept once for all playbooks that ask for them as `commercial` does.
    """

    store: Store
    playbook: Playbook
    family: Sequence[Record]
    item: Item

    def get(self) -> StoredCell | None:
        cell, failure = self._answered(), self._read(self._error_key)
        if cell and failure and (cell.due or cell.answer.unconfirmed):
            # Warnings go into documents for clients, so the server's own words stay out.
            note = "It could not be read again, and keeps its earlier answer." if cell.due else _NOT_CONFIRMED
            return replace(cell, answer=replace(cell.answer, warnings=(*cell.answer.warnings, note)))
        return cell or failure

    def put(self, cell: StoredCell) -> None:
        # A cell needs no ranking, and that is most of an answer's size.
        body = ANSWER_JSON.dump_python(replace(cell.answer, retrieved=(), shown=()), mode="json")
        body["stored"] = {
            "subject": self._subject,
            "extractors": self._extractors,
            "maker": asdict(cell.maker),
            "due": cell.due,
            "as_of": cell.as_of,
        }
        failed = cell.answer.status == "error"
        self.store.put_result(self._error_key if failed else self._key, "", self.family, json.dumps(body))
        if not (failed or self.store.read_only) and self.store.result(self._error_key, None):
            self.store.drop_results([self._error_key])

    def mark_due(self) -> None:
        if cell := self._answered():
            self.put(replace(cell, due=True))

    def _answered(self) -> StoredCell | None:
        return self._read(self._key) or (self._read(self._own_key) if self._shared_role else None)

    @cached_property
    def _shared_role(self) -> str | None:
        if not (role := role_of(self.item)) or self.playbook.taught_digest or not self.playbook.builds_on:
            return None
        shipped = commercial().item(role)
        is_plain = self.item.examples in ({}, shipped.examples) and self.item.fields in ({}, shipped.fields)
        return role if is_plain and self.item.question == shipped.question else None

    @property
    def _key(self) -> str:
        role = self._shared_role
        return digest("term", self.family[0].name, len(self.family) > 1, role) if role else self._own_key

    @property
    def _own_key(self) -> str:
        return digest("cell", self.playbook.name, self.family[0].name, len(self.family) > 1, self.item.key)

    @property
    def _error_key(self) -> str:
        return f"{self._key} error"

    @property
    def _subject(self) -> str:
        """What was asked, and of which files."""
        files = [(each.name, each.origin.sha256, each.details.unread_pages) for each in self.family]
        asked = self.item.model_dump(mode="json", include={"question"} if self._shared_role else _ASKED)
        return digest(asked, self.playbook.taught_digest, self.playbook.builds_on, files)

    @property
    def _extractors(self) -> str:
        return digest(*((each.origin.extractor, each.details.characters) for each in self.family))

    def _read(self, key: str) -> StoredCell | None:
        if not (found := self.store.result_with_documents(key)):
            return None
        body, documents = json.loads(found[0]), found[1]
        stored = body.get("stored", {})
        if stored:
            if stored["subject"] != self._subject:
                return None
        elif documents != [each.name for each in self.family] or body.get("question") != self.item.question:
            return None  # Before 0.5.0, only these say what it is an answer to.
        answer = ANSWER_JSON.validate_python(body)
        if not stored and role_of(self.item) == EXPIRES:
            answer = _with_facts_from_its_working(answer)
        maker = Maker(**stored.get("maker", {"reader": answer.models.get("reader")}))
        cell = StoredCell(answer, maker, stored.get("due", False), stored.get("as_of"))
        if stored.get("extractors") == self._extractors:
            return cell
        return _cited_again(cell, {each.name: self.store.document(each) for each in self.family})


def _with_facts_from_its_working(answer: Answer) -> Answer:
    """Before 0.5.0, an end that was counted had only its working: "start + length = end"."""
    figures = [each.quantity for each in find_quantities(answer.reason)] if answer.answer else []
    if [each.dimension for each in figures[:3]] != ["date", "time", "date"] or len(answer.documents) != 1:
        return answer
    facts = {LENGTH: str(figures[1]), FROM: EFFECTIVE, START: str(figures[0])}
    counted = figures[2].value == figures[0].plus(figures[1]).value
    return (
        replace(answer, terms=tuple(Term(*each, answer.citations[:2]) for each in facts.items())) if counted else answer
    )


def _cited_again(cell: StoredCell, documents: Mapping[str, Document]) -> StoredCell:
    """A new extractor may have moved its quotes. If one is no longer there, the cell is due."""
    lost = list[None]()

    def moved(cited: Iterable[Citation]) -> tuple[Citation, ...]:
        found = [documents[each.document].cite_again(each) for each in cited if each.document in documents]
        lost.extend(each for each in found if each is None)
        return tuple(filter(None, found))

    answer = cell.answer
    answer = replace(
        answer,
        citations=moved(answer.citations),
        statements=tuple(replace(each, citations=moved(each.citations)) for each in answer.statements),
        terms=tuple(replace(each, citations=moved(each.citations)) for each in answer.terms),
        ledger=(),
    )
    if lost:
        reason = "The document has been read anew, and no longer has the words that this cell quoted."
        answer = replace(answer, status="needs_review", answer=None, reason=reason)
        cell = replace(cell, due=True)
    return replace(cell, answer=replace(answer, nearest=moved(answer.nearest)))
