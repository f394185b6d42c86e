import csv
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
AMENDMENT = (
    "Amendment No. 1 to Supply Agreement\n\nThis Amendment is made on 9 June 2025 between Harrow Ltd and Quill Inc."
    " and amends the Supply Agreement dated 1 May 2024.\n\n1. "
)


def contract(start="1 May 2024", length="two (2) years", renewal=YEARLY, notice="sixty (60) days"):
    return OPENING.format(start) + TERM.format(length) + (RENEWAL.format(renewal, notice) if renewal else "")


def deadline(library, text, as_of, amendment=None):
    library.add_bytes("a.txt", text.encode())
    if amendment:
        library.add_bytes("first.txt", (AMENDMENT + amendment).encode())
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
        (contract(renewal="two (2) additional one (1) year terms"), "2027-06-01", ("expires", "2028-04-30", None)),
        (contract(renewal="two (2) additional one (1) year terms"), "2031-01-01", ("ended", "2028-04-30", None)),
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
    quick.models.checker.says = {"How long is the initial term": text.partition("a period of ")[2].partition(".")[0]}
    found = deadline(quick, text, as_of)
    assert (days(found), found.doubts) == (expected, ())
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
            "not taken to renew by itself",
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
        (contract(length="twelve (12) months after the Launch"), "runs from “the Launch"),
        (contract(length="two (3) years"), "words and figures"),
        (
            OPENING.format("1 May 2024") + "This Agreement shall commence on the Effective Date and shall continue in"
            " effect until terminated on three (3) months' notice.",
            "no fixed end",
        ),
        ("Minutes\n\nThe board met, and spoke of flour.", "No clause on its term"),
    ],
)
def test_a_contract_without_dates_is_listed_with_the_reason(quick, text, reason):
    found = deadline(quick, text, "2025-01-01")
    assert (days(found), reason in found.reason) == (("undated", None, None), True)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("The term of the Agreement is hereby extended until December 31, 2028.", ("2028-12-31", "2028-11-01")),
        ("The term in Section 2 is hereby extended by three (3) years.", ("2029-04-30", "2029-03-01")),
        ('In Section 2, "sixty (60) days" is replaced with "ninety (90) days".', ("2026-04-30", "2026-01-30")),
        ("The notice in Section 2 is changed from sixty (60) days to ninety (90) days.", ("2026-04-30", "2026-01-30")),
        ('In Section 2, "two (2) years" is replaced with "five (5) years".', ("2029-04-30", "2029-03-01")),
    ],
)
def test_amendments_count(quick, change, expected):
    found = deadline(quick, contract(), "2025-07-01", change)
    assert days(found) == ("renews", *expected)
    assert "first.txt" in {each.document for each in found.citations}


def test_corrected_cells_win_and_events_keep_their_ids(quick):
    def events(as_of):
        quick.calendar(as_of, output="out.ics")
        return {str(each["uid"]): each for each in icalendar.Calendar.from_ical(Path("out.ics").read_bytes()).events}

    quick.add_bytes("a.txt", contract().encode())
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
    assert all(after[key]["sequence"] >= before[key]["sequence"] for key in before)


def test_the_sheets_have_real_dates_and_no_formulas(quick):
    quick.add_bytes("=cmd().txt", contract().encode())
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
    found = deadline(library, contract(), "2027-01-01")
    assert (days(found), found.doubts) == (("renews", "2027-04-30", "2027-03-01"), ())
