import io
import shutil

import pypdf
import pypdfium2
import pytest
from reportlab.lib.utils import ImageReader

from pincite.pipeline import Document, UnreadableFile
from tests.samples import lines, pdf, read

LAW = "This Agreement is governed by the laws of Nevada."
needs_ocr = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def cite(data, words):
    extraction = read("pdf", data)
    start = extraction.text.index(words)
    return Document("a.pdf", extraction.text, extraction.source_map).cite(start, start + len(words))


def rewritten(data, change):
    writer, file = pypdf.PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    change(writer)
    writer.write(file)
    return file.getvalue()


def scan(data):
    picture = pypdfium2.PdfDocument(data)[0].render(scale=3).to_pil()
    return lambda canvas: canvas.drawImage(ImageReader(picture), 0, 0, 612, 792)


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_span_maps_to_its_page_and_box_however_the_page_is_turned(turn):
    data = rewritten(pdf(lines("Cover."), lines(f"8.1 {LAW}")), lambda writer: writer.pages[1].rotate(turn))
    citation = cite(data, "laws of Nevada")
    (box,) = citation.boxes
    assert citation.pincite == "§8.1, p. 2"
    assert (
        pypdfium2.PdfDocument(data)[1].get_textpage().get_text_bounded(box.left, box.bottom, box.right, box.top).strip()
        == "laws of Nevada."
    )


def test_printed_page_labels_stand_beside_page_numbers():
    data = rewritten(pdf(lines("Cover."), lines(LAW)), lambda writer: writer.set_page_label(0, 1, "/r"))
    assert cite(data, LAW).pincite == "p. 2 (printed ii)"


def test_a_sentence_crosses_a_page_without_its_header_or_number():
    bodies = ["The Buyer shall pay each invoice within", "thirty days after it is received.", "Fees exclude tax.", LAW]
    pages = [
        [(72, 750, "Acme Supply Agreement"), *lines(body), (300, 40, f"Page {n}")] for n, body in enumerate(bodies, 1)
    ]
    assert cite(pdf(*pages), "each invoice within thirty days").pincite == "pp. 1-2"


def test_columns_read_down_even_when_drawn_across():
    left = lines(*(f"the left column has its line {n} set here" for n in range(12)))
    right = lines(*(f"the right column has its line {n} set here" for n in range(12)), x=320)
    text = read("pdf", pdf([each for pair in zip(left, right, strict=True) for each in pair])).text
    assert text.rindex("left") < text.index("right")


def test_table_rows_stay_together_even_when_drawn_down():
    page = lines("Product", "Rye", "Wheat") + lines("Price", "$620", "$480", x=300)
    assert read("pdf", pdf(page)).text == "Product | Price\nRye | $620\nWheat | $480\n"


def test_a_hyphen_at_a_line_end_goes_unless_it_belongs():
    page = lines("The Buyer may give notice of termi-", "nation of this limited and wholly non-", "exclusive licence.")
    assert "termination of this limited and wholly non-exclusive licence" in read("pdf", pdf(page)).text


def test_passwords():
    def locked(password):
        return rewritten(pdf(lines(LAW)), lambda writer: writer.encrypt(password, "owner", algorithm="AES-256"))

    assert LAW in read("pdf", locked("")).text
    assert LAW in read("pdf", locked("open"), password="open").text
    with pytest.raises(UnreadableFile, match="--password"):
        read("pdf", locked("open"))
    with pytest.raises(UnreadableFile, match="does not open it"):
        read("pdf", locked("open"), password="other")


def test_a_damaged_file_is_refused():
    with pytest.raises(UnreadableFile, match="damaged"):
        read("pdf", pdf(lines(LAW))[:300])


def test_an_empty_page_is_reported():
    assert read("pdf", pdf(lines(LAW), [])).notes == ("page 2: no text and nothing drawn",)


@needs_ocr
def test_a_scan_is_read_with_boxes():
    original = pdf(lines(LAW))
    (true,), (found,) = (cite(data, "laws of Nevada").boxes for data in (original, pdf(scan(original))))
    assert (found.left, found.right, found.top) == pytest.approx((true.left, true.right, true.top), abs=5)


def test_without_ocr_a_scan_is_partly_unread_and_nothing_is_plainly_not_found(library, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "scan.pdf").write_bytes(pdf(lines("The Buyer shall pay each invoice promptly."), scan(pdf(lines(LAW)))))
    (added,) = library.add("scan.pdf")
    assert "page 2: not read" in added.notes[0]
    answer = library.ask("Which law governs this agreement?")
    assert answer.status == "needs_review"
    assert "page 2: not read" in answer.warnings[0]


def test_a_footnote_mark_stays_out_of_the_amount():
    def draw(canvas):
        text = canvas.beginText(72, 600)
        for words, size, rise in (("The fee is $500", 11, 0), ("1", 7, 4), (" a month.", 11, 0)):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)

    assert read("pdf", pdf(draw)).text == "The fee is $500¹ a month.\n"


def test_a_centred_figure_after_a_colon_is_no_page_number():
    page = [*lines("The number of licensed seats under this order form is as follows:"), (220, 640, "250")]
    assert read("pdf", pdf(page)).text.endswith("follows:\n\n250\n")
