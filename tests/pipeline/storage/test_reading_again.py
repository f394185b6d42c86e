"""What a library does when a later release reads its files better."""

from dataclasses import replace

import pytest

from pincite.pipeline import Citation, Library
from pincite.pipeline.documents.formats import FORMATS
from pincite.pipeline.documents.formats.extraction import Extraction
from tests.pipeline.documents.formats.test_pdf_as_seen import UNREADABLE
from tests.samples import opened
from tests.standins import light_models

SCANNED = "page 1: read by OCR: check figures against the page"


@pytest.mark.parametrize(("notes", "unread"), [((), (1,)), ((SCANNED,), ())])
def test_a_page_that_was_taken_for_read_becomes_unread_but_what_ocr_gave_is_kept(monkeypatch, notes, unread):
    earlier = replace(FORMATS["pdf"], version=0, read=lambda *_: Extraction("The rent is due.", notes=notes))
    with Library(None, models=light_models()) as library:
        with monkeypatch.context() as before:
            before.setitem(FORMATS, "pdf", earlier)
            before.setattr("pincite.pipeline.documents.formats.pdf.ocr.is_installed", lambda: True)
            library.add_bytes("scan.pdf", UNREADABLE["anchor"]())
        monkeypatch.setenv("PATH", "")
        assert library.text("scan.pdf").startswith("The rent") == (not unread)
        assert library.list()[0].details.unread_pages == unread


@pytest.mark.parametrize("quote", ["Pay in [struck out: 30]45 days", "Pay in 45 days"])
def test_a_quote_stored_by_0_2_0_is_found_again_with_its_place(quote):
    doc = opened("html", b"<p>Pay in <s>30</s>45 days.")
    again = doc.cite_again(Citation(doc.name, 0, len(quote), quote, line=1))
    assert (again.quote, again.pincite) == ("Pay in 45 days", "paragraph 1")


def test_a_quote_that_stands_twice_is_found_again_at_its_own_place():
    doc = opened("text", b"1. Fees. No refund is given.\n\n2. Deposits. No refund is given.")
    assert doc.cite_again(Citation(doc.name, 40, 59, "No refund is given.", line=3)).clause == "2"


@pytest.mark.parametrize("kind", ["text", "html"])
def test_a_quote_that_has_not_moved_takes_the_clause_number_that_it_has_now(kind):
    doc = opened(kind, b"1. Fees. No refund is given.")
    now = replace(doc.cite(9, 28), superseded=True)
    assert now.clause == "1"
    assert doc.cite_again(replace(now, clause="c(7)", heading="Term")) == now
