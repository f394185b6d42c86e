"""Words that are struck through in a scan."""

import pytest

from tests.pipeline.documents.formats.test_pdf import needs_ocr, rewritten, scan
from tests.pipeline.documents.formats.test_pdf_as_seen import AMENDED, LEFT, LINE, PROSE, RIGHT, drawn
from tests.samples import lines, pdf, read

STRUCK = "page 1: struck-out words are left out"


def with_a_text_layer(original, page):
    def draw(canvas):
        scan(original)(canvas)
        for x, y, words in page:
            text = canvas.beginText(x, y)
            text.setTextRenderMode(3)
            text.textOut(words)
            canvas.drawText(text)

    return pdf(draw)


@needs_ocr
def test_ocr_leaves_out_the_words_under_a_stroke():
    extraction = read("pdf", pdf(scan(drawn(("line", LEFT, 603, RIGHT, 603)))))
    assert (extraction.text, extraction.notes[-1], extraction.unread_pages) == (AMENDED, STRUCK, ())


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(("start", "end"), [(603, 603), (602, 604)])
def test_a_stroke_is_seen_under_the_text_of_an_earlier_ocr(start, end, turn):
    data = with_a_text_layer(drawn(("line", LEFT - 1, start, RIGHT + 1, end)), [(72, 600, LINE)])
    extraction = read("pdf", rewritten(data, lambda writer: writer.pages[0].rotate(turn)))
    assert (extraction.text, extraction.notes) == (AMENDED, (STRUCK,))


@pytest.mark.parametrize("step", [("line", 72, 598.7, 360, 598.7), ("rect", 70, 596, 320, 14)])
def test_underlines_and_frames_in_a_scan_lose_nothing(step):
    extraction = read("pdf", with_a_text_layer(drawn(step), [(72, 600, LINE)]))
    assert (extraction.text, extraction.notes) == (LINE + "\n", ())


def test_a_stroke_through_half_a_word_leaves_the_page_unread():
    data = with_a_text_layer(drawn(("line", LEFT, 603, RIGHT + 20, 603)), [(72, 600, LINE)])
    assert read("pdf", data).unread_pages == (1,)


def test_a_paragraph_that_is_crossed_out_is_left_out_and_counts_as_unread():
    def draw(canvas):
        for x, y, text in lines(*PROSE):
            canvas.drawString(x, y, text)
        canvas.lines([(70, 690, 375, 650), (70, 650, 375, 690)])

    extraction = read("pdf", with_a_text_layer(pdf(draw), lines(*PROSE)))
    assert (extraction.text, extraction.unread_pages) == (" ".join(PROSE[3:]) + "\n", (1,))


def test_a_charts_legend_is_no_stroke():
    legend = drawn(("line", 72, 583, 112, 583), ("rect", 89, 580, 6, 6, 0, 1), ("drawString", 116, 580, "Index"))
    extraction = read("pdf", with_a_text_layer(legend, [(72, 600, LINE), (72, 580, "—H— Index")]))
    assert (extraction.notes, extraction.unread_pages) == ((), ())
