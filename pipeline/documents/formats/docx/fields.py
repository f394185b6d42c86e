"""Fields. Most store their result; form fields keep it among their settings, and number fields have none."""

import re

from pincite.pipeline.documents.formats.docx.numbering import Numbering
from pincite.pipeline.documents.formats.docx.package import Element, is_on, value, whole_number
from pincite.pipeline.documents.formats.symbols import shown_in

_NUMBER_FIELD = re.compile(r"\s*(AUTONUM(?:LGL|OUT)?|LISTNUM)\b(.*)", re.IGNORECASE | re.DOTALL)
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{2,3})\b.*\\f\s*"([^"]+)"', re.IGNORECASE | re.DOTALL)


class Fields:
    """The fields that are open at one point of a story."""

    def __init__(self, numbering: Numbering) -> None:
        self._numbering = numbering
        self._codes: list[str] = []
        self._silent: list[bool] = []  # Whether its code is being read, or its result was worked out here.
        self._separated: list[bool] = []

    @property
    def silent(self) -> bool:
        return any(self._silent)

    def read(self, mark: Element, heading: int | None) -> str:
        """What a `fldChar` or `instrText` shows. `heading` is the paragraph's outline level."""
        kind = mark.get("fldCharType")
        if kind == "begin":
            self._codes.append("")
            self._silent.append(True)
            self._separated.append(False)
            return _filled_in(mark)
        if not self._codes:
            return ""
        if mark.tag == "instrText":
            self._codes[-1] += mark.text or ""
            return ""
        shown = None if self._separated[-1] else self.worked_out(self._codes[-1], heading)
        self._silent[-1], self._separated[-1] = shown is not None, True
        if kind == "end":
            del self._codes[-1], self._silent[-1], self._separated[-1]
        return shown or ""

    def worked_out(self, code: str, heading: int | None) -> str | None:
        """None for a field that stores its result."""
        if symbol := _SYMBOL_FIELD.match(code):
            return shown_in(symbol[2], chr(0xF000 + int(symbol[1])))
        if not (field := _NUMBER_FIELD.match(code)):
            return None
        if field[1].upper() == "LISTNUM":
            return self._numbering.listnum(field[2])
        return self._numbering.autonum(field[1].upper(), field[2], heading)


def _filled_in(mark: Element) -> str:
    if (box := mark.find("ffData/checkBox")) is not None:
        return "☒" if is_on(value(box, "checked") or value(box, "default")) else "☐"
    entries = mark.findall("ffData/ddList/listEntry")[whole_number(mark, "ffData/ddList/result", 0) :]
    return entries[0].get("val", "") if entries else ""
