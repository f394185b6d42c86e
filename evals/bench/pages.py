"""Adding a PDF of 2,000 pages, beside one of 200."""

import io
from collections.abc import Iterator
from itertools import islice

from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from pincite.evals.bench.line import Line, Setup, in_a_new_process, peak_memory, seconds
from pincite.evals.grid.filler import made_up_minutes
from pincite.pipeline import Library, Models, Settings

_LINES = 16


def measure(setup: Setup) -> Iterator[Line]:
    few, many = (max(pages // setup.shrink, 1) for pages in (200, 2_000))
    (short, lean), (long, heavy) = (in_a_new_process(_add, _pdf(pages), setup.models.settings) for pages in (few, many))
    yield Line(f"adding a PDF of {many:,} pages", "s", long, short, f"of {few:,}")
    yield Line("its peak memory, with the embedder", "GiB", heavy, lean, f"of {few:,}")


def _pdf(pages: int) -> bytes:
    def named(**entries: object) -> DictionaryObject:
        values = {key: NameObject(value) if isinstance(value, str) else value for key, value in entries.items()}
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    writer, sentences = PdfWriter(), made_up_minutes(0)
    fonts = named(Font=named(F=named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica")))
    for number in range(1, pages + 1):
        page = writer.add_blank_page(612, 792)
        content = ContentStream(None, writer)
        lines = (f"({number}.{row} {said}) '" for row, said in enumerate(islice(sentences, _LINES), 1))
        content.set_data(f"BT /F 10 Tf 36 TL 60 740 Td {' '.join(lines)} ET".encode())
        page[NameObject("/Resources")] = fonts
        page.replace_contents(content)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def _add(data: bytes, settings: Settings) -> tuple[float, float]:
    with Library(None, models=Models(settings)) as library:
        library.models.embedder.embed(["warm"])
        with peak_memory() as peak:
            took = seconds(library.add_bytes, "long.pdf", data)
    return took, peak[0]
