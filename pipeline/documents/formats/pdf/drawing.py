"""What a page draws besides its characters: fills, lines and pictures, and the colours of its text."""

import ctypes
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress, count, pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.bulk import address_of, each, fetched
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
_BLACK = 0, 0, 0, 255
_OF_A_PAGE = pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject
_OF_A_FORM = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject


class Text(NamedTuple):
    """One text object. `order` counts everything on the page in the order in which it is painted."""

    handle: int
    order: int
    colour: Colour
    painted: bool
    symbols: str | None  # The font, if it is one of symbols.
    nested: bool


class _Objects(NamedTuple):
    """Objects of one kind, each with its address, its order and the matrix of the forms around it."""

    handles: list[int]
    orders: list[int]
    outers: list[pypdfium2.PdfMatrix]


class Texts:
    """A page's text objects. Some files have one for each letter, so a `Text` is made only when it is asked for."""

    def __init__(self, objects: _Objects) -> None:
        self.handles, self.orders, self._outers = objects
        self._places = dict(zip(self.handles, count()))
        modes = np.array(each(pdfium.FPDFTextObj_GetTextRenderMode, self.handles), int)
        self._painted = (modes != _UNPAINTED[0]) & (modes != _UNPAINTED[1])
        self._colours = _colours(self.handles, (modes == _STROKED[0]) | (modes == _STROKED[1]))
        self._fonts = each(pdfium.FPDFTextObj_GetFont, self.handles)
        self._symbols = {font: symbol_font(_name(font)) if font else None for font in set(self._fonts)}
        self.have_symbols, self.all_painted = any(self._symbols.values()), bool(self._painted.all())
        distinct = np.unique(self._colours.view(np.uint32)).view(np.uint8).reshape(-1, 4)
        self.colours: set[Colour] = {(r, g, b, a) for r, g, b, a in distinct.tolist()}

    def __iter__(self) -> Iterator[Text]:
        return map(self._text, range(len(self.handles)))

    def get(self, handle: int | None) -> Text | None:
        return self._text(self._places[handle]) if handle in self._places else None

    def orders_of(self, handles: Iterable[int | None]) -> NDArray[np.intp]:
        """-1 for a handle that is none of them."""
        return np.array([*self.orders, -1])[[self._places.get(handle or 0, -1) for handle in handles]]

    def _text(self, place: int) -> Text:
        colour, painted = tuple(self._colours[place].tolist()), bool(self._painted[place])
        symbols, nested = self._symbols[self._fonts[place]], self._outers[place] is not _IDENTITY
        return Text(self.handles[place], self.orders[place], colour, painted, symbols, nested)


class Cover(NamedTuple):
    """A fill or, with no colour, a picture."""

    box: Rectangle
    order: int
    colour: Colour | None


@dataclass
class Drawing:
    texts: Texts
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
        return self.texts.get(address_of(handle))


def read_drawing(page: pypdfium2.PdfPage) -> Drawing:
    handles, kinds, outers = _objects(address_of(page.raw), _IDENTITY, 0)

    def of_kind(kind: int) -> _Objects:
        chosen = [own == kind for own in kinds]
        return _Objects(
            list(compress(handles, chosen)), list(compress(count(), chosen)), list(compress(outers, chosen))
        )

    drawing = Drawing(Texts(of_kind(pdfium.FPDF_PAGEOBJ_TEXT)))
    pictures = of_kind(pdfium.FPDF_PAGEOBJ_IMAGE)
    drawing.pictures = _boxes(pictures)
    drawing.covers = [Cover(box, order, None) for box, order in zip(drawing.pictures, pictures.orders, strict=True)]
    drawing.rules = [box for box in drawing.pictures if _thickness(box) < _THIN / 2]
    _add_paths(drawing, of_kind(pdfium.FPDF_PAGEOBJ_PATH))
    drawing.covers.sort(key=lambda cover: cover.order)
    return drawing


