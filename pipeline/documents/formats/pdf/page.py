"""One page's words as a person sees them, and what the user should know about how they were read."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from pincite.pipeline.documents.formats.extraction import STRUCK, UNSEEN
from pincite.pipeline.documents.formats.pdf import balloons, blanks, gibberish, strikes
from pincite.pipeline.documents.formats.pdf.annotations import Annotations, read_annotations
from pincite.pipeline.documents.formats.pdf.direction import in_reading_order
from pincite.pipeline.documents.formats.pdf.drawing import Drawing, read_drawing
from pincite.pipeline.documents.formats.pdf.ink import Ink, switched_off
from pincite.pipeline.documents.formats.pdf.lines import find_runs
from pincite.pipeline.documents.formats.pdf.ocr import NothingLegible, OcrFailed, recognise, recognise_within
from pincite.pipeline.documents.formats.pdf.pen import find_strokes
from pincite.pipeline.documents.formats.pdf.scans import find_scan
from pincite.pipeline.documents.formats.pdf.stamps import find_stamps
from pincite.pipeline.documents.formats.pdf.tick_boxes import with_tick_boxes
from pincite.pipeline.documents.formats.pdf.unseen import out_of_sight, unseen_characters
from pincite.pipeline.documents.formats.pdf.words import (
    Absence,
    Characters,
    Rectangle,
    Word,
    boxes_of,
    printed_once,
    shares_under,
)
from pincite.pipeline.documents.formats.symbols import shown_in

SCANNED = "read by OCR: check figures against the page"
_EMPTY = "no text and nothing drawn"
_MAX_TICK_BOXES = 300
_MAX_PICTURES = 200  # A scan may be stored in strips.
_A_LEGEND = 50  # Words. A page of few more, beside a large picture, is that picture.
_MIN_IN_A_PICTURE = 5  # Words. Fewer are a logo's, or chance.


@dataclass
class Page:
    words: list[Word] = field(default_factory=list)
    stamps: list[list[Word]] = field(default_factory=list)
    strokes: list[Rectangle] = field(default_factory=list)  # Its straight lines.
    files: list[tuple[str, bytes]] = field(default_factory=list)
    notes: dict[str, None] = field(default_factory=dict)
    unread: bool = False

    def not_read(self, cause: object) -> None:
        self.unread = True
        self.notes[f"not read, because {cause}"] = None


class PageReader:
    """The caller holds `PDFIUM`."""

    def __init__(self, document: pypdfium2.PdfDocument, languages: str, layered: bool) -> None:
        self._document = document
        self._languages = languages
        self._layered = layered
        self._recognised: dict[int, list[Word] | OcrFailed] = {}

    def read(self, index: int) -> Page:
        found = Page()
        try:
            with closing(self._document[index]) as page:
                annotations = read_annotations(self._document, page)
                # What was typed into form fields and text notes becomes page text, in memory only.
                if not annotations.are_drawn:
                    return self._read(page, annotations, found)
                pdfium.FPDFPage_Flatten(page, pdfium.FLAT_NORMALDISPLAY)
            with closing(self._document[index]) as page:
                return self._read(page, annotations, found)
        except pypdfium2.PdfiumError:
            found.not_read("the file is damaged there")
            return found

    def _read(self, page: pypdfium2.PdfPage, annotations: Annotations, found: Page) -> Page:
        turns = -page.get_rotation() // 90 % 4
        page.set_rotation(0)  # In memory only: pdfium orders the characters of a turned page otherwise.
        drawing = read_drawing(page)
        for points in annotations.strokes:
            drawing.add_stroke(points)
        with closing(page.get_textpage()) as characters:
            words = self._words(page, characters, drawing, annotations)
            words, found.stamps = find_stamps(characters, words, drawing)
            words = blanks.filled(printed_once(words), drawing.rules)
            found.words = in_reading_order(characters, words, page.get_bbox())
            invisible = [word for word in found.words if drawing.pictures and _is_invisible(word, characters, drawing)]
            pictured = _in_pictures(found.words, characters, drawing)
        found.files, found.strokes = annotations.files, drawing.rules + drawing.borders
        absences = {word.absent for word in found.words}
        said = {STRUCK: "struck" in absences, UNSEEN: "unseen" in absences, balloons.COMMENTS: annotations.comments}
        found.notes |= dict.fromkeys(remark for remark, holds in said.items() if holds)
        found.words = list(_without_stray_unseen(found.words))
        if gibberish.reads_as_noise(found.words):
            self._check_page(page, turns, found)
        else:
            self._read_pictures(page, drawing, turns, invisible, found)
            if SCANNED not in found.notes:
                self._check_letters(page, found)
        if drawing.pictures:
            # What OCR has just read has no characters on the page.
            _strike_out(page, drawing, [word for word in found.words if not word.last or id(word) in pictured], found)
        if 0 < len(drawing.squares) < _MAX_TICK_BOXES and SCANNED not in found.notes:
            found.words = with_tick_boxes(page, drawing.squares, found.words)
        found.words, remarks = balloons.apart(found.words + annotations.typed)
        found.notes |= dict.fromkeys(remarks)
        if not (found.words or found.stamps or found.notes):
            found.notes[_EMPTY] = None
        return found

    def _words(
        self, page: pypdfium2.PdfPage, characters: pypdfium2.PdfTextPage, drawing: Drawing, annotations: Annotations
    ) -> list[Word]:
        printed = Characters(characters, page.get_bbox())
        words = printed.words({}, {})
        struck = chain(
            strikes.struck_by_rules(characters, words, drawing.rules),
            strikes.struck_by_slashes(characters, words, drawing.slashes),
            strikes.struck_by_typing(characters, words),
            strikes.under_marks(characters, words, annotations.strikes),
        )
        unseen = chain(
            unseen_characters(page, characters, words, drawing, self._layered),
            strikes.under_marks(characters, words, annotations.covers),
            out_of_sight(words, page.get_bbox()),
        )
        absent: dict[int, Absence] = dict.fromkeys(blanks.typed_over(characters, words), "blank")
        absent.update(dict.fromkeys(struck, "struck"))
        absent.update(dict.fromkeys(unseen, "unseen"))
        shown = dict(_symbols(characters, words, drawing))
        return printed.words(absent, shown) if absent or shown else words

    def _check_page(self, page: pypdfium2.PdfPage, turns: int, found: Page) -> None:
        try:
            recognised = recognise(page, turns, self._languages, any_way_up=True)
        except OcrFailed as failure:
            found.not_read(f"its text layer is faulty, and {failure}")
            found.words = [
                word for run in find_runs(found.words) if not gibberish.is_illegible(run) for word in run.words
            ]
            return
        if not gibberish.agree(found.words, recognised):
            found.words, found.notes[SCANNED] = recognised, None

    def _check_letters(self, page: pypdfium2.PdfPage, found: Page) -> None:
        """Where the text layer is in doubt, what OCR reads there decides."""
        runs = find_runs(found.words)
        doubted = [run for run in runs if gibberish.is_doubtful(run) and not all(word.absent for word in run.words)]
        if not doubted:
            return
        try:
            recognised = recognise_within(page, doubted, self._languages)
        except OcrFailed as failure:
            found.not_read(f"its text layer is faulty, and {failure}")
            recognised = []
        found.words = []
        for run in runs:
            words = gibberish.corrected(run, recognised) if run in doubted else run.words
            if words is None:
                words = [] if gibberish.is_illegible(run) else run.words
                if recognised and len(run.text) > 3:
                    found.not_read("its text layer is faulty, and OCR could not mend it")
            elif [word.text for word in words] != [word.text for word in run.words]:
                found.notes[SCANNED] = None
            found.words += words

    def _read_pictures(
        self, page: pypdfium2.PdfPage, drawing: Drawing, turns: int, invisible: list[Word], found: Page
    ) -> None:
        if not (scan := find_scan(page, drawing, found.words)):
            return
        if scan.key not in self._recognised:
            try:
                with switched_off(drawing.texts.handles):
                    self._recognised[scan.key] = recognise(page, turns, self._languages, any_way_up=scan.large)
            except OcrFailed as failure:
                self._recognised[scan.key] = failure
        read = self._recognised[scan.key]
        few = len(found.words) - len(invisible) <= _A_LEGEND
        if isinstance(read, NothingLegible):
            # A small picture with no print in it is a photograph or a signature, and a large one under text a backdrop.
            if scan.large and (few or read.guesses >= _MIN_IN_A_PICTURE) and len(invisible) <= _A_LEGEND:
                found.not_read(read)
        elif isinstance(read, OcrFailed):
            found.not_read(f"it holds a picture, and {read}" if found.words else f"there is no text layer, and {read}")
        elif len(read) > 1.2 * len(invisible):
            earlier = set(map(id, invisible))
            typed = [word for word in found.words if id(word) not in earlier]
            boxes = boxes_of(typed)
            new = [word for word in read if not (shares_under(boxes, word.box) > 0.5).any()]
            if new and (len(new) >= _MIN_IN_A_PICTURE or (few and scan.large)):
                found.words = new + typed
                found.notes[SCANNED] = None


def _is_invisible(word: Word, characters: pypdfium2.PdfTextPage, drawing: Drawing) -> bool:
    text = drawing.text_at(characters, word.first)
    return bool(text and not text.painted)


def _in_pictures(words: list[Word], characters: pypdfium2.PdfTextPage, drawing: Drawing) -> set[int]:
    """The identities of the words that an earlier OCR has left unpainted on a picture, or under one."""
    pictures = [cover for cover in drawing.covers if cover.colour is None] if drawing.pictures else []
    boxes, found = boxes_of(words if pictures else []), set()
    for picture in pictures[-_MAX_PICTURES:]:
        for word in (words[place] for place in np.flatnonzero(shares_under(boxes, picture.box) > 0.9)):
            if (text := drawing.text_at(characters, word.first)) and (not text.painted or text.order < picture.order):
                found.add(id(word))
    return found


def _strike_out(page: pypdfium2.PdfPage, drawing: Drawing, words: list[Word], found: Page) -> None:
    if not (words := [word for word in words if not word.absent]):
        return
    strokes = find_strokes(Ink.of(page, without=drawing.texts.handles, scale=3), words)
    for word in strokes.struck:
        word.absent = "struck"
    if strokes.found:
        found.notes[STRUCK] = None
    if strokes.in_doubt:
        found.not_read("a stroke crosses words in its picture, and it is not clear which of them stand")


def _symbols(characters: pypdfium2.PdfTextPage, words: list[Word], drawing: Drawing) -> Iterator[tuple[int, str]]:
    if not drawing.texts.have_symbols:
        return
    for word in words:
        for index in {word.first, word.last - 1} if len(word.text) > 3 else range(word.first, word.last):
            if (text := drawing.text_at(characters, index)) and text.symbols:
                stated = chr(min(pdfium.FPDFText_GetUnicode(characters.raw, index), 0xFFFD))
                if (sign := shown_in(text.symbols, stated)) != stated and sign not in word.text:
                    yield index, sign


def _without_stray_unseen(words: list[Word]) -> Iterator[Word]:
    """Unseen words hold their place only in a line that can be seen."""
    if not any(word.absent == "unseen" for word in words):
        yield from words
        return
    for run in find_runs(words):
        if any(word.absent != "unseen" for word in run.words):
            yield from run.words
