"""A PDF's text is what a person sees on its pages."""

import pytest
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject, TextStringObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pipeline.documents.formats.test_pdf import LAW, needs_ocr, rewritten, scan
from tests.samples import cited, lines, opened, pdf, read

LINE = "The Tenant shall pay within ten twenty days of each invoice."
LEFT, RIGHT = (72 + stringWidth(LINE[: LINE.index(word)], "Helvetica", 11) for word in ("ten ", " twenty"))
AMENDED = "The Tenant shall pay within twenty days of each invoice.\n"
PROSE = [
    "1. Rent. The Tenant shall pay the rent to the Landlord on the",
    "first day of each month and without any deduction or set-off",
    "whatever, by transfer to the account that is named below.",
    "2. Repairs. The Landlord shall keep the roof and the walls of",
    "the building in good repair for the whole of the term, and",
    "shall give the Tenant notice before it enters to do so.",
]
FLOWING = " ".join(PROSE).replace(" 2.", "\n2.") + "\n"


def drawn(*steps, text=LINE):
    """A page of one line, with canvas calls after it. A step that is None stands for the line."""

    def draw(canvas):
        for step in steps if None in steps else (None, *steps):
            name, *arguments = step or ("drawString", 72, 600, text)
            getattr(canvas, name)(*arguments)

    return pdf(draw)


def annotated(data, *annotations):
    def entry(value):
        if isinstance(value, str):
            return NameObject(value) if value.startswith("/") else TextStringObject(value)
        return ArrayObject(map(entry, value)) if isinstance(value, list) else FloatObject(value)

    def add(writer):
        for each in annotations:
            writer.add_annotation(0, DictionaryObject({NameObject(f"/{k}"): entry(v) for k, v in each.items()}))

    return rewritten(data, add)


def mapped(data, codes):
    """With a font that names these characters so."""

    def add(writer):
        pairs = "".join(f"<{code:02X}> <{named:04X}>\n" for code, named in codes.items())
        stream = DecodedStreamObject()
        stream.set_data(f"begincmap {len(codes)} beginbfchar\n{pairs}endbfchar endcmap".encode())
        writer.pages[0]["/Resources"]["/Font"]["/F1"].get_object()[NameObject("/ToUnicode")] = writer._add_object(
            stream
        )

    return rewritten(data, add)


@pytest.mark.parametrize("turn", [0, 90])
@pytest.mark.parametrize(
    "steps",
    [
        [("line", LEFT, 603, RIGHT, 603)],
        [("rect", LEFT, 603, RIGHT - LEFT, 0.6, 0, 1)],
        [("setLineWidth", 3), ("line", LEFT, 603, RIGHT, 603)],
        [("line", LEFT, 599, RIGHT, 608)],
        [("drawString", LEFT, 600, "----")],
        [("lines", [(LEFT, 602.5, RIGHT, 602.5), (LEFT, 604, RIGHT, 604), (RIGHT, 598.5, RIGHT + 36, 598.5)])],
    ],
)
def test_words_under_a_drawn_strike_are_left_out(steps, turn):
    extraction = read("pdf", rewritten(drawn(*steps), lambda writer: writer.pages[0].rotate(turn)))
    assert (extraction.text, extraction.notes) == (AMENDED, ("page 1: struck-out words are left out",))


@pytest.mark.parametrize(
    "steps",
    [
        [("line", LEFT, 598.5, RIGHT, 598.5)],
        [("line", LEFT, 600, RIGHT, 600)],
        [("line", 20, 603, 590, 603)],
        [("rect", 70, 596, 320, 14)],
        [("line", 20, 20, 590, 770)],
        [("setFillColorRGB", 1, 1, 0, 0.4), ("rect", LEFT, 597, RIGHT - LEFT, 12, 0, 1)],
        [("rect", 60, 590, 400, 30, 0, 1), ("setFillGray", 1), None],
    ],
)
def test_underlines_rules_highlights_and_white_on_black_lose_nothing(steps):
    extraction = read("pdf", drawn(*steps))
    assert (extraction.text, extraction.notes) == (LINE + "\n", ())


def test_a_strike_annotation_and_the_caret_that_replaces_its_words():
    strike = {"Subtype": "/StrikeOut", "Rect": [LEFT, 597, RIGHT, 610]}
    caret = {"Subtype": "/Caret", "Rect": [RIGHT - 2, 597, RIGHT + 2, 607], "Contents": "about"}
    assert read("pdf", annotated(drawn(), strike)).text == AMENDED
    assert read("pdf", annotated(drawn(), strike, caret)).text == AMENDED.replace("twenty", "about twenty")


