"""Bytes to characters, and Markdown. The text is the file's own, with "\\n" line ends."""

import re

import chardet
import webencodings

from pincite.pipeline.documents.formats.extraction import STRUCK, Extraction, ReadOptions
from pincite.pipeline.documents.source_map import SourceMap
from pincite.pipeline.errors import UnreadableFile

_MARKDOWN_HEADING = re.compile(r"^#{1,6} +(\S.*)$", re.MULTILINE)
_MARKDOWN_STRIKE = re.compile(r"(?<!~)~~[^~\s](?:[^~\n]|\n(?!\n))*~~(?!~) ?|<(del|s|strike)>[^<]*</\1> ?")


def decode(data: bytes, declared: str | None = None) -> str:
    """`declared` is the charset that the file names. It can be wrong, if the file was converted to or from Unicode."""
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)["encoding"]
    named = webencodings.lookup(declared or "")
    if found and named and not any(name.lower().startswith("utf") for name in (found, named.name)):
        found = named.codec_info.name.replace("gbk", "gb18030")  # As browsers read it.
    elif named and named.name == "utf-8" and _is_mostly_utf_8(data):
        found = "utf-8"
    text = data.decode(found or "utf-8", errors="replace")  # A few control characters make a short file seem binary.
    if "\0" in text or (not found and "\ufffd" in text):
        raise UnreadableFile("not text in any known encoding")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _is_mostly_utf_8(data: bytes) -> bool:
    """Gateways break a character here and there. In another encoding, nearly all would be broken."""
    beyond_ascii = re.sub(r"[\0-\x7f]+", "", data.decode(errors="replace"))
    return beyond_ascii.count("\ufffd") < len(beyond_ascii) / 2


def read_markdown(data: bytes, options: ReadOptions) -> Extraction:
    text, struck = _MARKDOWN_STRIKE.subn(_line_ends, decode(data))
    outline = tuple((m.start(), m[1].strip("# *")) for m in _MARKDOWN_HEADING.finditer(text))
    return Extraction(text, SourceMap(outline=outline), notes=(STRUCK,) if struck else ())


def _line_ends(struck: re.Match[str]) -> str:
    """They stay, so that lines keep their numbers. So does a space between two words."""
    follows_a_word = struck.string[struck.start() - 1 : struck.start()].strip()
    return re.sub("[^\n]", "", struck[0]) or (" " if follows_a_word and struck[0].endswith(" ") else "")
