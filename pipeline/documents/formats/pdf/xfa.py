"""XFA forms. Only Adobe's programs lay them out, so their pages may hold nothing but a notice."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium
from lxml import etree


def read_form(document: pypdfium2.PdfDocument) -> list[str] | None:
    """The form's text in order, a filled field as "caption: value". None if there is no such form."""
    packets = [_packet(document, index) for index in range(pdfium.FPDF_GetXFAPacketCount(document))]
    if not packets:
        return None
    parser = etree.XMLParser(resolve_entities=False, recover=True, remove_comments=True, remove_pis=True)
    whole = b"".join(packets).strip()
    try:
        root = etree.fromstring(whole if b":xdp" in whole[:2000] else b"<xdp>%s</xdp>" % whole, parser)
    except etree.XMLSyntaxError:
        return []
    if root is None:
        return []
    values: defaultdict[str, list[str]] = defaultdict(list)
    for data in root.iterfind(".//{*}datasets/{*}data"):
        for element in data.iter("*"):
            if (len(element) == 0 or element.find("{*}body") is not None) and _words(element):
                values[_name(element)].append(_words(element))
    lines = [line for template in root.iterfind(".//{*}template") for line in _lines(template, values)]
    lines += [f"{name}: {value}" for name, left in values.items() for value in left if name not in ("p", "span")]
    return [line for line in lines if line]


def _packet(document: pypdfium2.PdfDocument, index: int) -> bytes:
    pdfium.FPDF_GetXFAPacketContent(document, index, None, 0, size := ctypes.c_ulong())
    buffer = ctypes.create_string_buffer(size.value)
    pdfium.FPDF_GetXFAPacketContent(document, index, buffer, size.value, size)
    return buffer.raw


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _words(element: etree._Element | None) -> str:
    if element is None or element.find("{*}image") is not None:
        return ""
    return " ".join(" ".join(map(str, element.itertext())).split())


def _lines(parent: etree._Element, values: defaultdict[str, list[str]]) -> Iterator[str]:
    """Takes each value that it places out of `values`."""
    for element in parent.iterchildren("*"):
        name = element.get("name", "")
        if element.get("presence") in ("hidden", "invisible", "inactive"):
            continue
        if _name(element) == "draw":
            yield _words(element.find("{*}value"))
        elif _name(element) == "field":
            value = values[name].pop(0) if values[name] else _words(element.find("{*}value"))
            caption = _words(element.find("{*}caption/{*}value")).rstrip(":")
            if element.find("{*}ui/{*}checkButton") is not None:
                chosen = [value, *values.get(parent.get("name", ""), [])[:1]]
                yield f"{'☒' if (_words(element.find('{*}items/*')) or '1') in chosen else '☐'} {caption or name}"
            elif value:
                yield f"{caption or name}: {value}"
        else:
            yield from _lines(element, values)