@pytest.mark.parametrize(
    "mark",
    [
        {"Subtype": "/Ink", "InkList": [[LEFT, 603, LEFT + 8, 604, RIGHT, 603]]},
        {"Subtype": "/PolyLine", "Vertices": [LEFT, 603, RIGHT, 603]},
        {"Subtype": "/Line", "L": [LEFT, 603, RIGHT, 603]},
        {"Subtype": "/Square", "IC": [1, 1, 1]},
    ],
)
def test_a_pen_or_a_box_that_stores_no_appearance_takes_words_out(mark):
    assert read("pdf", annotated(drawn(), {"Rect": [LEFT, 597, RIGHT, 610], **mark})).text == AMENDED


def test_a_paragraph_that_is_crossed_out_is_left_out():
    def draw(canvas):
        for x, y, text in lines(*PROSE):
            canvas.drawString(x, y, text)
        canvas.lines([(72, 690, 370, 650), (72, 650, 370, 690)])

    assert read("pdf", pdf(draw)).text == " ".join(PROSE[3:]) + "\n"


def test_a_line_off_the_page_is_left_out_but_not_one_that_runs_off_it():
    page = [(72, 600, "Rye"), (700, 600, "$5"), (72, -50, "No rent is due.")]
    assert read("pdf", pdf(page)).text == "Rye | $5\n"


def test_a_struck_line_does_not_break_its_paragraph():
    def draw(canvas):
        for x, y, text in lines(*PROSE[:3]):
            canvas.drawString(x, y, text)
        canvas.line(72, 669, 72 + stringWidth(PROSE[1], "Helvetica", 11), 669)

    assert read("pdf", pdf(draw)).text == f"{PROSE[0]} {PROSE[2]}\n"


def test_a_figure_typed_over_a_white_box_takes_the_old_ones_place():
    cover = ("setFillGray", 1), ("rect", LEFT - 1, 596, RIGHT - LEFT + 2, 14, 0, 1), ("setFillGray", 0)
    extraction = read("pdf", drawn(*cover, ("drawString", LEFT, 600, "six")))
    assert extraction.text == LINE.replace("ten ", "six ") + "\n"
    assert extraction.notes == ("page 1: words that are covered or cannot be seen are left out",)


def test_a_line_typed_again_over_a_white_box_stays():
    assert (
        read("pdf", drawn(None, ("setFillGray", 1), ("rect", 60, 590, 400, 30, 0, 1), ("setFillGray", 0), None)).text
        == LINE + "\n"
    )


@pytest.mark.parametrize("hiding", [("setFillGray", 1), ("setFillAlpha", 0), ("setFont", "Helvetica", 0.1)])
def test_words_that_leave_no_ink_are_left_out(hiding):
    assert read("pdf", drawn(hiding, ("drawString", 72, 586, "No rent is due."))).text == LINE + "\n"


@pytest.mark.parametrize("step", [1, 9, 99])
def test_text_printed_twice_is_read_once(step):
    pieces = ((72 + stringWidth(LINE[:at], "Helvetica", 11), LINE[at : at + step]) for at in range(0, len(LINE), step))
    page = [(x + shift, 600 - shift, piece) for x, piece in pieces for shift in (0, 1)]
    assert read("pdf", pdf(page)).text == LINE + "\n"


@pytest.mark.parametrize(("angle", "size"), [(40, 14), (0, 40), (0, 12)])
def test_a_watermark_stands_once_and_outside_the_sentences(angle, size):
    def draw(canvas):
        for x, y, text in lines(*PROSE):
            canvas.drawString(x, y, text)
        canvas.translate(100, 650)
        canvas.rotate(angle)
        canvas.setFillGray(0.8)
        canvas.setFont("Helvetica", size)
        canvas.drawString(0, 0, "Seen by Ann Lee")

    text = read("pdf", pdf(draw, draw)).text
    assert (text.count(FLOWING), text.count("Seen"), text.count("\nSeen by Ann Lee\n")) == (2, 1, 1)


@pytest.mark.parametrize(("grey_first", "between"), [(True, " "), (False, " of the lease ")])
def test_a_pale_line_inside_a_sentence_is_a_watermark_unless_it_is_drawn_in_its_turn(grey_first, between):
    def draw(canvas):
        steps = [(0, 600, PROSE[0]), (0.7, 586, "of the lease"), (0, 572, PROSE[1])]
        for grey, y, text in sorted(steps, reverse=True) if grey_first else steps:
            canvas.setFillGray(grey)
            canvas.drawString(72, y, text)

    assert PROSE[0] + between + PROSE[1] in read("pdf", pdf(draw)).text


