"""A review as an XLSX workbook: what needs attention, an overview, the table, the evidence, and a key."""

from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from typing import Any

from openpyxl import Workbook

from pincite.pipeline.playbooks.items import Item, Rule
from pincite.pipeline.playbooks.values import typed
from pincite.pipeline.review.exports.sheets import Sheet, link, new_book, saved, sortable, tint
from pincite.pipeline.review.exports.writing import pincites
from pincite.pipeline.review.overview import TO_CHECK, concerns, overview, reason_to_show
from pincite.pipeline.review.table import STATUS_WORDS, Cell, Review, ReviewRow

_KEY = {
    "breach": "Breaks the item's rule.",
    "check": "Needs a look: unsettled, unconfirmed, not checked against its rule, or decided on an earlier version.",
    "decided": "A reviewer decided it.",
}
_CONTRACT = {"Contract": 28, "Parties": 28, "Date": 12}
_ATTENTION = {"Priority": 10, **_CONTRACT, "Item": 19, "Why": 27, "What it says": 66, "Pincite": 21}
_EVIDENCE = {
    "Document": 20,
    "Item": 18,
    "Value": 26,
    "Status": 12,
    "Flag": 15,
    "Quote": 70,
    "Clause": 8,
    "Page": 7,
    "Quoted from": 22,
    "Remarks": 30,
    "Decision": 20,
    "Made by": 20,
}
_WIDE, _NARROW, _PINCITE = 42, 24, 14
_Places = Mapping[tuple[str, str], str]  # By document and item: where a cell's evidence begins.


def workbook(review: Review) -> bytes:
    book = new_book(review.playbook)
    attention = Sheet(book, "Attention", list(_ATTENTION.items()))
    summary = Sheet(book, "Overview", [("Overview", 16), (review.playbook, 120)])
    for entry in overview(review):
        summary.add(entry)
    columns = [column for item in review.items for column in ((item.title, _width(item)), ("Pincite", _PINCITE))]
    table = Sheet(book, "Review", [*_CONTRACT.items(), ("Standing", 12), *columns], kept=1)
    table.print_in_pairs()
    evidence = Sheet(book, "Evidence", list(_EVIDENCE.items()), kept=2)
    places = {(cell.document, cell.item): _add_evidence(evidence, cell) for cell in review.cells}
    for row in review.rows:
        _add_row(table, row, places)
    _add_concerns(attention, review, places)
    _add_key(book, review)
    return saved(book)


def _width(item: Item) -> int:
    return _NARROW if item.type in ("date", "duration", "money") else _WIDE


def _contract(row: ReviewRow) -> list[object]:
    status = f" ({row.status})" if row.status in ("draft", "superseded") else ""
    files = "\n+ ".join((row.document + status, *row.amendments))
    day = typed("date", row.date or "")
    dated = sortable(date.fromisoformat(day.text)) if day else row.date or ""
    return [f"{row.title}\n{files}" if row.title else files, "\n".join(row.parties), dated]


def _add_row(table: Sheet, row: ReviewRow, places: _Places) -> None:
    values = [value for cell in row.cells for value in (_in_the_table(cell), _short_pincite(cell))]
    written = table.add([*_contract(row), row.standing, *values])
    if row.set_aside:
        tint(written[3], "faint")
    elif row.standing != "Clean":
        tint(written[3], "breach" if any(cell and cell.is_breach for cell in row.cells) else "check")
    for cell, term, pincite in zip(row.cells, written[4::2], written[5::2], strict=True):
        _dress(term, cell)
        if cell and cell.citations:
            link(pincite, places[cell.document, cell.item])


def _in_the_table(cell: Cell | None) -> object:
    if cell is None:
        return "Not run"
    value = _typed(cell)
    return _marked(cell) if isinstance(value, str) else value


def _marked(cell: Cell) -> str:
    return f"Unconfirmed. {cell.line}" if cell.unconfirmed else cell.line


def _short_pincite(cell: Cell | None, width: int = _PINCITE) -> str:
    """One that fits its column, since a link is not wrapped. The evidence has them all, in full."""
    if not (cell and cell.citations):
        return ""
    first = (cell.live_citations or cell.citations)[0]
    spellings = [first.pincite, first.pincite.partition(" (printed")[0], first.pincite.partition(", ")[0]]
    if first.document != cell.document:
        spellings = [*(f"Amdt. {each}" for each in spellings), "Amendment"]
    return next((each for each in spellings if len(each) <= width), "Evidence")


