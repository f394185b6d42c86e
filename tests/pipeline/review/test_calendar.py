import csv
import re
from datetime import date
from pathlib import Path

import icalendar
import pytest
from openpyxl import load_workbook

from pincite.pipeline import PinciteError

OPENING = (
    "Supply Agreement\n\nThis Supply Agreement is made as of {} (the “Effective Date”) between Harrow Ltd (“Supplier”)"
    " and Quill Inc. (“Buyer”).\n\n1. Supply. Supplier shall deliver flour to Buyer.\n\n2. Term. "
)
TERM = "The term of this Agreement shall commence on the Effective Date and shall continue for a period of {}. "
RENEWAL = (
    "Thereafter this Agreement shall automatically renew for {}, unless either party gives written notice of"
    " non-renewal at least {} prior to the end of the then-current term."
)
YEARLY = "successive one (1) year periods"


def contract(start="1 May 2024", length="two (2) years", renewal=YEARLY, notice="sixty (60) days"):
    return OPENING.format(start) + TERM.format(length) + (RENEWAL.format(renewal, notice) if renewal else "")


def add(library, text, name="a.txt"):
    """A scripted checker is told the periods."""
    if hasattr(checker := library.models.checker, "says"):
        patterns = {"For how long": r"renew for \D*?(\w+ \(\d+\) \w+)", "How much notice": r"at least (.*?) prior"}
        checker.says |= {asked: match[1] for asked, each in patterns.items() if (match := re.search(each, text))}
    library.add_bytes(name, text.encode())


def deadline(library, text, as_of):
    add(library, text)
    (only,) = library.calendar(as_of).deadlines
    return only


def days(found):
    return found.state, *(day and day.isoformat() for day in (found.ends, found.notice_by))


@pytest.mark.parametrize(
    ("text", "as_of", "expected"),
    [
        (contract(), "2025-01-01", ("renews", "2026-04-30", "2026-03-01")),
        (contract(), "2030-04-30", ("renews", "2030-04-30", "2030-03-01")),
        (contract(), "2030-05-01", ("renews", "2031-04-30", "2031-03-01")),
        (contract("1 March 2021", notice="three (3) months"), "2023-06-01", ("renews", "2024-02-29", "2023-11-29")),
        (
            contract("31 December 2023", "one (1) year", "successive one (1) month periods", "ten (10) days"),
            "2025-05-02",
            ("renews", "2025-05-30", "2025-05-20"),
        ),
        (contract(renewal=None), "2025-01-01", ("expires", "2026-04-30", None)),
        (
            OPENING.format("1 May 2024")
            + "This Agreement shall expire on December 31, 2027, unless sooner terminated.",
            "2028-01-01",
            ("ended", "2027-12-31", None),
        ),
    ],
)
def test_a_term_is_rolled_forward(quick, text, as_of, expected):
    quick.models.checker.says = {"When does": "December 31, 2027"}
    found = deadline(quick, text, as_of)
    assert days(found) == expected
    assert all("renew without end" in each for each in found.doubts)
    assert all(text[each.start : each.end] == each.quote for each in found.citations)


def test_a_missed_day_comes_with_the_next_and_the_counting_is_said(quick):
    found = deadline(quick, contract(), "2026-04-01")
    assert (found.notice_by, found.next_notice_by) == (date(2026, 3, 1), date(2027, 3, 1))
    assert "the earlier day is given" in found.working[0]


@pytest.mark.parametrize(
    ("text", "expected", "doubt"),
    [
        (contract(notice="sixty (90) days"), ("renews", "2026-04-30", "2026-01-30"), "words and figures disagree"),
        (contract(notice="ten (10) business days"), ("renews", "2026-04-30", "2026-04-16"), "public holidays"),
        (
            contract(renewal=None)
            + "Buyer shall have the option to renew this Agreement for an additional two year term.",
            ("expires", "2026-04-30", None),
            "does not renew by itself",
        ),
    ],
)
def test_what_is_open_is_flagged(quick, text, expected, doubt):
    found = deadline(quick, text, "2025-01-01")
    assert days(found) == expected
    assert any(doubt in each for each in found.doubts)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (contract("May __, 2024"), "whose day is not stated"),
        (contract(length="twelve (12) months after the Launch"), "No end of its term could be counted"),
        (contract(length="two (3) years"), "words and figures"),
        (
            OPENING.format("1 May 2024") + "This Agreement shall commence on the Effective Date and shall continue in"
            " effect until terminated on three (3) months' notice.",
            "No end of its term could be counted",
        ),
        ("Minutes\n\nThe board met, and spoke of flour.", "No clause on its term"),
    ],
)
def test_a_contract_without_dates_is_listed_with_the_reason(quick, text, reason):
    found = deadline(quick, text, "2025-01-01")
    assert (days(found), reason in found.reason) == (("undated", None, None), True)


