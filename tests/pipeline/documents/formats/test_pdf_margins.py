"""What stands around a PDF's text, or was typed into it afterwards."""

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from tests.pipeline.documents.formats.test_pdf_as_seen import FLOWING, PROSE
from tests.samples import cited, lines, opened, pdf, read


def width(text):
    return stringWidth(text, "Helvetica", 11)


def with_small(page, small, *steps):
    def draw(canvas):
        for x, y, text in page:
            canvas.drawString(x, y, text)
        canvas.setFont("Helvetica", 8)
        for x, y, text in small:
            canvas.drawString(x, y, text)
        for name, *arguments in steps:
            getattr(canvas, name)(*arguments)

    return draw


@pytest.mark.parametrize("rise", [0, 2, 6])
@pytest.mark.parametrize("blank", ["_", "."])
def test_values_typed_over_blanks_stand_in_their_sentence(blank, rise):
    form = f"On {blank * 24}, the Buyer pays ${blank * 18} for {blank * 12} tons, and {blank * 9} more."
    starts = [72 + width(form[: form.index(word) + len(word)]) + 2 for word in ("On ", "$", "for ")]
    values = [(x, 600 + rise, text) for x, text in zip(starts, ("May 4, 2027", "1,900.50", "12"), strict=True)]
    text = read("pdf", pdf(with_small([(72, 600, form)], values[::-1]))).text
    assert text == f"On May 4, 2027, the Buyer pays $1,900.50 for 12 tons, and {blank * 9} more.\n"


def test_a_value_on_a_drawn_line_stands_in_its_sentence():
    left = 72 + width("Notice is given ")
    page = [(72, 600, "Notice is given"), (left + 83, 600, "days ahead."), (72, 570, "Rent is due monthly.")]
    text = read("pdf", pdf(with_small(page, [(left + 30, 604, "45")], ("line", left, 598, left + 80, 598)))).text
    assert text.startswith("Notice is given 45 days ahead.\n")


def test_the_line_above_a_blank_is_no_value():
    page = [(72, 600, "Signed for the Buyer"), (72, 588, "By: ______________")]
    assert read("pdf", pdf(page)).text.split() == ["Signed", "for", "the", "Buyer", "By:", "_" * 14]


@pytest.mark.parametrize("gap", ["", " "])
@pytest.mark.parametrize("rule", [[], [("line", 72, 100, 216, 100)]])
def test_a_footnote_follows_the_body_and_has_no_clause(rule, gap):
    def first(canvas):
        text = canvas.beginText(72, 146)
        for words, size, rise in (
            (f"3. The glass is insured.{gap}", 11, 0),
            ("1", 7, 4),
            (" The Tenant shall not", 11, 0),
        ):
            text.setFont("Helvetica", size)
            text.setRise(rise)
            text.textOut(words)
        canvas.drawText(text)
        notes = [(72, 90, "1 The glass was new in May, and"), (72, 80, "has no cracks.")]
        with_small([], notes, *rule)(canvas)

    doc = opened("pdf", pdf(first, lines("keep a dog in the building.")))
    assert "insured.¹ The Tenant shall not keep a dog in the building." in doc.text
    assert doc.text.endswith("\n¹ The glass was new in May, and has no cracks.\n")
    assert cited(doc, "no cracks").pincite == "p. 1"


def test_small_print_at_the_foot_of_a_form_is_no_footnote():
    small = lines("1. Prices exclude tax and are due on delivery.", "2. Goods are not taken back.", top=90)
    doc = opened("pdf", pdf(with_small(lines("Order form for rye flour."), small, ("line", 72, 104, 216, 104))))
    assert cited(doc, "taken back").clause == "2"


@pytest.mark.parametrize(
    ("label", "note"),
    [
        ("Commented [JL2R1]:", "comments are not read"),
        ("Kommentiert [JL2]:", "comments are not read"),
        ("Deleted:", "it has tracked changes, and is read as if all were accepted"),
    ],
)
def test_words_balloons_are_left_out(label, note):
    balloon = [(470, 666, f"{label} ten"), (470, 657, "days is too short")]
    extraction = read("pdf", pdf(with_small(lines(*PROSE), balloon)))
    assert (extraction.text, extraction.notes) == (FLOWING, (f"page 1: {note}",))
    assert extraction.tracked_changes == (label == "Deleted:")


def test_a_line_of_the_text_that_opens_like_a_balloon_stays():
    assert "Deleted: clause 9" in read("pdf", pdf(lines(*PROSE, "Deleted: clause 9"))).text


@pytest.mark.parametrize(("x", "number_in_the_margin"), [(60, False), (60, True), (490, False)])
def test_a_heading_in_the_margin_opens_its_clause(x, number_in_the_margin):
    page = []
    for number, top, heading, body in ((1, 680, ["Paying", "the Rent"], PROSE[:3]), (2, 620, ["Upkeep"], PROSE[3:])):
        body = [body[0].split(". ", 2)[2], *body[1:]]
        numbered = heading if number_in_the_margin else body
        numbered[0] = f"{number}. {numbered[0]}"
        page += lines(*heading, x=x, top=top) + lines(*body, x=160, top=top)
    doc = opened("pdf", pdf(page))
    found = [cited(doc, words) for words in ("rent to the Landlord on the first day", "good repair")]
    assert [(each.clause, each.heading) for each in found] == [("1", "Paying the Rent"), ("2", "Upkeep")]


@pytest.mark.parametrize(
    "more", [[], ["A director may leave on notice of termi-", "nation, and the termination is final."]]
)
def test_a_hyphen_that_changes_the_sense_stays(more):
    page = lines("If a page is changed, each of the parties shall re-", "sign the lease and re-", "lease the rooms.")
    text = read("pdf", pdf(page + lines(*more, top=600))).text
    assert "re-sign the lease and re-lease" in text
    assert ("notice of termination" in text) == bool(more)