def _typed(cell: Cell) -> object:
    """Dates and amounts are real ones, so that they sort and add up."""
    if cell.value and cell.value.type == "date":
        return sortable(date.fromisoformat(cell.value.text))
    return Decimal(cell.value.amount) if cell.value and cell.value.type == "money" and cell.value.amount else cell.shown


def _dress(place: Any, cell: Cell | None) -> None:
    if cell and cell.is_breach:
        tint(place, "breach")
    elif cell is None or not cell.is_settled:
        tint(place, "check")
    elif cell.decision or cell.status == "not_found":
        tint(place, "decided" if cell.decision else "faint")
    if cell and cell.value and cell.value.type == "money":
        place.number_format = f'"{cell.value.unit}" #,##0.00'


def _add_concerns(sheet: Sheet, review: Review, places: _Places) -> None:
    for concern in concerns(review):
        cell, why = concern.cell, concern.why
        if cell and cell.status not in ("answered", "not_found"):
            why = f"{why}. {reason_to_show(cell)}"
        said = [_marked(cell) if cell else "", _short_pincite(cell, _ATTENTION["Pincite"])]
        written = sheet.add([concern.priority, *_contract(concern.row), cell.item if cell else "", why, *said])
        tint(written[0], "check" if concern.priority == TO_CHECK else "breach")
        if cell and cell.citations:
            link(written[-1], places[cell.document, cell.item])
    for row in (each for each in review.rows if each.set_aside):
        sheet.add(["", *_contract(row), "", f"It is marked as {row.status}, so its findings are left out.", "", ""])
    if sheet.rows == 1:
        sheet.add(["", "No rule is broken, and no cell is unsettled.", *[""] * (len(_ATTENTION) - 2)])


def _add_evidence(sheet: Sheet, cell: Cell) -> str:
    """A line for each quote, each whole by itself so that it survives sorting and filtering. Returns its place."""
    place = f"Evidence!A{sheet.rows + 1}"
    value = _typed(cell) if cell.answer else ""
    status = "Unconfirmed" if cell.unconfirmed else STATUS_WORDS[cell.status] if cell.answer else cell.shown
    quoted = dict.fromkeys([*cell.citations, *(each for term in cell.terms for each in term.citations)])
    for cited in quoted or (None,):
        quote = [" ".join(cited.quote.split()), cited.clause or "", cited.page or ""] if cited else ["", "", ""]
        source = f"{cited.document}, {cited.pincite}" if cited else ""
        terms = (
            f"{term.name}: {term.text} ({'; '.join(pincites(term.citations, cell.document))})"
            for term in cell.terms
            if cited in term.citations
        )
        remarks = ["Superseded." if cited and cited.superseded else "", *terms, reason_to_show(cell), *cell.warnings]
        about = [cell.document, cell.item, value, status, cell.flag.text if cell.flag else ""]
        made = cell.decided, str(cell.made_by or "")
        written = sheet.add([*about, *quote, source, "\n".join(filter(None, remarks)), *made])
        _dress(written[2], cell)
        tint(written[4], cell.flag.level if cell.flag else "")
    return place


def _add_key(book: Workbook, review: Review) -> None:
    sheet = Sheet(book, "Key", [("Item", 34), ("Question", 90), ("Type", 10), ("Rule", 40)])
    for tone, meaning in _KEY.items():
        tint(sheet.add(["This colour", meaning, "", ""])[0], tone)
    caution = (
        "Cells that no reviewer decided were filled in by a program, which makes mistakes. See the Evidence sheet."
    )
    sheet.add([f"Playbook: {review.playbook}", caution, "", ""])
    if review.party:
        sheet.add(["Our side", "; ".join(review.party), "", ""])
    for item in review.items:
        questions = "\n".join([item.question, *(f"{name}: {question}" for name, question in item.fields.items())])
        sheet.add([item.title, questions, item.type, _in_words(item.rule)])


def _in_words(rule: Rule) -> str:
    parts = rule.model_dump(exclude_defaults=True, exclude={"says"}).items()
    said = ((key.replace("_", " "), "; ".join(value) if isinstance(value, tuple) else value) for key, value in parts)
    return ", ".join(key if value is True else f"{key} {value}" for key, value in said)