def test_a_reviewer_says_how_often_it_renews(quick):
    assert "renew without end" in deadline(quick, contract(), "2027-06-01").doubts[0]
    quick.decide("commercial", "a.txt", "Renewal Term", "correct", by="Ann", fields={"times": "two"})
    found = [quick.calendar(day).deadlines[0] for day in ("2027-06-01", "2031-01-01")]
    assert [(days(each), each.doubts) for each in found] == [
        ((s, "2028-04-30", None), ()) for s in ("expires", "ended")
    ]


def test_a_start_that_a_reviewer_gives_dates_a_contract(quick):
    assert deadline(quick, contract("May __, 2024"), "2025-01-01").item == "Expiration Date"
    quick.decide("commercial", "a.txt", "Effective Date", "correct", by="Ann", value="9 May 2024", passages="as of")
    assert quick.calendar("2025-01-01").deadlines[0].ends == date(2026, 5, 8)


def test_an_empty_calendar_is_valid(quick):
    add(quick, contract())
    quick.set("a.txt", status="draft")
    assert quick.calendar(output="out.ics").set_aside == ("a.txt",)
    assert [each.name for each in icalendar.Calendar.from_ical(Path("out.ics").read_bytes()).subcomponents] == [
        "VTIMEZONE"
    ]


def test_corrected_cells_win_and_events_keep_their_ids(quick):
    def events(as_of):
        quick.calendar(as_of, output="out.ics")
        return {str(each["uid"]): each for each in icalendar.Calendar.from_ical(Path("out.ics").read_bytes()).events}

    add(quick, contract())
    quick.add_bytes("notes; END:VEVENT, a.txt", b"Minutes\n\nThe board met.")
    before = events("2025-01-01")
    quick.decide(
        "commercial", "a.txt", "Effective Date", "correct", by="Ann", value="1 July 2024", passages="made as of"
    )
    notice = "Notice Period to Terminate Renewal"
    quick.decide("commercial", "a.txt", notice, "correct", by="Ann", value="30 days", passages="gives written notice")
    after = events("2026-08-01")
    assert [each.start for each in before.values()] == [date(2026, 4, 30), date(2026, 3, 1), date(2025, 1, 1)]
    assert [after[key].start for key in before] == [date(2027, 6, 30), date(2027, 5, 31), date(2026, 8, 1)]
    assert all((each["dtend"].dt - each.start).days == 1 for each in after.values())
    assert all(after[key]["sequence"] >= before[key]["sequence"] for key in before)


def test_the_sheets_have_real_dates_and_no_formulas(quick):
    add(quick, contract(), "=cmd().txt")
    for name in ("out.xlsx", "out.csv"):
        quick.calendar(date(2025, 1, 1), output=name)
    book, (row,) = load_workbook("out.xlsx"), csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines(True))
    assert book.worksheets[0]["D2"].value.date() == date(2026, 4, 30)
    assert not any(cell.data_type == "f" for sheet in book for line in sheet for cell in line)
    assert (row["document"], row["notice_by"]) == ("'=cmd().txt", "2026-03-01")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"as_of": "01/02/2027"}, "not a date with one reading"),
        ({"output": "out.pdf"}, "a calendar is written as .ics"),
        ({"playbook": "nda"}, "lacks"),
    ],
)
def test_what_cannot_work_is_refused(quick, given, message):
    with pytest.raises(PinciteError, match=message):
        quick.calendar(**given)


def test_the_real_checker_reads_a_term(library):
    found = deadline(library, contract(), "2026-01-01")
    assert (days(found), found.doubts) == (("renews", "2026-04-30", "2026-03-01"), ())
