"""E-mail: who sent it, when and about what, then its text. Its attachments become documents of their own."""

import io
import mimetypes
from collections.abc import Iterator
from dataclasses import replace
from email import message_from_bytes, policy
from email.message import EmailMessage

from PIL import Image

from pincite.pipeline.documents.formats.extraction import (
    OLE,
    Extraction,
    ReadOptions,
    joined,
    margin,
    paragraphs,
    plain_name,
)
from pincite.pipeline.documents.formats.html import declared_charset, read_markup
from pincite.pipeline.documents.formats.html.archive import MALFORMED, tidied
from pincite.pipeline.documents.formats.mail.outlook import MARGIN, as_internet_mail
from pincite.pipeline.documents.formats.mail.quotes import unwrapped
from pincite.pipeline.documents.formats.mail.signed import ENCRYPTED, SEALED, signed_content
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.errors import UnreadableFile

_HEADERS = "From", "To", "Cc", "Date", "Subject"
_NO_PROSE = ("signature", "vcard", "delivery-status", "ics", "calendar")  # The ends of media types.
_LARGEST_LOGO = 100_000  # Pixels. A pasted paragraph has more.


def read_mail(data: bytes, options: ReadOptions) -> Extraction:
    try:
        message = _parsed(data)
        stated = [f"{name}: {' '.join(str(message[name]).split())}" for name in _HEADERS if message[name]]
        if not stated:
            raise UnreadableFile("damaged, or not an e-mail")
        parts = list(_shown(message, is_whole=True))
        bodies = [_named_body(part) for part in parts if _is_body(part)]
        files = tuple(_attachments(parts))
    except MALFORMED:
        raise UnreadableFile("damaged, or not an e-mail") from None
    whole = joined([("header", paragraphs("\n".join(stated), has_clauses=False)), *bodies])
    return replace(whole, attachments=files)


def _parsed(data: bytes) -> EmailMessage:
    if data.startswith(OLE):
        return as_internet_mail(data)
    return message_from_bytes(tidied(data), policy=policy.default)


def _shown(part: EmailMessage, is_whole: bool = False) -> Iterator[EmailMessage]:
    """The parts that hold something. Of alternatives, a mail program shows the last that it can."""
    if is_whole and part.get_content_type() == "multipart/encrypted":
        raise UnreadableFile(ENCRYPTED)
    if is_whole and part.get_content_type() in SEALED:
        yield from _shown(signed_content(_content(part)), is_whole=True)
        return
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    inner = [list(_shown(each)) for each in part.iter_parts() if isinstance(each, EmailMessage)]
    if part.get_content_subtype() == "alternative":
        worded = (
            leaves for leaves in reversed(inner) if any(_is_body(each) and _content(each).strip() for each in leaves)
        )
        chosen: list[EmailMessage] = next(worded, [])
        inner = [chosen, *([each for each in leaves if not _is_body(each)] for leaves in inner if leaves is not chosen)]
    for leaves in inner:
        yield from leaves


def _is_body(part: EmailMessage) -> bool:
    textual = part.get_content_type() in ("text/plain", "text/html") or part.get_content_maintype() == "multipart"
    return textual and not part.is_attachment() and not part.get_filename()


def _content(part: EmailMessage) -> bytes:
    if part.is_multipart():  # A message within this one.
        return b"".join(each.as_bytes() for each in part.get_payload() if isinstance(each, EmailMessage))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _named_body(part: EmailMessage) -> tuple[str, Extraction]:
    if (kind := part.get_param(MARGIN)) in ("header", "footer"):
        return f"page {kind}", margin(_body(part))
    return "", _body(part)


def _body(part: EmailMessage) -> Extraction:
    data, charset = _content(part), part.get_content_charset()
    charset = None if charset == "us-ascii" else charset
    if part.get_content_subtype() == "html":
        return read_markup(decode(data, charset or declared_charset(data)))
    flowed, deletes_space = (str(part.get_param(name)).lower() for name in ("format", "delsp"))
    return paragraphs(unwrapped(decode(data, charset), flowed == "flowed", deletes_space == "yes"))


def _attachments(parts: list[EmailMessage]) -> Iterator[tuple[str, bytes]]:
    for part in parts:
        if _is_body(part) or part.get_content_type().endswith(_NO_PROSE):
            continue
        data, name = _content(part), part.get_filename()
        inline = part.get_content_maintype() == "image" and (part["Content-ID"] or not part.is_attachment())
        if inline and _is_a_logo(data):
            continue
        suffix = mimetypes.guess_extension(part.get_content_type()) or ""
        if part.is_multipart():
            inner = part.get_payload(0)
            subject = str(inner["Subject"] or "") if isinstance(inner, EmailMessage) else ""
            name = f"{(name or subject or 'message').removesuffix('.eml')}.eml"
        name = plain_name(name or "unnamed").replace("/", " ")
        yield name if "." in name else name + suffix, data


def _is_a_logo(data: bytes) -> bool:
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "GIF")) as picture:
            return picture.width * picture.height < _LARGEST_LOGO
    except (OSError, Image.DecompressionBombError):
        return len(data) < _LARGEST_LOGO / 2
