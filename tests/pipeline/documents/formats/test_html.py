import pytest

from pincite.pipeline import UnreadableFile
from tests.samples import cited, opened, read


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<title>T</title><script>x()</script><p>Net&nbsp;<b>30</b>\n days<p style='display: none'>Secret</p>",
            "Net 30 days",
        ),
        ("<p>Pay <del>10</del><ins>20</ins> now</p>", "Pay 20 now"),
        ("<ol type=a start=2><li><p>Rye</p><li>Oats<ol type=i><li>Cut</ol></ol>", "b. Rye\n\nc. Oats\n\ni. Cut"),
        ("<table><tr><td>Fee<td>&nbsp;<td>$<td>(5<td>)<tr><td>Tax<td><td>$<td>2<td></table>", "Fee | $(5)\nTax | $2"),
        ("<table><tr><td>8.1</td><td>The Buyer shall pay.</td></tr></table>", "8.1 The Buyer shall pay."),
        (
            "<p>The Buyer shall</p><p>- 12 -</p><hr><p>Table of Contents</p><p>not assign.</p>",
            "The Buyer shall not assign.",
        ),
        ("<html><body><p>First.</p></body></html><html><body><p>Second.</p></body></html>", "First.\n\nSecond."),
        ("<p>$500<sup>1</sup> in <s>30</s>45 days", "$500¹ in 45 days"),
        ("<p>Shares:<p>5000<hr><p>Next.", "Shares:\n\n5000\n\nNext."),
        ("<table><tr><td rowspan=2>Gold<td>Use<td>$5<tr><td>Help<td>$9</table>", "Gold | Use | $5\nGold | Help | $9"),
        ("<p>$500<sup><a href=#n>1</a></sup> or $6<b style='vertical-align:super'>2</b>5", "$500¹ or $6²5"),
        ("<input value=Acme> pays in <select><option>30<option selected>60</select> days", "Acme pays in 60 days"),
        ("<table><tr><td>Rate<td>Work<tr><td>1.5<td>Overtime</table>", "Rate | Work\n1.5 | Overtime"),
        ("<table><tr><td>7<td>Term<tr><td>7.1<td>One year.</table>", "7 | Term\n\n7.1 One year."),
        ("<p>Fee <sup>1<p>Pay $500 within 30 days", "Fee 1\n\nPay $500 within 30 days"),
        ("<style>p .x{text-decoration:line-through}</style><p>In <b class=x>30</b> 60 days", "In 60 days"),
        ("<style>.x{display:none} #y{display:inline}</style><b class=x>No</b><b class=x id=y>Yes</b>", "Yes"),
        ("<style>@media print{p{display:none}}</style><p>Shown", "Shown"),
        ("<div style='visibility:hidden'>No <b style='visibility:visible'>Yes</b> no</div>", "Yes"),
        ("<p>Pay <font color=white>never</font> now<p style='color:#fff;background:navy'>Top", "Pay now\n\nTop"),
        ("<p>ter&shy;mi&#173;nate", "terminate"),
        (
            "<p>$500<sup>11, 12, 13, 14</sup> or $6<sup>2 see the note on $7</sup>",
            "$500¹¹, ¹², ¹³, ¹⁴ or $6² see the note on $7",
        ),
        ("<p>$500<font style='position:relative;top:-4pt'>1</font>", "$500¹"),
        (
            "<font face=Wingdings>&#254;</font> Sole <span style='font-family:\"Wingdings 2\"'>£</span> Joint",
            "☒ Sole ☐ Joint",
        ),
        ("<table><tr><td>Rye<td rowspan=2>9 days<tr><td>Oats</table>", "Rye | 9 days\nOats | 9 days"),
        ("<pre>Line one\nLine two</pre>", "Line one\nLine two"),
        ("<style>div b{display:none}</style><div>" + "<font>" * 1500 + "Deep<b>No", "Deep"),
        ("<font>" * 1000 + "Deep in unclosed tags.", "Deep in unclosed tags."),
    ],
)
def test_html_reads_as_a_browser_shows_it(markup, text):
    assert read("html", markup.encode()).text == text + "\n"


def test_windows_1252_with_an_xml_declaration():
    markup = '<?xml version="1.0" encoding="windows-1252"?><html><body><p>The Buyer’s fee is “€5” a day.</p>'
    assert read("html", markup.encode("cp1252")).text == "The Buyer’s fee is “€5” a day.\n"


def test_nesting_past_the_limit_is_refused_not_cut():
    with pytest.raises(UnreadableFile, match="nested deeper"):
        read("html", b"<p>Start.</p>" + b"<div>" * 3000 + b"End.")


@pytest.mark.parametrize(
    ("declared", "saved", "text"),
    [
        ("iso-8859-2", "iso-8859-2", "Są"),
        ("koi8-r", "koi8-r", "да"),
        ("iso-8859-1", "cp1252", "Buyer’s ¥5"),
        ("iso-8859-1", "utf-8", "café"),
        ("utf-8", "utf-16", "café"),
    ],
)
def test_the_declared_charset_counts_unless_the_file_was_saved_again_in_unicode(declared, saved, text):
    markup = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}"><p>{text}'
    assert read("html", markup.encode(saved)).text == text + "\n"


def test_a_clause_that_a_script_would_unfold_counts_as_unread():
    page = "<style>.fold{display:none}</style><script></script><p>Terms<div class=fold>%s</div>"
    assert read("html", (page % "Menu").encode()).unread_pages == ()
    assert read("html", (page % ("The fee is due in full. " * 5)).encode()).unread_pages == (1,)


