"""What a page draws besides its characters: fills, lines and pictures, and the colours of its text."""

import ctypes
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.pdf.words import Rectangle
from pincite.pipeline.documents.formats.symbols import symbol_font

Colour = tuple[int, int, int, int]  # Red, green, blue and opacity, from 0 to 255.
Point = tuple[float, float]
Handle = Any  # A pointer into pdfium.

_THIN = 3.0  # Points.
_THICKEST_PEN = 5.0  # A broader stroke is a highlighter's.
_DEEPEST = 15
_MOST_CORNERS = 6
_MAX_SEGMENTS = 3_000  # A path with more is a drawing, not a set of rules.
_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_STROKED = (pdfium.FPDF_TEXTRENDERMODE_STROKE, pdfium.FPDF_TEXTRENDERMODE_STROKE_CLIP)
_IDENTITY = pypdfium2.PdfMatrix()


class Text(NamedTuple):
    """One text object. `order` counts everything on the page in the order in which it is painted."""

    handle: Handle
    order: int
    colour: Colour
    painted: bool
    symbols: str | None  # The font, if it is one of symbols.
    nested: bool


class Cover(NamedTuple):
    """A fill or, with no colour, a picture."""

    box: Rectangle
    order: int
    colour: Colour | None


@dataclass
class Drawing:
    texts: dict[int, Text] = field(default_factory=dict)  # By address.
    covers: list[Cover] = field(default_factory=list)
    rules: list[Rectangle] = field(default_factory=list)
    borders: list[Rectangle] = field(default_factory=list)  # The level and plumb sides of larger shapes.
    slashes: list[Rectangle] = field(default_factory=list)  # Straight strokes from one corner to the other.
    squares: list[Rectangle] = field(default_factory=list)  # Closed shapes of a tick box's size.
    pictures: list[Rectangle] = field(default_factory=list)
    outlines: list[Rectangle] = field(default_factory=list)  # Filled curves, as letters are once a font is gone.

    def add_stroke(self, points: list[Point]) -> None:
        box = around(points)
        if _is_a_rule(box, 2 * _THIN):  # A line drawn by hand wavers, so it may take more room than a fill.
            self.rules.append(box)
        elif sum(math.dist(a, b) for a, b in pairwise(points)) < 1.1 * math.dist(points[0], points[-1]):
            self.slashes.append(box)
        elif len(points) <= _MOST_CORNERS:
            self.borders += (side for side in map(around, pairwise(points)) if _thickness(side) < 0.5)

    def text_at(self, characters: pypdfium2.PdfTextPage, index: int) -> Text | None:
        handle = pdfium.FPDFText_GetTextObject(characters.raw, index)
        return self.texts.get(ctypes.addressof(handle.contents)) if handle else None


