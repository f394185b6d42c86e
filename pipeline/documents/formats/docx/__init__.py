"""Word files to text: the body, then its footnotes, then each distinct header and footer."""

import re
from dataclasses import replace
from itertools import accumulate

from pincite.pipeline.documents.formats.docx.numbering import Numbering
from pincite.pipeline.documents.formats.docx.package import Element, Package
from pincite.pipeline.documents.formats.docx.story import Story
from pincite.pipeline.documents.formats.docx.styles import Styles
from pincite.pipeline.documents.formats.extraction import (
    DEEPEST,
    OLE,
    PAGE_NUMBER,
    TRACKED_CHANGES,
    ZIP,
    Extraction,
    ReadOptions,
    joined,
    margin,
    paragraphs,
)
from pincite.pipeline.documents.formats.html import read_markup
from pincite.pipeline.documents.formats.html.archive import is_an_archive
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.documents.formats.rich_text import RICH_TEXT, read_rich_text
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.documents.formats.text import read_html
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.errors import UnreadableFile

_NOT_MERGED = Extraction("", unread_pages=(1,), notes=("a file that is merged into it is not read; save it in Word",))
_CHANGES = "ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel"
_A_THIRD_OF_A_PAGE = 612 * 792 / 3  # Square points.
_EMU = 12_700  # To the point.
_POINTS = {"pt": 1, "in": 72}
_SIDE = re.compile(r"(?<![\w-])(?:width|height):(\d{1,5}(?:\.\d+)?)(pt|in)")


def read_docx(data: bytes, options: ReadOptions) -> Extraction:
    return _read(Package(data), options)


def _read(package: Package, options: ReadOptions) -> Extraction:
    merged: list[Extraction] = []

    def merge(chunk: Element) -> str:
        """Its body goes in its place, and its notes and margins after those of the outer file."""
        merged.append(inner := _merged_file(package, chunk, options))
        return next((text for name, text in _parts(inner) if not name), "")

    styles = Styles(package)
    behind = package.document.find("background"), package.document.find(".//anchor[@behindDoc='1']")
    story = Story(styles, Numbering(package, styles), all(each is None for each in behind), merge)
    body = list(story.blocks(package.document))
    notes = {(kind, n.get("id")): n for kind in ("footnote", "endnote") for n in package.children(f"{kind}s", kind)}
    noted = {
        f"{key[0]} {mark[1:-1]}": f"{mark} {story.text(notes[key])}"
        for key, mark in list(story.notes.items())
        if key in notes
    }
    margins = [(kind, part) for kind in ("header", "footer") for part in package.parts(kind)]
    running = {text: kind for kind, part in margins if not PAGE_NUMBER.fullmatch(text := story.text(part))}
    starts = accumulate((len(block.text) + len(PARAGRAPH) for block in body), initial=0)
    outline = tuple((start, " ".join(b.text.split())) for b, start in zip(body, starts, strict=False) if b.heading)
    stories = package.document, *notes.values(), *(part for _, part in margins)
    tracked = any(next(part.iter(*_CHANGES), None) is not None for part in stories)
    tracked = tracked or any(inner.tracked_changes for inner in merged)
    pictures = list(package.document.iter("blip", "imagedata"))
    diagrams = next(package.document.iter("relIds", "chart"), None) is not None
    remarks = {
        TRACKED_CHANGES: tracked,
        "its comments are not read": package.document.find(".//commentReference") is not None,
        "any text in its pictures is not read": bool(pictures),
        "its charts and SmartArt are not read": diagrams,
        "the files that are embedded in it are not read": (embeds := _embeds_a_file(package.document)),
    }
    source_map = SourceMap(outline=outline, parts=(Part(unit="paragraph"),))
    asides = [*noted.items(), *((kind, text) for text, kind in running.items())]
    asides += dict.fromkeys((name, text) for inner in merged for name, text in _parts(inner) if name)
    unread = embeds or diagrams or any(map(_may_be_a_scan, pictures)) or any(inner.unread_pages for inner in merged)
    own = (remark for remark, holds in remarks.items() if holds)
    whole = joined(
        [
            ("", Extraction(PARAGRAPH.join(block.text for block in body), source_map)),
            *((name, paragraphs(text, has_clauses=False)) for name, text in asides),
        ]
    )
    return replace(
        whole,
        unread_pages=(1,) if whole.text and unread else (),
        tracked_changes=tracked,
        notes=tuple(dict.fromkeys((*own, *story.remarks, *(note for inner in merged for note in inner.notes)))),
    )


def _merged_file(package: Package, chunk: Element, options: ReadOptions) -> Extraction:
    """Document generators leave a piece as a file within the file, which Word merges when it opens it."""
    if options.depth >= DEEPEST:
        raise UnreadableFile(f"it holds files within files more than {DEEPEST} deep")
    if next(chunk.iterancestors("body"), None) is None:  # Its id belongs to another part's list.
        return _NOT_MERGED
    name, data = package.merged_file(chunk.get("id"))
    if data.startswith(ZIP):
        return _read(Package(data, within=package), replace(options, depth=options.depth + 1))
    if data.lstrip().startswith(RICH_TEXT):
        rich = read_rich_text(data.lstrip())
        margins = ((kind, margin(read_markup(html))) for kind, html in rich.margins)
        return joined([("", read_markup(rich.body)), *margins])
    if name.lower().endswith(".xml") or data.startswith(OLE):
        return _NOT_MERGED
    if name.lower().endswith(".txt") or not (b"<" in data or is_an_archive(data)):
        return paragraphs(PARAGRAPH.join(filter(str.strip, decode(data).split("\n"))))
    return read_html(data, options)


def _parts(inner: Extraction) -> list[tuple[str, str]]:
    parts = inner.source_map.parts
    ends = [*(part.start for part in parts[1:]), len(inner.text)]
    return [(part.name, inner.text[part.start : end].strip()) for part, end in zip(parts, ends, strict=True)]


def _may_be_a_scan(picture: Element) -> bool:
    if picture.tag == "imagedata":  # The older way, which states a size as CSS does.
        style = next((shape.get("style", "") for shape in picture.iterancestors("shape")), "")
        points = [float(size) * _POINTS[unit] for size, unit in _SIDE.findall(style)]
        return len(points) == 2 and points[0] * points[1] > _A_THIRD_OF_A_PAGE
    extent = next((each.find("extent") for each in picture.iterancestors("inline", "anchor")), None)
    sides = ["" if extent is None else extent.get(side, "")[:12] for side in ("cx", "cy")]
    return all(map(str.isdecimal, sides)) and int(sides[0]) * int(sides[1]) / _EMU**2 > _A_THIRD_OF_A_PAGE


def _embeds_a_file(document: Element) -> bool:
    return any(re.match("Excel|Word.Doc|Acro|Package", each.get("ProgID", "")) for each in document.iter("OLEObject"))
