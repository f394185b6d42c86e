"""Model-written documents, and builders of files in each format."""

import io
import zipfile
from pathlib import Path

from reportlab.pdfgen.canvas import Canvas

from pincite.pipeline import Document
from pincite.pipeline.documents.formats import FORMATS, extract
from pincite.pipeline.documents.formats.extraction import ReadOptions
from pincite.pipeline.documents.source_map import SourceMap

CONTRACT = Path(__file__).parents[1] / "examples" / "supply-agreement.md"
SMALL_READER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def document(text):
    return Document("sample.txt", text, SourceMap())


def read(kind, data, **options):
    return extract(FORMATS[kind], data, ReadOptions(**options))


def opened(kind, data, **options):
    extraction = read(kind, data, **options)
    return Document(f"sample.{kind}", extraction.text, extraction.source_map)


def cited(doc, words):
    start = doc.text.index(words)
    return doc.cite(start, start + len(words))


def pdf(*pages, **options):
    """Each page is a list of (x, y, text), or a function that draws on the canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(612, 792), **options)
    for page in pages:
        canvas.setFont("Helvetica", 11)
        if callable(page):
            page(canvas)
        else:
            for x, y, text in page:
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def lines(*texts, x=72, top=680):
    return [(x, top - 14 * row, text) for row, text in enumerate(texts)]


def docx(body, **parts):
    """`parts` are the inner XML of styles, numbering, footnotes, header or footer."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:

        def relate(name, targets):
            links = "".join(f'<Relationship Type="{_RELATION}/{k}" Target="{t}"/>' for k, t in targets.items())
            package.writestr(name, f"<Relationships>{links}</Relationships>")

        relate("_rels/.rels", {"officeDocument": "word/document.xml"})
        relate("word/_rels/document.xml.rels", {kind: f"{kind}.xml" for kind in parts})
        for kind, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            package.writestr(f"word/{kind}.xml", f'<w:{kind} xmlns:w="{_WORD}" xmlns:mc="urn:mc">{xml}</w:{kind}>')
    return file.getvalue()


def agreement(title, first, second, law, extra=""):
    return (
        f"{title}\n\nThis {title} is made on 5 May 2024 between {first} and {second}.\n\n"
        "1. Confidentiality. Each party shall keep the other party's information secret for two years.\n\n"
        f"2. Governing Law. This agreement is governed by the laws of {law}.\n\n{extra}"
    )
