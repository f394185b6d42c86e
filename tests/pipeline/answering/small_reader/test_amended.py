"""Amendments, on the real checker. The reader is scripted to copy the passage's figure."""

import pytest

from pincite.pipeline.quantities import find_quantities
from tests.samples import agreement

PARTIES = "Gable Works LLC", "Hythe Labs Inc."
FEE = "What is the set-up fee?"
FILLER = "Each party shall act in good faith and keep proper records of its work.\n\n" * 20


def base(*clauses):
    return agreement("Services Agreement", *PARTIES, "Iowa", FILLER.join(f"{clause}\n\n" for clause in clauses))


def amendment(title, text, parties=PARTIES):
    return f"{title}\n\nThis Amendment to the Services Agreement is between {parties[0]} and {parties[1]}.\n\n{text}"


@pytest.fixture(autouse=True)
def _copying_figures(reader):
    def script(sentences, question):
        wanted = set(question.partition("?")[0].lower().split())
        shared = {n: len(wanted & set(text.lower().split())) for n, text in sentences.items() if find_quantities(text)}
        number = max(shared, key=shared.get, default=None)
        if number is None or shared[number] < 3:
            return "Sentences: none"
        return f"Sentences: {number}\nAnswer: {find_quantities(sentences[number])[-1].quantity}"

    reader.script = script


@pytest.mark.parametrize("mode", ["rag", "window", "staged", "auto"])
def test_an_amendment_wins_in_every_mode_though_it_shares_no_word_with_the_question(shelve, library, mode):
    change = amendment("Amendment No. 1", 'In Section 3.1, "$8,000" is replaced with "$9,500".')
    shelve({"base.txt": base("3.1 The set-up fee is $8,000."), "later.txt": change})
    answer = library.ask(f"In base.txt: {FEE}", mode=mode)
    assert answer.answer == "$9,500"
    assert [(each.document, each.superseded) for each in answer.citations] == [("later.txt", False), ("base.txt", True)]


@pytest.mark.parametrize(
    ("later", "status", "words"),
    [
        ([amendment("Amendment", "Section 3.1 is deleted.")], "answered", "§3.1 deleted"),
        ([amendment("Amendment", "Section 3.1 is deleted.", ("Alder Inc.", "Brill LLC"))], "answered", "$8,000"),
        ([amendment("Amendment", "Section 2 is deleted.")], "answered", "$8,000"),
        (
            [amendment(f"Amendment No. {n}", f"Section 3.1 now reads: The set-up fee is ${n}00.") for n in (2, 1)],
            "answered",
            "$200",
        ),
        ([amendment("Amendment", f"Section 3.1 now reads: The set-up fee is ${n}00.") for n in (2, 1)], "conflict", ""),
        ([amendment("Amendment", "Section 3.1 is replaced by the attached table.")], "needs_review", ""),
    ],
)
def test_which_text_holds(shelve, library, later, status, words):
    shelve({"base.txt": base("3.1 The set-up fee is $8,000.")} | {f"{i}.txt": text for i, text in enumerate(later)})
    answer = library.ask(FEE)
    assert answer.status == status
    assert words in (answer.answer or "")


@pytest.mark.parametrize(
    ("recital", "status"),
    [
        ("the Services Agreement dated 5 May 2024", "answered"),
        ("the MSA", "answered"),
        ("the Services Agreement dated 9 June 2021", "needs_review"),
    ],
)
def test_an_amendment_finds_its_base_by_what_it_recites(shelve, library, recital, status):
    later = f"This Amendment is between {' and '.join(PARTIES)} It amends {recital}.\n\nSection 3.1 is deleted."
    shelve(
        {
            "base.txt": agreement("Master Services Agreement", *PARTIES, "Iowa", "3.1 The set-up fee is $8,000."),
            "later.txt": later,
        }
    )
    answer = library.ask(FEE)
    assert (answer.status, answer.citations[0].document) == (status, "later.txt")


def test_an_amendment_that_a_filter_leaves_out_is_named(shelve, library):
    shelve(
        {
            "base.txt": base("3.1 The set-up fee is $8,000."),
            "later.txt": amendment("Amendment", "Section 3.1 is deleted."),
        }
    )
    assert library.ask(FEE, documents=["base.txt"]).warnings == (
        "later.txt amends base.txt, but the filters leave it out",
    )


