"""What a review comes to: its findings, worst first, and the overview that opens the report and the workbook."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import get_args

from pincite.pipeline.errors import ServerError
from pincite.pipeline.playbooks.counting_days import spelled
from pincite.pipeline.playbooks.items import Severity
from pincite.pipeline.review.table import Cell, Review, ReviewRow

TO_CHECK = "Check"
PRIORITIES = (*(each.title() for each in get_args(Severity)), TO_CHECK)
NOT_READ = "It could not be read. Run the review again."
_NAMED = 12  # Of a longer list, the rest are counted.


@dataclass(frozen=True)
class Concern:
    """A broken rule, whose `priority` is its severity, or something to check. One about a whole row has no `cell`."""

    priority: str
    row: ReviewRow
    why: str
    cell: Cell | None = None


def concerns(review: Review) -> list[Concern]:
    """Broken rules come first, then rules that could not be checked, then all else that is unsettled."""

    def rank(concern: Concern) -> tuple[int, bool, int]:
        flag = concern.cell.flag if concern.cell else None
        severity = get_args(Severity).index(flag.severity) if flag else 0
        return PRIORITIES.index(concern.priority), bool(concern.cell and not flag), severity

    return sorted((each for row in review.rows if not row.set_aside for each in _concerns_of(row)), key=rank)


def _concerns_of(row: ReviewRow) -> Iterator[Concern]:
    yield from (Concern(TO_CHECK, row, warning) for warning in row.warnings)
    if waiting := sum(cell is None or (cell.unconfirmed and not cell.flag) for cell in row.cells):
        yield Concern(TO_CHECK, row, f"{waiting} of its items have not been run, or not confirmed.")
    for cell in filter(None, row.cells):
        if cell.flag and cell.is_breach:
            yield Concern(cell.flag.severity.title(), row, cell.flag.text, cell)
        elif cell.decision and cell.decision.stale:
            yield Concern(TO_CHECK, row, cell.decided, cell)
        elif cell.flag or not (cell.is_settled or cell.unconfirmed):
            yield Concern(TO_CHECK, row, cell.flag.text if cell.flag else f"{cell.item} is not settled", cell)


def reason_to_show(cell: Cell) -> str:
    """A server's own words are for the operator, not for a document."""
    return NOT_READ if cell.status == "error" else cell.reason


def require_no_errors(*reviews: Review | None) -> None:
    failed = [cell for review in reviews if review for cell in review.cells if cell.status == "error"]
    if failed:
        first = failed[0]
        raise ServerError(
            f"{len(failed):,} cells could not be read, so nothing was written; run this again."
            f' The first is "{first.item}" in {first.document}: {first.reason}'
        )


def overview(review: Review) -> list[tuple[str, str]]:
    """Headings with their sentences."""
    rows, found = [row for row in review.rows if not row.set_aside], concerns(review)
    later = len({name for row in rows for name in row.amendments})
    reviewed = counted(len(rows), "contract") + (f" and {counted(later, 'later paper')}" if later else "")
    entries = {
        "Matter": review.matter,
        "Date": spelled(date.today()) + (f", on the contracts as of {spelled(review.as_of)}" if review.as_of else ""),
        "Our side": "; ".join(review.party) or "None was named, so a finding may concern either side.",
        "Reviewed": f"{reviewed}, for {counted(len(review.items), 'item')} of the playbook “{review.playbook}”.",
        "Not reviewed": " ".join(_gaps(review)) or "Nothing was left out.",
        "Findings": _tally(found),
        "Method": _method(rows),
    }
    return [(heading, text) for heading, text in entries.items() if text]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _gaps(review: Review) -> Iterator[str]:
    for status, label in (("draft", "Drafts"), ("superseded", "Superseded versions")):
        if names := [row.document for row in review.rows if row.set_aside and row.status == status]:
            yield f"{label}, which give no findings: {_listed(names)}."
    if review.left_out:
        yield f"Other documents of the library: {_listed(review.left_out)}."
    if review.items_left_out:
        yield f"Other items of the playbook: {_listed(review.items_left_out)}."
    for row in (each for each in review.rows if not each.set_aside):
        cells = zip(review.items, row.cells, strict=True)
        if unread := [item.title for item, cell in cells if cell is None or cell.status == "error"]:
            yield f"Not read in {row.document}: {_listed(unread)}."
        yield from (f"{note}." for note in row.notes)


def _listed(names: Sequence[str]) -> str:
    return "; ".join(names[:_NAMED]) + (f"; and {len(names) - _NAMED:,} more" if len(names) > _NAMED else "")


def _tally(found: Sequence[Concern]) -> str:
    breaches = [each for each in found if each.priority != TO_CHECK]
    by_priority = ", ".join(f"{n} {name.lower()}" for name, n in Counter(each.priority for each in breaches).items())
    said = "No rule of the playbook was found to be broken."
    if breaches:
        contracts = len({each.row.document for each in breaches})
        confirmed = sum(bool(each.cell and each.cell.is_decided) for each in breaches)
        said = f"{counted(len(breaches), 'finding')} in {counted(contracts, 'contract')}: {by_priority}."
        said += f" A person has confirmed {confirmed or 'none'} of them."
    to_check = len(found) - len(breaches)
    return f"{said} {counted(to_check, 'other point')} should be checked." if to_check else said


def _method(rows: Sequence[ReviewRow]) -> str:
    cells = [cell for row in rows for cell in row.cells if cell]
    readers = sorted({cell.made_by.reader or "" for cell in cells if cell.made_by and cell.made_by.capable})
    said = [f"The contracts were read by a language model ({', '.join(readers)})."] if readers else []
    if scanned := sum(cell.scanned for cell in cells):
        said.append(f"{scanned:,} of {len(cells):,} answers rest on a scan for wording, which can miss a clause.")
    return " ".join([*said, "A program makes mistakes: check what no person has confirmed against the clause cited."])