def test_a_citation_names_the_heading_above():
    doc = opened("html", b"<h1>Terms</h1><h2>Your <i>data</i></h2><p>We keep it.<p>We never sell it.")
    assert cited(doc, "sell").pincite == "“Your data”, paragraph 2"


@pytest.mark.parametrize(
    "sheet",
    [
        ":root { --old: line-through } .x { text-decoration: var(--old) }",
        "@layer base { @supports (display: grid) { .x { text-decoration: line-through } } }",
        "p { .x { text-decoration: line-through } }",
        "@media (min-width: 40em) { .x { display: none } } @media (max-width: 600px) { p { display: none } }",
        "p { font-size: 12px } .x { font-size: 0 }",
        ".x { color: #fefefe }",
        ".x { color: transparent }",
        ".x { position: absolute; left: -9999px }",
    ],
)
def test_however_a_style_sheet_takes_words_out(sheet):
    assert (
        read("html", f"<style>{sheet}</style><p>Pay in <b class=x>30</b> 60 days.".encode()).text == "Pay in 60 days.\n"
    )


@pytest.mark.parametrize(
    ("sheet", "numbers"),
    [
        (
            "ol { counter-reset: n } li { display: block }"
            " li:before { counter-increment: n; content: counters(n, '.') '.' }",
            ["1.", "1.1.", "1.2.", "2."],
        ),
        ("ol ol li::marker { content: '(' counter(list-item, lower-alpha) ') ' }", ["1.", "(a)", "(b)", "2."]),
    ],
)
def test_numbers_that_a_style_sheet_counts(sheet, numbers):
    text = read("html", f"<style>{sheet}</style><ol><li>A<ol><li>B<li>C</ol><li>D</ol>".encode()).text
    assert text.split() == [word for pair in zip(numbers, "ABCD", strict=True) for word in pair]


@pytest.mark.parametrize(
    ("shown", "unread"),
    [
        ("<img src=page1.jpg>", (1,)),
        ("<img src=page1.jpg width=800 height=1100>", (1,)),
        ("<iframe src=terms.html></iframe>", (1,)),
        ("<img src=logo.png width=120 height=40>", ()),
    ],
)
def test_pages_that_are_pictures_or_frames_count_as_unread(shown, unread):
    assert read("html", f"<p>Exhibit 10.1</p>{shown}".encode()).unread_pages == unread


def test_one_broken_byte_does_not_overrule_the_declared_charset():
    assert read("html", "<meta charset=utf-8><p>“Café” €5".encode() + b"\xa0").text == "“Café” €5\ufffd\n"


@pytest.mark.parametrize(
    ("rows", "text"),
    [
        (
            "<tr><td><td colspan=7>Year ended<tr><td><td colspan=3>2025<td><td colspan=3>2024"
            "<tr><td>Sales<td>$<td>(5<td>)<td><td>$<td>7<td><tr><td colspan=8>Costs:"
            "<tr><td>Tax<td><td><td><td><td colspan=2>2<td><tr><td>Rate<td><td>4<td>%<td><td><td>3<td>%",
            "| Year ended | Year ended\n| 2025 | 2024\nSales | $(5) | $7\nCosts:\nTax | | 2\nRate | 4% | 3%",
        ),
        (
            "<tr><td rowspan=2>Crop<td colspan=2>2025<td colspan=2>2026<tr><td>H1<td>H2<td>H1<td>H2"
            "<tr><td>Rye<td>1<td colspan=3>Free<tr><td>Oats<td>1<td>2<td>3<td>4<tr><td><td><td><td>9",
            "Crop | 2025 | 2025 | 2026 | 2026\nCrop | H1 | H2 | H1 | H2\nRye | 1 | Free | Free | Free\n"
            "Oats | 1 | 2 | 3 | 4\n| | | 9",
        ),
        ("<tr><td>Item<td>Fee<tr><td>A | B<td>5", "Item | Fee\nA ¦ B | 5"),
        (
            f"<tr><td>Item<td>Note<td>Fee<td>Tax<tr><td>Rye<td><p>{'x' * 600}<p>More.<td><td>5",
            f"Item | Note | Fee | Tax\nRye | {'x' * 600} More. | | 5",
        ),
        ("<tr><td>Fees<td><table><tr><td>Rye<td>5<tr><td>Oats<td>6</table>", "Fees\n\nRye | 5\nOats | 6"),
    ],
    ids=range(5),
)
def test_every_cell_stands_under_its_own_header(rows, text):
    assert read("html", f"<table>{rows}</table>".encode()).text == text + "\n"


@pytest.mark.parametrize("kind", ["html", "doc", "xls"])
def test_a_page_saved_as_one_file_is_read_with_its_style_sheets(kind):
    archive = (
        'Subject: Terms\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\tboundary="b"\r\n\r\n'
        "--b\r\nContent-Type: text/html; charset=windows-1252\r\nContent-Transfer-Encoding: quoted-printable\r\n"
        'Content-Location: https://example.com/a/terms\r\n\r\n<link rel=3Dstylesheet href=3D"s.css">'
        "<p>Pay =80700 in <i>30 </i>forty-=\r\nfive days.\r\n"
        "--b\r\nContent-Type: text/css\r\nContent-Location: https://example.com/a/s.css\r\n\r\n"
        "i { text-decoration: line-through }\r\n--b--\r\n"
    )
    extraction = read(kind, archive.encode())
    assert (extraction.text, extraction.notes) == ("Pay €700 in forty-five days.\n", ("struck-out words are left out",))
