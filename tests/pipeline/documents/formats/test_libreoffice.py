import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from pincite.pipeline import UnreadableFile
from pincite.pipeline.documents.formats import libreoffice
from tests.samples import docx, read

needs_libreoffice = pytest.mark.skipif(not libreoffice.program(), reason="LibreOffice is not installed")
RTF = rb"{\rtf1\ansi 1. The fee is \'805 in {\strike ten }twenty days.\par}"


def odt(body):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{part}:1.0"'
        for name, part in {"o": "office", "t": "text", "d": "drawing", "m": "manifest"}.items()
    )
    kind, file = "application/vnd.oasis.opendocument.text", io.BytesIO()
    with zipfile.ZipFile(file, "w") as package:
        package.writestr("mimetype", kind)
        package.writestr(
            "META-INF/manifest.xml",
            f'<m:manifest {spaces}><m:file-entry m:full-path="/" m:media-type="{kind}"/>'
            '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>',
        )
        package.writestr(
            "content.xml",
            f'<o:document-content {spaces} xmlns:x="http://www.w3.org/1999/xlink">'
            f"<o:body><o:text>{body}</o:text></o:body></o:document-content>",
        )
    return file.getvalue()


@needs_libreoffice
def test_rich_text_reads_as_word_shows_it():
    assert read("doc", RTF).text == "1. The fee is €5 in twenty days.\n"


@needs_libreoffice
def test_nothing_that_a_file_links_to_is_loaded(tmp_path):
    asked = []

    class Listener(BaseHTTPRequestHandler):
        def handle(self):
            asked.append(self.rfile.readline())

    (tmp_path / "other.txt").write_text("Another matter.")
    with HTTPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        sections = "".join(
            f'<t:section t:name="{n}"><t:section-source x:href="{link}" t:filter-name="Text"/>'
            "<t:p>Kept.</t:p></t:section>"
            for n, link in enumerate(((tmp_path / "other.txt").as_uri(), f"{address}/a.txt"))
        )
        try:
            text = read("doc", odt(f'{sections}<t:p><d:frame><d:image x:href="{address}/a.png"/></d:frame></t:p>')).text
        finally:
            server.shutdown()
    assert (text, asked) == ("Kept.\n\nKept.\n", [])


def test_without_libreoffice_the_message_names_it(monkeypatch):
    monkeypatch.setattr(libreoffice, "program", lambda: None)
    with pytest.raises(UnreadableFile, match="needs LibreOffice"):
        read("doc", RTF)


def test_a_conversion_that_hangs_is_ended(monkeypatch, tmp_path):
    (slow := tmp_path / "soffice").write_text("#!/bin/sh\nsleep 60\n")
    slow.chmod(0o700)
    monkeypatch.setattr(libreoffice, "program", lambda: str(slow))
    monkeypatch.setattr(libreoffice, "SECONDS", 0.1)
    with pytest.raises(UnreadableFile, match="took more than"):
        read("doc", RTF)


@pytest.mark.parametrize(
    "data", [docx("<w:p><w:r><w:t>Pay.</w:t></w:r></w:p>"), b"<html><p>Pay."], ids=["docx", "html"]
)
def test_a_file_that_is_only_named_doc_is_read_as_what_it_is(data):
    assert read("doc", data).text == "Pay.\n"
