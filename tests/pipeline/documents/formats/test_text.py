import pytest

from pincite.pipeline import UnreadableFile
from pincite.pipeline.documents.formats import read_file
from pincite.pipeline.documents.formats.numerals import numeral
from tests.samples import cited, opened, read

ENGLISH = "1. Fees\n\nThe Buyer’s café pays €5,000 — “in full” — within 30 days of each invoice.\n"
CHINESE = "第一条 价款\n\n甲方应当在合同签订之日起三十日内向乙方支付价款七十万元。\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(ENGLISH, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")]
    + [(CHINESE, each) for each in ("utf-8", "utf-16", "gb18030")]
    + [
        ("第1条\n買主は、請求書を受領した日から三十日以内に代金を支払う。\n", "shift_jis"),
        ("第一條\n買方應於收到發票之日起三十日內支付價款。\n", "big5"),
        ("Статья 1\nПокупатель обязан оплатить товар в течение тридцати дней.\n", "cp1251"),
    ],
)
def test_saved_any_way_the_text_is_the_same(text, encoding, line_end):
    assert read("text", text.replace("\n", line_end).encode(encoding)).text == text


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "empty"), (b" \n", "no text"), (b"\x89PNG\0\0\0\rIHDR\0", "not text")]
)
def test_what_is_not_text_is_refused(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read("text", data)


def test_utf_8_is_utf_8_however_odd_its_characters():
    text = (
        "Lease in 3⅔ Parts\n\nThe Lease in 3⅔ Parts is made by the tenant and the landlord for the whole of the year.\n"
    )
    assert read("text", text.encode()).text == text
    assert read("text", "»".encode()).text == "»"


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.TXT").open("wb") as file:
        file.truncate(501 * 2**20)
    with pytest.raises(UnreadableFile, match="limit is 500 MiB"):
        read_file(tmp_path / "huge.TXT")


@pytest.mark.parametrize(
    ("number", "style", "shown"),
    [
        (28, "lowerLetter", "bb"),
        (49, "upperRoman", "XLIX"),
        (12, "chineseCounting", "十二"),
        (105, "chineseCountingThousand", "一百零五"),
        (22, "ordinalText", "Twenty-second"),
        (13, "ordinal", "13th"),
    ],
)
def test_numerals(number, style, shown):
    assert numeral(number, style) == shown


def filing(*documents):
    wrapped = (
        f"<DOCUMENT>\n<TYPE>{kind}\n<SEQUENCE>1\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n" for kind, text in documents
    )
    return f"<SEC-HEADER>\nFILED AS OF DATE:\t20240501\n</SEC-HEADER>\n{''.join(wrapped)}".encode()


@pytest.mark.parametrize("kind", ["text", "html"])
def test_a_filing_is_read_document_by_document_without_its_tags_or_page_marks(kind):
    paged = "1. Rent. The Tenant shall pay the rent of $700 in advance on\n\n    -2-\n<PAGE>   3\n\nthe first day."
    doc = opened(kind, filing(("8-K", "<html><p>7.&nbsp;Events. A lease was signed.</p></html>"), ("EX-10.1", paged)))
    assert "<" not in doc.text
    assert cited(doc, "was signed").pincite == "§7, 8-K, “Events”"
    assert cited(doc, "advance on\nthe first day").pincite == "§1, EX-10.1, “Rent”"
    assert cited(doc, "20240501").pincite == "filing header"


def test_an_encoded_exhibit_counts_as_unread():
    extraction = read("text", filing(("8-K", "See the lease."), ("EX-10.1", "<PDF>\nbegin 644 a.pdf\nM)5!$\nend")))
    assert (extraction.unread_pages, extraction.notes) == ((1,), ("EX-10.1: it is encoded, and is not read",))


def test_a_control_character_does_not_make_a_short_file_binary():
    assert read("text", b"Pay now.\x1a").text == "Pay now.\x1a"


@pytest.mark.parametrize("wrapper", ["<TYPE>EX-10.1\n<SEQUENCE>2\n<TEXT>\n", ""])
def test_a_piece_of_a_filing_loses_its_markup_too(wrapper):
    assert read("text", f"{wrapper}<P STYLE='margin:0'>1.&nbsp;Pay.</P>".encode()).text == "1. Pay.\n"


def test_markdowns_struck_words_are_left_out_and_its_lines_keep_their_numbers():
    doc = opened("markdown", b"Pay in ~~ten\nor so~~ twenty <del>working</del> days.\n\n~~~\ncode\n~~~\n")
    assert (doc.text, cited(doc, "days").line) == ("Pay in \ntwenty days.\n\n~~~\ncode\n~~~\n", 2)
