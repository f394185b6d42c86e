"""A Word file as it reads with tracked changes rejected. The result is for Pincite's reader, not for Word."""

import io
import re
import zipfile
from collections.abc import Iterator

from lxml import etree

from pincite.pipeline.documents.formats.docx.package import Element, Package

# Who made a revision, and when. Where Word was told to remove the dates, its words stand in for them.
Revision = tuple[str, str]

_OPPOSITES = {"ins": "del", "moveTo": "moveFrom", "cellIns": "cellDel"}
_OPPOSITES |= {after: before for before, after in _OPPOSITES.items()}
_REVISIONS = (*_OPPOSITES, "rPrChange", "pPrChange")
_DELETED_TEXT = {"delText": "t", "delInstrText": "instrText"}
_STORIES = ("footnotes", "endnotes", "header", "footer")
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def revisions_in(data: bytes) -> frozenset[Revision]:
    package = Package(data)
    stories = [package.document, *(part for kind in _STORIES for part in package.parts(kind))]
    return frozenset(_revision(each) for story in stories for each in story.iter(*_REVISIONS))


def rejected(data: bytes, but_for: frozenset[Revision] = frozenset()) -> bytes:
    """The reader accepts every change, so each one to reject is turned into its opposite."""
    package = Package(data)
    parts = [(kind, part) for kind in ("styles", "numbering", *_STORIES) for part in package.parts(kind)]
    for root in (package.document, *(part for _, part in parts)):
        for element in [each for each in root.iter(*_REVISIONS) if _revision(each) not in but_for]:
            _reverse(element)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in _files(package.document, parts):
            archive.writestr(name, content)
    return file.getvalue()


def _revision(element: Element) -> Revision:
    return element.get("author", ""), element.get("date") or re.sub(r"\s", "", "".join(map(str, element.itertext())))


def _reverse(element: Element) -> None:
    holder = element.getparent()
    if element.tag in _OPPOSITES:
        element.tag = _OPPOSITES[element.tag]
        for text in element.iter(*_DELETED_TEXT):
            text.tag = _DELETED_TEXT[text.tag]
    elif holder is not None and len(element):  # Formatting, which may strike words out or hide them.
        lasting = [child for child in holder if child.tag in (*_OPPOSITES, "rPr", "sectPr")]
        holder[:] = [*lasting, *(child for child in element[0] if child.tag not in _OPPOSITES)]


def _files(document: Element, parts: list[tuple[str, Element]]) -> Iterator[tuple[str, bytes]]:
    yield "_rels/.rels", _relations([("officeDocument", "document.xml")])
    yield "document.xml", etree.tostring(document)
    names = [(kind, f"{number:05}.xml") for number, (kind, _) in enumerate(parts)]
    yield "_rels/document.xml.rels", _relations(names)
    yield from ((name, etree.tostring(part)) for (_, name), (_, part) in zip(names, parts, strict=True))


def _relations(targets: list[tuple[str, str]]) -> bytes:
    links = "".join(f'<Relationship Type="{_RELATION}/{kind}" Target="{name}"/>' for kind, name in targets)
    return f"<Relationships>{links}</Relationships>".encode()
