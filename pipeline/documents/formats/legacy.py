"""Files named .doc, .rtf, .odt, .xls and .ods. Programs export all sorts under those names, so the content decides."""

from pincite.pipeline.documents.formats.docx import read_docx
from pincite.pipeline.documents.formats.extraction import OLE, ZIP, Extraction, ReadOptions
from pincite.pipeline.documents.formats.html.archive import is_an_archive
from pincite.pipeline.documents.formats.libreoffice import convert
from pincite.pipeline.documents.formats.sheets import read_xlsx
from pincite.pipeline.documents.formats.text import read_html
from pincite.pipeline.errors import UnreadableFile

_OPEN_DOCUMENT = b"application/vnd.oasis.opendocument"


def read_document(data: bytes, options: ReadOptions) -> Extraction:
    if data.startswith(OLE):
        return read_docx(convert(data, "MS Word 97", "docx"), options)
    if data.lstrip().startswith(b"{\\rtf"):
        return read_docx(convert(data.lstrip(), "Rich Text Format", "docx"), options)
    if data.startswith(ZIP):
        return read_docx(convert(data, "writer8", "docx") if _OPEN_DOCUMENT in data[:200] else data, options)
    return _as_a_page(data, options, "damaged, or not a Word, RTF or OpenDocument file")


def read_spreadsheet(data: bytes, options: ReadOptions) -> Extraction:
    if data.startswith(OLE):
        return read_xlsx(convert(data, "MS Excel 97", "xlsx"), options)
    if data.startswith(ZIP):
        return read_xlsx(convert(data, "calc8", "xlsx") if _OPEN_DOCUMENT in data[:200] else data, options)
    return _as_a_page(data, options, "damaged, or not an Excel or OpenDocument workbook")


def _as_a_page(data: bytes, options: ReadOptions, otherwise: str) -> Extraction:
    if b"<html" not in data[:2000].lower().replace(b"\0", b"") and not is_an_archive(data):
        raise UnreadableFile(otherwise)
    return read_html(data, options)
