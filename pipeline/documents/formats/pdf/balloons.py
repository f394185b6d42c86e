"""The balloons that Word prints in the margin for comments and tracked changes. They are no part of the text."""

import re

from pincite.pipeline.documents.formats.extraction import TRACKED_CHANGES
from pincite.pipeline.documents.formats.pdf.lines import Run, find_runs
from pincite.pipeline.documents.formats.pdf.words import Word

COMMENTS = "comments are not read"
# Word's own labels. A comment's has its author's initials and its number, in any language.
_COMMENT = re.compile(r"(?:[^\W\d]+ ?){1,3}\[[^\]]{0,40}\d\] ?[:：]")
_CHANGED = (
    *("Deleted", "Inserted", "Gelöscht", "hat gelöscht", "Supprimé", "a supprimé", "Eliminado", "Eliminato"),
    *("ha eliminato", "Verwijderd", "heeft verwijderd", "Excluído", "删除的内容", "删除了"),
)
_FORMATTED = (
    *("Formatted", "Formatiert", "hat formatiert", "Mis en forme", "a mis en forme", "Con formato", "Formattato"),
    "带格式的",
)
_CHANGE = re.compile(rf"(?:{'|'.join(_CHANGED)}) ?[:：]|Moved (?:up|down|from|to|\(insertion\)) \[\d+\]")
_FORMAT = re.compile(rf"(?:{'|'.join(_FORMATTED)})(?: ?[:：]| Table| \.\.\.|$)|Field Code Changed")
_SIGNS = ("]:", "] :", "：", "Moved", "Field Code", *_CHANGED, *_FORMATTED)


def apart(words: list[Word]) -> tuple[list[Word], list[str]]:
    """The page's own words, and what the user should know about the others."""
    text = " ".join([word.text for word in words])
    if not any(sign in text for sign in _SIGNS):
        return words, []
    runs = find_runs(words)
    labelled = [run for run in runs if any(label.match(run.text) for label in (_COMMENT, _CHANGE, _FORMAT))]
    for side in (1, -1):
        if margin := _margin(runs, labelled, side):
            changed = any(_CHANGE.match(run.text) for run in margin)
            commented = any(_COMMENT.match(run.text) and not _CHANGE.match(run.text) for run in margin)
            remarks = [remark for remark, holds in ((COMMENTS, commented), (TRACKED_CHANGES, changed)) if holds]
            return [word for run in runs if run not in margin for word in run.words], remarks
    return words, []


def _margin(runs: list[Run], labelled: list[Run], side: int) -> set[Run]:
    """The runs on the right (1) or left (-1) of all the text, if they are a narrow column that opens with a label."""
    if not labelled:
        return set()
    outermost = max(labelled, key=lambda run: side * run.left)
    if side == 1:
        margin = {run for run in runs if run.left > outermost.left - run.height}
    else:
        margin = {run for run in runs if run.left < outermost.left + run.height}
    text = [run for run in runs if run not in margin]
    if not text or min(margin, key=lambda run: run.middle) not in labelled:
        return set()
    start, end = min(run.left for run in margin), max(run.right for run in margin)
    # A stamp from an e-signing service may reach over the margin, at the page's edge.
    body = [run for run in text if 0.05 < run.words[0].depth < 0.95] or text
    left, right = min(run.left for run in body), max(run.right for run in body)
    beside = right < start if side == 1 else end < left
    small = outermost.height <= max(run.height for run in body)
    return margin if beside and small and end - start < max(right - left, 25 * outermost.height) else set()
