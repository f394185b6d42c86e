"""Pictures of pages. Each is made a page of a PDF, and is then read and shown like any other scan."""

import io
import warnings

import pypdfium2
from PIL import Image, ImageOps, ImageSequence

from pincite.pipeline.documents.formats.extraction import Extraction, ReadOptions
from pincite.pipeline.documents.formats.pdf import read_pdf
from pincite.pipeline.documents.formats.pdf.lock import PDFIUM
from pincite.pipeline.errors import UnreadableFile

MAX_PIXELS = 80_000_000
MAX_FRAMES = 2_000
_PAGE = 11  # Inches, along the longer side.


def read_image(data: bytes, options: ReadOptions) -> Extraction:
    return read_pdf(as_pdf(data), options)


def as_pdf(data: bytes) -> bytes:
    pages, file = _pages(data), io.BytesIO()
    with PDFIUM, pypdfium2.PdfDocument.new() as whole:
        for page in pages:
            with pypdfium2.PdfDocument(page) as single:
                whole.import_pages(single)
        whole.save(file)
    return file.getvalue()


def _pages(data: bytes) -> list[bytes]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF")) as image,
        ):
            # A JPEG's or PNG's further frames are previews or an animation.
            if image.format != "TIFF":
                return [_page(image)]
            if getattr(image, "n_frames", 1) > MAX_FRAMES:
                raise UnreadableFile(f"it has more pages than the limit of {MAX_FRAMES:,}")
            return [_page(frame) for frame in ImageSequence.Iterator(image)]
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError):
        raise UnreadableFile("damaged, or not a PNG, JPEG or TIFF picture") from None


def _too_large() -> UnreadableFile:
    return UnreadableFile(f"a picture has more pixels than the limit of {MAX_PIXELS:,}")


def _page(frame: Image.Image) -> bytes:
    if frame.width * frame.height > MAX_PIXELS:
        raise _too_large()
    across, down = (float(each) for each in frame.info.get("dpi", (0, 0)))
    upright = ImageOps.exif_transpose(frame)
    if upright.mode.startswith("I"):
        upright = upright.point(lambda shade: shade * (1 / 257)).convert("L")  # Of sixteen bits.
    elif upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    # Cameras and screens state 72 or 96 whatever they show. A fax's dots are twice as tall as they are wide.
    if not (96 < across <= 1200 and 90 < down <= 1200):
        across = down = max(max(upright.size) / _PAGE, 96)
    kept = upright if upright.mode in ("1", "L") else upright.convert("RGB")
    kept.save(file := io.BytesIO(), "PDF", dpi=(across, down), **({} if kept.mode == "1" else {"quality": 92}))
    return file.getvalue()
