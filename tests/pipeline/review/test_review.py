import csv
import io
import json
from datetime import datetime

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader

from pincite.pipeline import PinciteError, Span
from pincite.pipeline.engine import Engine
from tests.samples import CONTRACT, agreement, lines, pdf

LAW = "Governing Law"
SUPPLY = agreement("Supply Agreement", "Harrow Ltd", "Quill Inc.", "Nevada")
AMENDMENT = (
    "Amendment No. 1 to Supply Agreement\n\nThis Amendment is made on 9 June 2025 between Harrow Ltd and Quill Inc."
    " and amends the Supply Agreement dated 5 May 2024.\n\n1. {}"
)


def only(review):
    (cell,) = review.cells
    return cell


def test_a_commercial_review_of_the_sample(contract):
    cells = {cell.item: cell for cell in contract.review("commercial", first_pass=True).cells}
    shown = {title: cells[title].shown for title in ("Parties", "Agreement Date", "Expiration Date", LAW, "Insurance")}
    assert shown == {
        "Parties": "Harrowgate Mills Ltd; Quillon Bakeries Inc.",
        "Agreement Date": "2025-03-03",
        "Expiration Date": "2028-03-31",
        LAW: "Nevada",
        "Insurance": "Yes",
    }
    assert cells["Anti-Assignment"].citations[0].clause == "6.1"
    assert cells["Uncapped Liability"].flag.level == "breach"
    assert cells["Source Code Escrow"].status == "not_found"
    text = contract.text(CONTRACT.name)
    assert all(text[c.start : c.end] == c.quote for cell in cells.values() for c in cell.citations)
    assert all(cell.citations for cell in cells.values() if cell.answer)


def test_the_checker_picks_the_right_one_of_two_periods(library, shelve):
    clause = "3. This Agreement renews automatically for successive terms of two (2) years unless either party gives notice of non-renewal at least one hundred twenty (120) days before the end of the term."  # noqa: E501
    shelve({"a.txt": SUPPLY + clause})
    term, notice = library.review("commercial", items=["Renewal Term", "Notice Period to Terminate Renewal"]).cells
    assert (term.shown, notice.value.amount, notice.value.unit, notice.flag.text) == (
        "2 years",
        "120",
        "day",
        "Notice Period to Terminate Renewal is 120 days, more than 90 days",
    )


def test_a_period_of_another_kind_is_not_given_as_the_items_value(library, shelve):
    shelve(
        {"a.txt": SUPPLY + "3. The term of this Agreement begins on signing and continues for a period of two years."}
    )
    assert only(library.review("commercial", items=["Renewal Term"])).value is None


def test_an_item_without_examples_is_asked_of_the_models(contract, tmp_path):
    (tmp_path / "list.txt").write_text("Must the Supplier carry product liability insurance?")
    cell = only(contract.review("list.txt"))
    assert (cell.status, cell.citations[0].clause) == ("needs_review", "5.3")


def test_another_language_is_never_not_found(library, shelve):
    shelve(
        {
            "a.txt": "Liefervertrag\n\nDieser Vertrag unterliegt deutschem Recht. Der Lieferant unterhält eine Haftpflichtversicherung."  # noqa: E501
        }
    )
    assert {cell.status for cell in library.review("commercial", items=["Insurance", "Audit Rights"]).cells} == {
        "needs_review"
    }


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (
            'Section 2 is amended to read as follows: "This agreement is governed by the laws of Oregon."',
            "Needs review",
        ),
        ("Section 2 of the Agreement is deleted.", "Needs review"),
        ("Section 1 is amended by replacing two years with five years.", "Nevada"),
    ],
)
def test_a_contract_and_its_amendment_are_one_row_and_the_old_clause_never_stands(library, shelve, change, shown):
    shelve({"supply.txt": SUPPLY, "first.txt": AMENDMENT.format(change)})
    review = library.review("commercial", items=[LAW], documents="supply.txt")
    assert [(row.document, row.amendments) for row in review.rows] == [("supply.txt", ("first.txt",))]
    assert only(review).shown == shown
    assert ("first.txt" in {each.document for each in only(review).citations}) == (shown != "Nevada")
    assert len(library.review("commercial", items=["Insurance"], separately=True).rows) == 2


