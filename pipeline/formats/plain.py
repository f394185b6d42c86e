"""Plain text and Markdown. The text is the file's own, with "\\n" line ends."""

import math
import re

import charset_normalizer

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.extraction import Extraction, ReadOptions
from pincite.pipeline.source_map import SourceMap

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "gb18030"]
_MARKDOWN_HEADING = re.compile(r"^#{1,6} +(\S.*)$", re.MULTILINE)


def decode(data: bytes) -> str:
    # The default threshold rejects forms and tables, whose rules and blanks look like noise.
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    # They come best first, but bytes are never valid UTF-8 by chance, however odd the text looks.
    match = max(matches, key=lambda each: each.encoding == "utf_8" and b"\0" not in data, default=None)
    if match is None or "\0" in (text := str(match)):
        raise UnreadableFile("not text in UTF-8, UTF-16, Windows-1252 or GB18030")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(data: bytes, options: ReadOptions) -> Extraction:
    return Extraction(decode(data))


def read_markdown(data: bytes, options: ReadOptions) -> Extraction:
    text = decode(data)
    outline = tuple((m.start(), m[1].strip("# *")) for m in _MARKDOWN_HEADING.finditer(text))
    return Extraction(text, SourceMap(outline=outline))
