"""Bytes to characters, and Markdown. The text is the file's own, with "\\n" line ends."""

import re

import chardet
import webencodings

from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.formats.extraction import Extraction, ReadOptions
from pincite.pipeline.source_map import SourceMap

_MARKDOWN_HEADING = re.compile(r"^#{1,6} +(\S.*)$", re.MULTILINE)


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that the file names. Saving it again to or from Unicode leaves that behind."""
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)["encoding"]
    named = webencodings.lookup(declared or "")
    if found and named and not any(name.lower().startswith("utf") for name in (found, named.name)):
        found = named.codec_info.name.replace("gbk", "gb18030")  # As browsers read it.
    if found is None or "\0" in (text := data.decode(found, errors="replace")):
        raise UnreadableFile("not text in any known encoding")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_markdown(data: bytes, options: ReadOptions) -> Extraction:
    text = decode(data)
    outline = tuple((m.start(), m[1].strip("# *")) for m in _MARKDOWN_HEADING.finditer(text))
    return Extraction(text, SourceMap(outline=outline))
