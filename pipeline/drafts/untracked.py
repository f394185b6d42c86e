"""Changes that were made with tracking off: those that are still there once the tracked ones are rejected."""

from bisect import bisect_left

from pincite.pipeline.drafts.alignment import is_alike
from pincite.pipeline.drafts.rows import Row, Rows
from pincite.pipeline.drafts.words import Edit, Range


class Untracked:
    """`silent` compares the old draft with the new one before its tracked changes. Places are the old draft's."""

    def __init__(self, silent: Rows | None = None) -> None:
        rows = silent.rows if silent else []
        gone = [(row.old.start, row.old.end) for row in rows if row.old and row.state == "deleted"]
        self._edited = sorted([*gone, *(edit.old for row in rows for edit in row.edits)])
        self._moved = {row.old.start for row in rows if row.old and row.state == "moved"}
        self._inserted = [row.new.key.split() for row in rows if row.new and row.state == "inserted"]

    def has_edit(self, edit: Edit) -> bool:
        return self._touches(edit.old)

    def has_moved(self, row: Row) -> bool:
        return row.state == "moved" and row.old is not None and row.old.start in self._moved

    def has_whole(self, row: Row) -> bool:
        """Whether an inserted or deleted piece came or went untracked, even if it was then edited with tracking."""
        if row.old:
            return self._touches((row.old.body, row.old.end))
        assert row.new is not None
        words = row.new.key.split()
        return any(is_alike(words, other) for other in self._inserted)

    def _touches(self, span: Range) -> bool:
        index = bisect_left(self._edited, span[0], key=lambda each: each[1])
        return index < len(self._edited) and self._edited[index][0] <= span[1]
