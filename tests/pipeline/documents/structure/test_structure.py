from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pincite.pipeline.documents.document import find_quote
from pincite.pipeline.documents.parties import parties_of
from pincite.pipeline.documents.structure.references import cited_numbers
from pincite.pipeline.retrieval.links import linked_spans
from tests.samples import CONTRACT, cited, document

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
        ["It is Rs. 5,000 excl. GST under Cal. Civ. Code § 1542.", "See 12 F. Supp. 2d 9 and Tex. Bus. Code."],
        ["It is made by Acme Mfg. Company in Pa.", "The rest is waived."],
        ["It insures each load.¹", "It is capped.[2]", "The rest is waived."],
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


def test_capitals_long_after_between_are_no_party():
    text = 'The Terms end as between you and us, but this part and the one called "Fees and What Happens" stay.'
    assert document(text).front_matter.parties == ()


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


BODY = "1. Term. It lasts a year.\n\n2. Fees. They are due at once. They exclude tax.\n\n"
ESCROW = (
    "ESCROW AGREEMENT\n\nThis Escrow Agreement is made between Acme Inc. and Cedar Bank Ltd.\n\n"
    "1. Deposit. Acme deposits the code.\n\n2. Release. What Section 1 covers is released HERE."
)


@pytest.mark.parametrize(
    ("text", "clause"),
    [
        ("5.1 The Buyer shall:\n\n5.1.1 pay; and\n\n5.1.2 keep HERE records.", "5.1.2"),
        ("5.1 The Buyer shall: 5.1.1 pay; and 5.1.2 keep HERE records.", "5.1.2"),
        ("3.1 Acme shall ship.\n\n3.2 eBay shall pay HERE.", "3.2"),
        ("1.2 The stock is split.\n\n2.5 million shares go HERE.", "1.2"),
        ("1.99 A term is a year.\n\n1.100 A territory is HERE.", "1.100"),
        ("2.1 Fees are due.\n\n2.1A More fees are due HERE.", "2.1A"),
        ("4. Fees\n\n(a) Rates\n\n1. Days cost more.\n\n2. Nights cost HERE.\n\n(b) Tax is due.", "4(a)(2)"),
        ("4. Fees\n\n(a) Rates\n\n1. Days cost more.\n\n2. Nights cost less.\n\n(b) Tax is HERE.", "4(b)"),
        ("1. Acme makes flour.\n\n2. Birch bakes.\n\n1. Term\n\nIt is HERE.\n\n2. Fees\n\n3. Law", "1"),
        (BODY + "Schedule 1 - Service levels\n\n1. Uptime is HERE.", "Schedule 1, 1"),
        (BODY + "EXHIBIT A\n\nPart B Fees\n\n1. The fee is HERE." + " It is long." * 99, "Exhibit A, Part B, 1"),
        ("9. Notices go to this address.\n\nJ. Smith, General Counsel\n\nThey take effect HERE.", "9"),
        (BODY + "These are attached:\n\nSchedule 1 - Service levels\n\nSchedule 2 - Price list\n\n3. It is HERE.", "3"),
        ("1.3 Overtime is paid at the rate of\n1.5 times the wage.\nIt is paid HERE.", "1.3"),
        ("A. Acme mills.\n\nB. Birch bakes.\n\n1. It lasts HERE.\n\n2. It ends.\n\nC. Smith, Director", "1"),
        ("2. General Clauses\n2.1 The fee is due HERE.", "2.1"),
        ("2. Scope\n\nPart B Drugs are excluded.\n\n3. Fees are due HERE.", "3"),
        ("4.2 It is paid under Section\n7.3. Nothing else is due HERE.", "4.2"),
        ("ARTICLE TWO\nFEES\n\nThey are due.\n\nARTICLE THREE\nTERM\n\nIt ends HERE.", "Article THREE"),
        ("Article Twenty-One. Term\n\n21.1 It starts.\n\n(a) It ends HERE.", "21.1(a)"),
        ("FIRST: The name is Acme.\n\nSECOND: The office is HERE.", "SECOND"),
        ("4. Sums are applied so.\n\nFirst: to costs.\n\nSecond: to interest HERE.", "4"),
        ("4. Fees are due.\n\nArticle Two of the Charter applies HERE.", "4"),
        ("1.2 The fee is due.\n\n2\n\n1.3 Interest runs HERE.", "1.3"),
        ("1.2 The fee is due.\n- 7 -\n1.3 Interest runs HERE.", "1.3"),
        ("16. General\n\nN. Notices go by post.\n\n0. Others may be served.\n\nP. Waivers are HERE.", "16(P)"),
        ("2. Duties\n\n(k) Flour is dry.\n\n(1) Rye is HERE.\n\n(m) Oats are cut.", "2(l)"),
        ("2. Duties\n\n(k) It is so.\n\n(1) Rye is HERE.\n\n(2) Oats are cut.\n\n(l) It ends.", "2(k)(1)"),
        ("1. Law. It is under Del. Code Ann. tit. 2. HERE it applies.", "1"),
        ("1. Law. It is under Del. Code Ann. tit.\n2. HERE it applies.", "1"),
        (BODY + "SCHEDULE A – Goods\nRye flour\nOat flour\nSCHEDULE B – Targets\nThey are HERE.", "Schedule B"),
        (BODY + "SCHEDULE A - Goods " + "Rye Flour " * 12 + "SCHEDULE B - Targets They are HERE.", "Schedule B"),
        ("We agree on these terms:\n\n1) Duties\n\nAcme acts.\n\na. It ships.\n\n2) Term\n\nIt is HERE.", "(2)"),
        ("4. Acme shall:\n\n(a) ship the goods.\n\nThey go HERE.\n\n(b) insure them.", "4(a)"),
        ("4. Acme shall:\n\n(a) ship; and\n\n(b) insure them.\n\nBoth are done HERE.", "4"),
        ("I. TERMS\n\n1.1 Goods are flour.\n\n2. FEES\n\nThey are HERE.", "2"),
        ("3.5 The team is:\n1. Dr Ann Lee\n2. Dr HERE Roe\n3.6 Acme pays them.", "3.5(2)"),
        (BODY + "EXHIBIT A\n\nRye costs $5.\n\n" + ESCROW, "ESCROW AGREEMENT, 2"),
        (BODY + "EXHIBIT A\n\n" + ESCROW, "Exhibit A, 2"),
        (BODY + "In witness whereof they sign.\n\n" + ESCROW, "ESCROW AGREEMENT, 2"),
        (BODY + ESCROW.replace("HERE", "") + "\n\nEXHIBIT A\n\nIt is HERE.", "ESCROW AGREEMENT, Exhibit A"),
        (BODY + "Entire Agreement\n\nThis Agreement is made between Acme and Birch alone.\n\n3. It is HERE.", "3"),
        ("3. Fees\n\nRate | Work\n1.5 | Overtime\n2.0 | Holidays\n\nRates exclude HERE tax.", "3"),
    ],
)
def test_words_are_cited_under_the_number_that_a_lawyer_would_give(text, clause):
    assert cited(document(text), "HERE").clause == clause