def _add_paths(drawing: Drawing, paths: _Objects) -> None:
    modes = fetched(pdfium.FPDFPath_GetDrawMode, paths.handles, values=2, kind=np.intc) != 0
    fills = _colours(paths.handles, np.zeros(len(modes), bool))
    inks = _colours(paths.handles, modes[:, 1]) if modes[:, 1].any() else fills
    lightness = np.where(inks[:, 3] > 60, inks[:, :3].min(axis=1), 255)
    counts = each(pdfium.FPDFPath_CountSegments, paths.handles)
    columns = zip(*paths, _boxes(paths), modes.tolist(), fills.tolist(), lightness.tolist(), counts, strict=True)
    for handle, order, outer, box, (filled, stroked), fill, light, segments in columns:
        width, height = box[2] - box[0], box[3] - box[1]
        thickness = width if width < height else height
        if filled and thickness >= _THIN:
            drawing.covers.append(Cover(box, order, tuple(fill)))
            if segments > 10:
                drawing.outlines += [box] * min(segments // 10, 500)
        elif stroked and _stroke_width(handle) >= 2 * _THIN:
            drawing.covers.append(Cover(box, order, None))  # As with a marker pen.
        if not (filled or stroked) or light >= 235 or segments >= _MAX_SEGMENTS:
            continue
        if thickness < _THIN and segments < 6:
            drawing.rules.append(box)
            continue
        shading = not stroked and segments < 6 and light > 128
        if not shading and segments > 3 and 6 < thickness < 18 and abs(width - height) < 1:
            drawing.squares.append(box)
        if not stroked and segments >= 6:
            drawing.rules += (part for part in map(around, _subpaths(handle, outer)) if _is_a_rule(part, _THIN))
        elif stroked and _stroke_width(handle) < _THICKEST_PEN:
            for points in _subpaths(handle, outer):
                drawing.add_stroke(points)


def bounds(handles: list[int]) -> NDArray[np.float64]:
    return fetched(pdfium.FPDFPageObj_GetBounds, handles, values=4, kind=np.float32).astype(np.float64)


def _boxes(objects: _Objects) -> list[Rectangle]:
    own = zip(bounds(objects.handles).tolist(), objects.outers, strict=True)
    return [tuple(box) if outer is _IDENTITY else outer.on_rect(*box) for box, outer in own]


def _colours(handles: list[int], stroked: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Black where pdfium tells none, as of a pattern."""
    colours = fetched(pdfium.FPDFPageObj_GetFillColor, handles, values=4, kind=np.uintc, failing=_BLACK)
    if stroked.any():
        outlined = list(compress(handles, stroked))
        colours[stroked] = fetched(pdfium.FPDFPageObj_GetStrokeColor, outlined, values=4, kind=np.uintc, failing=_BLACK)
    return colours.astype(np.uint8)


def _objects(holder: int, outer: pypdfium2.PdfMatrix, depth: int) -> tuple[list[int], list[int], list[Any]]:
    """The address and kind of all that a page or a form draws, and the matrix of the forms around each."""
    size, get = _OF_A_FORM if depth else _OF_A_PAGE
    handles = each(get, repeat(holder), range(each(size, [holder])[0]))
    kinds = each(pdfium.FPDFPageObj_GetType, handles)
    if pdfium.FPDF_PAGEOBJ_FORM not in kinds or depth == _DEEPEST:
        return handles, kinds, [outer] * len(handles)
    flat: tuple[list[int], list[int], list[Any]] = [], [], []
    for handle, kind in zip(handles, kinds, strict=True):
        is_a_form = kind == pdfium.FPDF_PAGEOBJ_FORM
        inner = (
            _objects(handle, _matrix(handle).multiply(outer), depth + 1) if is_a_form else ([handle], [kind], [outer])
        )
        for column, more in zip(flat, inner, strict=True):
            column.extend(more)
    return flat


def _matrix(handle: int) -> pypdfium2.PdfMatrix:
    pdfium.FPDFPageObj_GetMatrix(as_object(handle), matrix := pdfium.FS_MATRIX())
    return pypdfium2.PdfMatrix.from_raw(matrix)


def as_object(handle: int) -> Handle:
    return ctypes.cast(handle, pdfium.FPDF_PAGEOBJECT)


def _name(font: int) -> str:
    pdfium.FPDFFont_GetBaseFontName(ctypes.cast(font, pdfium.FPDF_FONT), name := ctypes.create_string_buffer(200), 200)
    return name.value.decode("latin-1")


def _stroke_width(handle: int) -> float:
    pdfium.FPDFPageObj_GetStrokeWidth(as_object(handle), width := ctypes.c_float())
    matrix = _matrix(handle)
    return float(width.value * abs(matrix.a * matrix.d - matrix.b * matrix.c) ** 0.5)


def _thickness(box: Rectangle) -> float:
    return min(box[2] - box[0], box[3] - box[1])


def _is_a_rule(box: Rectangle, thickest: float) -> bool:
    return _thickness(box) < min(thickest, max(box[2] - box[0], box[3] - box[1]) / 3)


def around(points: Sequence[Point]) -> Rectangle:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _subpaths(handle: int, outer: pypdfium2.PdfMatrix) -> Iterator[list[Point]]:
    """One path may hold many lines."""
    matrix = _matrix(handle).multiply(outer)
    size = pdfium.FPDFPath_CountSegments(as_object(handle))
    segments = each(pdfium.FPDFPath_GetPathSegment, repeat(handle), range(size))
    own = fetched(pdfium.FPDFPathSegment_GetPoint, segments, values=2, kind=np.float32).tolist()
    points = [matrix.on_point(x, y) for x, y in own]
    kinds = each(pdfium.FPDFPathSegment_GetType, segments)
    starts = [index for index, kind in enumerate(kinds) if kind == pdfium.FPDF_SEGMENT_MOVETO]
    for first, last in pairwise([*starts, len(points)]):
        yield points[first:last]
