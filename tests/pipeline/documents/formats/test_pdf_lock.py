from concurrent.futures import ThreadPoolExecutor

from pincite.pipeline.documents.formats.pdf.pictures import page_picture
from tests.pipeline.documents.formats.test_pdf import scan
from tests.samples import lines, pdf, read


def test_a_page_is_drawn_while_another_file_is_with_tesseract(monkeypatch):
    typed, pictures = pdf(lines("The Buyer shall pay.")), []

    def tesseract(*_):
        pictures.append(pool.submit(page_picture, typed, 1, 100).result(20))
        return []

    monkeypatch.setattr("pincite.pipeline.documents.formats.pdf.ocr.is_installed", lambda: True)
    monkeypatch.setattr("pincite.pipeline.documents.formats.pdf.ocr._tesseract", tesseract)
    with ThreadPoolExecutor(1) as pool:
        assert read("pdf", pdf(lines("This page is typed."), scan(typed))).unread_pages == (2,)
    assert pictures[0].startswith(b"\x89PNG")
