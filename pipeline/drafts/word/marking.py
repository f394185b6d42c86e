"""A copy of a Word contract with our comments and tracked changes. All else in it stays as it is."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import Any, NamedTuple

import docx
from docx.oxml.ns import qn
from lxml import etree

from pincite.pipeline.documents.formats.docx.package import Element
from pincite.pipeline.documents.formats.extraction import MAX_BYTES
from pincite.pipeline.drafts.word.revisions import Reviser, element, empty_copy, parent_of, without_revisions
from pincite.pipeline.drafts.word.runs import Atom, Runs
from pincite.pipeline.drafts.words import Range, edits_between, plain
from pincite.pipeline.errors import UnreadableFile

_PARAGRAPH, _RUN, _DELETED, _FIELD_MARK = qn("w:p"), qn("w:r"), qn("w:del"), qn("w:fldChar")
_INSERTED = qn("w:ins"), qn("w:moveTo")
_NOTE_MARK = re.compile(r"\[(?:\d{1,3}|[ivxl]{1,5})]")


class Rewording(NamedTuple):
    """New words for a range of the document's text. With none, it is deleted."""

    start: int
    end: int
    words: str


class MarkedCopy:
    def __init__(self, original: bytes, text: str, author: str) -> None:
        try:
            if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(original)).infolist()) > MAX_BYTES:
                raise UnreadableFile(f"it unpacks to more than the limit of {MAX_BYTES // 2**20} MiB")
            self._file = docx.Document(io.BytesIO(original))
        except (KeyError, ValueError, zipfile.BadZipFile, etree.XMLSyntaxError):
            raise UnreadableFile("it is not an ordinary .docx; save it from Word as one") from None
        self._reviser = Reviser(self._file, author)
        self.revision = self._reviser.author, self._reviser.date
        self._runs = Runs(self._file.element.body, text, self._reviser)
        self._has_notes = (
            next(self._file.element.iter(qn("w:footnoteReference"), qn("w:endnoteReference")), None) is not None
        )
        self._text = text
        self._last_added: dict[Element, Element] = {}

    def saved(self) -> bytes:
        self._file.save(content := io.BytesIO())
        return content.getvalue()

    def comment(self, start: int, end: int, text: str) -> bool:
        """False if those words are not in the file's body, as a footnote's are not."""
        place = self._runs.extent_of(start, end)
        if place:
            atoms = self._runs.cut_out(*place)
            self._reviser.comment(_outermost(atoms[0].run), _outermost(atoms[-1].run), text)
        return bool(place)

    def can_reword(self, rewordings: Sequence[Rewording]) -> bool:
        return all(self._edits(each) is not None for each in rewordings)

    def reword(self, rewording: Rewording) -> None:
        """Only the words that differ are touched."""
        whole = self._runs.extent_of(rewording.start, rewording.end)
        atoms = self._runs.touching(*whole) if whole else []
        # New words take the sentence's usual look, not that of a bold term beside them.
        usual = max(atoms, key=lambda atom: atom.end - atom.start).run if atoms else None
        for (start, end), words in self._edits(rewording) or ():
            gone = self._runs.cut_out(start, end) if start < end else []
            for atom in gone:
                if parent_of(atom.run).tag != _DELETED:
                    self._reviser.delete(atom.run)
            for paragraph in dict.fromkeys(atom.paragraph for atom in gone):
                self._delete_emptied_fields(paragraph)
            if words:
                self._insert(gone, start, self._reviser.inserted(words, usual))
        for paragraph in dict.fromkeys(atom.paragraph for atom in atoms):
            following = paragraph.getnext()
            if _is_emptied(paragraph) and following is not None and following.tag == _PARAGRAPH:
                self._reviser.mark_paragraph(paragraph, "del")

    def add_paragraph(self, after: Range, like: Range, words: str, comment: str) -> bool:
        """After the paragraph in which one range ends, and formatted like that in which the other starts."""
        ending, model = self._runs.extent_of(*after), self._runs.extent_of(*like)
        if not ending or not model:
            return False
        last = self._runs.touching(*ending)[-1].paragraph
        atoms = self._runs.touching(*model)
        paragraph: Any = element("p")
        if (properties := atoms[0].paragraph.find(qn("w:pPr"))) is not None:
            paragraph.append(without_revisions(properties))
        usual = max(atoms, key=lambda atom: atom.end - atom.start).run
        paragraph.append(added := self._reviser.inserted(words, usual))
        self._reviser.comment(added, added, comment, goes_with_them=True)
        previous = self._last_added.get(last, last)
        previous.addnext(paragraph)
        self._last_added[last] = paragraph
        if _has_a_tracked_mark(previous):
            self._reviser.mark_paragraph(paragraph, "ins")
            return True
        # As if Enter were pressed at its end. With the new paragraph's own mark tracked instead, LibreOffice
        # gives the next clause its numbering on rejection, and no program can reject the last mark of a cell.
        for section_break in previous.findall(f"{qn('w:pPr')}/{qn('w:sectPr')}"):
            paragraph.get_or_add_pPr().append(section_break)
        self._reviser.mark_paragraph(previous, "ins")
        self._reviser.mark_restyled(paragraph, last)
        return True

    def _edits(self, rewording: Rewording) -> list[tuple[Range, str]] | None:
        start, end, words = rewording
        old = self._text[start:end]
        if not words.strip():  # With one of the spaces beside it.
            spaced = (start, end + 1), (start - 1, end)
            for a, b in (each for each in spaced if self._text[slice(*each)] in (f"{old} ", f" {old}")):
                if place := self._runs.place_of(a, b):
                    return [(place, "")]
        if self._has_notes:  # A footnote's mark stays where it is.
            old, words = _NOTE_MARK.sub(lambda mark: "\u2060" * len(mark[0]), old), _NOTE_MARK.sub("", words)
        found = []
        for (a, b), (c, d) in edits_between(plain(old), plain(words)):
            kept = [match.span() for match in re.finditer("[^\u2060]+", old[a:b])] or [(0, 0)]
            for index, (first, last) in enumerate(kept):
                if not (place := self._runs.place_of(start + a + first, start + a + last)):
                    return None
                found.append((place, "" if index else words[c:d]))
        return found

    def _insert(self, gone: list[Atom], offset: int, added: Element) -> None:
        if gone:
            anchor = [atom for atom in gone if atom.paragraph is gone[0].paragraph][-1].run
        elif before := self._runs.ending_at(offset):
            anchor = before.run
        else:  # At the start of a paragraph.
            _outermost(self._runs.cut_out(offset, offset + 1)[0].run).addprevious(added)
            return
        anchor = parent_of(anchor) if parent_of(anchor).tag == _DELETED else anchor
        while (following := anchor.getnext()) is not None and _field_mark(following) == "end":
            anchor = following
        if (holder := parent_of(anchor)).tag in _INSERTED:  # Another author's insertion is split around ours.
            if rest := list(anchor.itersiblings()):
                holder.addnext(twin := empty_copy(holder))
                twin.set(qn("w:id"), self._reviser.new_id())
                twin.extend(rest)
            anchor = holder
        anchor.addnext(added)

    def _delete_emptied_fields(self, paragraph: Element) -> None:
        """Word would bring the deleted words of a cross-reference back when it next updates its fields."""
        opened: list[int] = []
        runs = list(paragraph.iter(_RUN))
        for index, run in enumerate(runs):
            if _field_mark(run) == "begin":
                opened.append(index)
            elif _field_mark(run) == "end" and opened:
                field = runs[opened.pop() : index + 1]
                left = [each for each in field if parent_of(each).tag != _DELETED]
                if len(left) < len(field) and all(each.find(qn("w:t")) is None for each in left):
                    for each in left:
                        self._reviser.delete(each)


def _field_mark(holder: Element) -> str | None:
    mark = next(holder.iter(_FIELD_MARK), None)
    return None if mark is None else mark.get(qn("w:fldCharType"))


def _outermost(run: Element) -> Element:
    """The paragraph's own child that holds the run."""
    return next(each for each in (run, *run.iterancestors()) if parent_of(each).tag == _PARAGRAPH)


def _has_a_tracked_mark(paragraph: Element) -> bool:
    revisions = (*_INSERTED, _DELETED, qn("w:moveFrom"))
    return any(each.tag in revisions for each in paragraph.iterfind(f"{qn('w:pPr')}/{qn('w:rPr')}/*"))


def _is_emptied(paragraph: Element) -> bool:
    is_marked = paragraph.find(f"{qn('w:pPr')}/{qn('w:rPr')}/{_DELETED}") is not None
    keeps = (qn(f"w:{tag}") for tag in ("sectPr", "drawing", "footnoteReference", "endnoteReference"))
    has_words = any((each.text or "").strip() for each in paragraph.iter(qn("w:t")))
    return not (is_marked or has_words or next(paragraph.iter(*keeps), None) is not None)
