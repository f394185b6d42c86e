"""The XML of tracked changes and comments. Text goes in as the text of a node, and so stays text."""

import copy
import re
from datetime import UTC, datetime
from itertools import count
from typing import Any

from docx.document import Document as WordFile
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from pincite.pipeline.documents.formats.docx.package import Element
from pincite.pipeline.review.exports.writing import printable

_DELETED = {qn("w:t"): qn("w:delText"), qn("w:instrText"): qn("w:delInstrText")}
_REVISIONS = tuple(qn(f"w:{tag}") for tag in ("ins", "del", "moveFrom", "moveTo", "rPrChange", "pPrChange"))


def element(tag: str, **attributes: str) -> Element:
    made: Element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): text for name, text in attributes.items()})
    return made


def text_node(text: str) -> Element:
    node = element("t")
    node.text = printable(text)
    node.set(qn("xml:space"), "preserve")
    return node


def run(text: str, like: Element | None = None) -> Element:
    """With the formatting of another run."""
    made = element("r")
    if like is not None and (formatting := like.find(qn("w:rPr"))) is not None:
        made.append(without_revisions(formatting))
    made.append(text_node(text))
    return made


def without_revisions(properties: Element) -> Element:
    copied = copy.deepcopy(properties)
    for each in list(copied.iter(*_REVISIONS, qn("w:sectPr"))):
        parent_of(each).remove(each)
    return copied


def empty_copy(original: Element) -> Element:
    return original.makeelement(original.tag, {str(name): str(text) for name, text in original.items()})


def parent_of(child: Element) -> Element:
    parent = child.getparent()
    assert parent is not None
    return parent


class Reviser:
    """Makes one author's revisions in a file, with ids that the file does not use yet."""

    def __init__(self, file: WordFile, author: str) -> None:
        self._file, self.author = file, printable(author)
        self.date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        parts = (part.blob for part in file.part.package.iter_parts() if part.partname.endswith(".xml"))
        used = (int(number) for xml in parts for number in re.findall(rb'\bw:id="(\d{1,9})"', xml))
        self._ids = count(max(used, default=0) + 1)

    def new_id(self) -> str:
        return str(next(self._ids))

    def inserted(self, text: str, like: Element | None = None) -> Element:
        wrapper = self._revision("ins")
        wrapper.append(run(text, like))
        return wrapper

    def delete(self, target: Element) -> Element:
        """Wrap a run where it stands."""
        wrapper = self._revision("del")
        target.addprevious(wrapper)
        wrapper.append(target)
        for node in target.iterchildren(*_DELETED):
            node.tag = _DELETED[node.tag]
        return wrapper

    def mark_paragraph(self, paragraph: Any, revision: str) -> None:
        """Its mark is inserted or deleted, and with that its number and its break."""
        properties = paragraph.get_or_add_pPr()
        if (of_mark := properties.find(qn("w:rPr"))) is None:
            properties.insert_element_before(of_mark := element("rPr"), "w:sectPr", "w:pPrChange")
        of_mark.insert(len(of_mark.findall(qn("w:ins"))), self._revision(revision))

    def mark_restyled(self, paragraph: Any, was_like: Any) -> None:
        """Rejecting gives it the other paragraph's style and numbering."""
        earlier = without_revisions(was_like.get_or_add_pPr())
        earlier[:] = [child for child in earlier if child.tag != qn("w:rPr")]
        paragraph.get_or_add_pPr().append(change := self._revision("pPrChange"))
        change.append(earlier)

    def comment(self, first: Element, last: Element, text: str, goes_with_them: bool = False) -> None:
        """On all from one child of a paragraph to another. On inserted words, it may be rejected with them."""
        initials = "".join(word[0] for word in self.author.split())[:4]
        number = str(self._file.comments.add_comment(printable(text), self.author, initials).comment_id)
        first.addprevious(element("commentRangeStart", id=number))
        reference = element("r")
        reference.append(element("commentReference", id=number))
        last.addnext(reference)
        if goes_with_them:
            last.addnext(inserted := self._revision("ins"))
            inserted.append(reference)
        last.addnext(element("commentRangeEnd", id=number))

    def _revision(self, tag: str) -> Element:
        return element(tag, id=self.new_id(), author=self.author, date=self.date)
