"""The ZIP packages of Excel and PowerPoint, made ready for the libraries that read them."""

import io
import re
import zipfile

from pincite.pipeline.errors import UnreadableFile

_STRICT = re.compile(rb"""(?<==["'])http://purl\.oclc\.org/ooxml/(\w+)/""")


def transitional(data: bytes, limit: int, without_media: bool = False) -> bytes:
    """The package in the usual kind of Open XML, from which the strict kind differs by its namespaces.

    `limit` is on its unpacked bytes. Pictures and films do not count, and are left empty wherever it is rewritten.
    """
    package = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in package.infolist() if not _is_media(part)) > limit:
        raise UnreadableFile(f"it unpacks to more than the limit of {limit // 2**20} MiB")
    links = [part for part in package.infolist() if part.filename == "_rels/.rels"]
    if not without_media and not any(_STRICT.search(_unpacked(package, part)) for part in links):
        return data
    with zipfile.ZipFile(file := io.BytesIO(), "w") as usual:
        for part in package.infolist():
            xml = b"" if _is_media(part) else _unpacked(package, part)
            usual.writestr(part.filename, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", xml))
    return file.getvalue()


def _is_media(part: zipfile.ZipInfo) -> bool:
    return "media/" in part.filename and not part.filename.endswith((".xml", ".rels"))


def _unpacked(package: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    with package.open(part) as content:
        return content.read(part.file_size)  # With no size, all is unpacked before the declared one is checked.
