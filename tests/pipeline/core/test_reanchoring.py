from dataclasses import replace

from pincite.pipeline import Answer, Span
from pincite.pipeline.core.answer import Entry
from pincite.pipeline.core.reanchoring import reanchored
from tests.samples import document

BEFORE = document("The rent is $900. No pets.")
RENT, PETS = BEFORE.cite(0, 17), BEFORE.cite(18, 26)
ANSWER = Answer(
    status="answered",
    answer="$900",
    citations=(RENT,),
    ledger=(Entry(1, "finding", "Rent?", "$900", (RENT,)),),
    nearest=(PETS,),
    retrieved=(Span("sample.txt", 0, 17),),
)


def test_nested_citations_move_with_their_words():
    after = document("Lease. The rent is $900.")
    moved = reanchored(ANSWER, lambda name: after)
    assert moved.citations == moved.ledger[0].citations == (after.cite(7, 24),)
    assert (moved.status, moved.nearest, moved.retrieved) == ("answered", (), ())
    assert reanchored(ANSWER, lambda name: BEFORE) == ANSWER


def test_an_answer_whose_words_are_gone_keeps_no_offsets_and_needs_review():
    lost = reanchored(ANSWER, lambda name: document("The rent is $950. No pets."))
    assert (lost.status, lost.answer, lost.citations, lost.ledger[0].citations) == ("needs_review", None, (), ())
    assert '"The rent is $900."' in lost.warnings[0]


def test_a_corrected_clause_number_keeps_the_spans_that_were_read():
    stored = replace(ANSWER, citations=tuple(replace(each, clause="c(7)") for each in ANSWER.citations))
    assert reanchored(stored, lambda name: BEFORE) == ANSWER
