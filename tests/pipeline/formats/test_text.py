import pytest

from pincite.pipeline import UnreadableFile
from pincite.pipeline.formats import read_file
from pincite.pipeline.formats.numerals import numeral
from tests.samples import read

ENGLISH = "1. Fees\n\nThe Buyer’s café pays €5,000 — “in full” — within 30 days of each invoice.\n"
CHINESE = "第一条 价款\n\n甲方应当在合同签订之日起三十日内向乙方支付价款七十万元。\n"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(ENGLISH, each) for each in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")]
    + [(CHINESE, each) for each in ("utf-8", "utf-16", "gb18030")],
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
