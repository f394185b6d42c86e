"""What a question across contracts keeps in the library: its plan, and each contract's readings.

Each goes when a document that it is about is removed or replaced.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from pincite.pipeline.answering.schema import Column, Plan
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.core.answer import ANSWER_JSON, Answer
from pincite.pipeline.core.digests import digest
from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import LibraryError
from pincite.pipeline.models import Models
from pincite.pipeline.storage.records import Record
from pincite.readers.callers import current_caller
from pincite.readers.reading import Usage


@dataclass(frozen=True)
class Stored:
    """For one question. What was kept for another day, or under other settings, is not used."""

    question: Question
    scope: Scope
    models: Models

    def plan(self, offered: Sequence[Column]) -> Plan | None:
        for is_limited in (False, True):
            if body := self.scope.store.result(self._plan_slot, self._plan_state(offered, is_limited)):
                return Plan.model_validate_json(body)
        return None

    def keep_plan(self, plan: Plan, offered: Sequence[Column]) -> None:
        """A reader that plans again may word a column otherwise, and every contract would then be read again."""
        state = self._plan_state(offered, bool(plan.documents))
        self._keep(self._plan_slot, state, self.scope.records, plan.model_dump_json(exclude={"notes"}))

    def reading(self, column: Column, papers: Sequence[Record]) -> Answer | None:
        body = self.scope.store.result(_reading_slot(column, papers), self._reading_state(papers))
        return ANSWER_JSON.validate_json(body) if body else None

    def keep_reading(self, column: Column, papers: Sequence[Record], cell: Answer) -> None:
        if cell.status != "error":
            body = ANSWER_JSON.dump_json(replace(cell, ledger=(), usage=Usage())).decode()
            self._keep(_reading_slot(column, papers), self._reading_state(papers), papers, body)

    def _keep(self, slot: str, state: str, about: Sequence[Record], body: str) -> None:
        with suppress(LibraryError):  # On a full disk, the question is still answered.
            self.scope.store.put_result(slot, state, about, body)

    @property
    def _plan_slot(self) -> str:
        return digest("plan", self.question.text, self.question.choices, self.question.earlier)

    def _plan_state(self, offered: Sequence[Column], is_limited: bool) -> str:
        """A plan that names its documents holds only among the same ones."""
        names = [record.name for record in self.scope.records] if is_limited else None
        return digest(self._occasion, [each.question for each in offered], names)

    def _reading_state(self, papers: Sequence[Record]) -> str:
        files = [(self.scope.caption(r), r.origin.sha256, r.origin.extractor, r.details.characters) for r in papers]
        return digest(self._occasion, files)

    @property
    def _occasion(self) -> str:
        """The caller counts too, so that one arm of an eval gets nothing free from another."""
        return digest(str(self.question.day), self.models.identity, current_caller().owner)


def _reading_slot(column: Column, papers: Sequence[Record]) -> str:
    return digest("reading", column.question, column.type, papers[0].name)
