from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.pipeline.retrieval.links import linked_spans
from pincite.pipeline.structure.references import cited_numbers
from tests.samples import CONTRACT, document

SAMPLE = document(CONTRACT.read_text("utf-8"))
PIECES = [
    "1.",
    "1.1 ",
    "(a) ",
    "(i) ",
    "\n",
    "\n\n",
    " ",
    ". ",
    ": ",
    "; ",
    "Term",
    "shall",
    "第三条",
    "。",
    "x" * 700,
    '"A" means',
]


def cited(doc, words):
    start = doc.text.index(words)
    return doc.cite(start, start + len(words))


@given(st.text() | st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_passages_cover_any_text_once_and_in_order(text):
    doc = document(text)
    assert all(a.end <= b.start for a, b in pairwise(doc.passages))
    assert "".join("".join(text[p.start : p.end].split()) for p in doc.passages) == "".join(text.split())
    assert all(0 <= each.start < each.end <= len(text) for each in [*doc.clauses, *doc.definitions.values()])


@pytest.mark.parametrize(
    "sentences",
    [
        ["Acme Inc. shall pay $1.50 to Dr. J. Smith under Sec. 4.", "The rest is waived."],
        ["The fee is due\nin full on signing.", "No refund is given."],
        ["甲方应当付款。", "乙方应当交货！"],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    doc = document(" ".join(sentences).replace("。 ", "。"))
    assert [doc.text[s.start : s.end] for s in doc.sentences] == sentences


def test_a_citation_names_its_clause_and_heading():
    citation = cited(SAMPLE, "becomes insolvent")
    assert (citation.clause, citation.heading) == ("4.2(b)", "Term and Termination")
    assert citation.pincite == f"§4.2(b), line {SAMPLE.text[: citation.start].count(chr(10)) + 1}"


def test_an_item_keeps_the_words_that_govern_it():
    (lead,) = SAMPLE.passage_at(SAMPLE.text.index("becomes insolvent")).leads
    assert SAMPLE.words(*lead).endswith("if the other party:")


def test_i_is_a_letter_after_h_and_a_numeral_under_a():
    items = "".join(f"({letter}) Item {letter} is sold.\n\n" for letter in "bcdefghi")
    doc = document(f"1.1 Goods are these:\n\n(a) Flour, being:\n\n(i) rye; and\n\n(ii) wheat.\n\n{items}")
    assert [cited(doc, words).clause for words in ("rye", "wheat", "Item i")] == ["1.1(a)(i)", "1.1(a)(ii)", "1.1(i)"]


def test_a_sentence_that_opens_with_a_reference_starts_no_clause():
    doc = document("8.4 Exceptions. Fraud is never capped. Section 8.1 (Liability Caps) does not apply to fees.")
    assert cited(doc, "apply to fees").clause == "8.4"


def test_chinese_clauses_are_numbered():
    doc = document("第二条 价款\n\n价款为七十万元。\n\n第三条 违约责任\n\n（一）逾期付款的，应支付违约金。\n")
    assert cited(doc, "逾期付款").clause == "第三条（一）"


def test_title_parties_and_date():
    front = SAMPLE.front_matter
    assert (front.title.text, front.date.text) == ("Supply Agreement", "3 March 2025")
    assert [party.text for party in front.parties] == ["Harrowgate Mills Ltd", "Quillon Bakeries Inc."]


def test_a_definition_beats_a_pointer_and_takes_in_its_list():
    doc = document(
        '1.1 "Losses" has the meaning given in Section 9.\n\n9. Indemnity. "Losses" means:\n\n(a) fines; and\n\n'
        '(b) costs.\n\n10. Acme (the "Seller") shall stamp each page "Draft".'
    )
    assert set(doc.definitions) == {"Losses", "Seller"}
    losses = doc.definitions["Losses"]
    assert doc.words(losses.start, losses.end) == '"Losses" means: (a) fines; and (b) costs.'


def test_references_to_other_instruments_are_not_ones_own():
    text = "See Sections 2.1 and 4(b), Exhibit A, 第三条 and Section 409 of the Code."
    assert list(cited_numbers(text, own_only=True)) == ["2.1", "4(b)", "Exhibit A", "第三条"]


@pytest.mark.parametrize(("words", "brought"), [("Subject to Section 5.2", "fraud"), ("ten Business Days", "Saturday")])
def test_a_passage_links_to_what_it_leans_on(words, brought):
    passage = SAMPLE.passage_at(SAMPLE.text.index(words))
    (span,) = linked_spans(SAMPLE, passage.start, passage.end)
    assert brought in SAMPLE.text[span.start : span.end]
