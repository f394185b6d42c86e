"""For each contract, the end of its present term and the last day to give notice."""

from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any, Literal

from pincite.pipeline.documents.document import Citation
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.counting_days import end_after, moved, renewals_until, spelled
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.term_facts import ROLES, role_of
from pincite.pipeline.quantities import Incompatible
from pincite.pipeline.review.overview import NOT_READ
from pincite.pipeline.review.table import Review, ReviewRow
from pincite.pipeline.review.term import TermReader, Undated

NOT_RUN = "Its term has not been reviewed yet."


@dataclass(frozen=True)
class Deadline:
    """`ends` is the last day of the present term, or of the last one. An `undated` contract has a `reason` instead.

    `notice_by` is the last day to stop the next renewal. Where that has passed, `next_notice_by` is the one after.
    `doubts` say what a person should check, and `item` is the cell that would settle an undated contract.
    """

    document: str
    amendments: tuple[str, ...]
    title: str | None
    parties: tuple[str, ...]
    state: Literal["renews", "expires", "ended", "undated"] = "undated"
    ends: date | None = None
    notice_by: date | None = None
    next_notice_by: date | None = None
    reason: str = ""
    working: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    citations: tuple[Citation, ...] = ()
    item: str | None = None


@dataclass(frozen=True)
class Calendar:
    """The next thing to do comes first; then the contracts without dates, then those that have ended.

    `set_aside` names the drafts and superseded versions that it leaves out.
    """

    as_of: date
    deadlines: tuple[Deadline, ...]
    set_aside: tuple[str, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_with_iso_dates)


def _with_iso_dates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    return {key: value.isoformat() if isinstance(value, date) else value for key, value in pairs}


def calendar_items(playbook: Playbook) -> list[Item]:
    """Those that the calendar is made from, in the order of `ROLES`: by their titles, or what they are `like`."""
    by_title = {role_of(item): item for item in reversed(playbook.items)}
    if missing := [title for title in ROLES if title not in by_title]:
        listed = ", ".join(f'"{title}"' for title in missing)
        raise PinciteError(f'a calendar needs items that the playbook "{playbook.name}" lacks: {listed}')
    return [by_title[title] for title in ROLES]


def calendar_of(review: Review, as_of: date) -> Calendar:
    """`review` is of the `calendar_items`."""

    def urgency(deadline: Deadline) -> tuple[int, int]:
        days = (deadline.notice_by, deadline.ends)
        if coming := [day for day in days if day and day >= as_of]:
            return 0, min(coming).toordinal()
        return (2 if deadline.doubts else 3, -deadline.ends.toordinal()) if deadline.ends else (1, 0)

    deadlines = sorted((_deadline(row, as_of) for row in review.rows if not row.set_aside), key=urgency)
    return Calendar(as_of, tuple(deadlines), tuple(row.document for row in review.rows if row.set_aside))


def _deadline(row: ReviewRow, as_of: date) -> Deadline:
    deadline = Deadline(row.document, row.amendments, row.title, row.parties)
    cells = {title: cell for title, cell in zip(ROLES, row.cells, strict=True) if cell}
    if len(cells) < len(ROLES) or any(cell.unconfirmed for cell in cells.values()):
        return replace(deadline, reason=NOT_RUN)
    if failed := next((cell for cell in cells.values() if cell.status == "error"), None):
        return replace(deadline, reason=NOT_READ, item=failed.item)
    reader = TermReader(cells, doubts=list(row.warnings))
    reader.doubts += [f"It is marked as {row.status}."] if row.status in ("draft", "superseded") else []
    try:
        deadline = _rolled_forward(deadline, reader, as_of)
    except Undated as cause:
        deadline = replace(deadline, reason=str(cause), item=cause.item)
    except Incompatible as cause:
        deadline = replace(deadline, reason=f"Its dates cannot be counted: {cause}.")
    doubts = tuple(dict.fromkeys(reader.doubts))
    citations = tuple(dict.fromkeys(reader.citations))
    return replace(deadline, working=tuple(reader.working), doubts=doubts, citations=citations)


def _rolled_forward(deadline: Deadline, reader: TermReader, as_of: date) -> Deadline:
    first_end = reader.first_end()
    renewal = reader.renewal(first_end, as_of)
    count = renewals_until(as_of, first_end, renewal) if renewal else 0
    ends = end_after(count, first_end, renewal.period) if renewal else first_end
    if count:
        reader.working.append(f"Unless someone gave notice, renewal {count} ends on {spelled(ends)}.")
    if not renewal or count == renewal.times:
        return replace(deadline, state="ended" if ends < as_of else "expires", ends=ends)
    deadline = replace(deadline, state="renews", ends=ends)
    if not (notice := reader.notice()):
        return deadline
    notice_by = moved(ends, notice, -1)
    reader.working.append(f"Notice is due {notice} before that, by {notice_by:%A} {spelled(notice_by)}.")
    if notice.unit == "business day":
        reader.doubts.append("Business days were counted without public holidays. Each one makes the day earlier.")
    if notice_by >= as_of or count + 1 == renewal.times:
        return replace(deadline, notice_by=notice_by)
    next_end = end_after(count + 1, first_end, renewal.period)
    next_notice_by = moved(next_end, notice, -1)
    reader.working.append(
        f"That day has passed. The next term ends on {spelled(next_end)}, with notice by {spelled(next_notice_by)}."
    )
    return replace(deadline, notice_by=notice_by, next_notice_by=next_notice_by)
