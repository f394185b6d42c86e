"""One contract on a page: its key terms and what a playbook flags, each line with its pincite."""

from dataclasses import asdict, dataclass
from typing import Any, get_args

from pincite.pipeline.documents.document import Citation
from pincite.pipeline.playbooks.items import Item, Rule, Severity
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.review.table import Cell, Review, best_sentence

KEY_TERMS = "key-terms"  # The shipped playbook that a summary is made from.
_SECTIONS = {
    "Parties": ("Parties", "Date"),
    "Purpose": ("Purpose",),
    "Term and renewal": ("Start", "End of term", "Renewal", "Notice to stop renewal"),
    "Money": ("Price or fees", "Payment due", "Revenue share", "Minimum commitment"),
    "Termination": ("Termination for convenience", "Termination for breach"),
    "Liability": ("Cap on liability", "Uncapped liability", "Indemnity"),
    "Assignment": ("Assignment restricted", "Change of control"),
    "Law": ("Governing law",),
}
_HEADINGS = {title: heading for heading, titles in _SECTIONS.items() for title in titles}


@dataclass(frozen=True)
class Line:
    """`remark` is a flag, or why the line is to be checked. It is `settled` if nothing is left to check."""

    item: str
    text: str
    citations: tuple[Citation, ...] = ()
    remark: str = ""
    settled: bool = True


@dataclass(frozen=True)
class Section:
    """`not_found` and `not_run` name its items that have no line. It is `scanned` if only the scan missed some."""

    heading: str
    lines: tuple[Line, ...]
    not_found: tuple[str, ...] = ()
    not_run: tuple[str, ...] = ()
    scanned: bool = False


@dataclass(frozen=True)
class Summary:
    """The last section holds the playbook's flags."""

    document: str
    amendments: tuple[str, ...]
    title: str | None
    sections: tuple[Section, ...]
    warnings: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def items_with_rules(playbook: Playbook) -> list[Item]:
    return [item for item in playbook.items if item.rule != Rule()]


def summary_of(key_terms: Review, ruled: Review | None) -> Summary:
    """Each review has the one contract's row. `ruled` is of a playbook's items with rules, if it has any."""
    (row,) = key_terms.rows
    grouped: dict[str, list[tuple[Item, Cell | None]]] = {heading: [] for heading in _SECTIONS}
    for item, cell in zip(key_terms.items, row.cells, strict=True):
        grouped.setdefault(_HEADINGS.get(item.title, "Other terms"), []).append((item, cell))
    sections = [_section(heading, cells) for heading, cells in grouped.items() if cells]
    if ruled:
        sections.append(_flags(ruled))
    status = {"draft": ("This is a draft.",), "superseded": ("This version is superseded.",)}.get(row.status or "", ())
    return Summary(row.document, row.amendments, row.title, tuple(sections), (*status, *row.warnings))


def _section(heading: str, cells: list[tuple[Item, Cell | None]]) -> Section:
    return Section(
        heading,
        tuple(_line(cell) for _, cell in cells if cell and cell.status not in ("not_found", "error")),
        tuple(item.title for item, cell in cells if cell and cell.status == "not_found"),
        tuple(item.title for item, cell in cells if cell is None or cell.status == "error"),
        any(cell.scanned for _, cell in cells if cell and cell.status == "not_found"),
    )


def _flags(ruled: Review) -> Section:
    flagged = [(cell.flag, cell) for cell in ruled.cells if cell.flag and cell.status != "error"]
    flagged.sort(key=lambda each: (each[0].level != "breach", get_args(Severity).index(each[0].severity)))
    cells = zip(ruled.items, ruled.rows[0].cells, strict=True)
    not_run = (item.title for item, cell in cells if cell is None or cell.status == "error")
    lines = tuple(_line(cell) for _, cell in flagged)
    return Section(f"Flags: {ruled.playbook}", lines, not_run=tuple(not_run))


def _line(cell: Cell) -> Line:
    of_terms = (each for term in cell.terms for each in term.citations)
    stated = dict.fromkeys([*(cell.live_citations if cell.sentence else best_sentence(cell.live_citations)), *of_terms])
    remarks = [cell.flag.text] if cell.flag and cell.status in ("answered", "not_found") else []
    if cell.unconfirmed:
        remarks.append("Unconfirmed")
    return Line(cell.item, cell.sentence or cell.line, tuple(stated), "; ".join(remarks), cell.is_settled)
