import io

import pypdfium2
import pytest
from PIL import Image, ImageOps

from pincite.pipeline import UnreadableFile
from pincite.pipeline.documents.formats import images
from pincite.pipeline.documents.formats.pdf.pictures import page_picture
from tests.pipeline.documents.formats.test_pdf import LAW, needs_ocr
from tests.samples import cited, lines, opened, pdf, read


def printed(text):
    return pypdfium2.PdfDocument(pdf(lines(text)))[0].render(scale=3, crop=(0, 640, 200, 60)).to_pil().convert("L")


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@needs_ocr
def test_each_page_of_a_tiff_is_read_with_boxes():
    doc = opened(
        "image", saved(printed("A cover."), "TIFF", save_all=True, append_images=[printed(LAW)], dpi=(216, 216))
    )
    citation = cited(doc, "This Agreement")
    assert (citation.pincite, citation.boxes[0].left) == ("p. 2", pytest.approx(72, abs=3))


def test_a_turned_photograph_and_a_clear_or_deep_png_become_the_page_that_is_seen():
    page, exif = printed(LAW), Image.Exif()
    exif[0x112] = 6
    clear = Image.new("LA", page.size)
    clear.putalpha(ImageOps.invert(page))
    deep = page.convert("I").point(lambda shade: shade * 257).convert("I;16")
    for data in (saved(page.rotate(90, expand=True), "JPEG", exif=exif), saved(clear, "PNG"), saved(deep, "PNG")):
        shown = Image.open(io.BytesIO(page_picture(images.as_pdf(data), 1, page.width))).convert("L")
        ink = [each.point(lambda shade: shade < 128).getbbox() for each in (shown, page)]
        assert ink[0] == pytest.approx(ink[1], abs=3)


def test_without_ocr_a_picture_is_unread(monkeypatch):
    monkeypatch.setenv("PATH", "")
    extraction = read("image", saved(printed(LAW), "PNG"))
    assert (extraction.unread_pages, "Tesseract" in extraction.notes[0]) == ((1,), True)


def test_a_picture_that_is_damaged_or_too_large_is_refused(monkeypatch):
    with pytest.raises(UnreadableFile, match="damaged"):
        read("image", saved(printed(LAW), "PNG")[:200])
    monkeypatch.setattr(images, "MAX_PIXELS", 1_000)
    with pytest.raises(UnreadableFile, match="limit of 1,000"):
        read("image", saved(printed(LAW), "PNG"))
