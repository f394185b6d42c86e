"""Read a scanned page with Tesseract."""

import csv
import io
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from statistics import mean, mode

import pypdfium2
from PIL import Image, ImageOps

from pincite.pipeline.documents.formats.pdf.lines import Run
from pincite.pipeline.documents.formats.pdf.lock import pdfium_released
from pincite.pipeline.documents.formats.pdf.words import Rectangle, Word

_DPI = 300
_MAX_PIXELS = 25_000_000
_RIM = 150  # Pixels of white that are left around the print.
_TRUSTED = 70  # Tesseract's mean word confidence, out of 100.
_SECONDS = 180


class OcrFailed(Exception):
    """The message completes "not read, because ..."."""


class NothingLegible(OcrFailed):
    def __init__(self, languages: str, guesses: int) -> None:
        super().__init__(f"OCR in '{languages}' recognised no reliable text")
        self.guesses = guesses  # How many words it took to be there.


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def recognise(page: pypdfium2.PdfPage, turns: int, languages: str, any_way_up: bool) -> list[Word]:
    """The words on a page that is not turned, and whose print is expected at `turns`. The caller holds `PDFIUM`."""
    guesses = 0
    for more in (0, 3, 1, 2) if any_way_up else (0,):
        words, confidence = _read(page, (turns + more) % 4, languages)
        if confidence >= _TRUSTED and not _lies_sideways(words):
            return words
        guesses = max(guesses, len(words))
    raise NothingLegible(languages, guesses)


def recognise_within(page: pypdfium2.PdfPage, doubted: list[Run], languages: str) -> list[Word]:
    """What is printed where those runs stand. Tesseract is much quicker with the rest of the page blank."""
    words, confidence = _read(
        page, mode(run.words[0].turns for run in doubted), languages, [run.box for run in doubted]
    )
    if confidence < _TRUSTED:
        raise NothingLegible(languages, len(words))
    return words


def _lies_sideways(words: list[Word]) -> bool:
    long = [word for word in words if len(word.text) > 4]
    return sum(word.height > word.right - word.left for word in long) > len(long) / 2


def _read(
    page: pypdfium2.PdfPage, turns: int, languages: str, only: Sequence[Rectangle] = ()
) -> tuple[list[Word], float]:
    if not is_installed():
        raise OcrFailed("Tesseract (tesseract-ocr) is not installed")
    (width, height), sheet = page.get_size(), page.get_bbox()
    scale = min(_DPI / 72, (_MAX_PIXELS / max(width * height, 1)) ** 0.5)
    bitmap = page.render(scale=scale, rotation=-turns % 4 * 90, grayscale=True)
    places, image = bitmap.get_posconv(page), bitmap.to_pil()

    def on_the_page(left: int, top: int, right: int, bottom: int) -> Rectangle:
        (x0, y0), (x1, y1) = places.to_page(left, top), places.to_page(right, bottom)
        return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)

    if only:
        whole, image = image, Image.new("L", image.size, "white")
        for box in only:
            (x0, y0), (x1, y1) = places.to_bitmap(box[0] - 2, box[1] - 1), places.to_bitmap(box[2] + 2, box[3] + 1)
            area = (
                max(min(x0, x1), 0),
                max(min(y0, y1), 0),
                min(max(x0, x1), image.width),
                min(max(y0, y1), image.height),
            )
            if area[0] < area[2] and area[1] < area[3]:
                image.paste(whole.crop(area), area)
    # Tesseract's time grows with the area, blank or not.
    x, y, end, foot = ImageOps.invert(image).getbbox() or (0, 0, 1, 1)
    x, y = max(x - _RIM, 0), max(y - _RIM, 0)
    image = image.crop((x, y, min(end + _RIM, image.width), min(foot + _RIM, image.height)))
    with pdfium_released():
        rows = _tesseract(image, languages, round(scale * 72))
    words, confidences = [], []
    line_top = line_bottom = 0
    for row in rows:
        left, top = x + int(row["left"]), y + int(row["top"])
        right, bottom = left + int(row["width"]), top + int(row["height"])
        if row["level"] == "4":
            line_top, line_bottom = top, bottom
        elif text := (row["text"] or "").strip():
            spaced = not re.match(r"[\u2e80-\u9fff\uff00-\uffef]", text)
            # Each word takes its line's height, so that a skewed scan still has level lines.
            words.append(Word.at(text, on_the_page(left, line_top, right, line_bottom), turns, sheet, spaced))
            words[-1].box = on_the_page(left, top, right, bottom)
            confidences.append(float(row["conf"]))
    return words, mean(confidences) if confidences else 0.0


def _tesseract(image: Image.Image, languages: str, dpi: int) -> list[dict[str, str]]:
    picture = io.BytesIO()
    image.save(picture, "PPM")
    try:
        done = subprocess.run(
            ["tesseract", "stdin", "stdout", "-l", languages, "--dpi", str(dpi), "tsv"],
            input=picture.getvalue(),
            capture_output=True,
            timeout=_SECONDS,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Its threads cost more than they save.
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise OcrFailed(f"OCR took more than {_SECONDS} seconds") from None
    if done.returncode or b"Failed loading language" in done.stderr:
        raise OcrFailed(f"Tesseract failed; check that it has the language data for '{languages}'")
    return list(csv.DictReader(done.stdout.decode().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))
