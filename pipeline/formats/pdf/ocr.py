"""Read a scanned page with Tesseract."""

import csv
import io
import os
import re
import shutil
import subprocess
from statistics import mean

import pypdfium2
from PIL.Image import Image

from pincite.pipeline.formats.pdf.lock import pdfium_released
from pincite.pipeline.formats.pdf.words import Word

_DPI = 300
_MOST_PIXELS = 25_000_000
_TRUSTED = 70  # Tesseract's mean word confidence, out of 100.
_SECONDS = 180


class OcrFailed(Exception):
    """The message completes "not read, because ..."."""


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def recognise(page: pypdfium2.PdfPage, languages: str) -> list[Word]:
    """The page's words, turning the scan upright where it was fed in sideways. The caller holds `PDFIUM`."""
    if not is_installed():
        raise OcrFailed("there is no text layer, and Tesseract (tesseract-ocr) is not installed")
    rotation = page.get_rotation()
    words, confidence = _read(page, 0, languages)
    if confidence < _TRUSTED or _lies_sideways(words):
        others = (_read(page, turn, languages) for turn in (90, 270, 180))
        upright = (read for read in others if read[1] >= _TRUSTED and not _lies_sideways(read[0]))
        words, confidence = next(upright, ([], 0.0))
    page.set_rotation(rotation)
    if not words:
        raise OcrFailed(f"OCR in '{languages}' recognised no reliable text")
    return words


def _lies_sideways(words: list[Word]) -> bool:
    long = [word for word in words if len(word.text) > 4]
    return sum(word.height > word.right - word.left for word in long) > len(long) / 2


def _read(page: pypdfium2.PdfPage, turn: int, languages: str) -> tuple[list[Word], float]:
    width, height = page.get_size()
    scale = min(_DPI / 72, (_MOST_PIXELS / (width * height)) ** 0.5)
    bitmap = page.render(scale=scale, rotation=turn, grayscale=True)
    to_page = bitmap.get_posconv(page).to_page
    words, confidences = [], []
    line_top = line_bottom = 0.0
    image = bitmap.to_pil()
    with pdfium_released():
        rows = _tesseract(image, languages, round(scale * 72))
    for row in rows:
        left, top = int(row["left"]), int(row["top"])
        right, bottom = left + int(row["width"]), top + int(row["height"])
        if row["level"] == "4":
            line_top, line_bottom = top / scale, bottom / scale
        elif text := (row["text"] or "").strip():
            (x0, y0), (x1, y1) = to_page(left, top), to_page(right, bottom)
            box = min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
            spaced = not re.match(r"[\u2e80-\u9fff\uff00-\uffef]", text)
            # Each word takes its line's height, so that a skewed scan still has level lines.
            words.append(
                Word(text, left / scale, line_top, right / scale, line_bottom, box, top / bitmap.height, 0, spaced)
            )
            confidences.append(float(row["conf"]))
    return words, mean(confidences) if confidences else 0.0


def _tesseract(image: Image, languages: str, dpi: int) -> list[dict[str, str]]:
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
