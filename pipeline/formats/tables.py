"""Tables as text: a line for each row, so that a figure stays beside its label."""

import re
from collections.abc import Sequence

from pincite.pipeline.structure.markers import MARKER

PARAGRAPH = "\n\n"
_LONGEST_ROW = 600  # Characters. A longer row lays out clauses, and they keep their paragraphs.


def table_text(rows: Sequence[Sequence[str]]) -> str:
    """An empty cell keeps its place, unless its whole column is only spacing."""
    used = {column for row in rows for column, cell in enumerate(row) if cell.strip()}
    lines = [_row([cell.strip() for column, cell in enumerate(row) if column in used]) for row in rows]
    return ("\n" if all(" | " in line for line in lines if line) else PARAGRAPH).join(filter(None, lines))


def _row(cells: list[str]) -> str:
    filled = list(filter(None, cells))
    if len(filled) == 2 and (MARKER.fullmatch(filled[0]) or filled[0] in "•●·") and not filled[0].isdigit():
        return " ".join(filled)  # A clause with its number in a cell of its own.
    if len(filled) == 1 or sum(map(len, filled)) > _LONGEST_ROW:
        return " | ".join(filled)
    line = " | ".join(" ".join(cell.split()) for cell in cells).rstrip(" |")
    # Filings give currency signs, closing brackets and percent signs their own columns.
    return re.sub(r"(?<=\| [$€£]) \| (?=[\d(])|(?<=\d) \| (?=[)%]+(?: |$))", "", line).strip()
