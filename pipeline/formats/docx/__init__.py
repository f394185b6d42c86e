"""Word files to text: the body, then its footnotes, then each distinct header and footer."""

import re
from itertools import accumulate

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.docx.numbering import Numbering
from pincite.pipeline.formats.docx.package import Package
from pincite.pipeline.formats.docx.story import Story
from pincite.pipeline.formats.docx.styles import Styles
from pincite.pipeline.formats.extraction import TRACKED_CHANGES, Extraction, ReadOptions
from pincite.pipeline.formats.tables import PARAGRAPH
from pincite.pipeline.source_map import SourceMap
from pincite.pipeline.structure.clauses import AFTER_THE_BODY

_CHANGES = "ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel"
_PAGE_NUMBER = re.compile(r"(?i)(?:\W|\d|page|of)*")


def read_docx(data: bytes, options: ReadOptions) -> Extraction:
    package = Package(data)
    if package.document.find(".//altChunk") is not None:
        raise UnreadableFile("part of it is an embedded file that only Word can merge; open it in Word and save it")
    styles = Styles(package)
    story = Story(styles, Numbering(package, styles))
    body = list(story.blocks(package.document))
    notes = {(kind, n.get("id")): n for kind in ("footnote", "endnote") for n in package.children(f"{kind}s", kind)}
    noted = [f"{mark} {story.text(notes[key])}" for key, mark in list(story.notes.items()) if key in notes]
    margins = [*package.parts("header"), *package.parts("footer")]
    running = dict.fromkeys(text for text in map(story.text, margins) if not _PAGE_NUMBER.fullmatch(text))
    starts = accumulate((len(block.text) + len(PARAGRAPH) for block in body), initial=0)
    outline = tuple((start, " ".join(b.text.split())) for b, start in zip(body, starts, strict=False) if b.heading)
    tracked = any(
        next(part.iter(*_CHANGES), None) is not None for part in (package.document, *notes.values(), *margins)
    )
    remarks = {
        TRACKED_CHANGES: tracked,
        "its comments are not read": package.document.find(".//commentReference") is not None,
        "the numbers of its LISTNUM fields are not read": any(
            "LISTNUM" in (code.text or code.get("instr", ""))
            for code in package.document.iter("instrText", "fldSimple")
        ),
        "any text in its pictures is not read": next(package.document.iter("blip", "imagedata"), None) is not None,
    }
    return Extraction(
        PARAGRAPH.join([*(block.text for block in body), *[AFTER_THE_BODY] * bool(noted or running), *noted, *running])
        + "\n",
        SourceMap(outline=outline),
        tracked_changes=tracked,
        notes=tuple(remark for remark, holds in remarks.items() if holds),
    )
