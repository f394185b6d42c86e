"""Text and HTML files. Either may be a filing from EDGAR, which wraps documents of both kinds in its own tags."""

import re

from pincite.pipeline.documents.formats.extraction import Extraction, ReadOptions, joined, paragraphs
from pincite.pipeline.documents.formats.html import declared_charset, read_markup
from pincite.pipeline.documents.formats.html.archive import is_an_archive, read_archive
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.documents.formats.tables import PARAGRAPH
from pincite.pipeline.documents.structure.markers import marker_at

_FILING = re.compile(r"(?im)^\s?(?:<DOCUMENT>\s*<TYPE>|<TYPE>.*\n(?:<[A-Z]+>.*\n){0,5}<TEXT>)")
_FILED = re.compile(r"(?is)<TYPE>([^\n<]*).*?<TEXT>(.*?)(?:</TEXT>\s*(?:</DOCUMENT>|\Z)|\Z)")
_ENCODED = re.compile(r"\s*(?:<PDF>\s*)?begin \d{3} ")  # A picture, PDF or archive, uuencoded.
_NO_PROSE = re.compile(r"(?i)EX-10[0-4]\.[A-Z]|GRAPHIC|XML|JSON|ZIP|EXCEL")  # XBRL data, and what is made from it.
_IS_HTML = re.compile(
    r"(?is)\s*(?:<XBRL>\s*|<\?xml[^>]*>\s*|<!--.{0,500}?-->\s*){0,9}<(?:!doctype html|html|head|body|div|p)[\s>]"
)
_HOLDS_HTML = re.compile(r"(?i)<(?:html|body|p|div|font|br)[\s>/]")
_PAGE_MARK = re.compile(r"(?im)^[ \t]*<PAGE>[ \t]*(?:\d{1,4}[ \t]*)?$")
_PAGE_NUMBER = re.compile(r"(?i)(?:page )?[-– ]*(?:[A-Z]{1,2}-)?(?:\d{1,3}|[ivx]{1,5})[-– ]*(?:of \d+)?")
_TABLE_MARK = re.compile(r"(?i)</?(?:TABLE|CAPTION|S|C|FN)>")


def read_text(data: bytes, options: ReadOptions) -> Extraction:
    text = decode(data)
    if _FILING.search(text):
        return _filing(text)
    if _IS_HTML.match(text):
        return read_html(data, options)
    return _unpaged(text) if _PAGE_MARK.search(text) else Extraction(text)


def read_html(data: bytes, options: ReadOptions) -> Extraction:
    if is_an_archive(data):
        return read_archive(data)
    markup = decode(data, declared_charset(data))
    return _filing(markup) if _FILING.search(markup) else read_markup(markup)


def _filing(text: str) -> Extraction:
    """Each document is a part, named by its type: "EX-10.1"."""
    header, *wrapped = re.split(r"(?im)^\s?(?:<DOCUMENT>\s*)?(?=<TYPE>)", text)
    documents = []
    for found in filter(None, (_FILED.match(each.lstrip()) for each in wrapped)):
        kind, body = found[1].strip(), found[2]
        if _NO_PROSE.match(kind):
            pictures = ("any text in its pictures is not read",) if kind.upper() == "GRAPHIC" else ()
            documents.append(("", Extraction("", notes=pictures)))
        elif _ENCODED.match(body):
            documents.append((kind, Extraction("", unread_pages=(1,), notes=("it is encoded, and is not read",))))
        else:
            documents.append((kind, read_markup(body) if _HOLDS_HTML.search(body) else _unpaged(body)))
    if len(documents) == 1:
        documents = [("", documents[0][1])]
    # The header goes last, so that the title and parties are read from the first document.
    facts = "\n".join(line.strip() for line in header.splitlines() if re.match(r"\s*[A-Z][A-Z ]+:\s+\S", line))
    return joined([*documents, ("filing header", paragraphs(facts, has_clauses=False))])


def _unpaged(text: str) -> Extraction:
    """Without the page marks and the numbers beside them. A sentence runs on across them."""
    pieces: list[str] = []
    for page in _PAGE_MARK.split(_TABLE_MARK.sub(lambda mark: " " * len(mark[0]), text)):
        lines = page.strip().split("\n")
        for edge in (-1, 0):
            if len(lines) > 1 and _PAGE_NUMBER.fullmatch(lines[edge].strip()) and not lines[1 + 3 * edge].strip():
                del lines[edge]
        if words := "\n".join(lines).strip():
            if pieces:
                unfinished = pieces[-1][-1] not in '.:;!?"”' and len(pieces[-1].rpartition("\n")[2].strip()) > 45
                marker = marker_at(words, 0)
                runs_on = (unfinished or words[0].islower()) and (not marker or marker.bare) and not words[:9].isupper()
                pieces.append("\n" if runs_on else PARAGRAPH)
            pieces.append(words)
    return paragraphs("".join(pieces))
