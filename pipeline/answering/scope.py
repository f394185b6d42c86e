"""The documents that a question is put to, and the searches of them."""

from collections.abc import Sequence

from pincite.pipeline.core.question import Question
from pincite.pipeline.retrieval.search import Ranking, Searcher
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store


class Scope:
    """Within one state of the library."""

    def __init__(self, store: Store, searcher: Searcher, records: Sequence[Record]) -> None:
        self.store = store
        self.searcher = searcher
        self.records = records
        self._rankings: dict[Question, Ranking] = {}

    def search(self, question: Question) -> Ranking:
        if question not in self._rankings:
            self._rankings[question] = self.searcher.search(question, self.records)
        return self._rankings[question]

    def left_out(self, read: Sequence[Record]) -> list[str]:
        """A warning for each amendment of these documents that the user's filters exclude."""
        return [
            f"{later.name} {'amends' if bases.sure else 'may amend'} {base.name}, but the filters leave it out"
            for later, bases in self.searcher.amendments().items()
            for base in bases.records
            if later not in self.records and base in read
        ]
