import io

import pytest
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from pincite.pipeline import UnreadableFile
from pincite.pipeline.documents.formats import slides
from tests.samples import cited, opened, read

BOX = 900_000, 2_000_000, 4_000_000, 1_000_000


def deck(change=lambda slide: None):
    """The second slide has only a title, and is the one that is changed."""
    presentation = Presentation()
    first, second = (presentation.slides.add_slide(presentation.slide_layouts[layout]) for layout in (1, 5))
    first.shapes.title.text, second.shapes.title.text = "Heads of terms", "Fees"
    first.placeholders[1].text = "Exclusivity lasts 45 days.\nThe break fee is $250,000."
    first.notes_slide.notes_text_frame.text = "We could accept 30."
    change(second)
    presentation.save(file := io.BytesIO())
    return file.getvalue()


def test_a_quote_is_cited_by_its_slide():
    doc = opened("pptx", deck())
    assert [cited(doc, words).pincite for words in ("$250,000", "accept", "Fees")] == [
        "slide 1",
        "slide 1, notes",
        "slide 2",
    ]
    assert cited(doc, "45 days").heading == "Heads of terms"


def table(slide):
    cells = slide.shapes.add_table(2, 3, *BOX).table.iter_cells()
    for cell, text in zip(cells, ("Item", "Set-up", "Exit", "Archive", "", "$340"), strict=True):
        cell.text = text


def chart(slide):
    figures = CategoryChartData(number_format="0%")
    figures.categories = "North", "South"
    figures.add_series("Share", (0.25, 0.75))
    slide.shapes.add_chart(XL_CHART_TYPE.PIE, *BOX, figures)


def grouped_and_struck(slide):
    paragraph = slide.shapes.add_group_shape().shapes.add_textbox(*BOX).text_frame.paragraphs[0]
    for text, look in (("Pay $5", {}), ("1", {"baseline": "30000"}), (" 30", {"strike": "sngStrike"}), (" now", {})):
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(look)


def numbered(slide):
    frame = slide.shapes.add_textbox(*BOX).text_frame
    frame.text = "Sign\nPay"
    for paragraph in frame.paragraphs:
        properties = paragraph._p.get_or_add_pPr()
        properties.append(properties.makeelement(properties.tag[:-3] + "buAutoNum", type="alphaLcParenBoth"))


def columns(slide):
    for top, texts in ((2_000_000, ("Buyer", "Seller")), (3_000_000, ("Pays", "Ships"))):
        for left, text in zip((0, 5_000_000), texts, strict=True):
            slide.shapes.add_textbox(left, top, 4_000_000, 500_000).text_frame.text = text


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (table, "Item | Set-up | Exit\nArchive |  | $340"),
        (chart, "| North | South\nShare | 25% | 75%"),
        (grouped_and_struck, "Pay $5¹ now"),
        (numbered, "(a) Sign\n\n(b) Pay"),
        (columns, "Buyer\n\nPays\n\nSeller\n\nShips"),
    ],
)
def test_a_slide_reads_as_it_is_shown(change, text):
    assert read("pptx", deck(change)).text.endswith(f"\nFees\n\n{text}\n")


def pictured(slide):
    Image.new("1", (4, 3)).save(file := io.BytesIO(), "PNG")
    slide.shapes.add_picture(file, 0, 0, 9_000_000)


@pytest.mark.parametrize("change", [lambda slide: slide.element.set("show", "0"), pictured])
def test_a_hidden_or_pictured_slide_counts_as_unread(change):
    assert read("pptx", deck(change)).unread_pages == (2,)


def test_a_damaged_or_oversized_file_is_refused(monkeypatch):
    with pytest.raises(UnreadableFile, match="damaged"):
        read("pptx", deck()[:-50])
    monkeypatch.setattr(slides, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(UnreadableFile, match="unpacks to more"):
        read("pptx", deck())