def test_a_reference_in_a_second_agreement_means_its_own_clause():
    doc = document(BODY + ESCROW)
    (span,) = linked_spans(doc, doc.text.index("What"), len(doc.text))
    assert doc.words(span.start, span.end) == "1. Deposit. Acme deposits the code."
    assert doc.numbered["1"].heading == "Term"


def test_a_quote_is_found_as_whole_words_where_it_can_be():
    assert find_quote("Cure is 130 days. Notice is 30 Days.", "30 days") == (28, 35)


def test_a_reference_in_words_finds_its_article():
    doc = document(
        "Article One\nFees\n\nThey are due.\n\nArticle Two\nTerm\n\nARTICLE ONE survives, as does Article One."
    )
    assert {doc.numbered[number].heading for number in cited_numbers(doc.text[-50:])} == {"Fees"}


@pytest.mark.parametrize(
    ("openings", "numbers"),
    [
        (["1.1 Term.", "1.2 Fees.", "7 1.3 Law.", "l.4 Notice.", "1,5 End."], ["1.1", "1.2", "1.3", "1.4", "1.5"]),
        (["1.1 Term.", "1,5 Million"], ["1.1"]),
        (["First:", "Second:"], ["First", "Second"]),
        (["1. Steps.", "First:", "Second:"], ["1"]),
        (["FIRST -", "SECOND:\n\n(a)"], ["FIRST", "SECOND", "SECOND(a)"]),
        (["ARTICLE THE FIRST\n\n", "SECOND ARTICLE\n\n"], ["Article FIRST", "Second Article"]),
        (
            ["1. Term.", "2. Fees.", "THE FIRST SCHEDULE\n\n", "SCHEDULE TWO\n\n"],
            ["1", "2", "First Schedule", "Schedule TWO"],
        ),
    ],
)
def test_numbers_that_are_smudged_or_spelled_out(openings, numbers):
    text = "\n\n".join(f"{opening} The Tenant shall pay." for opening in openings)
    assert [clause.number for clause in document(text).clauses] == numbers


