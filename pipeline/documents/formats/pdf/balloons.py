"""The balloons that Word prints in the margin for comments and tracked changes. They are no part of the text."""

import re

from pincite.pipeline.documents.formats.extraction import TRACKED_CHANGES
from pincite.pipeline.documents.formats.pdf.lines import Run, find_runs
from pincite.pipeline.documents.formats.pdf.words import Word

COMMENTS = "comments are not read"
# Word's own labels. A comment's has its author's initials and its number, in any language.
_COMMENT = re.compile(r"(?:[^\W\d]+ ?){1,3}\[[^\]]{0,40}\d\] ?[:：]")
_CHANGE = re.compile(
    r"(?:Deleted|Inserted|Formatted|Moved (?:up|down|from|to|\(insertion\))(?: \[\d+\])?"
    r"|(?:hat )?(?:[Gg]elöscht|[Ff]ormatiert)|(?:a )?(?:[Ss]upprimé|[Mm]is en forme)|Eliminado|Con formato|Eliminato"
    r"|Formattato|(?:heeft )?[Vv]erwijderd|Excluído|删除的内容|删除了|带格式的) ?[:：]"
    r"|Moved \(insertion\) \[\d+\]|Field Code Changed|Formatted(?: Table| \.\.\.|$)"
)
_LABELS_END = (":", "：", "]", "Formatted", "Changed")


def apart(words: list[Word]) -> tuple[list[Word], list[str]]:
    """The page's own words, and what the user should know about the others."""
    if not any(word.text.endswith(_LABELS_END) or "：" in word.text for word in words):
        return words, []
    runs = find_runs(words)
    labelled = [run for run in runs if _COMMENT.match(run.text) or _CHANGE.match(run.text)]
    for side in (1, -1):
        if margin := _margin(runs, labelled, side):
            changed = any(_CHANGE.match(run.text) and not run.text.startswith("Format") for run in margin)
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
