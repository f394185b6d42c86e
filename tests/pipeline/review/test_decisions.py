import csv
import io
import json
from pathlib import Path

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from pincite.pipeline import Library, PinciteError, StaleDecision, WouldLoseDecisions
from pincite.pipeline.review.exports.highlights import highlighted
from tests.samples import agreement, lines, pdf
from tests.standins import light_models

LAW = "This agreement is governed by the laws of Ohio."
TERM = "The term ends on the later of the two signatures."
ASKED = "Is a governing law named?"


@pytest.fixture
def models():
    return light_models()


def write_book(*items, name="book"):
    examples = [LAW, "Utah law governs.", "The laws of Iowa apply."]
    given = [{"title": "Law", "question": ASKED, "examples": examples} | item for item in items or [{}]]
    Path(f"{name}.yaml").write_text(json.dumps(given))


@pytest.fixture
def cells(library, shelve):
    shelve({"a.txt": agreement("Agreement", "Harrow Ltd", "Quill Inc.", "Ohio", f"3. {TERM}")})
    write_book()
    return lambda name="book": list(library.review(f"{name}.yaml").cells)


@pytest.fixture
def decide(library, cells):
    cells()

    def run(verdict, item="Law", by="Ann", book="book", **given):
        return library.decide(f"{book}.yaml", "a.txt", item, verdict, by=by, **given)

    return run


def test_a_decision_follows_its_item_through_a_new_title_and_then_a_new_question(cells, decide, library):
    decide("reject")
    write_book({"title": "Choice of law"}, {"question": "Is a court named?"})
    renamed, namesake = cells()
    assert (renamed.status, renamed.decision.stale, namesake.decision) == ("not_found", False, None)
    assert library.teach(output="book.yaml").items[0].documents == 1
    write_book({"title": "Choice of law", "question": "Does it choose a law?"})
    (cell,) = cells()
    assert (cell.status, cell.decision.to_confirm, cell.flag.text) == ("not_found", True, "To be confirmed")
    assert "For the new question the review gives: Yes" in cell.warnings
    cell = decide("accept", "Choice of law")
    assert (cell.status, cell.decision.stale, cell.flag, cell.warnings) == ("not_found", False, None, ())


def test_decisions_that_lose_both_title_and_question_are_named_and_can_come_back(cells, decide, library):
    decide("reject")
    write_book({"title": "Forum", "question": "Is a court named?"})
    (warning,) = library.review("book.yaml").warnings
    assert 'decisions on "Law" are kept, but not shown' in warning
    write_book({"title": "Forum"})
    assert (cells()[0].status, library.review("book.yaml").warnings) == ("not_found", ())


def test_another_playbook_shares_a_decision_only_where_it_asks_the_same(cells, decide):
    decide("reject")
    write_book({"question": "Is a court named?"}, name="other")
    write_book(name="copy")
    assert (cells("other")[0].decision, cells("copy")[0].status) == (None, "not_found")
    decide("accept", book="other")
    assert cells()[0].decision.verdict == "reject"


def test_an_answer_of_another_type_is_not_offered_for_confirming(decide):
    decide("accept")
    write_book({"type": "date"})
    decide("missed", value="5 May 2024", passages="5 May 2024")
    cell = decide("undo")
    assert (cell.answer, cell.decision) == (None, None)


def test_undo_goes_back_step_by_step_and_only_adds_to_the_history(cells, decide, library):
    (found,) = cells()
    rejected = decide("reject")
    decide("missed", passages=TERM)
    assert [decide("undo"), decide("undo"), *cells()] == [rejected, found, found]
    with pytest.raises(PinciteError, match="no decision to undo"):
        decide("undo")
    entries = [(each.id, each.verdict, each.over, each.undone) for each in library.decisions()]
    assert entries == [(1, "reject", None, True), (2, "missed", 1, True), (3, "undo", 2, False), (4, "undo", 1, False)]
    with pytest.raises(PinciteError, match="no decisions to teach from"):
        library.teach(output="book.yaml")


