"""A cell's answer as the library keeps it, with the reader and the version that made it.

It stays until its item or its documents change, or the user has it redone.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache
from importlib.metadata import version

from pincite.pipeline.batches.engine import digest
from pincite.pipeline.core.answer import ANSWER_JSON, Answer
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store

_ASKED = {"question", "type", "choices", "like", "fields", "examples", "counter_examples"}


@cache
def present_version() -> str:
    return version("pincite")


@dataclass(frozen=True)
class Maker:
    """`version` is Pincite's, and None for a cell from before 0.5.0. `reader` is None after a first pass alone."""

    reader: str | None = None
    version: str | None = None

    def __str__(self) -> str:
        return f"{self.reader or 'the scan'}, Pincite {self.version or '0.4.4 or earlier'}"


@dataclass(frozen=True)
class StoredCell:
    """One that is `due` is still shown, and the next review works it out again."""

    answer: Answer
    maker: Maker
    due: bool = False


@dataclass(frozen=True)
class Slot:
    """Where one item's answer on one contract is kept. An error is kept apart, so that it costs no answer."""

    store: Store
    playbook: Playbook
    family: Sequence[Record]
    item: Item

    def get(self) -> StoredCell | None:
        cell, failure = self._read(self._key), self._read(self._error_key)
        if cell and failure and (cell.due or cell.answer.unconfirmed):
            note = f"It could not be {'redone' if cell.due else 'confirmed'}: {failure.answer.reason}"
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
        }
        failed = cell.answer.status == "error"
        self.store.put_result(self._error_key if failed else self._key, "", self.family, json.dumps(body))
        if not (failed or self.store.read_only) and self.store.result(self._error_key, None):
            self.store.drop_results([self._error_key])

    def mark_due(self) -> None:
        if cell := self._read(self._key):
            self.put(replace(cell, due=True))

    @property
    def _key(self) -> str:
        return digest("cell", self.playbook.name, self.family[0].name, len(self.family) > 1, self.item.key)

    @property
    def _error_key(self) -> str:
        return f"{self._key} error"

    @property
    def _subject(self) -> str:
        """What was asked, and of which files."""
        files = [(each.name, each.origin.sha256, each.details.unread_pages) for each in self.family]
        asked = self.item.model_dump(mode="json", include=_ASKED)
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
        maker = Maker(**stored.get("maker", {"reader": answer.models.get("reader")}))
        cell = StoredCell(answer, maker, stored.get("due", False))
        if stored.get("extractors") == self._extractors:
            return cell
        return _cited_again(cell, {each.name: self.store.document(each) for each in self.family})


def _cited_again(cell: StoredCell, documents: Mapping[str, Document]) -> StoredCell:
    """A new extractor may have moved its quotes. If one is no longer there, the cell is due."""
    lost = []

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
