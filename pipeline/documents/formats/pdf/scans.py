"""Print in a page's pictures that its text does not account for."""

from dataclasses import dataclass

import numpy as np
import pypdfium2

from pincite.pipeline.documents.formats.pdf.drawing import Drawing
from pincite.pipeline.documents.formats.pdf.ink import Ink
from pincite.pipeline.documents.formats.pdf.words import Word

_SMALLEST = 0.04  # Of the page: a pasted paragraph. Logos and signatures are smaller.
_MIN_OUTLINES = 150  # Some lines of letters.
_A_FEW_WORDS = 800  # Edges of strokes, counted along rows of pixels. Borders and rules have few.


@dataclass(frozen=True)
class Scan:
    """`key` is the same for pages with the same pictures, as under a letterhead."""

    large: bool
    key: int


def find_scan(page: pypdfium2.PdfPage, drawing: Drawing, words: list[Word]) -> Scan | None:
    areas = [*drawing.pictures, *(set(drawing.outlines) if len(drawing.outlines) > _MIN_OUTLINES else ())]
    width, height = page.get_size()
    share = sum((right - left) * (top - bottom) for left, bottom, right, top in areas) / max(width * height, 1)
    a_line = any(right - left > width / 3 and top - bottom > 8 for left, bottom, right, top in drawing.pictures)
    if words and share < _SMALLEST and not a_line and len(drawing.outlines) <= _MIN_OUTLINES:
        return None
    bare = Ink.of(page, without=drawing.texts.handles)
    inked = np.abs(bare.pixels - np.median(bare.pixels[::8, ::8])) > 30
    scan = Scan(share > 1 / 3 or not words, hash(bare.pixels.tobytes()))
    if not words:
        return scan if inked.sum() > 40 else None
    edges = np.zeros_like(inked)
    for box in areas:
        edges[bare.within(box)] = True
    edges[:, 1:] &= inked[:, 1:] != inked[:, :-1]
    edges[:, 0] = False
    everything = edges.sum()
    for left, bottom, right, top in (word.box for word in words):
        edges[bare.within((left - 2, bottom - 2, right + 2, top + 2))] = False
    return scan if edges.sum() > max(_A_FEW_WORDS, everything / 3) else None
