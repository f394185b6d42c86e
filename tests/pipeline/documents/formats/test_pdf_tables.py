"""A PDF's tables keep every cell in its column."""

import io

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

from pincite.pipeline.documents.structure.tables import cells_of
from tests.samples import cited, lines, opened, pdf, read

BODY = ParagraphStyle("body", fontSize=10, leading=12, spaceAfter=6)
RULINGS = {
    "grid": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "inner lines": [("INNERGRID", (0, 0), (-1, -1), 0.5, "black")],
    "level lines": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "plumb lines": [("BOX", (0, 0), (-1, -1), 0.5, "black"), ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black")],
    "banded": [("BOX", (0, 0), (-1, -1), 0.5, "black"), *(("GRID", (0, n), (-1, n), 0.5, "black") for n in (1, -1))],
    "none": [],
}
FEES = [
    ["Plan", "Joining", "Yearly", "Leaving"],
    ["Bronze", "", "$60", ""],
    ["Silver", "$15", "", ""],
    ["Gold", "", "", "$275"],
    ["Platinum", "$40", "$980", "$310"],
]
COVER = [["Plan", "Phone", "Visits"], ["Bronze", "", "No"], ["Silver", "Weekdays", ""], ["Gold", "Always", "Yes"]]
DUTIES = [
    ["Event", "Duty that the Landlord has towards the Tenant", "Credit"],
    [
        "Leak",
        "The Landlord sends a plumber on the day of the call and makes good all damage to the ceiling below",
        "The Tenant keeps back one week of rent for each day on which the leak is not stopped by noon",
    ],
    ["Storm", "The Landlord boards up", "None is due"],
]


def printed(*things):
    file = io.BytesIO()
    SimpleDocTemplate(file, pagesize=(612, 792)).build(
        [Paragraph(t, BODY) if isinstance(t, str) else t for t in things]
    )
    return opened("pdf", file.getvalue())


def table(rows, ruling, *more, wrap=False, **options):
    cells = [[Paragraph(cell, BODY) for cell in row] for row in rows] if wrap else rows
    return Table(
        cells, [110] * len(rows[0]), style=[*RULINGS[ruling], ("VALIGN", (0, 0), (-1, -1), "TOP"), *more], **options
    )


def rows_of(doc):
    (found,) = doc.tables
    rows = [cells_of(doc.text[start:end]) for start, end in (found.header, *found.rows)]
    return [row + [""] * (len(rows[0]) - len(row)) for row in rows]


@pytest.mark.parametrize("ruling", RULINGS)
@pytest.mark.parametrize("align", ["LEFT", "CENTER", "RIGHT"])
@pytest.mark.parametrize("rows", [FEES, COVER])
def test_an_empty_cell_keeps_its_column_and_the_next_clause_its_number(rows, align, ruling):
    own = table(rows, ruling, ("ALIGN", (1, 1), (-1, -1), align))
    doc = printed("1. The plans are in this table.", own, "2. Either party may leave on notice.")
    assert rows_of(doc) == rows
    assert cited(doc, "on notice").clause == "2"


@pytest.mark.parametrize("ruling", RULINGS)
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_cells_that_wrap_stay_in_their_row(ruling, align):
    assert rows_of(printed(table(DUTIES, ruling, ("VALIGN", (0, 0), (-1, -1), align), wrap=True))) == DUTIES


@pytest.mark.parametrize(("ruling", "repeat"), [("grid", 0), ("grid", 1), ("level lines", 0), ("none", 0), ("none", 1)])
def test_a_row_goes_on_over_a_page_break(ruling, repeat):
    own = table(DUTIES, ruling, wrap=True, splitInRow=1, splitByRow=0, repeatRows=repeat)
    doc = printed("1. Repairs are as follows.", Spacer(1, 525), own, "2. Rent is due monthly.")
    assert rows_of(doc) == DUTIES
    row = doc.cite(*doc.tables[0].rows[0])
    assert (row.pincite, [box.page for box in row.boxes]) == ("§1, pp. 1-2", [1, 2])


@pytest.mark.parametrize("ruling", ["grid", "none"])
def test_a_table_goes_on_over_a_page_break_between_rows(ruling):
    doc = printed("1. The fees are these.", Spacer(1, 555), table(FEES, ruling))
    assert (rows_of(doc), cited(doc, "Gold").page) == (FEES, 2)


@pytest.mark.parametrize("ruling", ["grid", "none"])
def test_a_header_may_end_the_page_before_its_rows(ruling):
    doc = printed("1. Repairs are as follows.", Spacer(1, 555), table(DUTIES, ruling, wrap=True))
    assert (rows_of(doc), cited(doc, "Leak").page) == (DUTIES, 2)


@pytest.mark.parametrize("ruling", ["grid", "none"])
def test_a_header_that_tops_every_page_is_kept_once(ruling):
    rows = [["Part", "Stock", "Price"], *([f"Bolt {chr(65 + n % 26)}", "", f"${n}"] for n in range(100))]
    assert rows_of(printed(table(rows, ruling, repeatRows=1))) == rows


def test_merged_cells_are_given_to_each_row_and_name():
    rows = [["Site", "Rent", ""], ["", "Day", "Night"], ["Dock", "$5", "$7"], ["", "$6", "$8"]]
    spans = ("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))
    assert printed(table(rows, "grid", *spans)).text == (
        "Site | Rent | Rent\nSite | Day | Night\nDock | $5 | $7\nDock | $6 | $8\n"
    )


def statement(canvas):
    canvas.setFont("Helvetica", 9)
    canvas.drawCentredString(306, 720, "STATEMENTS OF INCOME")
    canvas.drawCentredString(306, 708, "(in millions)")
    canvas.drawCentredString(440, 685, "Year ended June 30,")
    canvas.line(350, 682, 530, 682)
    for x, year in ((390, "2024"), (490, "2023")):
        canvas.drawCentredString(x, 672, year)
    body = [
        ("Sales" + "." * 95, "9,120", "8,004"),
        ("Costs:", "", ""),
        ("Loss on the sale of the northern mill, net of", "", ""),
        ("tax and fees", "", "(35)"),
        ("Net income", "1,310", "—"),
    ]
    for row, (label, *figures) in enumerate(body):
        canvas.drawString(72, 655 - 12 * row, label)
        for x, figure in zip((430, 530), figures, strict=True):
            if not row:
                canvas.drawString(x - 80, 655, "$")
            canvas.drawRightString(x, 655 - 12 * row, figure)
    canvas.drawString(72, 585, "See the notes to these statements.")


def test_a_financial_statement_has_each_figure_under_its_year():
    doc = opened("pdf", pdf(statement))
    assert rows_of(doc) == [
        ["", "Year ended June 30, 2024", "Year ended June 30, 2023"],
        ["Sales", "$9,120", "$8,004"],
        ["Costs:", "", ""],
        ["Loss on the sale of the northern mill, net of tax and fees", "", "(35)"],
        ["Net income", "1,310", "—"],
    ]
    assert doc.tables[0].scale == 10**6


def test_a_cited_figure_is_highlighted_as_its_row():
    (box,) = cited(opened("pdf", pdf(statement)), "1,310").boxes
    assert (box.left, box.right) == pytest.approx((72, 530), abs=1)
    assert box.top - box.bottom < 12


def test_a_second_header_starts_another_table():
    rows = [["", "2024", "2023"], ["Rye", "5", "6"], ["Oats", "7", "8"], ["", "North", "South"], ["Rye", "1", "4"]]
    doc = printed(table(rows, "none"))
    assert [doc.words(*each.header) for each in doc.tables] == ["| 2024 | 2023", "| North | South"]


def test_a_typewriters_justified_lines_are_no_table():
    typed = [
        "The  Tenant  shall  pay the rent to the  Landlord",
        "on the first  day of each  month and  without any",
        "deduction  or  set-off,  by  transfer to the bank",
        "account that is named below.",
    ]

    def draw(canvas):
        canvas.setFont("Courier", 10)
        for x, y, text in lines(*typed):
            canvas.drawString(x, y, text)

    assert read("pdf", pdf(draw)).text == " ".join(" ".join(typed).split()) + "\n"


def test_clauses_set_out_in_a_ruled_table_keep_their_numbers():
    rows = [["1.1", DUTIES[1][1] + "."], ["1.2", DUTIES[1][2] + "."]]
    doc = printed(table(rows, "grid", wrap=True))
    assert (doc.tables, cited(doc, "one week").clause) == ([], "1.2")


def test_tick_boxes_and_their_options_are_one_column():
    rows = [
        ("Item", "Choice", "Fee"),
        ("Support", "Daily", "$10"),
        ("Backup", "Weekly", "$20"),
        ("Audit", "Yearly", "$30"),
    ]
    page = []
    for number, (item, option, fee) in enumerate(rows):
        box = [(200, "["), (220, "]"), (245, option)] if number else [(200, option)]
        page += [(x, 680 - 16 * number, text) for x, text in [(72, item), *box, (400, fee)]]
    assert "Backup | [ ] Weekly | $20" in read("pdf", pdf(page)).text
