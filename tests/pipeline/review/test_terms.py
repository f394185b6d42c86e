"""The second pass, terms in the cells, sides, flags, and what is sent out."""

from pathlib import Path

import docx
import pytest
from openpyxl import load_workbook

from pincite.pipeline import Answer, PinciteError, Playbook
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.playbooks.scorers import Thresholds
from pincite.pipeline.quantities.discrepancies import find_discrepancies

OPENING = (
    "Supply Agreement\n\nThis Supply Agreement is made on 5 May 2024 between Harrow Ltd (“Supplier”) and Quill Inc."
    " (“Buyer”).\n\n1. Governing Law. This Agreement is governed by the laws of the State of Nevada.\n\n2. "
)
ENDING = "Termination for convenience"
OPEN_TO = "Termination without cause is open to"
CLAUSE = "Termination. {} may terminate this Agreement at any time without cause upon {} prior written notice."
BUYER_MAY = CLAUSE.format("Buyer", "ninety (90) days")
ASSIGNMENT = (
    "Assignment. Neither party may assign this Agreement without the prior written consent of the other party,"
    " except to a buyer of all of its business."
)
YES, NO, UNSURE = Answer(status="answered", answer="Yes"), Answer(status="answered", answer="No"), Answer()


def cell_of(library, clause, item=ENDING, playbook="due-diligence", **options):
    library.add_bytes("a.txt", (OPENING + clause).encode())
    (cell,) = library.review(playbook, items=[item], **options).cells
    return cell


def test_the_first_pass_is_marked_and_the_second_gives_cited_terms(quick, checker):
    checker.says = {"Which party": "Buyer", "How much notice": "ninety (90) days"}
    first = cell_of(quick, BUYER_MAY, first_pass=True)
    assert (first.answer, first.unconfirmed, first.terms, first.is_settled) == ("Yes", True, (), False)
    second = cell_of(quick, BUYER_MAY)
    assert (second.line, second.unconfirmed) == ("Who: Buyer; Notice: ninety (90) days", False)
    assert all(term.text in term.citations[0].quote for term in second.terms)
    assert (cell_of(quick, BUYER_MAY, first_pass=True), quick.read) == (second, [])


@pytest.mark.parametrize(
    ("margin", "checker_says", "reading", "status"),
    [
        (0.1, 0.9, YES, "answered"),
        (0.1, 0.9, NO, "needs_review"),
        (0.1, 0.1, UNSURE, "needs_review"),
        (1.0, 0.4, NO, "needs_review"),
        (-0.1, 0.99, YES, "answered"),
        (-0.1, 0.6, YES, "needs_review"),
        (-0.1, 0.1, NO, "needs_review"),
        (-0.5, 0.1, NO, "not_found"),
        (-0.5, 0.9, NO, "needs_review"),
    ],
)
def test_a_reading_confirms_doubts_or_drops_a_candidate(
    quick, checker, monkeypatch, margin, checker_says, reading, status
):
    playbook = Playbook.load("due-diligence")
    scorer = playbook.scorers_for(playbook.item(ENDING)).by_item[ENDING.lower()]
    monkeypatch.setitem(vars(scorer), "thresholds", Thresholds(0, -0.8))
    monkeypatch.setattr("pincite.pipeline.playbooks.scoring.Scores.best", margin)
    checker.yes, quick.reading = checker_says, reading
    assert (cell_of(quick, BUYER_MAY, playbook=playbook).status, len(quick.read)) == (status, 1)


@pytest.mark.parametrize(
    ("who", "party", "flag", "standing"),
    [
        ("Buyer", "Harrow", f"{OPEN_TO} the other side", "1 flagged"),
        ("Buyer", "supplier", f"{OPEN_TO} the other side", "1 flagged"),
        ("Buyer", "Quill, Inc.", None, "Nothing flagged by the scan"),
        ("Either party", "Quill", f"{OPEN_TO} both parties", "1 flagged"),
        (None, "Quill", f"{OPEN_TO} a party; check whether that is the other side", "1 to check"),
        ("Buyer", "Zenith", f"{OPEN_TO} Buyer", "1 flagged, 1 to check"),
    ],
)
def test_with_a_party_a_flag_means_against_us(quick, checker, who, party, flag, standing):
    checker.says = {"Which party": who}
    cell = cell_of(quick, CLAUSE.format(who or "Buyer", "ninety (90) days"), party=party)
    (row,) = quick.review("due-diligence", items=[ENDING], party=party).rows
    assert (cell.flag and cell.flag.text, row.standing) == (flag, standing)


@pytest.mark.parametrize(
    ("joint", "carve_out"),
    [
        (", ", "except to a buyer of all of its business."),
        (". ", "Notwithstanding the foregoing, a buyer of all of a party's business may take it over."),
    ],
)
def test_a_carve_out_is_quoted(quick, joint, carve_out):
    cell = cell_of(quick, ASSIGNMENT.partition(",")[0] + joint + carve_out, "Assignment restricted")
    assert cell.line.startswith("Who: Both parties; “")
    assert (cell.field("carve-out"), cell.line.endswith(f"{carve_out}”"), cell.line.count(carve_out)) == (
        carve_out,
        True,
        1,
    )


