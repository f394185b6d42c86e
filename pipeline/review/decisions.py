"""What reviewers decided about a cell. It is a history that is only added to: even an undo is one more entry."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import TypeAdapter

from pincite.pipeline.core.answer import Answer, Statement, Status, Term
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.values import AS_WORDED, Kind

Verdict = Literal["accept", "correct", "reject", "missed", "undo"]
_VERDICTS = {
    "accept": "Accepted",
    "correct": "Corrected",
    "reject": "Rejected",
    "missed": "Passage added",
    "undo": "Undone",
}


@dataclass(frozen=True)
class Decision:
    """`answer` and `citations` are what the reviewer holds to be so; no answer means that the contract is silent.

    `over` is the id of the decision that stood when this one was made, and which an `undo` takes back.
    `versions` are those of the row's documents then. It is `stale` once they or the item have changed, or a paper that
    may bear on it has joined or left the row, and also `to_confirm` if only the question has changed. `terms` and
    `sentence` are the cell's then; `terms` is None if it had none yet. Stored as JSON: a new field needs a default.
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
    id: int = 0
    playbook: str | None = None
    type: Kind | None = None
    over: int | None = None
    undone: bool = False
    to_confirm: bool = False
    terms: tuple[Term, ...] | None = None
    sentence: str = ""

    @property
    def in_force(self) -> bool:
        return self.verdict != "undo" and not self.undone

    @property
    def is_shown(self) -> bool:
        """Whether its answer takes the place of what was found."""
        return self.to_confirm or not self.stale

    def described(self, with_answer: bool) -> str:
        said = f"{_VERDICTS[self.verdict]} by {self.by} on {self.at[:10]}"
        if with_answer and self.verdict not in ("reject", "undo"):
            said += f', as "{self.answer}"' if self.answer else ", as not in the contract"
        return f"{said}: {self.note}" if self.note else said

    def as_answer(self) -> Answer:
        status: Status = "answered" if self.answer else "not_found"
        reason = AS_WORDED if self.as_worded else ""
        answer = Answer(status=status, answer=self.answer, reason=reason, citations=self.citations)
        statements = (Statement(self.sentence, self.citations),) if self.sentence else ()
        return replace(answer, terms=self.terms or (), statements=statements)

    def outlasts(self, papers: Sequence[str], found: Answer | None, is_read: bool) -> bool:
        """Whether it holds for a row of these papers, the contract first, though it was made on others.

        `found` is the cell's answer for that row, and `is_read` if a capable reader gave it. Only such a reading can
        show that a new paper has no bearing. A paper may also delete a clause, which leaves nothing to quote.
        """
        joined, left = set(papers) - set(self.versions), set(self.versions) - set(papers)
        if papers[0] != self.document or left & _quoted(self.as_answer()):
            return False
        is_silent = found is not None and found.status == "not_found"
        if left and self.answer is None and not is_silent:
            return False
        if not joined:
            return True
        if not (found and is_read) or joined & _quoted(found):
            return False
        return self.answer is None if is_silent else found.status == "answered"

    def as_it_stands(
        self, documents: Mapping[str, Document], item: Item | None = None, is_carried: bool = False
    ) -> "Decision":
        """Judged against the row's present documents. A new extractor may move a quote without changing the file.

        It `is_carried` where it `outlasts` a change in which papers form the row.
        """
        versions = {name: document.version for name, document in documents.items()}
        compared = versions.keys() & self.versions.keys() if is_carried else versions.keys() | self.versions.keys()
        has_changed = any(versions.get(name) != self.versions.get(name) for name in compared)
        if has_changed or (item and not self._is_an_answer_to(item)):
            return replace(self, stale=True)
        moved = [documents[citation.document].cite_again(citation) for citation in self.citations]
        if not all(moved):
            return replace(self, stale=True)
        reworded = item is not None and not self.asks(item)
        terms = self.terms and tuple(
            replace(term, citations=tuple(filter(None, (documents[c.document].cite_again(c) for c in term.citations))))
            for term in self.terms
        )
        return replace(self, citations=tuple(filter(None, moved)), terms=terms, stale=reworded, to_confirm=reworded)

    def asks(self, item: Item) -> bool:
        return title_key(item.question) == title_key(self.question)

    def _is_an_answer_to(self, item: Item) -> bool:
        return self.type in (None, item.type) and (self.answer is None or item.label_for(self.answer) is not None)


def _quoted(answer: Answer) -> set[str]:
    """The names of the documents."""
    cited = [*answer.citations, *answer.nearest]
    cited += (each for statement in answer.statements for each in statement.citations)
    cited += (each for term in answer.terms for each in term.citations)
    return {each.document for each in cited}


DECISION_JSON = TypeAdapter(Decision)


class StaleDecision(PinciteError):
    """The reviewer had not seen what stands on the cell: `newer`, or with None no decision."""

    def __init__(self, newer: Decision | None) -> None:
        super().__init__(
            f"decision {newer.id} stands on this cell ({' '.join(newer.described(with_answer=True).split())});"
            f" to decide over it, give --over {newer.id}"
            if newer
            else "no decision stands on this cell any more; look at it again"
        )
        self.newer = newer


def history(rows: Iterable[tuple[int, str]]) -> list[Decision]:
    """From stored ids and bodies, in their order."""
    entries = [replace(DECISION_JSON.validate_json(body), id=key) for key, body in rows]
    undone = {each.over for each in entries if each.verdict == "undo"}
    return [replace(each, undone=True) if each.id in undone else each for each in entries]
