"""A PDF's own page labels and outline, through pypdf."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pypdf
from numpy.typing import NDArray

logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def read_navigation(data: bytes, password: str | None) -> tuple[list[str], list[tuple[int, str]], bool]:
    """The declared page labels, the outline as (page, title), and whether it has layers that can be switched off."""
    layered = False
    labels: list[str] = []
    outline: list[tuple[int, str]] = []
    # All are optional. A file that pdfium has read stays readable whatever pypdf makes of it.
    with suppress(Exception):
        reader = pypdf.PdfReader(io.BytesIO(data))
        if reader.is_encrypted:
            reader.decrypt(password or "")
        layered = "/OCProperties" in reader.root_object
        if "/PageLabels" in reader.root_object:
            labels = reader.page_labels
        for entry in _flatten(reader.outline):
            if (page := reader.get_destination_page_number(entry)) is not None and entry.title:
                outline.append((page + 1, " ".join(entry.title.split())))
    return labels, outline, layered


def place_outline(outline: list[tuple[int, str]], text: str, words: NDArray[np.void]) -> tuple[tuple[int, str], ...]:
    """Each title at the offset where its page prints it. Titles that are not printed are left out."""
    placed = []
    pages = np.maximum.accumulate(words["page"])  # Asides and a second language go back to earlier pages.
    for page, title in outline:
        first, last = np.searchsorted(pages, [page, page + 1])
        pattern = re.compile(r"\W{0,4}".join(map(re.escape, re.findall(r"\w+", title))), re.IGNORECASE)
        if first < last and (found := pattern.search(text, words["start"][first], words["end"][last - 1])):
            placed.append((found.start(), title))
    return tuple(sorted(placed))


def _flatten(entries: list[Any]) -> Iterator[Any]:
    for entry in entries:
        yield from _flatten(entry) if isinstance(entry, list) else [entry]