def test_a_reviewer_can_reword_the_terms(quick):
    cell_of(quick, BUYER_MAY)
    cell = quick.decide("due-diligence", "a.txt", ENDING, "correct", by="Ann", value="Yes: Buyer, on 90 days")
    assert (cell.line, cell.value.text, cell.terms) == ("Yes: Buyer, on 90 days", "Yes", ())


def test_words_and_figures_that_disagree_are_not_read_as_one(quick, checker):
    checker.says = {"How much notice": "(90) days"}
    cell = cell_of(quick, CLAUSE.format("Either party", "sixty (90) days"))
    assert (cell.field("notice"), cell.warnings) == ("sixty (90) days", ('Words and figures disagree in "sixty (90)"',))


@pytest.mark.parametrize(
    ("text", "disagrees"),
    [
        ("sixty (90) days", True),
        ("at least sixty 90 days", True),
        ("90 (sixty) days", True),
        ("Five Thousand Dollars ($6,000)", True),
        ("ten percent (15%)", True),
        ("sixty (60) days, or two 30 day periods", False),
        ("two million dollars ($2 million)", False),
        ("one and one-half percent (1.5%)", False),
        ("one year (12 months)", False),
        ("two (2) one (1) year terms", False),
        ("Ten Dollars and Fifty Cents ($10.50)", False),
    ],
)
def test_discrepancies(text, disagrees):
    assert bool(find_discrepancies(text)) == disagrees


def test_an_amendment_without_its_agreement_says_so(quick):
    text = (
        "Amendment No. 1 to Supply Agreement\n\nThis Amendment is between Harrow Ltd and Quill Inc.\n\n1. Prices rise."
    )
    quick.add_bytes("first.txt", text.encode())
    (row,) = quick.review("due-diligence", items=["Cap on liability"]).rows
    assert ("not in the library" in row.warnings[0], row.cells[0].flag.level) == (True, "check")


def test_a_table_of_contents_is_never_cited(quick):
    headings = "Supply, Prices, Governing Law, Assignment, Limitation of Liability, Insurance, Audit Rights, Notices"
    contents = "".join(f"{n}. {heading} ........ {n + 1}\n" for n, heading in enumerate(headings.split(", "), 1))
    quick.add_bytes("a.txt", f"TABLE OF CONTENTS\n\n{contents}\n{OPENING}{ASSIGNMENT}".encode())
    quotes = [each.quote for cell in quick.review("commercial", first_pass=True).cells for each in cell.citations]
    assert quotes and not any("...." in quote for quote in quotes)


def test_an_unknown_item_gets_the_nearest(quick):
    with pytest.raises(PinciteError, match='the nearest are "Anti-Assignment"'):
        quick.review("commercial", items=["assignment"])


def test_the_workbook_opens_on_what_needs_attention_worst_first(quick):
    quick.add_bytes("a.txt", (OPENING + BUYER_MAY).encode())
    quick.review("due-diligence", items=["Cap on liability", ENDING], output="out.xlsx")
    book = load_workbook("out.xlsx")
    first, second = book.worksheets[0].iter_rows(min_row=2)
    assert [(row[0].value, row[4].value) for row in (first, second)] == [
        ("High", ENDING),
        ("Medium", "Cap on liability"),
    ]
    assert (first[1].value, first[2].value) == ("Supply Agreement\na.txt", "Harrow Ltd\nQuill Inc.")
    assert "without cause" in book["Evidence"][first[-1].hyperlink.location.replace("Evidence!A", "F")].value


def test_a_summary_cites_each_line_and_names_what_was_not_found(quick, monkeypatch):
    monkeypatch.setattr(Answerer, "answer", lambda *_: Answer(status="not_found"))
    quick.add_bytes("<b>a.txt", f"{OPENING}{BUYER_MAY}\n\n3. {ASSIGNMENT}".encode())
    for name in ("out.md", "out.docx"):
        summary = quick.summarize("<b>a.txt", output=name)
    sections = {section.heading: section for section in summary.sections}
    assert all(line.citations for section in summary.sections[:-1] for line in section.lines)
    assert "Cap on liability" in sections["Liability"].not_found
    assert [line.remark for line in summary.sections[-1].lines] == ["Cap on Liability was not found by the scan"]
    markdown = Path("out.md").read_text("utf-8")
    assert ("- **Governing law.** Nevada (§1, line 5)" in markdown, "<b>" in markdown) == (True, False)
    assert "Governing law. Nevada (§1, line 5) " in [each.text for each in docx.Document("out.docx").paragraphs]


def test_the_real_models_read_the_terms(library):
    cell = cell_of(library, BUYER_MAY, party="Harrow")
    assert (cell.field("who"), cell.field("notice"), cell.flag.text) == (
        "Buyer",
        "ninety (90) days",
        f"{OPEN_TO} the other side",
    )
