"""A small reader cites what may change a clause, and never says what is in force."""

import pytest

from tests.samples import agreement

PARTIES = "Gable Works LLC", "Hythe Labs Inc."
BASE = agreement("Services Agreement", *PARTIES, "Iowa", "3.1 The monthly fee is $8,000.")
FEE = "What is the monthly fee now?"
SWAP = 'In Section 3.1, "$8,000" is replaced with "$9,500"'


def paper(title, text, day="9 June 2024", parties=PARTIES):
    opening = f"This is made on {day} between {parties[0]} and {parties[1]} It relates to the Services Agreement."
    return f"{title}\n\n{opening}\n\n{text}"


@pytest.fixture(autouse=True)
def _reading_the_old_figure(reader):
    reader.says("Sentences: {fee is $8,000}\nAnswer: $8,000")


@pytest.mark.parametrize(
    ("title", "change", "question"),
    [
        ("Amendment", "The monthly fee is reduced by $1,000 for March 2024 only.", FEE),
        ("Amendment", f"{SWAP} with effect from 1 January 2031.", "What is the monthly fee today?"),
        ("Amendment", f"{SWAP}.", "The monthly fee was originally lower. What is it now?"),
        ("Amendment", "Section 3.1 is deleted.", FEE),
        ("Letter Agreement", "From July the monthly fee is $9,500.", FEE),
    ],
)
def test_the_clause_is_cited_with_its_change_and_no_value_is_given(shelve, library, reader, title, change, question):
    shelve({"base.txt": BASE, "later.txt": paper(title, change)})
    answer = library.ask(question)
    quotes = [each.quote for each in answer.citations]
    assert (answer.status, "later.txt" in answer.reason, reader.prompts) == ("needs_review", True, [])
    assert quotes.index("3.1 The monthly fee is $8,000.") < quotes.index(change)


def test_later_papers_are_cited_by_date(shelve, library):
    days = {"a.txt": "1 May 2026", "b.txt": "1 May 2025"}
    shelve({"base.txt": BASE} | {name: paper("Amendment", f"{SWAP}.", day) for name, day in days.items()})
    cited = dict.fromkeys(each.document for each in library.ask(FEE).citations)
    assert list(cited) == ["base.txt", "b.txt", "a.txt"]


def test_an_amendment_that_a_filter_leaves_out_is_named(shelve, library):
    shelve({"base.txt": BASE, "later.txt": paper("Amendment", "Section 3.1 is deleted.")})
    answer = library.ask(FEE, documents=["base.txt"])
    assert (answer.answer, answer.warnings) == ("$8,000", ("later.txt amends base.txt, but the filters leave it out",))


@pytest.mark.parametrize("change", ["A supplementary approval adds $120,000.", f"{SWAP}."])
def test_a_change_within_the_document_stops_the_answer(shelve, library, change):
    filler = "Each party shall act in good faith and keep proper records of its work.\n\n" * 40
    shelve({"a.txt": f"{BASE}\n\n4. Records\n\n{filler}{change}"})
    answer = library.ask(FEE)
    assert (answer.status, change in [each.quote for each in answer.citations]) == ("needs_review", True)


@pytest.mark.parametrize("limit", [" with effect from 1 January 2031", " if the merger closes", ""])
def test_a_reviews_cell_is_left_for_review_too(shelve, library, limit):
    change = f'In Section 2, "Iowa" is replaced with "Utah"{limit}.'
    shelve({"base.txt": BASE, "later.txt": paper("Amendment", change)})
    (row,) = library.review("commercial", items=["Governing Law"], first_pass=True).rows
    assert (row.cells[0].status, [each.document for each in row.cells[0].citations]) == (
        "needs_review",
        ["later.txt", "base.txt"],
    )
