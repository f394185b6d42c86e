import io
import zipfile

import pytest

from pincite.pipeline import UnreadableFile
from tests.samples import cited, docx, opened, read


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(inner, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner if inner.startswith('<') else run(inner)}</w:p>"


def item(text, level, listed=1, properties=""):
    return paragraph(text, f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{listed}"/></w:numPr>{properties}')


def numbering(*levels):
    """List 2 counts on with list 1, and list 3 starts again."""
    rules = "".join(
        f'<w:lvl w:ilvl="{i}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/>{"".join(more)}</w:lvl>'
        for i, (style, text, *more) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    lists = (f'<w:num w:numId="{i}"><w:abstractNumId w:val="0"/>{restart * (i == 3)}</w:num>' for i in (1, 2, 3))
    return f'<w:abstractNum w:abstractNumId="0">{rules}</w:abstractNum>{"".join(lists)}'


LEGAL = numbering(("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "(%4)"))


def shown(body, **parts):
    return read("docx", docx(body, **parts)).text.strip().split("\n\n")


def test_numbers_count_restart_and_continue():
    levels = [(0, 1), (1, 1), (2, 1), (3, 1), (3, 1), (2, 1), (1, 1), (2, 1), (0, 2), (0, 3), (0, 3)]
    texts = shown("".join(item("x", *each) for each in levels), numbering=LEGAL)
    assert [text.split()[0] for text in texts] == "1. 1.1 (a) (i) (ii) (b) 1.2 (a) 2. 1. 2.".split()


def test_numbers_come_from_styles_and_legal_levels_use_digits():
    rules = numbering(("chineseCounting", "第%1条"), ("decimal", "%1.%2", '<w:pStyle w:val="Sub"/><w:isLgl/>'))
    styles = (
        '<w:style w:styleId="Top"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        '<w:style w:styleId="Sub"><w:basedOn w:val="Top"/></w:style>'
    )
    body = "".join(paragraph("x", f'<w:pStyle w:val="{style}"/>') for style in ("Top", "Top", "Top", "Sub"))
    assert shown(body, numbering=rules, styles=styles)[2:] == ["第三条 x", "3.1 x"]


def test_a_tracked_file_reads_as_its_accepted_twin():
    gone = "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
    tracked = (
        item(f"<w:moveFrom>{run('Moved.')}</w:moveFrom>", 0, properties="<w:rPr><w:moveFrom/></w:rPr>")
        + item(f"{run('Pay in ')}{gone}", 0, properties="<w:rPr><w:del/></w:rPr>")
        + item(f"<w:ins>{run('45')}</w:ins>{run(' days.')}", 0)
        + item(f"<w:moveTo>{run('Moved.')}</w:moveTo>", 0)
        + f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{item('Row', 0)}</w:tc></w:tr></w:tbl>"
    )
    changed, accepted = (
        read("docx", docx(b, numbering=LEGAL)) for b in (tracked, item("Pay in 45 days.", 0) + item("Moved.", 0))
    )
    assert changed.text == accepted.text == "1. Pay in 45 days.\n\n2. Moved.\n"
    assert (changed.tracked_changes, accepted.tracked_changes) == (True, False)


def test_controls_boxes_notes_and_headers_are_read_once():
    box = f"<w:txbxContent>{paragraph('Boxed.')}</w:txbxContent>"
    body = paragraph(
        f"<w:sdt><w:sdtContent>{run('Acme')}</w:sdtContent></w:sdt>{run(' hidden', '<w:vanish/>')}"
        '<w:r><w:footnoteReference w:id="7"/></w:r>'
        f"<w:r><mc:AlternateContent><mc:Choice>{box}</mc:Choice>"
        f"<mc:Fallback>{box}</mc:Fallback></mc:AlternateContent></w:r>"
    )
    notes = "".join(f'<w:footnote w:id="{i}">{paragraph(t)}</w:footnote>' for i, t in ((7, "Noted."), (8, "Orphan.")))
    texts = shown(body, footnotes=notes, header=paragraph("Draft"), footer=paragraph("Page 1 of 2"))
    assert texts == ["Acme[1]", "Boxed.", "[1] Noted.", "Draft"]


def test_a_field_shows_its_result_not_its_code():
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end"))
    inner = f"{begin}<w:r><w:instrText>REF a</w:instrText></w:r>{separate}{run('code')}{end}"
    assert shown(paragraph(f"{run('See ')}{begin}{inner}{separate}{run('8.1')}{end}{run('.')}")) == ["See 8.1."]


def test_raised_and_struck_figures_do_not_run_into_their_neighbours():
    runs = run("$500"), run("1", '<w:vertAlign w:val="superscript"/>'), run(" in "), run("30", "<w:strike/>"), run("45")
    assert shown(paragraph("".join(runs))) == ["$500¹ in 45"]


def test_a_table_reads_row_by_row():
    rows = (
        "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row)
        for row in (("Item", "Fee", "Tax"), ("Rye", "", "$5"))
    )
    assert shown(f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in rows)}</w:tbl>") == [
        "Item | Fee | Tax\nRye |  | $5"
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password, or in the old .doc format"),
        (docx(paragraph("Cut short"))[:-40], "damaged"),
        (docx("<w:p>"), "damaged"),
        (docx("<w:sdt>" * 300 + "</w:sdt>" * 300), "nested deeper"),
        (docx(paragraph("Start") + "<w:altChunk/>"), "merged into it is missing"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read("docx", data)


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("pincite.pipeline.documents.formats.docx.package.MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(UnreadableFile, match="limit of 1 MiB"):
        read("docx", docx(paragraph("x" * 2**21)))


def test_a_style_can_strike_or_raise_a_figure_too():
    looks = {"Gone": "<w:strike/>", "Up": '<w:vertAlign w:val="superscript"/>'}
    styles = "".join(f'<w:style w:styleId="{name}"><w:rPr>{look}</w:rPr></w:style>' for name, look in looks.items())
    runs = run("30", '<w:rStyle w:val="Gone"/>'), run("45"), run("1", '<w:rStyle w:val="Up"/>')
    sign = '<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>'
    assert shown(paragraph(sign + "".join(runs)), styles=styles) == ["≥45¹"]


def test_a_header_stands_in_no_clause_and_in_no_passage_of_the_body():
    doc = opened("docx", docx(paragraph("1. Pay"), header=paragraph("Draft"), footer=paragraph("2. Copy")))
    assert [doc.text[each.start : each.end] for each in doc.passages] == ["1. Pay", "Draft", "2. Copy"]
    assert [cited(doc, words).pincite for words in ("Draft", "Copy")] == ["header", "footer"]


def test_a_citation_gives_a_place_that_can_be_found_in_word():
    heading = '<w:outlineLvl w:val="0"/>'
    note = '<w:r><w:footnoteReference w:id="7"/></w:r>'
    body = [
        paragraph("This is a cover."),
        paragraph("It names the parties."),
        paragraph("Background", heading),
        paragraph("Acme mills flour."),
        paragraph(run("Birch bakes bread.") + note),
        item("Payment", 0, properties=heading),
        item("The fee is due monthly.", 1),
        paragraph("It excludes tax."),
    ]
    footnotes = f'<w:footnote w:id="7">{paragraph("Rye only.")}</w:footnote>'
    doc = opened("docx", docx("".join(body), numbering=LEGAL, footnotes=footnotes))
    assert [cited(doc, words).pincite for words in ("names", "mills", "bakes", "monthly", "excludes", "Rye")] == [
        "paragraph 2",
        "“Background”, paragraph 1",
        "“Background”, paragraph 2",
        "§1.1, “Payment”",
        "§1.1, “Payment”, paragraph 2",
        "footnote 1",
    ]


def field(code):
    begin, end = (f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "end"))
    return f"{begin}<w:r><w:instrText> {code} </w:instrText></w:r>{end}"


@pytest.mark.parametrize(
    ("code", "numbers"),
    [
        ("AUTONUMLGL", "1. 1.1. 1.2. 2. 2.1."),
        (r"AUTONUMLGL \e", "1 1.1 1.2 2 2.1"),
        ("AUTONUMOUT", "I. A. B. II. A."),
        (r"AUTONUM \* alphabetic \s )", "a) a) b) b) a)"),
    ],
)
def test_autonum_fields_count_under_their_headings(code, numbers):
    levels = ['<w:outlineLvl w:val="0"/>' if heads else "" for heads in (1, 0, 0, 1, 0)]
    assert shown("".join(paragraph(field(code), level) for level in levels)) == numbers.split()


def test_listnum_fields_count_with_their_list():
    body = item("Fees", 0) + item(run("Due. ") + field("LISTNUM") + run(" Now."), 1) + item("Later.", 2)
    body += paragraph(r'<w:fldSimple w:instr="LISTNUM LegalDefault \l 1 \s 4"/>' + run(" Law"))
    assert shown(body, numbering=LEGAL) == ["1. Fees", "1.1 Due. (a) Now.", "(b) Later.", "4. Law"]


def test_a_cell_merged_down_stands_in_each_row():
    rows = [("Rye", '<w:vMerge w:val="restart"/>', "9 days"), ("Oats", "<w:vMerge/>", ""), ("Corn", "", "")]
    table = "".join(
        f"<w:tr><w:tc>{paragraph(crop)}</w:tc><w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(term)}</w:tc></w:tr>"
        for crop, merge, term in rows
    )
    assert shown(f"<w:tbl>{table}</w:tbl>") == ["Rye | 9 days\nOats | 9 days\nCorn"]


def test_tick_boxes_in_symbol_fonts():
    symbols = (("Wingdings 2", "F052"), ("Wingdings 2", "F0A3"), ("Wingdings", "00FE"), ("Symbol", "F0A3"))
    signs = "".join(f'<w:r><w:sym w:font="{font}" w:char="{code}"/></w:r>' for font, code in symbols)
    typed = run("o", '<w:rFonts w:ascii="Wingdings"/>') + field(r'SYMBOL 253 \f "Wingdings"')
    assert shown(paragraph(signs + typed)) == ["☒☐☒≤☐☒"]


def test_struck_and_white_words_are_left_out_with_a_note():
    white = '<w:color w:val="FFFFFF"/>'
    body = item(run("No pets.", "<w:strike/>"), 0) + item(run("Pay ") + run("never", white) + run(" now."), 0)
    extraction = read("docx", docx(body + paragraph(run("Banner", white), '<w:shd w:fill="000080"/>'), numbering=LEGAL))
    assert extraction.text == "2. Pay now.\n\nBanner\n"
    assert extraction.notes == (
        "struck-out words are left out",
        "words that are covered or cannot be seen are left out",
    )


@pytest.mark.parametrize(("points", "unread"), [(100, ()), (500, (1,))])
def test_a_picture_as_large_as_a_scan_counts_as_unread(points, unread):
    picture = f'<w:r><w:inline><w:extent cx="{points * 12700}" cy="{points * 12700}"/><w:blip/></w:inline></w:r>'
    assert read("docx", docx(paragraph(run("See below.") + picture))).unread_pages == unread


@pytest.mark.parametrize(
    "drawing", ["<w:relIds/>", '<w:shape style="width:6.5in;height:620pt"><w:imagedata/></w:shape>']
)
def test_smartart_and_an_older_kind_of_scan_count_as_unread(drawing):
    assert read("docx", docx(f"<w:p><w:r><w:t>Exhibit A</w:t>{drawing}</w:r></w:p>")).unread_pages == (1,)


@pytest.mark.parametrize(("cell", "text"), [("", "Fee\n"), ('<w:shd w:fill="000080"/>', "Fee $5\n")])
def test_white_words_in_a_table_are_read_only_on_a_colour(cell, text):
    runs = '<w:r><w:t>Fee</w:t></w:r><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t> $5</w:t></w:r>'
    assert (
        read("docx", docx(f"<w:tbl><w:tr><w:tc><w:tcPr>{cell}</w:tcPr><w:p>{runs}</w:p></w:tc></w:tr></w:tbl>")).text
        == text
    )


def math(tag, **parts):
    inner = (f"<w:{name}>{text if text.startswith('<') else run(text)}</w:{name}>" for name, text in parts.items())
    return f"<w:{tag}>{''.join(inner)}</w:{tag}>"


@pytest.mark.parametrize(
    ("equation", "line"),
    [
        (math("sSup", e="1.04", sup="3"), "1.04^3"),
        (math("sSup", e=math("d", e="1+r"), sup="n-1"), "(1+r)^(n-1)"),
        (run("P=") + math("f", num="A-B", den="B+C"), "P=(A-B)/(B+C)"),
        (run("2") + math("f", num="1", den="2") + run("x"), "2(1/2)x"),
        (math("f", num=math("sSub", e="CPI", sub="t"), den=math("f", num="a", den="2b")), "CPI_t/(a/(2b))"),
        (math("sSup", e="2", sup="3") + run("4"), "2^3 4"),
        (math("rad", deg="3", e="x+1"), "(x+1)^(1/3)"),
        (math("nary", naryPr='<w:chr w:val="∑"/>', sub="i=1", sup="n", e="a+i"), "∑_(i=1)^n (a+i)"),
        (
            math("func", fName="max", e=math("d", dPr='<w:begChr w:val="["/><w:endChr w:val="]"/>', e="0, x")),
            "max[0, x]",
        ),
        (math("f", num=f"<w:del>{run('30')}</w:del><w:ins>{run('45')}</w:ins>", den="360"), "45/360"),
    ],
)
def test_an_equation_keeps_its_powers_and_brackets(equation, line):
    assert shown(paragraph(f"<w:oMath>{equation}</w:oMath>")) == [line]


def merging(name, piece):
    file = io.BytesIO()
    outer = docx(paragraph("Before.") + '<w:altChunk w:id="1"/>' + paragraph("After."))
    with zipfile.ZipFile(io.BytesIO(outer)) as plain, zipfile.ZipFile(file, "w") as package:
        link = f'<Relationship Id="1" Type="urn:x/aFChunk" Target="/{name}"/></Relationships>'.encode()
        for part in plain.namelist():
            package.writestr(part, plain.read(part).replace(b"</Relationships>", link))
        package.writestr(name, piece)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "piece"),
    [
        ("a.html", b"<p>Pay in <s>30 </s>45 days.</p>"),
        ("a.mht", b"MIME-Version: 1.0\nContent-Type: text/html\n\n<p>Pay in 45 days."),
        ("a.rtf", rb"{\rtf1 Pay in {\strike 30 }45 days.\par}"),
        ("a.txt", b"Pay in 45 days.\r\n"),
        ("a.docx", docx(paragraph("Pay in 45 days."))),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_a_generator_merged_in_is_read_in_its_place(name, piece):
    assert read("docx", merging(name, piece)).text == "Before.\n\nPay in 45 days.\n\nAfter.\n"


def test_a_merged_file_that_cannot_be_read_counts_as_unread_and_endless_nesting_is_refused():
    assert read("docx", merging("a.xml", b"<package/>")).unread_pages == (1,)
    nested = docx(paragraph("Deep."))
    for _ in range(4):
        nested = merging("a.docx", nested)
    with pytest.raises(UnreadableFile, match="more than 3 deep"):
        read("docx", nested)


def test_the_headers_of_merged_rich_text_follow_the_body():
    piece = rb"{\rtf1{\header\intbl Draft\cell{\pict 00}\cell\row}{\footer 1\par}Pay in 45 days.\par}"
    merged = read("docx", merging("a.rtf", piece))
    assert merged.text == "Before.\n\nPay in 45 days.\n\nAfter.\n\nDraft\n"
    assert ([part.name for part in merged.source_map.parts], merged.notes) == (["", "header"], ())