@pytest.mark.parametrize(
    ("first", "second", "question", "total"),
    [
        (
            "Project A's approved budget is 70万元.",
            "A supplementary approval adds 12万元.",
            "What is Project A's total budget?",
            "82万元",
        ),
        (
            "Project A's approved budget is $700,000.",
            "A supplementary approval adds $120,000.",
            "What is Project A's total budget?",
            "$820,000",
        ),
        ("项目A的批准预算为70万元。", "经补充审批，项目A追加预算12万元。", "项目A的总预算是多少？", "82万元"),
    ],
)
def test_code_adds_and_without_the_first_figure_there_is_no_total(shelve, library, first, second, question, total):
    shelve({"minutes.txt": f"{first}\n\n{FILLER}{second}"})
    answer = library.ask(question)
    assert (answer.answer, [each.quote for each in answer.citations]) == (total, [first, second])
    total = answer.ledger[-1]
    assert (total.kind, [answer.ledger[i - 1].citations[0].quote for i in total.sources]) == (
        "calculation",
        [first, second],
    )
    shelve({"minutes.txt": f"{first.replace('A', 'B')}\n\n{FILLER}{second}"})
    assert library.ask(question).answer is None


def test_a_change_that_cannot_be_worked_out_stops_the_answer(shelve, library):
    shelve({"a.txt": base("3.1 The set-up fee is $8,000.", "The set-up fee rose by $500 and was then cut by $200.")})
    assert library.ask(FEE).answer is None


@pytest.mark.parametrize(
    ("clause", "change", "question", "expected"),
    [
        ("3.1 The set-up fee is $8,000.", "The set-up fee goes up by $500.", FEE, "$8,500"),
        (
            "3.1 The term ends on 30 June 2025.",
            "The term is hereby extended through 31 December 2026.",
            "When does the term end?",
            "31 December 2026",
        ),
    ],
)
def test_every_later_document_is_read_for_the_question(shelve, library, clause, change, question, expected):
    shelve({"base.txt": base(clause), "later.txt": amendment("Amendment", change)})
    assert expected in library.ask(question).answer


def test_an_unrelated_side_letter_amends_nothing(shelve, library):
    letter = "Side Letter\n\nAlder Inc. and Brill LLC agree that the set-up fee under their lease is $100."
    shelve({"base.txt": base("3.1 The set-up fee is $8,000."), "letter.txt": letter})
    answer = library.ask(FEE, documents=["base.txt"])
    assert (answer.answer, answer.warnings, any(each.superseded for each in answer.citations)) == ("$8,000", (), False)


def test_two_figures_for_one_thing_in_one_contract_are_a_conflict(shelve, library):
    shelve({"a.txt": base("3.1 The set-up fee is $8,000.", "9.1 The set-up fee is $6,000.")})
    answer = library.ask(FEE)
    assert (answer.status, {each.clause for each in answer.citations}) == ("conflict", {"3.1", "9.1"})


def test_a_changed_sentence_beside_the_answer_is_stated_only_with_its_change(shelve, library):
    clause = "3.1 The set-up fee is $8,000. It falls due within 30 days of signing."
    change = 'In Section 3.1, "30 days" is replaced with "60 days".'
    shelve({"base.txt": base(clause), "later.txt": amendment("Amendment", change)})
    answer = library.ask(FEE)
    stated = " ".join(each.text for each in answer.statements)
    assert answer.answer == "$8,000"
    assert "60 days" in stated or "30 days" not in stated


@pytest.mark.parametrize(("named", "belief"), [("good faith", 1), ("is replaced", 0)])
def test_the_checker_alone_gives_neither_an_amendments_value_nor_silence(
    shelve, library, reader, monkeypatch, named, belief
):
    change = 'In Section 3.1, "$8,000" is replaced with "$9,500", starting on the third anniversary.'
    shelve({"base.txt": base("3.1 The set-up fee is $8,000."), "later.txt": amendment("Amendment", change)})
    checker = "pincite.readers.checker.Checker"
    monkeypatch.setattr(f"{checker}.answerable", lambda _, texts, __: [belief * ("third" in each) for each in texts])
    monkeypatch.setattr(f"{checker}.extract", lambda *_: ["the third anniversary"])
    reader.says(f"Sentences: {{{named}}}\nAnswer: promptly")
    assert library.ask("How long does a party get to fix a breach?").status == "needs_review"


@pytest.mark.parametrize(
    "replies",
    [["Sentences: none", "Sentences: {}\nAnswer: $8,000"], ["Sentences: {}\nAnswer: $8,000; no other is given"]],
)
def test_one_of_two_figures_is_not_given_as_their_total(shelve, library, reader, monkeypatch, replies):
    fees = [f"{n}. The Buyer pays no fee for storing pallet {n} in the yard over the winter." for n in range(6, 120)]
    shelve({"a.txt": "\n\n".join(["5. The set-up fee is $8,000.", *fees])})
    monkeypatch.setattr("pincite.pipeline.answering.small_reader.verifier.Verifier.answerability", lambda *_: 0.15)

    def script(sentences, _):
        number = next(n for n, text in sentences.items() if "$8,000" in text)
        return replies[min(len(reader.prompts), len(replies)) - 1].format(number)

    reader.script = script
    assert library.ask("What is the total of the set-up fee and the training fee?").status == "needs_review"
    assert len(reader.prompts) == 2
