"""Tables as text: a line for each row, in the form that `structure.tables` finds again."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from pincite.pipeline.documents.structure.markers import MARKER, marker_at
from pincite.pipeline.documents.structure.tables import is_label, is_row, names_columns, stands_over_figures

PARAGRAPH = "\n\n"
Cells = list[str | None]  # None stands where the cell to the left reaches across.

_OF_CLAUSES = re.compile(r"(?i)[\d#§]|(?:no|number|clause|section|article|item|ref)\b")
_LONGEST_ROW = 600  # Characters. A longer row may lay out clauses, and they keep their paragraphs.
_AMOUNT = re.compile(r"[\d(.]|[-–—]+$")
_HEADER_ROWS = 4


def table_text(rows: Sequence[Cells]) -> str:
    """An empty cell keeps its place, unless its whole column is only spacing."""
    kept = _spread(_in_columns([_with_signs(row) for row in rows if any(cell and cell.strip() for cell in row)]))
    # Under a header such as "Rate | Work", "1.5" beside a word or two is a figure.
    headed = bool(kept) and len(kept[0]) == 2 and all(kept[0]) and not _OF_CLAUSES.match(kept[0][0])
    headed = headed and not _is_a_number(kept[0][0])
    filled = (list(filter(None, cells)) for cells in kept)
    tabular = sum(len(cells) > 1 and (headed or not _opens_a_clause(cells)) for cells in filled) > 1
    lines = [_row(cells, headed and sum(map(len, cells)) < 60, tabular) for cells in kept]
    close = [(is_row(line) and "\n" not in line) or (tabular and is_label(line)) for line in lines]
    joints = ("\n" if above and below else PARAGRAPH for above, below in pairwise(close))
    return "".join(joint + line for joint, line in zip(["", *joints], lines, strict=False))


def row_text(cells: Sequence[str]) -> str:
    """A bar in a cell is written as a broken one, so that it does not move the later cells to other columns."""
    last = max((at for at, cell in enumerate(cells) if cell.strip()), default=0)
    return " | ".join(" ".join(cell.replace("|", "¦").split()) for cell in cells[: last + 1]).strip()


def repeated(cell: str) -> str:
    """What a merged cell gives to each later row or column: its value, but not a clause or a clause's number."""
    return "" if len(cell) > _LONGEST_ROW / 2 or _is_a_number(cell.strip()) else cell


def _with_signs(row: Cells) -> Cells:
    """Filings give currency signs, closing brackets and percent signs their own columns."""
    cells = [cell and cell.strip() for cell in row]
    filled = [at for at, cell in enumerate(cells) if cell]
    for left, right in pairwise(filled):
        sign, amount = cells[left] or "", cells[right] or ""
        if sign in ("$", "€", "£") and _AMOUNT.match(amount):
            cells[left : right + 1] = [sign + amount, *[None] * (right - left)]
    for left, right in pairwise(at for at, cell in enumerate(cells) if cell):
        amount, sign = cells[left] or "", cells[right] or ""
        if amount[-1:].isdigit() and sign in (")", "%", ")%", "%)"):
            cells[left], cells[right] = amount + sign, None
    return cells


def _in_columns(rows: list[Cells]) -> list[Cells]:
    """The columns that a person sees. Two of the grid's are one if a cell spans both, and no row fills both."""
    is_wide = [sum(map(bool, row)) > 1 for row in rows]
    columns: list[Cells] = []
    spanned = False
    for column in reversed(list(zip_longest(*rows, fillvalue=""))):
        if spanned and not any(own and right for own, right in zip(column, columns[-1], strict=True)):
            columns[-1] = [right or own for own, right in zip(column, columns[-1], strict=True)]
        else:
            columns.append(list(column))
        spanned = any(cell is None and wide for cell, wide in zip(column, is_wide, strict=True))
    return [list(row) for row in zip(*filter(any, reversed(columns)), strict=True)]


def _spread(rows: list[Cells]) -> list[list[str]]:
    """A name over several columns is written over each, and so is a value that holds for several named ones."""
    plain = [[cell or "" for cell in row] for row in rows]
    for at, row in enumerate(rows):
        spreads = _groups_columns(plain, at) if at < _HEADER_ROWS else False
        spreads = spreads or (at > 0 and bool(row[0]) and any(all(top[1:]) for top in plain[: min(at, _HEADER_ROWS)]))
        for column in range(2, len(row)) if spreads else ():
            if row[column] is None:
                plain[at][column] = repeated(plain[at][column - 1])
    return plain


def _groups_columns(rows: list[list[str]], at: int) -> bool:
    """Whether the row is the upper one of a header."""
    if at + 1 == len(rows) or not all(map(names_columns, rows[: at + 2])):
        return False
    upper, lower = rows[at : at + 2]
    return not upper[0] or lower[0] in ("", upper[0]) or stands_over_figures(lower, rows[at + 2 : at + 12])


def _is_a_number(cell: str) -> bool:
    return bool(MARKER.fullmatch(cell) or cell in "•●·") and not cell.isdigit()


def _opens_a_clause(filled: list[str]) -> bool:
    """Whether the row is a clause with its number in a cell of its own."""
    return len(filled) == 2 and _is_a_number(filled[0])


def _row(cells: list[str], of_figures: bool, tabular: bool) -> str:
    filled = list(filter(None, cells))
    if _opens_a_clause(filled) and not of_figures:
        return " ".join(filled)
    if any(sum(map(is_row, cell.split("\n"))) > 1 for cell in filled):  # It only lays out other tables.
        return PARAGRAPH.join(filled)
    long = sum(map(len, filled)) > _LONGEST_ROW
    if len(filled) == 1 and (long or cells[0] or len(cells) < 3 or not tabular):
        return filled[0]
    later = (paragraph for cell in filled for paragraph in cell.split(PARAGRAPH)[1:])
    if long and (len(cells) == 2 or not tabular or any(marker_at(paragraph, 0) for paragraph in later)):
        return " | ".join(cells if tabular else filled).rstrip(" |").strip()
    return row_text(cells)