@pytest.mark.parametrize(("verdict", "over"), [("reject", None), ("undo", None), ("reject", 0), ("accept", 1)])
def test_a_colleagues_decision_that_was_not_seen_is_not_replaced(decide, library, verdict, over):
    decide("accept")
    newer = decide("accept", note="Checked twice").decision
    with pytest.raises(StaleDecision, match=r"Accepted by Ann .* Checked twice.* --over 2") as refused:
        decide(verdict, by="Bo", over=over)
    assert (refused.value.newer, len(library.decisions())) == (newer, 2)
    decide(verdict, by="Bo", over=newer.id)
    assert library.decisions()[-1].over == newer.id


def test_every_export_keeps_the_correction_its_words_and_its_note_beside_the_acceptance(library, cells):
    write_book({"type": "duration"})
    given = {"value": "30 days after written notice", "passages": TERM, "note": "See the side letter"}
    library.decide("book.yaml", "a.txt", "Law", "correct", by="Ann", **given)
    cell = library.decide("book.yaml", "a.txt", "Law", "accept", by="Bo")
    assert (cell.shown, cell.answer, cell.decision.by, cell.builds_on[0].by) == ("30 days", given["value"], "Bo", "Ann")
    for name in ("out.xlsx", "out.csv", "out.jsonl"):
        library.review("book.yaml", output=name)
    for said in (
        load_workbook("out.xlsx")["Evidence"]["K2"].value,
        next(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines(keepends=True)))["decision"],
        json.loads(Path("out.jsonl").read_text())["decided"],
    ):
        assert all(each in said for each in ("Corrected by Ann", given["value"], given["note"], "Accepted by Bo"))


@pytest.mark.parametrize(
    ("kind", "refused", "taken"),
    [
        (
            "date",
            ["31 February 1999", "banana", "some time next spring", "30 days", "2024"],
            ["2024-05-05", "the later of the two signatures"],
        ),
        (
            "duration",
            ["-5 days", "−5 days", "minus five days", "- 5 days", "5-10 days", "banana"],
            ["thirty-five days", "a 5-day period", "Notice - 30 days"],
        ),
        ("money", ["-$500", "-USD 500", "$-500", "500"], ["$500 a month"]),
    ],
)
def test_a_value_must_be_one_of_its_type_or_the_clauses_own_words(library, cells, kind, refused, taken):
    write_book({"type": kind})

    def correct(value):
        return library.decide("book.yaml", "a.txt", "Law", "correct", by="Ann", value=value, passages=TERM)

    for value in refused:
        with pytest.raises(PinciteError, match=r"write .* like"):
            correct(value)
    assert [correct(value).answer for value in taken] == taken


def test_removal_says_how_many_decisions_would_go(library, decide):
    for verdict in ("accept", "reject", "undo"):
        decide(verdict)
    with pytest.raises(WouldLoseDecisions, match="has 2 decisions"):
        library.remove("a.txt")
    assert (len(library.decisions()), library.remove("a.txt", force=True), library.decisions()) == (3, 2, [])


def test_the_highlighted_pdf_names_a_missing_clause_and_who_corrected_a_value(tmp_path):
    Path("book.yaml").write_text(
        "- {title: Law, question: Which law governs, type: text}\n- {title: Cover, question: Any cover, rule: required}"
    )
    original = pdf(lines("The laws of Nevada govern."))
    with Library(None, models=light_models()) as library:
        library.add_bytes("a.pdf", original)
        law = library.decide("book.yaml", "a.pdf", "Law", "correct", by="Ann", value="Utah", passages="laws of Nevada")
        cover = library.decide("book.yaml", "a.pdf", "Cover", "reject", by="Bo")
    (page,) = PdfReader(io.BytesIO(highlighted(original, "a.pdf", [law, cover]))).pages
    corrected, missing = (each.get_object()["/Contents"] for each in page.annotations)
    assert corrected.startswith("Law: Utah\nCorrected by Ann")
    assert "Cover: Not found (Cover is missing)\nRejected by Bo" in missing
