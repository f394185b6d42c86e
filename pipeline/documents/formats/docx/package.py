"""The XML parts of a Word file, with namespaces dropped: the strict and usual dialects then read alike."""

import io
import posixpath
import zipfile
import zlib
from functools import cached_property

from lxml import etree

from pincite.pipeline.documents.formats.extraction import OLE
from pincite.pipeline.errors import UnreadableFile

# Together these keep the reading of any accepted file within 2 GiB. A tag or an attribute takes about 300 bytes.
MAX_UNPACKED_BYTES = 100 * 2**20
MAX_MARKUP = 3_000_000
MAX_PARTS = 100_000

Element = etree._Element
_ZIP_ENTRY = b"PK\x01\x02"
_DAMAGED = "damaged, or not a Word file"
_ZIP_ERRORS = zipfile.BadZipFile, zlib.error, KeyError, EOFError, NotImplementedError, RuntimeError, ValueError


class Package:
    def __init__(self, data: bytes, within: "Package | None" = None) -> None:
        """A file that is merged into another shares its limits."""
        self._outermost: Package = within._outermost if within else self
        if data.startswith(OLE):
            raise UnreadableFile(
                "locked with a password, or in the old .doc format; save it from Word as a plain .docx"
            )
        if data.count(_ZIP_ENTRY) > MAX_PARTS:
            raise UnreadableFile(f"it has more parts than the limit of {MAX_PARTS:,}")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except _ZIP_ERRORS:
            raise UnreadableFile(_DAMAGED) from None
        self._names = {name.lower(): name for name in self._zip.namelist()}
        self._unpacked = self._markup = 0
        self._main = next(iter(self._targets("", "officeDocument")), "")
        self.document = self._parse(self._main)
        if self.document.find("body") is None:
            raise UnreadableFile(_DAMAGED)

    def parts(self, kind: str) -> list[Element]:
        """The main document's parts of a kind, such as "styles" or "header"."""
        return [self._parse(target) for target in self._targets(self._main, kind)]

    def children(self, kind: str, tag: str) -> list[Element]:
        return [child for part in self.parts(kind) for child in part.iterchildren(tag)]

    def merged_file(self, key: str | None) -> tuple[str, bytes]:
        """The name and content of the file that an `altChunk` stands for."""
        try:
            return self._merged_files[key], self._unpack(self._merged_files[key])
        except _ZIP_ERRORS:
            raise UnreadableFile("a file that is merged into it is missing or damaged") from None

    @cached_property
    def _merged_files(self) -> dict[str | None, str]:
        return dict(self._links(self._main, "aFChunk"))

    def _targets(self, source: str, kind: str) -> list[str]:
        return sorted({target for _, target in self._links(source, kind)})

    def _links(self, source: str, kind: str) -> list[tuple[str | None, str]]:
        """The id and the target of each."""
        folder, name = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = self._parse(listing) if listing.lower() in self._names else ()
        return [
            (link.get("Id"), posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"))
            for link in links
            if link.get("Type", "").lower().endswith(f"/{kind.lower()}")
        ]

    def _unpack(self, name: str) -> bytes:
        entry = self._zip.getinfo(self._names[name.lower()])
        spent = self._outermost
        spent._unpacked += entry.file_size
        if spent._unpacked > MAX_UNPACKED_BYTES:
            raise UnreadableFile(f"its text unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**20} MiB")
        with self._zip.open(entry) as part:
            xml = part.read(entry.file_size)  # With no size, all is unpacked before the declared one is checked.
        # Counted before parsing, as the tree is what takes the memory. Each node needs one of these signs.
        spent._markup += sum(xml.count(sign) for sign in (b"<", b"=", b"&"))
        if spent._markup > MAX_MARKUP:
            raise UnreadableFile(f"it has more than the limit of {MAX_MARKUP:,} XML tags and attributes; split it")
        return xml

    def _parse(self, name: str) -> Element:
        try:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            root = etree.fromstring(self._unpack(name), parser)
        except etree.XMLSyntaxError as error:
            raise UnreadableFile("nested deeper than 256 levels" if "depth" in str(error) else _DAMAGED) from None
        except _ZIP_ERRORS:
            raise UnreadableFile(_DAMAGED) from None
        for element in root.iter("*"):
            element.tag = element.tag.rpartition("}")[2]
            if attributes := element.items():
                element.attrib.clear()
                for key, text in attributes:
                    element.set(str(key).rpartition("}")[2], text)
        return root


def value(element: Element | None, path: str) -> str | None:
    """The `val` at a path. A switch that is present without one is "1"."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get("val", "1")


def whole_number(element: Element | None, path: str, default: int) -> int:
    text = value(element, path) or ""
    return int(text) if text.isdecimal() and len(text) < 10 else default


def is_on(switch: str | None) -> bool:
    return switch not in (None, "0", "false", "off")
