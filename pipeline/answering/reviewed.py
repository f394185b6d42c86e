"""The columns that reviews have filled already, as a question across contracts sees them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.schema import Column
from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.question import Question
from pincite.pipeline.storage.records import Record
from pincite.retrievers.terms import words


@dataclass(frozen=True)
class ReviewedColumn:
    """`cell` is given a contract and then its later papers. It is None unless the review has settled it on those."""

    column: Column
    cell: Callable[[Sequence[Record], Question], Answer | None]

    def asks(self, column: Column) -> bool:
        return (words(column.question), column.type) == (words(self.column.question), self.column.type)


ReviewedColumns = Callable[[Sequence[Record]], Sequence[ReviewedColumn]]  # Those of these documents.