def read_drawing(page: pypdfium2.PdfPage) -> Drawing:
    drawing, fonts = Drawing(), dict[int, str | None]()
    channels = [ctypes.c_uint() for _ in range(4)]
    red, green, blue, opacity = channels

    def colour(handle: Handle, stroked: bool) -> Colour:
        ask = pdfium.FPDFPageObj_GetStrokeColor if stroked else pdfium.FPDFPageObj_GetFillColor
        return (red.value, green.value, blue.value, opacity.value) if ask(handle, *channels) else (0, 0, 0, 255)

    top = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(pdfium.FPDFPage_CountObjects(page.raw)))
    for order, (kind, handle, outer) in enumerate(_objects(top, _IDENTITY, 0)):
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            mode = pdfium.FPDFTextObj_GetTextRenderMode(handle)
            font = pdfium.FPDFTextObj_GetFont(handle)
            if (key := ctypes.addressof(font.contents) if font else 0) not in fonts:
                fonts[key] = symbol_font(_name(font)) if font else None
            drawing.texts[ctypes.addressof(handle.contents)] = Text(
                handle,
                order,
                colour(handle, mode in _STROKED),
                mode not in _UNPAINTED,
                fonts[key],
                outer is not _IDENTITY,
            )
        elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            box = bounds(handle, outer)
            drawing.pictures.append(box)
            drawing.covers.append(Cover(box, order, None))
            if _thickness(box) < _THIN / 2:
                drawing.rules.append(box)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            filled, stroked = ctypes.c_int(), ctypes.c_int()
            pdfium.FPDFPath_GetDrawMode(handle, filled, stroked)
            box = bounds(handle, outer)
            segments = pdfium.FPDFPath_CountSegments(handle)
            if filled.value and _thickness(box) >= _THIN:
                drawing.covers.append(Cover(box, order, colour(handle, False)))
                if segments > 10:
                    drawing.outlines += [box] * min(segments // 10, 500)
            elif stroked.value and _stroke_width(handle) >= 2 * _THIN:
                drawing.covers.append(Cover(box, order, None))  # As with a marker pen.
            *ink, opaque = colour(handle, bool(stroked.value))
            if (filled.value or stroked.value) and min(ink) < 235 and opaque > 60 and segments < _MAX_SEGMENTS:
                plain_fill = not stroked.value and segments < 6 and min(ink) > 128  # The shading of a narrow cell.
                if (
                    not plain_fill
                    and segments > 3
                    and 6 < _thickness(box) < 18
                    and abs(box[2] - box[0] - box[3] + box[1]) < 1
                ):
                    drawing.squares.append(box)
                if _thickness(box) < _THIN and segments < 6:
                    drawing.rules.append(box)
                elif not stroked.value:
                    drawing.rules += (each for each in map(around, _subpaths(handle, outer)) if _is_a_rule(each, _THIN))
                elif _stroke_width(handle) < _THICKEST_PEN:
                    for points in _subpaths(handle, outer):
                        drawing.add_stroke(points)
    return drawing


def bounds(handle: Handle, outer: pypdfium2.PdfMatrix = _IDENTITY) -> Rectangle:
    edges = [ctypes.c_float() for _ in range(4)]
    pdfium.FPDFPageObj_GetBounds(handle, *edges)
    left, bottom, right, top = (edge.value for edge in edges)
    box: Rectangle = (left, bottom, right, top) if outer is _IDENTITY else outer.on_rect(left, bottom, right, top)
    return box


def _objects(
    handles: Iterator[Handle], outer: pypdfium2.PdfMatrix, depth: int
) -> Iterator[tuple[int, Handle, pypdfium2.PdfMatrix]]:
    """Each object's kind and handle, with the matrix of the forms around it."""
    for handle in handles:
        if (kind := pdfium.FPDFPageObj_GetType(handle)) != pdfium.FPDF_PAGEOBJ_FORM:
            yield kind, handle, outer
        elif depth < _DEEPEST:
            count = pdfium.FPDFFormObj_CountObjects(handle)
            inner = [pdfium.FPDFFormObj_GetObject(handle, index) for index in range(count)]
            yield from _objects(iter(inner), _matrix(handle).multiply(outer), depth + 1)


def _matrix(handle: Handle) -> pypdfium2.PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(handle, matrix := pdfium.FS_MATRIX())
    return pypdfium2.PdfMatrix.from_raw(matrix)


def _name(font: Handle) -> str:
    pdfium.FPDFFont_GetBaseFontName(font, name := ctypes.create_string_buffer(200), len(name))
    return name.value.decode("latin-1")


def _stroke_width(handle: Handle) -> float:
    pdfium.FPDFPageObj_GetStrokeWidth(handle, width := ctypes.c_float())
    matrix = _matrix(handle)
    return float(width.value * abs(matrix.a * matrix.d - matrix.b * matrix.c) ** 0.5)


def _thickness(box: Rectangle) -> float:
    return min(box[2] - box[0], box[3] - box[1])


def _is_a_rule(box: Rectangle, thickest: float) -> bool:
    return _thickness(box) < min(thickest, max(box[2] - box[0], box[3] - box[1]) / 3)


def around(points: Sequence[Point]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _subpaths(handle: Handle, outer: pypdfium2.PdfMatrix) -> Iterator[list[Point]]:
    """One path may hold many lines."""
    matrix = _matrix(handle).multiply(outer)
    x = ctypes.c_float()
    y = ctypes.c_float()
    points, starts = [], []
    for index in range(pdfium.FPDFPath_CountSegments(handle)):
        segment = pdfium.FPDFPath_GetPathSegment(handle, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
        if pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            starts.append(index)
    for first, last in pairwise([*starts, len(points)]):
        yield points[first:last]
