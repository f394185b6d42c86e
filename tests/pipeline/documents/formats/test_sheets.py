import io
import zipfile
from datetime import datetime, timedelta

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from pincite.pipeline import UnreadableFile
from pincite.pipeline.documents.formats.sheets import workbook
from pincite.pipeline.documents.formats.sheets.display import displayed
from pincite.pipeline.files.spreadsheets import read_table
from tests.samples import cited, opened, read

MARCH = datetime(2024, 3, 1, 14, 5)
ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'


def xlsx(change=lambda book: None):
    book = Workbook()
    book.active.title = "Fees"
    for row in (["Price list"], [], ["Crop", "Term", "Price"], ["Rye", "45 days", 1200], ["Oats", None, 0.5]):
        book.active.append(row)
    book.active["C4"].number_format = '"$"#,##0'
    change(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.175, "0.0%", "17.5%"),
        (2.675, "0.00", "2.68"),
        (-1234.5, ACCOUNTING, "$(1,234.50)"),
        (0, ACCOUNTING, "$-"),
        (-1234.5, "[$€-407]#,##0.00", "-€1,234.50"),
        (2_500_000, '0.0,,"m"', "2.5m"),
        (1500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "1.5K"),
        (2134, "00000", "02134"),
        (123456789, "000-00-0000", "123-45-6789"),
        (2.625, "# ?/?", "2 5/8"),
        (12345, "0.00E+00", "1.23E+04"),
        (30, '0 "days"', "30 days"),
        ("ten", '@ "days"', "ten days"),
        ("ten", ";;;", ""),
        ("ten", ACCOUNTING, "ten"),
        (MARCH, "[$-409]d mmmm yyyy;@", "1 March 2024"),
        (MARCH, "dd/mm/yy h:mm AM/PM", "01/03/24 2:05 PM"),
        (MARCH, "mm-dd-yy", "2024-03-01"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_a_value_reads_as_excel_displays_it(value, number_format, shown):
    assert displayed(value, number_format) == shown


def test_a_row_is_cited_by_sheet_and_number_under_its_header():
    doc = opened("xlsx", xlsx(lambda book: book.active.merge_cells("B4:B5")))
    assert doc.text == "Price list\nCrop | Term | Price\nRye | 45 days | $1,200\nOats | 45 days | 0.5\n"
    assert [cited(doc, words).pincite for words in ("$1,200", "200\nOats")] == [
        "sheet Fees, row 4",
        "sheet Fees, rows 4-5",
    ]
    oats = doc.passages[-1]
    assert (doc.words(oats.start, oats.end), doc.context(oats)) == (
        "Oats | 45 days | 0.5",
        "sheet Fees: Price list Crop | Term | Price ",
    )


def hide_a_sheet(book):
    book.create_sheet("Old")["A1"] = "Oats"
    book["Old"].sheet_state = "hidden"
    book.active["A5"] = None


@pytest.mark.parametrize(
    ("change", "note", "unread"),
    [
        (lambda book: book.active.row_dimensions.group(5, hidden=True), "what is hidden", (1,)),
        (lambda book: book.active.column_dimensions.group("A", hidden=True), "what is hidden", (1,)),
        (hide_a_sheet, "sheet Old: what is hidden", (2,)),
        (lambda book: book.active.cell(5, 1, '="Oats"'), "no stored result", (1,)),
        (lambda book: setattr(book.active["A5"], "font", Font(strike=True)), "struck-out", ()),
    ],
)
def test_what_is_left_out_is_named(change, note, unread):
    extraction = read("xlsx", xlsx(change))
    assert ("Oats" in extraction.text, note in extraction.notes[0], extraction.unread_pages) == (False, True, unread)


def test_a_workbook_that_is_damaged_or_too_large_is_refused(monkeypatch):
    with pytest.raises(UnreadableFile, match="damaged"):
        read("xlsx", xlsx()[:-50])
    monkeypatch.setattr(workbook, "MAX_CELLS", 5)
    with pytest.raises(UnreadableFile, match="limit of 5 cells"):
        read("xlsx", xlsx())


@pytest.mark.parametrize(
    "saved",
    [
        'Crop,Price\n\n"Rye,\ndark","1,50"\n',
        "Crop;Price\r\n;\r\nRye, dark;1,50\r\n",
        "Crop\tPrice\n\nRye, dark\t1,50",
        "\ufeffsep=|\nCrop|Price|\n\nRye, dark|1,50|\n",
    ],
)
def test_a_csv_file_reads_alike_however_it_was_saved(saved):
    doc = opened("csv", saved.encode())
    assert (doc.text, cited(doc, "1,50").pincite) == ("Crop | Price\nRye, dark | 1,50\n", "row 3")


def test_part_of_a_cell_may_be_struck_or_raised():
    def change(book):
        book.active["B4"] = CellRichText("in ", TextBlock(InlineFont(strike=True), "30 "), "45 days")
        book.active["C4"] = CellRichText("$1,200", TextBlock(InlineFont(vertAlign="superscript"), "2"))

    assert "\nRye | in 45 days | $1,200²\n" in read("xlsx", xlsx(change)).text


@pytest.mark.parametrize(("drawn", "unread"), [("<a:t>Prices rise in May.</a:t>", (1,)), ("<xdr:pic/>", ())])
def test_a_text_box_counts_as_unread_and_a_logo_does_not(drawn, unread):
    with zipfile.ZipFile(io.BytesIO(xlsx())) as plain, zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name in plain.namelist():
            package.writestr(name, plain.read(name).replace(b"</worksheet>", b"<drawing/></worksheet>"))
        link = '<Relationship Id="1" Type="urn:x/drawing" Target="../drawings/1.xml"/>'
        package.writestr("xl/worksheets/_rels/sheet1.xml.rels", f"<Relationships>{link}</Relationships>")
        package.writestr("xl/drawings/1.xml", drawn)
    assert read("xlsx", file.getvalue()).unread_pages == unread


def strict(data):
    with zipfile.ZipFile(io.BytesIO(data)) as usual, zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        for name in usual.namelist():
            xml = usual.read(name)
            for kind in (b"spreadsheetml", b"officeDocument", b"drawingml"):
                xml = xml.replace(b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind)
            package.writestr(name, xml)
    return file.getvalue()


def test_a_strict_workbook_reads_as_its_twin():
    assert read("xlsx", strict(xlsx())).text == read("xlsx", xlsx()).text


def test_a_second_table_has_its_own_header_with_merged_names_over_each_column():
    def change(book):
        sheet = book.active
        for row in ([], ["Rebates (in thousands)"], ["Tier", 2025, None, 2026], [None, "H1", "H2", "H1", "H2"]):
            sheet.append(row)
        sheet.append(["Gold", 1, None, 3, 4])
        for cells in ("A7:E7", "A8:A9", "B8:C8", "D8:E8"):
            sheet.merge_cells(cells)

    doc = opened("xlsx", xlsx(change))
    table = doc.table_of(doc.passages[-1])
    assert doc.text[slice(*table.header)] == "Tier | 2025 | 2025 | 2026 | 2026\nTier | H1 | H2 | H1 | H2"
    assert (table.scale, cited(doc, "Gold").pincite) == (1000, "sheet Fees, row 10")


@pytest.mark.parametrize("saved", [bytes, strict])
def test_a_spreadsheet_of_questions_is_read_as_displayed(tmp_path, saved):
    book = Workbook()
    book.active.append(["question", "answer"])
    day = datetime(2024, 3, 1)
    for value, number_format in ((0.015, "0.0%"), (1500000, '"$"#,##0'), (day, "dd/mm/yy"), (day, "d mmmm yyyy")):
        book.active.append(["What?", value])
        book.active.cell(book.active.max_row, 2).number_format = number_format
    book.save(file := io.BytesIO())
    (path := tmp_path / "labels.xlsx").write_bytes(saved(file.getvalue()))
    lines = read_table(path, {"question": [], "answer": []}, ["question"])
    assert [line.cells["answer"] for line in lines] == ["1.5%", "$1,500,000", "2024-03-01", "1 March 2024"]