def test_a_second_review_repeats_no_work_until_something_changes(library, shelve, monkeypatch):
    shelve({"a.txt": SUPPLY})
    first, work, tasks = library.review("commercial", items=[LAW]), Engine.work, []
    monkeypatch.setattr(Engine, "work", lambda *given: tasks.append(given) or work(*given))
    assert (library.review("commercial", items=[LAW]), tasks) == (first, [])
    shelve({"a.txt": SUPPLY.replace("Nevada", "Utah")})
    assert only(library.review("commercial", items=[LAW])).shown == "Utah"


def test_a_decision_stands_until_the_document_changes(library, shelve):
    shelve({"a.txt": SUPPLY})
    library.review("commercial", items=[LAW])
    library.decide("commercial", "a.txt", "governing law", "correct", by="Ann", value="Nevada, USA", note="House style")
    cell = only(library.review("commercial", items=[LAW]))
    assert (cell.shown, cell.decision.by, cell.decision.stale) == ("Nevada, USA", "Ann", False)
    assert datetime.fromisoformat(cell.decision.at).tzinfo
    shelve({"a.txt": SUPPLY.replace("Nevada", "Utah")})
    cell = only(library.review("commercial", items=[LAW]))
    assert (cell.shown, cell.decision.answer, cell.decision.stale) == ("Utah", "Nevada, USA", True)
    library.decide("commercial", "a.txt", LAW, "accept", by="Bo")
    assert [(each.by, each.stale) for each in library.decisions()] == [("Ann", True), ("Bo", False)]
    library.remove("a.txt", force=True)
    assert library.decisions() == []


def test_rejecting_and_marking_change_the_cell_and_its_flag(library, shelve):
    shelve({"a.txt": SUPPLY})
    library.review("commercial", items=[LAW, "Non-Compete"])
    rejected = library.decide("commercial", "a.txt", LAW, "reject", by="Ann")
    assert (rejected.status, rejected.flag.level, rejected.citations) == ("not_found", "breach", ())
    marked = library.decide("commercial", "a.txt", "Non-Compete", "missed", by="Ann", passages=[Span("a.txt", 0, 16)])
    assert (marked.answer, marked.citations[0].quote, marked.flag.level) == ("Yes", "Supply Agreement", "breach")


@pytest.mark.parametrize(
    ("item", "verdict", "given", "message"),
    [
        ("Insurance", "accept", {}, "run the review first"),
        ("Insurance", "missed", {"passages": "words of another contract"}, "do not stand in a.txt"),
        ("Insurance", "missed", {"passages": [Span("a.txt", 5, 99_999)]}, "must lie within"),
        ("Effective Date", "correct", {"value": "01/02/2024", "passages": "5 May 2024"}, "not a date with one reading"),
        ("Effective Date", "correct", {"value": "5 May 2024"}, "needs the passage"),
        ("Nonsense", "reject", {}, "has no item"),
    ],
)
def test_a_decision_that_makes_no_sense_is_refused(library, shelve, item, verdict, given, message):
    shelve({"a.txt": SUPPLY})
    with pytest.raises(PinciteError, match=message):
        library.decide("commercial", "a.txt", item, verdict, by="Ann", **given)
    assert library.decisions() == []


def test_exports_keep_text_as_text(library, shelve, tmp_path):
    shelve({"=cmd().txt": SUPPLY + "3. Supplier shall maintain\x0b commercial general liability insurance."})
    items = ["Agreement Date", "Insurance", "Cap on Liability"]
    for name in ("out.xlsx", "out.csv", "out.jsonl"):
        library.review("commercial", items=items, output=name, first_pass=True)
    book = load_workbook("out.xlsx")
    table = book["Review"]
    assert (table.freeze_panes, table.auto_filter.ref) == ("B2", "A1:J2")
    contract, _, _, standing, dated, _, insurance, _, cap, _ = (cell.value for cell in table[2])
    assert (contract, standing) == ("Supply Agreement\n=cmd().txt", "1 flagged, 1 to check")
    assert (dated, insurance[:16], cap) == (datetime(2024, 5, 5), "Unconfirmed. “3.", "Not found by the scan")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    assert table["I2"].fill.start_color.rgb != table["G2"].fill.start_color.rgb
    assert "liability insurance" in book["Evidence"][table["H2"].hyperlink.location.replace("Evidence!A", "F")].value
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert [(row["document"], row["value"]) for row in rows][1] == ("'=cmd().txt", "Yes")
    assert json.loads((tmp_path / "out.jsonl").read_text().split("\n")[0])["value"]["text"] == "2024-05-05"


