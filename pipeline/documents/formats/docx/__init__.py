"""Word files to text: the body, then its footnotes, then each distinct header and footer."""

import re
from dataclasses import replace
from itertools import accumulate

from pincite.pipeline.documents.formats.docx.numbering import Numbering
from pincite.pipeline.documents.formats.docx.package import Element, Package
from pincite.pipeline.documents.formats.docx.story import Story
from pincite.pipeline.documents.formats.docx.styles import Styles
from pincite.pipeline.documents.formats.extraction import TRACKED_CHANGES, Extraction, ReadOptions, joined, paragraphs
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.errors import UnreadableFile

_CHANGES = "ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel"
_PAGE_NUMBER = re.compile(r"(?i)(?:\W|\d|page|of)*")
_A_THIRD_OF_A_PAGE = 612 * 792 / 3  # Square points.
_EMU = 12_700  # To the point.
_POINTS = {"pt": 1, "in": 72}
_SIDE = re.compile(r"(?<![\w-])(?:width|height):(\d{1,5}(?:\.\d+)?)(pt|in)")


def read_docx(data: bytes, options: ReadOptions) -> Extraction:
    package = Package(data)
    if package.document.find(".//altChunk") is not None:
        raise UnreadableFile("part of it is an embedded file that only Word can merge; open it in Word and save it")
    styles = Styles(package)
    behind = package.document.find("background"), package.document.find(".//anchor[@behindDoc='1']")
    story = Story(styles, Numbering(package, styles), plain_paper=all(each is None for each in behind))
    body = list(story.blocks(package.document))
    notes = {(kind, n.get("id")): n for kind in ("footnote", "endnote") for n in package.children(f"{kind}s", kind)}
    noted = {
        f"{key[0]} {mark[1:-1]}": f"{mark} {story.text(notes[key])}"
        for key, mark in list(story.notes.items())
        if key in notes
    }
    margins = [(kind, part) for kind in ("header", "footer") for part in package.parts(kind)]
    running = {text: kind for kind, part in margins if not _PAGE_NUMBER.fullmatch(text := story.text(part))}
    starts = accumulate((len(block.text) + len(PARAGRAPH) for block in body), initial=0)
    outline = tuple((start, " ".join(b.text.split())) for b, start in zip(body, starts, strict=False) if b.heading)
    stories = package.document, *notes.values(), *(part for _, part in margins)
    tracked = any(next(part.iter(*_CHANGES), None) is not None for part in stories)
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
    whole = joined(
        [
            ("", Extraction(PARAGRAPH.join(block.text for block in body), source_map)),
            *((name, paragraphs(text, has_clauses=False)) for name, text in asides),
        ]
    )
    return replace(
        whole,
        unread_pages=(1,) if whole.text and (embeds or diagrams or any(map(_may_be_a_scan, pictures))) else (),
        tracked_changes=tracked,
        notes=(*(remark for remark, holds in remarks.items() if holds), *story.remarks),
    )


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
