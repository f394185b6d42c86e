"""Tables as text: a line for each row, so that a figure stays beside its label."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pincite.pipeline.documents.structure.markers import MARKER
from pincite.pipeline.documents.structure.tables import is_label, is_row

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
    lines = list(filter(None, lines))
    tabular = sum(map(is_row, lines)) > 1
    close = [(is_row(line) and "\n" not in line) or (tabular and is_label(line)) for line in lines]
    joints = ("\n" if above and below else PARAGRAPH for above, below in pairwise(close))
    return "".join(joint + line for joint, line in zip(["", *joints], lines, strict=False))


def row_text(cells: Sequence[str]) -> str:
    """A bar in a cell is written as a broken one, so that it does not move the later cells to other columns."""
    last = max((at for at, cell in enumerate(cells) if cell.strip()), default=0)
    return " | ".join(" ".join(cell.replace("|", "¦").split()) for cell in cells[: last + 1]).strip()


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
    line = row_text(cells)
    # Filings give currency signs, closing brackets and percent signs their own columns.
    return re.sub(r"(?<=\| [$€£]) \| (?=[\d(])|(?<=\d) \| (?=[)%]+(?: |$))", "", line).strip()