def test_a_numbered_list_ends_where_the_contracts_own_numbers_go_on():
    text = "3.5 The team consists of these people:\n\n1. Ann Lee, a chemist.\n\n3.6 The Buyer pays for all freight."
    assert [bool(passage.leads) for passage in document(text).passages] == [False, True, False]


@pytest.mark.parametrize(
    "top",
    [
        "LICENCE AGREEMENT BETWEEN ALDER UNIVERSITY & BRILL, INC.\n\nThis Licence Agreement is entered into between"
        ' Alder University ("Licensor") and Brill, Inc. ("Company").',
        'SUPPLY AGREEMENT BETWEEN: ALDER INC. 2 Quay Road, Port Vila. Vanuatu ("Licensor") AND: BRILL LIMITED Unit 5,'
        ' Kowloon ("Company").',
    ],
)
def test_a_cover_or_an_address_hides_neither_party(top):
    assert [(each.name[:5].lower(), each.role) for each in parties_of(document(top))] == [
        ("alder", "Licensor"),
        ("brill", "Company"),
    ]


def test_a_party_ends_with_its_legal_form():
    top = "This Agreement is between Alder Ltd. of Leeds, England and Bank of Brill, Inc."
    assert document(top).front_matter.parties[0].text == "Alder Ltd."


def test_a_heading_that_runs_into_its_first_section_hides_neither_number():
    text = "1. GOODS 1.1 Flour is sold. Send to York 2. Price and Payment 2.1 Bills fall due. See 3 Schedule 3.1 Too."
    assert [(each.number, each.heading) for each in document(text).clauses] == [
        ("1", "GOODS"),
        ("1.1", ""),
        ("2", "Price and Payment"),
        ("2.1", ""),
    ]


def test_a_page_header_that_runs_into_a_clause_does_not_hide_its_number():
    tops = "1.1 Flour is sold.", "Rye is too.", "1.2 Bills fall due.", "1.3 Risk passes.", "EXHIBIT A\n\nOats are free."
    doc = document("".join(f"\n\n{page}\n\nMay 3, 2021 {top}" for page, top in enumerate(tops, 1)))
    assert [cited(doc, each).clause for each in ("Rye", "Bills", "Risk", "Oats")] == ["1.1", "1.2", "1.3", "Exhibit A"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("14.1 The Buyer shall pay.", ["14.1"]),
        ("14.1 The Buyer shall pay.\n\n18.3 The Seller shall deliver.", ["14.1", "18.3"]),
        ("EXTRACT\n14.1 The Buyer shall pay.\n14.2 The Seller shall deliver.", ["14.1", "14.2"]),
        ("14. The Buyer shall pay.\n15. The Seller shall deliver.", ["14", "15"]),
        ("14.30 Meeting with the Buyer, who shall sign.\n\n1. The Buyer shall pay.", ["1"]),
    ],
)
def test_an_extract_keeps_its_first_clause_number(text, numbers):
    assert [each.number for each in document(text).clauses] == numbers


def test_a_roman_list_within_a_sentence_leaves_its_lettered_item_open():
    doc = document(
        "5. Covenants. The Bank agrees as follows:\n\n(a) It shall keep books.\n\n"
        "(b) It shall furnish: (i) its accounts, and (ii) its reports; and\n(iii) other papers.\n\n"
        "(c) It shall pay its taxes."
    )
    assert [each.number for each in doc.clauses] == ["5", "5(a)", "5(b)", "5(b)(iii)", "5(c)"]


def test_a_reference_at_which_a_long_sentence_is_cut_opens_no_clause():
    long = f"The statement was true {'and whole ' * 80}under Rule 424(b) or (c) when it was filed {'and read ' * 40}."
    doc = document(f"4. Warranties. The Bank warrants that:\n\n(a) {long}\n\n(b) It is solvent.")
    assert any(doc.text.startswith("(c)", each.start) for each in doc.sentences)
    assert [each.number for each in doc.clauses] == ["4", "4(a)", "4(b)"]


@pytest.mark.parametrize("typed", ["Section 5.l", "5.I."])
def test_a_first_section_is_found_with_a_letter_typed_for_its_one(typed):
    doc = document(f"5. Agent. The Agent is licensed.\n\n{typed} Covenants. The Bank shall keep books.")
    assert cited(doc, "keep books").clause == "5.1"
