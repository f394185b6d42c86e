"""A calendar as iCalendar events, a workbook or CSV."""

import hashlib
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta

from pincite.pipeline.playbooks.counting_days import spelled
from pincite.pipeline.review.calendar import Calendar, Deadline
from pincite.pipeline.review.exports.writing import csv_file, pincites, printable
from pincite.pipeline.review.table import clipped

FORMATS = (".ics", ".xlsx", ".csv")
STATE_WORDS = {"renews": "Renews", "expires": "Expires", "ended": "Ended", "undated": "Not worked out"}
_HEADER = """document amendments title parties state ends notice_by next_notice_by reason doubts working
    source quote""".split()
_COLUMNS = {
    "Contract": 26,
    "Parties": 24,
    "State": 11,
    "Term ends": 12,
    "Notice by": 12,
    "Next notice by": 12,
    "To check": 34,
    "Working": 52,
    "Pincites": 18,
}
_REMINDER = timedelta(days=-14)
_FIRST_REVISION = datetime(2020, 1, 1, tzinfo=UTC)


def rendered(calendar: Calendar, suffix: str) -> bytes:
    if suffix == ".csv":
        return csv_file(_HEADER, map(_line, calendar.deadlines))
    return _workbook(calendar) if suffix == ".xlsx" else _icalendar(calendar)


def _line(deadline: Deadline) -> dict[str, str]:
    days = {"ends": deadline.ends, "notice_by": deadline.notice_by, "next_notice_by": deadline.next_notice_by}
    return {key: day.isoformat() for key, day in days.items() if day} | {
        "document": deadline.document,
        "amendments": "\n".join(deadline.amendments),
        "title": deadline.title or "",
        "parties": "; ".join(deadline.parties),
        "state": deadline.state,
        "reason": deadline.reason,
        "doubts": "\n".join(deadline.doubts),
        "working": "\n".join(deadline.working),
        "source": "\n".join(f"{each.document}, {each.pincite}" for each in deadline.citations),
        "quote": "\n".join(" ".join(each.quote.split()) for each in deadline.citations),
    }


def _workbook(calendar: Calendar) -> bytes:
    from pincite.pipeline.review.exports.sheets import Sheet, new_book, saved, sortable, tint

    book = new_book(f"Deadlines as of {spelled(calendar.as_of)}")
    sheet = Sheet(book, f"As of {calendar.as_of}", list(_COLUMNS.items()), kept=1)
    clauses = Sheet(book, "Clauses", [("Contract", 30), ("Pincite", 30), ("Quote", 130)])
    for each in calendar.deadlines:
        name = "\n".join(filter(None, (each.title, "\n+ ".join((each.document, *each.amendments)))))
        days = [sortable(day) if day else "" for day in (each.ends, each.notice_by, each.next_notice_by)]
        to_check = "\n".join(_to_check(each))
        places = pincites(each.citations, each.document)
        about = [name, "\n".join(each.parties), STATE_WORDS[each.state]]
        written = sheet.add([*about, *days, to_check, "\n".join(each.working), "\n".join(places)])
        tint(written[6], "check" if to_check else "")
        tint(written[4], "breach" if each.notice_by and each.notice_by < calendar.as_of else "")
        for cited in each.citations:
            clauses.add([name, pincites([cited], each.document)[0], " ".join(cited.quote.split())])
    return saved(book)


def _to_check(deadline: Deadline) -> list[str]:
    return [*filter(None, [deadline.reason]), *deadline.doubts]


def _icalendar(calendar: Calendar) -> bytes:
    import icalendar

    now = datetime.now(UTC).replace(microsecond=0)
    file = icalendar.Calendar()
    file.add("prodid", "-//Pincite//Contract deadlines//EN")
    file.add("version", "2.0")
    for deadline in calendar.deadlines:
        for kind, day, what in _events(deadline, calendar.as_of):
            event, summary = icalendar.Event(), _summary(deadline, what)
            event.add("uid", _uid(deadline, kind))
            event.add("sequence", int((now - _FIRST_REVISION).total_seconds()))  # A calendar takes only a higher one.
            event.add("dtstamp", now)
            event.add("last-modified", now)
            event.add("dtstart", day)
            event.add(*(("duration", timedelta(1)) if day == date.max else ("dtend", day + timedelta(1))))
            event.add("transp", "TRANSPARENT")
            event.add("summary", summary)
            event.add("description", _description(deadline, calendar.as_of))
            if kind == "notice":
                alarm = icalendar.Alarm()
                alarm.add("action", "DISPLAY")
                alarm.add("description", summary)
                alarm.add("trigger", _REMINDER)
                event.add_component(alarm)
            file.add_component(event)
    if not file.subcomponents:  # RFC 5545 wants at least one component, and this one shows no event.
        file.add_component(icalendar.Timezone.from_tzid("UTC"))
    return bytes(file.to_ical())


def _events(deadline: Deadline, as_of: date) -> Iterator[tuple[str, date, str]]:
    """A contract without dates stands on the day itself, under the id that its end will have."""
    if deadline.ends is None:
        yield "end", as_of, "Dates not worked out"
        return
    yield "end", deadline.ends, "Term ends and renews" if deadline.state == "renews" else "Term ends"
    if notice_by := deadline.next_notice_by or deadline.notice_by:
        yield "notice", notice_by, "Last day for notice"


def _uid(deadline: Deadline, kind: str) -> str:
    """The same in every export. With the parties, since another library may have an msa.pdf too."""
    contract = "\n".join((deadline.document, *deadline.parties)).encode(errors="replace")
    return f"{hashlib.sha256(contract).hexdigest()[:32]}-{kind}@pincite"


def _summary(deadline: Deadline, what: str) -> str:
    what = f"{what} (to check)" if deadline.doubts and deadline.ends else what
    whose = " and ".join(deadline.parties[:2]) or deadline.document
    return printable(clipped(f"{what}: {deadline.title}, {whose}" if deadline.title else f"{what}: {whose}"))


def _description(deadline: Deadline, as_of: date) -> str:
    files = ", ".join((deadline.document, *deadline.amendments))
    quotes = (f"{each.document}, {each.pincite}: “{' '.join(each.quote.split())}”" for each in deadline.citations)
    checks = (f"To check: {each}" for each in _to_check(deadline))
    return printable("\n\n".join([f"{files}, as of {spelled(as_of)}.", *checks, *deadline.working, *quotes]))
