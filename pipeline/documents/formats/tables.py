"""Tables as text: a line for each row, so that a figure stays beside its label."""

import re
from collections.abc import Sequence

from pincite.pipeline.documents.structure.markers import MARKER

PARAGRAPH = "\n\n"
_OF_CLAUSES = re.compile(r"(?i)[\d#§]|(?:no|number|clause|section|article|item|ref)\b")
_LONGEST_ROW = 600  # Characters. A longer row lays out clauses, and they keep their paragraphs.


def table_text(rows: Sequence[Sequence[str]]) -> str:
    """An empty cell keeps its place, unless its whole column is only spacing."""
    used = {column for row in rows for column, cell in enumerate(row) if cell.strip()}
    kept = [[cell.strip() for column, cell in enumerate(row) if column in used] for row in rows]
    # Under a header such as "Rate | Work", "1.5" beside a word or two is a figure.
    headed = bool(kept) and len(kept[0]) == 2 and all(kept[0]) and not _OF_CLAUSES.match(kept[0][0])
    headed = headed and not _is_a_number(kept[0][0])
    lines = [_row(cells, headed and sum(map(len, cells)) < 60) for cells in kept]
    return ("\n" if all(" | " in line for line in lines if line) else PARAGRAPH).join(filter(None, lines))


def repeated(cell: str) -> str:
    """What a cell that is merged down gives to each later row: its value, but not a clause or a clause's number."""
    return "" if len(cell) > _LONGEST_ROW / 2 or _is_a_number(cell.strip()) else cell


def _is_a_number(cell: str) -> bool:
    return bool(MARKER.fullmatch(cell) or cell in "•●·") and not cell.isdigit()


def _row(cells: list[str], of_figures: bool) -> str:
    filled = list(filter(None, cells))
    if len(filled) == 2 and _is_a_number(filled[0]) and not of_figures:
        return " ".join(filled)  # A clause with its number in a cell of its own.
    if len(filled) == 1 or sum(map(len, filled)) > _LONGEST_ROW:
        return " | ".join(filled)
    line = " | ".join(" ".join(cell.split()) for cell in cells).rstrip(" |")
    # Filings give currency signs, closing brackets and percent signs their own columns.
    return re.sub(r"(?<=\| [$€£]) \| (?=[\d(])|(?<=\d) \| (?=[)%]+(?: |$))", "", line).strip()
