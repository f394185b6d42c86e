"""A page saved as one file (MHTML, RFC 2557), as browsers and wikis export it, often under the name .doc."""

import html
import re
from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import Message
from urllib.parse import urljoin

from pincite.pipeline.documents.formats.extraction import Extraction, joined
from pincite.pipeline.documents.formats.html import declared_charset, read_markup
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.errors import UnreadableFile

# The standard library's parser raises these for headers and parts that are malformed.
MALFORMED = MessageError, ValueError, LookupError, AttributeError, TypeError, RecursionError
_PADDED = re.compile(rb"(?im)(^content-transfer-encoding: *[\w-]+|=|^)[ \t]+(?=\r?$)")
_HEADERS = re.compile(rb"(?i)(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*)*?content-type:\s*(?:multipart/|text/html)")
_LINK = re.compile(r"""(?i)<link\b[^<>]*?\bhref\s*=\s*["']?([^"'\s<>]+)[^<>]*>""")


def tidied(mime: bytes) -> bytes:
    """Gateways and editors pad lines, and the parser then leaves the body encoded."""
    mime = mime.removeprefix(b"\xef\xbb\xbf").lstrip()
    return _PADDED.sub(rb"\1", mime if b"\n" in mime else mime.replace(b"\r", b"\n"))


def is_an_archive(data: bytes) -> bool:
    return bool(_HEADERS.match(tidied(data[:8000])))


def read_archive(data: bytes) -> Extraction:
    """The page with the style sheets that were saved with it, then the pages of its frames."""
    try:
        message = message_from_bytes(tidied(data), policy=policy.default)
        first = message.get_param("start")
        parts = sorted(message.walk(), key=lambda part: not first or part["Content-ID"] != first)
        sheets = [(part, _text(part)) for part in parts if part.get_content_type() == "text/css"]
        styles = {name: css for part, css in sheets for name in _names(part)}
        pages = [_styled(part, styles) for part in parts if part.get_content_type() == "text/html"]
    except MALFORMED:
        raise UnreadableFile("damaged, or not a saved web page") from None
    return joined((f"frame {number}" if number else "", read_markup(page)) for number, page in enumerate(pages))


def _text(part: Message) -> str:
    content = part.get_payload(decode=True)
    data = content if isinstance(content, bytes) else b""
    charset = part.get_content_charset()
    return decode(data, declared_charset(data) if charset in (None, "us-ascii") and data.strip() else charset)


def _names(part: Message) -> tuple[str, str]:
    return str(part["Content-Location"]), f"cid:{str(part['Content-ID']).strip('<>')}"


def _styled(page: Message, styles: dict[str, str]) -> str:
    """A style sheet is put in once, however often it is linked."""
    seen = set[str]()

    def inline(link: re.Match[str]) -> str:
        name = urljoin(page["Content-Location"] or "", html.unescape(link[1]))
        if name not in styles:
            return link[0]
        css = "" if name in seen else styles[name].replace("</", "<\\/")
        seen.add(name)
        return f"<style>{css}</style>"

    return _LINK.sub(inline, _text(page))
