"""RTF within another file, as HTML: an Outlook message's body, or a piece merged into a Word file.

Outlook wraps HTML messages in RTF (MS-OXRTFEX), and these are unwrapped. A whole RTF file goes to LibreOffice.
"""

import html
import re
from dataclasses import dataclass, field, replace

from pincite.pipeline.errors import UnreadableFile

RICH_TEXT = b"{\\rtf"  # How it begins.
_TOKEN = re.compile(rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.DOTALL)
_DEEPEST = 256
_NOT_TEXT = frozenset(
    "fonttbl sp colortbl stylesheet info pict objdata fldinst annotation nonshppict nonesttables shprslt".split()
)
_MARGINS = {kind + pages: kind for kind in ("header", "footer") for pages in ("", "l", "r", "f")}
_SHOWN_IF_KNOWN = frozenset(("htmltag", "shppict", "shpinst", "footnote"))  # Of the groups that a reader may pass over.
_CHARACTERS = dict(zip("tab emdash endash bullet lquote rquote ldblquote rdblquote".split(), "\t—–•‘’“”", strict=True))
_SYMBOLS = {b"~": "\xa0", b"_": "-", b"\\": "\\", b"{": "{", b"}": "}"}
_TAGS = {"strike": "s", "striked": "s", "deleted": "del", "super": "sup", "v": "template"}
_CODE_PAGES = {128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256}
_CODE_PAGES |= {186: 1257, 204: 1251, 222: 874, 238: 1250}  # By a font's character set.


@dataclass(frozen=True)
class RichText:
    """As HTML. Each margin is a "header" or a "footer"."""

    body: str
    margins: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class _Group:
    """What holds until the closing brace."""

    tags: frozenset[str] = frozenset()
    font: int | None = None
    fallback: int = 1  # Characters that follow a Unicode one, for older readers.
    silent: bool = False
    markup: bool = False  # The wrapped page's own tags.
    for_rtf_only: bool = False
    in_table: bool = False
    in_a_note: bool = False
    in_a_margin: bool = False


