"""A PDF's pages as pictures, and where a citation's boxes fall on them."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pypdfium2

from pincite.pipeline.documents.formats.pdf import open_pdf
from pincite.pipeline.documents.formats.pdf.lock import PDFIUM
from pincite.pipeline.errors import NotInLibrary, UnreadableFile

_TALLEST = 4_000  # Pixels.


@dataclass(frozen=True)
class PageShape:
    """As displayed, in points. `matrix` is a, b, c, d, e, f: a box's (x, y) lies at (ax + cy + e, bx + dy + f).

    Those are shares of the picture's width and height, from its top left.
    """

    width: float
    height: float
    matrix: tuple[float, float, float, float, float, float]


def page_shapes(data: bytes) -> list[PageShape]:
    with _opened(data) as document:
        return [_shape(document[index]) for index in range(len(document))]


def page_picture(data: bytes, number: int, width: int) -> bytes:
    """A PNG file."""
    with _opened(data) as document:
        if not 1 <= number <= len(document):
            raise NotInLibrary(f"the document has pages 1 to {len(document):,}")
        page = document[number - 1]
        bitmap = page.render(scale=min(width / page.get_width(), _TALLEST / page.get_height()))
        picture = bitmap.to_pil().copy()
        bitmap.close()
    picture.save(file := io.BytesIO(), "PNG", compress_level=2)
    return file.getvalue()


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    with PDFIUM:
        try:
            document, _ = open_pdf(data, None)
        except UnreadableFile:
            raise UnreadableFile("its pages cannot be shown, as it is locked and no password is stored") from None
        try:
            yield document
        except (pypdfium2.PdfiumError, ZeroDivisionError):
            raise UnreadableFile("a page is damaged, and cannot be shown") from None
        finally:
            document.close()


def _shape(page: pypdfium2.PdfPage) -> PageShape:
    left, bottom, right, top = page.get_bbox()
    wide, tall = right - left, top - bottom
    a, b, c, d, e, f = 1 / wide, 0.0, 0.0, -1 / tall, -left / wide, top / tall
    for _ in range(page.get_rotation() // 90):
        a, b, c, d, e, f = -b, a, -d, c, 1 - f, e
    shape = PageShape(page.get_width(), page.get_height(), (a, b, c, d, e, f))
    page.close()
    return shape
