"""Outlook's .msg files (MS-OXMSG), turned into ordinary messages."""

import hashlib
import io
import re
import struct
from datetime import UTC, datetime, timedelta
from email import message_from_bytes
from email.message import EmailMessage
from email.parser import HeaderParser
from email.policy import default

import olefile
from compressed_rtf import decompress

from pincite.pipeline.documents.formats.extraction import DEEPEST, MAX_BYTES
from pincite.pipeline.documents.formats.mail.signed import SEALED
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.documents.formats.rich_text import RichText, read_rich_text
from pincite.pipeline.errors import UnreadableFile

MARGIN = "x-page-margin"  # Marks the part that holds a page header or footer of the rich text.
_LARGEST_RICH_TEXT = 10 * 2**20  # Compressed.
_CLASS = 0x1A
_SUBJECT = 0x37
_SENT = 0x39
_HEADERS = 0x7D
_SENDER = 0xC1A
_TO = 0xE04
_CC = 0xE03
_ADDRESSES = 0x5D01, 0xC1F
_BODY, _RICH_TEXT, _HTML, _CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE
_DATA, _CONTENT_ID, _MEDIA_TYPE = 0x3701, 0x3712, 0x370E
_FILE_NAMES = 0x3707, 0x3704, 0x3001
_CHARSETS = {932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 20866: "koi8-r", 50220: "iso-2022-jp"}


class _Storage:
    """A message or an attachment. Each property is a stream named after its number and type."""

    def __init__(self, file: "olefile.OleFileIO[str]", path: str) -> None:
        self.file, self.path = file, path

    def stream(self, name: str) -> bytes:
        return self.file.openstream(self.path + name).read() if self.file.exists(self.path + name) else b""

    def binary(self, number: int) -> bytes:
        return self.stream(f"__substg1.0_{number:04X}0102")

    def text(self, *numbers: int) -> str:
        """The first of these properties that is there."""
        for number in numbers:
            wide, narrow = (self.stream(f"__substg1.0_{number:04X}{kind}") for kind in ("001F", "001E"))
            if text := wide.decode("utf-16-le", errors="replace").rstrip("\0") or decode(narrow.rstrip(b"\0")):
                return text
        return ""

    def numbers(self) -> dict[int, int]:
        table = self.stream("__properties_version1.0")[24 if self.path else 32 :]
        return dict(struct.iter_unpack("<2xH4xQ", table[: len(table) // 16 * 16]))


def as_internet_mail(data: bytes) -> EmailMessage:
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as file:
            if sum(map(file.get_size, file.listdir())) > MAX_BYTES:
                raise UnreadableFile(f"its parts are past the limit of {MAX_BYTES // 2**20} MiB")
            folders = sorted({"/".join(path) for path in file.listdir(streams=False, storages=True)})
            return _message(_Storage(file, ""), folders, 0)
    except (OSError, struct.error, OverflowError):
        raise UnreadableFile("damaged, or not an Outlook message") from None


def _message(stored: _Storage, folders: list[str], depth: int) -> EmailMessage:
    if depth > DEEPEST + 1:
        raise UnreadableFile(f"it holds messages within messages more than {DEEPEST} deep")
    message, numbers = EmailMessage(), stored.numbers()
    received = HeaderParser(policy=default).parsestr(stored.text(_HEADERS))
    sender = stored.text(_SENDER).replace('"', "")
    address = stored.text(*_ADDRESSES)
    sent = datetime(1601, 1, 1, tzinfo=UTC) + timedelta(microseconds=numbers.get(_SENT, 0) // 10)
    own = {
        "From": f'"{sender}" <{address}>' if "@" in address else _names(sender),
        "To": _names(stored.text(_TO)),
        "Cc": _names(stored.text(_CC)),
        "Date": sent.strftime("%a, %d %b %Y %H:%M:%S +0000") if numbers.get(_SENT) else "",
        "Subject": stored.text(_SUBJECT),
    }
    for name, value in own.items():
        if stated := " ".join(str(received[name] or value).split()):
            message[name] = stated
    code_page = numbers.get(_CODE_PAGE, 0) & 0xFFFF
    charset = _CHARSETS.get(code_page) or (
        f"iso-8859-{code_page - 28590}" if code_page > 28590 else f"windows-{code_page}"
    )
    attachments = [
        _Storage(stored.file, f"{folder}/")
        for folder in folders
        if folder.startswith(f"{stored.path}__attach_version1.0_") and "/" not in folder[len(stored.path) :]
    ]
    if len(attachments) == 1 and _is_signed(stored, attachments[0]):
        return _signed(message, attachments[0].binary(_DATA))
    html = decode(stored.binary(_HTML).rstrip(b"\0"), charset) or stored.text(_HTML)
    rich = RichText(html) if html else _rich_text(stored)
    if rich.body:
        message.set_content(rich.body, subtype="html")
    else:
        message.set_content(stored.text(_BODY))
    for kind, html in rich.margins:
        message.add_attachment(html, subtype="html", disposition="inline", params={MARGIN: kind})
    for attachment in attachments:
        _attach(message, attachment, folders, depth)
    if message.is_multipart():
        # A random one would make a message within another a new file each time that it is read.
        message.set_boundary(hashlib.sha256(repr((own, depth)).encode()).hexdigest()[:40])
    return message


def _rich_text(stored: _Storage) -> RichText:
    """The body as HTML, unless it was plain text. The plain copy of a rich body has struck words as live ones."""
    if not (compressed := stored.binary(_RICH_TEXT)):
        return RichText("")
    if len(compressed) > _LARGEST_RICH_TEXT:
        raise UnreadableFile(f"its rich text is past the limit of {_LARGEST_RICH_TEXT // 2**20} MiB; save it as .eml")
    try:
        rich_text: bytes = decompress(compressed)
    except Exception:  # The library raises no narrower kind.
        raise UnreadableFile("its rich text is damaged") from None
    return RichText("") if b"\\fromtext" in rich_text[:300] and stored.text(_BODY) else read_rich_text(rich_text)


def _is_signed(stored: _Storage, attachment: _Storage) -> bool:
    return ".smime" in stored.text(_CLASS).lower() or attachment.text(_MEDIA_TYPE) in ("multipart/signed", *SEALED)


def _signed(headers: EmailMessage, data: bytes) -> EmailMessage:
    """Outlook keeps a signed message's text and files as they were sent, in its one attachment (MS-OXOSMIME)."""
    if re.match(rb"\s*[\w-]+:", data):
        message = message_from_bytes(data.lstrip(), policy=default)
    else:
        message = EmailMessage()
        message.set_content(data, *SEALED[0].split("/"))
    for name, value in headers.items():
        del message[name]
        message[name] = value
    return message


def _names(listed: str) -> str:
    return ", ".join(f'"{name.strip()}"' for name in listed.replace('"', "").split(";") if name.strip())


def _attach(message: EmailMessage, stored: _Storage, folders: list[str], depth: int) -> None:
    name = " ".join(stored.text(*_FILE_NAMES).split())
    inner = f"{stored.path}__substg1.0_{_DATA:04X}000D"
    if stored.file.exists(f"{inner}/__properties_version1.0"):
        message.add_attachment(_message(_Storage(stored.file, f"{inner}/"), folders, depth + 1))
        return
    pictured = stored.text(_MEDIA_TYPE).startswith("image/") and bool(stored.text(_CONTENT_ID))
    kind = ("image", "png") if pictured else ("application", "octet-stream")
    message.add_attachment(
        stored.binary(_DATA), *kind, filename=name or "unnamed", disposition="inline" if pictured else "attachment"
    )