@dataclass
class _Reader:
    wraps_html: bool
    groups: list[_Group] = field(default_factory=lambda: [_Group()])
    written: list[str] = field(default_factory=list)
    paragraph: list[str] = field(default_factory=list)
    footnotes: list[str] = field(default_factory=list)
    margins: list[tuple[str, list[str]]] = field(default_factory=list)
    code_pages: dict[int | None, int] = field(default_factory=lambda: {None: 1252})  # By font.
    undecoded: bytearray = field(default_factory=bytearray)
    to_skip: int = 0
    optional: bool = False  # After "\*".
    open_tags: int = 0  # Of table, row and cell.

    def change(self, **changes: object) -> None:
        self.groups[-1] = replace(self.groups[-1], **changes)  # type: ignore[arg-type]

    def take(self, data: bytes) -> None:
        skipped = min(self.to_skip, len(data))
        self.to_skip -= skipped
        self.undecoded += data[skipped:]

    def decode(self) -> None:
        if self.undecoded:
            page = self.code_pages.get(self.groups[-1].font, self.code_pages[None])
            self.write(self.undecoded.decode(f"cp{page}", errors="replace"))
            self.undecoded.clear()

    def write(self, text: str) -> None:
        group = self.groups[-1]
        if not text or group.silent or (group.for_rtf_only and not group.markup):
            return
        text = text if group.markup else html.escape(text, quote=False)
        for tag in () if self.wraps_html else sorted(group.tags):
            text = f"<{tag}>{text}</{tag}>"
        written = self.margins[-1][1] if group.in_a_margin else self.footnotes if group.in_a_note else self.paragraph
        written.append(text.replace("\uf0b7", "•"))

    def end_paragraph(self, in_table: bool) -> None:
        opening = (
            "".join(("<table>", "<tr>", "<td>")[self.open_tags :]) if in_table else "</table>" * bool(self.open_tags)
        )
        self.open_tags = 3 * in_table
        self.written += [opening, "<p>", *self.paragraph, "</p>"]
        self.paragraph.clear()

    def obey(self, word: str, number: int | None) -> None:
        group, optional, self.optional = self.groups[-1], self.optional, False
        if word == "pict" and not (group.silent or group.in_a_margin or self.wraps_html):
            self.paragraph.append("<img width=200 height=100>")  # So that the notes name it.
        if word in _MARGINS:
            self.change(in_a_margin=True)
            self.margins.append((_MARGINS[word], []))
        elif word in _NOT_TEXT or (optional and word not in _SHOWN_IF_KNOWN):
            self.change(silent=True)
        elif word in _TAGS:
            self.change(tags=group.tags - {_TAGS[word]} if number == 0 else group.tags | {_TAGS[word]})
        elif word in _CHARACTERS:
            self.write(_CHARACTERS[word])
        else:
            self._set(word, number)
            if not group.silent or word == "nestrow":
                self._break(word)

    def _set(self, word: str, number: int | None) -> None:
        group = self.groups[-1]
        match word:
            case "u" if number is not None:
                self.write(chr(number % 2**16))
                self.to_skip = group.fallback
            case "uc":
                self.change(fallback=max(number or 0, 0))
            case "f":
                self.change(font=number)
            case "ansicpg" if number:
                self.code_pages[None] = number
            case "fcharset" if number in _CODE_PAGES:
                self.code_pages[group.font] = _CODE_PAGES[number]
            case "plain":
                self.change(tags=frozenset())
            case "nosupersub":
                self.change(tags=group.tags - {"sup"})
            case "pard" | "intbl":
                self.change(in_table=word == "intbl")
            case "htmltag":
                self.change(markup=True)
            case "htmlrtf":
                self.change(for_rtf_only=number != 0)

    def _break(self, word: str) -> None:
        if self.groups[-1].in_a_margin:
            self.margins[-1][1].append("<br>" * (word in ("par", "line", "cell", "nestcell")))
        elif self.wraps_html:
            self.write("\n" * (word in ("par", "line")))
        elif word == "footnote" or self.groups[-1].in_a_note:
            self.change(in_a_note=True)
            self.footnotes.append("<p>" * (word in ("footnote", "par")))
        elif word == "nestcell":
            self.paragraph.append(" | ")
        elif word == "line":
            self.paragraph.append("<br>")
        elif word in ("par", "sect", "page", "nestrow"):
            if self.paragraph[-1:] == [" | "]:
                self.paragraph.pop()
            self.end_paragraph(self.groups[-1].in_table)
        elif word == "cell":
            self.end_paragraph(in_table=True)
            self.open_tags = 2
        elif word == "row":
            self.open_tags = min(self.open_tags, 1)


def read_rich_text(data: bytes) -> RichText:
    reader, at = _Reader(wraps_html=b"\\fromhtml1" in data[:300]), 0
    try:
        while (token := _TOKEN.search(data, at)) and (at == 0 or len(reader.groups) > 1):
            word, number, code, symbol, brace, text = token.groups()
            at = token.end()
            if code or text:
                reader.take(text or bytes.fromhex(code.decode()))
                continue
            reader.decode()
            reader.to_skip = 0
            if word == b"bin":
                at += max(int(number or 0), 0)
            elif word or symbol in (b"\n", b"\r"):
                reader.obey((word or b"par").decode(), int(number) if number else None)
            elif symbol:
                reader.optional = symbol == b"*"
                reader.write(_SYMBOLS.get(symbol, ""))
            elif brace == b"}":
                reader.groups.pop()
            elif len(reader.groups) <= _DEEPEST:
                reader.groups.append(reader.groups[-1])
            else:
                raise UnreadableFile(f"its rich text is nested deeper than {_DEEPEST} levels")
        reader.decode()
    except LookupError:
        raise UnreadableFile("its rich text is damaged, or in an unknown encoding") from None
    if not reader.wraps_html:
        reader.end_paragraph(in_table=False)
    margins = dict.fromkeys((kind, _joined(pieces)) for kind, pieces in reader.margins)
    return RichText(_joined(reader.written + reader.paragraph + reader.footnotes), tuple(margins))


def _joined(pieces: list[str]) -> str:
    """A character outside the basic plane came as two halves."""
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
