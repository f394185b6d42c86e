"""A page as pixels, with some of its text switched off."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import repeat

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.bulk import each
from pincite.pipeline.documents.formats.pdf.words import Rectangle

_MAX_PIXELS = 8_000_000


@dataclass(frozen=True)
class Ink:
    """Shades of grey, of a page that is not turned."""

    pixels: NDArray[np.int16]
    sheet: Rectangle

    @classmethod
    def of(cls, page: pypdfium2.PdfPage, without: Sequence[int], scale: float = 2) -> "Ink":
        width, height = page.get_size()
        with switched_off(without):
            bitmap = page.render(scale=min(scale, (_MAX_PIXELS / max(width * height, 1)) ** 0.5), grayscale=True)
        return cls(bitmap.to_numpy().reshape(bitmap.height, bitmap.width).astype(np.int16), page.get_bbox())

    def within(self, box: Rectangle) -> tuple[slice, slice]:
        """The rows and columns of a rectangle in PDF user space."""
        left, _, right, top = self.sheet
        scale = self.pixels.shape[1] / max(right - left, 1)
        edges = np.nan_to_num(np.array([top - box[3], top - box[1], box[0] - left, box[2] - left]) * scale)
        first, last, start, end = (round(edge) for edge in edges.clip(0, 10**6))
        return slice(first, max(last, first + 1)), slice(start, max(end, start + 1))


@contextmanager
def switched_off(handles: Sequence[int]) -> Iterator[None]:
    each(pdfium.FPDFPageObj_SetIsActive, handles, repeat(False))
    try:
        yield
    finally:
        each(pdfium.FPDFPageObj_SetIsActive, handles, repeat(True))