def test_the_highlight_lies_on_the_cited_line_and_nothing_is_stored(library, tmp_path):
    pages = (
        lines("The Buyer shall pay each invoice."),
        lines("6.2 This Agreement is governed by the laws of Nevada.", top=400),
    )
    (tmp_path / "a.pdf").write_bytes(original := pdf(*pages))
    library.review("commercial", "a.pdf", items=[LAW], highlights=".")
    first, second = PdfReader("a.highlighted.pdf").pages
    (note,) = (each.get_object() for each in second["/Annots"])
    assert ("/Annots" not in first, note["/Subtype"], note["/Contents"]) == (
        True,
        "/Highlight",
        "Governing Law: Nevada",
    )
    assert note["/Rect"][1] < 400 < note["/Rect"][3] < 415
    assert ((tmp_path / "a.pdf").read_bytes(), library.list()) == (original, [])


def test_a_batch_reads_an_item_as_the_review_does(library, shelve, tmp_path):
    shelve({"supply.txt": SUPPLY, "first.txt": AMENDMENT.format("Section 2 of the Agreement is deleted.")})
    (tmp_path / "q.jsonl").write_text(json.dumps({"id": 1, "question": "Law?", "item": LAW, "document": "supply.txt"}))
    library.batch("q.jsonl", "out.jsonl", playbook="commercial")
    row, cell = json.loads((tmp_path / "out.jsonl").read_text()), only(library.review("commercial", items=[LAW]))
    assert (row["status"], row["answer"], row["question"][:11]) == (cell.status, cell.answer, "Which state")
    assert [each["document"] for each in row["citations"]] == ["first.txt", "supply.txt"]


def test_a_decision_on_an_amendment_is_still_shown_once_its_contract_comes(library, shelve):
    shelve({"first.txt": AMENDMENT.format("Section 1 is deleted.")})
    library.decide("commercial", "first.txt", "Insurance", "reject", by="Ann")
    shelve({"supply.txt": SUPPLY})
    assert only(library.review("commercial", items=["Insurance"])).decision.stale


def test_a_new_quote_alone_does_not_change_a_date(library, shelve):
    shelve({"a.txt": SUPPLY + "3. Prices were set on 1 March 2020."})
    library.review("commercial", items=["Agreement Date"])
    with pytest.raises(PinciteError, match="does not plainly say 2024-05-05"):
        library.decide("commercial", "a.txt", "Agreement Date", "correct", by="Ann", passages="set on 1 March 2020")


def test_a_scorer_that_knows_only_yes_does_not_say_yes_to_the_opposite(library, shelve, tmp_path):
    examples = [f"The Tenant may sublet the {what}." for what in ("Premises", "whole Premises", "Premises in part")]
    item = {"title": "Sublet", "question": "May the Tenant sublet the Premises?", "type": "yes/no"}
    (tmp_path / "book.yaml").write_text(json.dumps([item | {"examples": examples}]))
    shelve(
        {f"{n}.txt": f"{SUPPLY}3. The Tenant {may} sublet the Premises." for n, may in enumerate(("may", "may not"))}
    )
    assert [cell.shown for cell in library.review("book.yaml").cells] == ["Yes", "Needs review"]


def test_a_contract_that_names_only_a_role_takes_no_strangers_amendment(library, shelve):
    other = "Dealer Agreement\n\nThis Agreement is between Distributor and its maker.\n\n1. Prices are fixed."
    shelve({"dealer.txt": other, "first.txt": AMENDMENT.format("Section 1 is deleted.")})
    assert library.list()[0].details.parties == ("Distributor",)
    assert [row.amendments for row in library.review("commercial", items=["Insurance"]).rows] == [(), ()]
