"""What every export needs: a place that may be written, and text that stays text."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pincite.pipeline.documents.document import Citation
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&#$]")
_ILLEGAL = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_destination(path: Path, what: str, formats: Sequence[str], outputs: Outputs) -> None:
    """What would fail the export fails before the work."""
    outputs.check_place(path)
    if path.suffix.lower() not in formats:
        raise PinciteError(f"{path}: a {what} is written as {', '.join(formats)}")
    if not path.parent.is_dir():
        raise PinciteError(f"{path}: there is no folder {path.parent}")
    outputs.check(path)


def write(path: Path, content: bytes, outputs: Outputs) -> None:
    with outputs.writing(path) as draft:
        draft.write_bytes(content)


def csv_file(header: Sequence[str], lines: Iterable[Mapping[str, str]]) -> bytes:
    writer = csv.DictWriter(text := io.StringIO(), header)
    writer.writeheader()
    writer.writerows(
        {key: f"'{said}" if _FORMULA.match(said) else said for key, said in line.items()} for line in lines
    )
    return text.getvalue().encode("utf-8-sig")  # Excel needs the mark to read UTF-8.


def printable(text: str) -> str:
    """Without the control characters that XML and iCalendar forbid."""
    return _ILLEGAL.sub(" ", text)


def in_markdown(text: str) -> str:
    """On one line, and with no sign that Markdown would act on."""
    return _MARKDOWN.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def pincites(cited: Iterable[Citation], contract: str) -> list[str]:
    """Each once. One in another document, such as an amendment, names that."""
    places = (each.pincite if each.document == contract else f"{each.document}, {each.pincite}" for each in cited)
    return list(dict.fromkeys(places))