@pytest.mark.parametrize("x", [54, 420])
def test_line_numbers_stay_out_of_the_sentences(x):
    assert read("pdf", pdf(lines(*map(str, range(1, 29)), x=x) + lines(*PROSE))).text == FLOWING


def test_a_tables_row_numbers_are_no_line_numbers():
    page = (
        lines(*map(str, range(1, 25)), x=40)
        + lines(*["Flour of the first grade in sacks"] * 24)
        + lines(*["$5"] * 24, x=400)
    )
    assert "\n24 | Flour of the first grade in sacks | $5" in read("pdf", pdf(page)).text


def test_two_languages_side_by_side_are_each_read_through():
    english = [
        "1. The Tenant shall pay the rent on",
        *["the first day of each month and on"] * 8,
        "the last day of the term.",
    ]
    french = [
        "1. Le Locataire paie le loyer pour",
        *["le premier jour de chaque mois et"] * 8,
        "le dernier jour du bail.",
    ]
    pages = [
        [each for pair in zip(lines(*english[rows]), lines(*french[rows], x=320), strict=True) for each in pair]
        for rows in (slice(8), slice(8, None))
    ]
    prices = [(72, 680, "The price of the rye"), (320, 680, "$5"), (72, 666, "The price of the oats"), (320, 666, "$6")]
    doc = opened("pdf", pdf([(200, 720, "LEASE OF THE WORKSHOP, BAIL"), *pages[0]], pages[1], prices))
    assert f"\n{' '.join(english)}\n" in doc.text
    assert doc.text.endswith(f"oats | $6\n\n{' '.join(french)}\n")
    assert [cited(doc, words).pincite for words in ("last day", "dernier")] == ["§1, p. 2"] * 2


def test_a_typed_note_with_no_appearance_is_read_where_it_stands():
    note = {"Subtype": "/FreeText", "Rect": [122, 596, 220, 612], "Contents": "Ann Lee", "DA": "0 g /Helv 11 Tf"}
    comment = {"Subtype": "/Text", "Rect": [10, 10, 30, 30], "Contents": "Is this right?"}
    extraction = read("pdf", annotated(drawn(text="Signatory:"), note, comment))
    assert (extraction.text, extraction.notes) == ("Signatory: Ann Lee\n", ("page 1: comments are not read",))


def test_a_forms_tick_boxes_show_which_is_chosen():
    def draw(canvas):
        for y, label in ((600, "Sole"), (586, "Joint")):
            canvas.acroForm.checkbox(name=label, checked=label == "Sole", x=72, y=y - 2, size=11)
            canvas.drawString(88, y, label)

    assert read("pdf", pdf(draw)).text == "☒ Sole\n☐ Joint\n"


@pytest.mark.parametrize("tick", [("lines", [(60, 599, 69, 608), (60, 608, 69, 599)]), ("drawString", 61, 600, "X")])
def test_tick_boxes_that_are_drawn_as_lines(tick):
    boxes = ("rect", 60, 599, 9, 9), ("rect", 60, 585, 9, 9), ("drawString", 72, 586, "Joint")
    assert read("pdf", drawn(*boxes, tick, text="Sole")).text == "☒ Sole\n☐ Joint\n"


def test_radio_buttons_are_tick_boxes_and_bullets_are_not():
    rings = ("circle", 64, 604, 5), ("circle", 64, 604, 2.5, 0, 1), ("circle", 64, 590, 5)
    bullet = ("rect", 60, 571, 8, 8, 0, 1), ("drawString", 72, 572, "Other")
    text = read("pdf", drawn(*rings, ("drawString", 72, 586, "Joint"), *bullet, text="Sole")).text
    assert text.split() == ["☒", "Sole", "☐", "Joint", "Other"]


def test_a_tick_in_a_symbol_font():
    ticks = ("setFont", "ZapfDingbats", 11), ("drawString", 60, 600, "✔"), ("setFont", "Helvetica", 11), None
    assert read("pdf", drawn(*ticks, text="Exclusive")).text in ("✓ Exclusive\n", "✔ Exclusive\n")


