from types import SimpleNamespace

import pytest

from pincite.pipeline import Answer, Citation, Playbook
from pincite.pipeline.core.evidence import Evidence, Finding
from pincite.pipeline.playbooks.flags import flag_for
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.term_facts import with_end_worked_out
from pincite.pipeline.playbooks.value_extraction import facts_of_the_term, read_value
from pincite.pipeline.playbooks.values import typed
from pincite.pipeline.review.decision_input import DecisionInput
from pincite.pipeline.teaching.training_data import from_decisions
from tests.samples import document

COMMERCIAL = Playbook.load("commercial")
SILENT = SimpleNamespace(extract=lambda passages, question: [None])


def read_by_code(item, text):
    doc = document(text)
    found = read_value(item, Finding("answered", (Evidence(doc, doc.passages[0]),)), SILENT)
    value = item.value_of(Answer(answer=found.answer, reason=found.reason))
    return value and value.text


@pytest.mark.parametrize(
    ("law", "value"),
    [
        ("the laws of England and Wales", "England and Wales"),
        ("the laws of the State of Ohio, without regard to Ohio law on conflicts", "Ohio"),
        ("English law, and the laws of France shall not apply", None),
        ("New York law, although Seller is organized under the laws of Delaware", None),
        ("the laws of Trinidad and Tobago", None),
        ("the laws of St. Lucia", None),
    ],
)
def test_code_names_a_governing_law_only_where_there_is_no_doubt(law, value):
    assert read_by_code(COMMERCIAL.item("Governing Law"), f"It is governed by {law}.") == value


def test_not_every_question_on_law_asks_which():
    item = Item(title="Cost", question="Which party bears the cost of a change in law?", type="text")
    assert read_by_code(item, "The Buyer bears the cost of a change in the laws of Scotland.") is None


@pytest.mark.parametrize(
    ("rest", "value"),
    [
        ("for two years", "2022-02-28"),
        ("for two years from that date", "2022-02-28"),
        ("until terminated, with a minimum term of two years", None),
        ("until two years after Final Acceptance", None),
        ("for one year and thereafter from year to year", None),
    ],
)
def test_an_end_is_worked_out_only_for_a_fixed_term(rest, value):
    text = f"The term commences on 1 March 2020 and continues {rest}."
    doc = document(text)
    facts = facts_of_the_term(Evidence(doc, doc.passages[0]))
    end = COMMERCIAL.item("Expiration Date").value_of(with_end_worked_out(Answer(status="answered", terms=facts), {}))
    assert (end and end.text) == value


@pytest.mark.parametrize(
    "said", ["Change in law", "Compliance with laws in Germany", "Applicable law", "the law in force at the Site"]
)
def test_other_words_on_law_stay_whole(said):
    assert typed("text", said).text == said


@pytest.mark.parametrize("rule", [{"none_of": "France"}, {"one_of": "France"}])
def test_a_nationality_is_neither_passed_nor_failed_against_a_list_of_places(rule):
    item = Item(title="Law", question="Which law governs?", type="text", rule=rule)
    assert flag_for(item, "answered", typed("text", "French law")).level == "check"


def test_decisions_on_a_clause_that_was_denied():
    item, doc = COMMERCIAL.item("Non-Compete"), document("Both may compete. Supplier shall not compete in Ohio.")
    denied = Answer(status="answered", answer="No", citations=(Citation(doc.name, 0, 17, doc.text[:17]),))
    added = DecisionInput("missed", "Ann", passages=["shall not compete"]).on(item, denied, {doc.name: doc})
    assert (added.answer, [each.quote for each in added.citations]) == ("Yes", ["shall not compete"])
    accepted = DecisionInput("accept", "Ann").on(item, denied, {doc.name: doc})
    (taught,) = from_decisions([added, accepted], {doc.name: doc}, COMMERCIAL)
    assert taught.truths[item.key].label is None


def test_a_list_keeps_a_third_choice_and_questions_above_its_header(tmp_path):
    (tmp_path / "a.csv").write_text("question,choices\nMay it assign?,Yes|No|With consent\nIs it so?,yes|no|unknown")
    assert [item.choices for item in Playbook.load("a.csv").items] == [("Yes", "No", "With consent"), ()]
    (tmp_path / "a.txt").write_text("Our list\nWho pays?\nQuestions:\nWho ships?")
    assert [item.title for item in Playbook.load("a.txt").items] == ["Who pays?", "Who ships?"]