def test_attachments_are_read_and_cited_by_name_and_page():
    def attach(writer):
        writer.add_attachment("lease.pdf", pdf(lines("Cover of the lease."), lines(f"8.1 {LAW}")))
        writer.add_attachment("plan.dwg", b"a drawing")

    data = rewritten(pdf(lines("1. This is a portfolio.")), attach)
    citation, extraction = cited(opened("pdf", data), "Nevada"), read("pdf", data)
    assert (citation.pincite, citation.boxes) == ("§8.1, attachment lease.pdf, p. 2", ())
    assert extraction.unread_pages == (1,)
    assert extraction.notes[0].startswith("attachment plan.dwg: not read: unsupported")


def test_an_xfa_form_gives_its_entries_and_counts_as_partly_unread():
    def add(writer):
        stream = DecodedStreamObject()
        stream.set_data(
            b'<xdp:xdp xmlns:xdp="urn:xdp"><template><subform><draw><value><text>Order form</text></value></draw>'
            b'<field name="f"><caption><value><text>Fee:</text></value></caption></field></subform></template>'
            b"<datasets><data><form><f>$700</f></form></data></datasets></xdp:xdp>"
        )
        form = {NameObject("/XFA"): writer._add_object(stream), NameObject("/Fields"): ArrayObject()}
        writer.root_object[NameObject("/AcroForm")] = DictionaryObject(form)

    extraction = read("pdf", rewritten(pdf(lines("Please wait.")), add))
    assert (extraction.text, extraction.unread_pages) == ("Please wait.\n\nOrder form\n\nFee: $700\n", (1,))


def test_right_to_left_text_comes_in_reading_order():
    """Latin letters stand in for the glyphs, as they are drawn from left to right."""
    hebrew = dict(zip(b"abcdefghij", map(ord, "שלםימתוךבח"), strict=True))
    text = read("pdf", mapped(drawn(text=".cded 30 hgfi (XY Z) 5,000 cbad"), hebrew)).text
    assert text == "ישלם 5,000 (XY Z) בתוך 30 ימים.\n"


def scanned_with(*steps):
    def draw(canvas):
        scan(pdf(lines(*PROSE)))(canvas)
        text = canvas.beginText(72, 100)
        for name, *arguments in steps:
            getattr(text, name)(*arguments)
        canvas.drawText(text)

    return pdf(draw)


UNREADABLE = {
    "legend": lambda: scanned_with(
        ("textLines", "This copy is for the use of the person who is named in the log.\n" * 5)
    ),
    "anchor": lambda: scanned_with(("setTextRenderMode", 3), ("textOut", "/sign/")),
    "shifted": lambda: mapped(pdf(lines(*PROSE)), {code: code + 3 for code in range(65, 123)}),
    "hole": lambda: mapped(pdf(lines(*PROSE)), {ord("w"): 0}),
}


@needs_ocr
@pytest.mark.parametrize("fault", UNREADABLE)
def test_ocr_reads_what_the_text_layer_does_not_give(fault):
    extraction = read("pdf", UNREADABLE[fault]())
    assert " ".join(extraction.text.split()).startswith(" ".join(PROSE))
    assert (extraction.unread_pages, extraction.notes[-1]) == (
        (),
        "page 1: read by OCR: check figures against the page",
    )


@pytest.mark.parametrize("fault", UNREADABLE)
def test_without_ocr_such_a_page_is_unread(fault, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert read("pdf", UNREADABLE[fault]()).unread_pages == (1,)


@pytest.mark.parametrize("under", [False, True])
def test_the_layer_of_an_earlier_ocr_is_trusted(under, monkeypatch):
    monkeypatch.setenv("PATH", "")

    def draw(canvas):
        text = canvas.beginText(72, 680)
        text.setTextRenderMode(0 if under else 3)
        text.setLeading(14)
        text.textLines(PROSE)
        steps = [lambda: scan(pdf(lines(*PROSE)))(canvas), lambda: canvas.drawText(text)]
        for step in reversed(steps) if under else steps:
            step()

    extraction = read("pdf", pdf(draw))
    assert (extraction.text, extraction.notes) == (FLOWING, ())


def test_crosses_in_place_of_a_figure_are_not_noise(monkeypatch):
    monkeypatch.setenv("PATH", "")
    line = "XXXXXXXXXXXXXXXXXXXXXX of all sales, excluding"
    assert read("pdf", drawn(text=line)).text == line + "\n"


def test_a_blank_scan_is_not_unread():
    assert read("pdf", pdf(lines(LAW), scan(pdf([])))).unread_pages == ()
