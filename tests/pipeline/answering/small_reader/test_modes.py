"""What each mode gathers. The checker is real, and the reader scripted."""

import json

from pincite.readers.window import Overflow
from tests.samples import agreement

FILLER = "".join(
    f"{number}. Each party shall keep proper records of work order {number}.\n\n" for number in range(3, 90)
)
ESCROW = "Who holds the source code in escrow?"


def test_a_hop_leads_from_one_document_to_the_one_it_names(shelve, library, reader):
    pages = {
        "Larkspur Press": "Larkspur Press is a publisher of sea charts. It was founded by Ines Okoro.",
        "Ines Okoro": "Ines Okoro is a cartographer who was born in Porto.",
        "Heron Books": "Heron Books is a publisher whose founder was born in Leeds.",
    }
    shelve({f"{title}.txt": f"{title}\n\n{text}" for title, text in pages.items()})
    answer = library.ask("Where was the founder of Larkspur Press born?")
    assert (answer.answer, answer.mode) == ("Porto", "staged")
    assert {each.document for each in answer.citations} == {"Larkspur Press.txt", "Ines Okoro.txt"}
    assert (answer.ledger[1].value, answer.ledger[1].sources) == ("Ines Okoro", (1,))
    assert library.ask("What is the salary of the founder of Larkspur Press?").answer is None


def test_staged_mode_sweeps_every_passage_before_it_says_not_found(shelve, library, reader):
    shelve({"a.txt": agreement("Lease", "Gable LLC", "Hythe Inc.", "Iowa", FILLER)})
    answer = library.ask(ESCROW, mode="staged")
    assert (answer.status, [entry.kind for entry in answer.ledger]) == ("not_found", ["open", "sweep"])


def test_auto_widens_to_the_window_only_within_the_effective_length(shelve, library, models, reader, monkeypatch):
    shelve({"a.txt": agreement("Lease", "Gable LLC", "Hythe Inc.", "Iowa", FILLER)})
    assert library.ask(ESCROW).mode == "rag"
    reader.words_freely()
    assert library.ask(ESCROW).mode == "window"
    monkeypatch.setattr(models, "settings", models.settings.model_copy(update={"effective_length": 1_000}))
    assert library.ask(ESCROW).mode == "staged"


def test_auto_keeps_the_narrow_reading_when_a_wider_one_does_not_fit(shelve, library, reader):
    def script(sentences, _):
        if len(sentences) > 85:
            raise Overflow("the GPU is full")
        return "Sentences: none"

    shelve({"a.txt": agreement("Lease", "Gable LLC", "Hythe Inc.", "Iowa", FILLER)})
    reader.words_freely()
    reader.script = script
    answer = library.ask(ESCROW)
    assert (answer.mode, answer.ledger[-1].remark) == ("rag", "It did not fit.")


def test_everyday_words_are_searched_again_in_a_contracts_words(shelve, library, reader, monkeypatch):
    clause = "90. Neither party shall solicit or hire the other's employees."
    shelve({"a.txt": agreement("Lease", "Gable LLC", "Hythe Inc.", "Iowa", FILLER + clause)})
    scripted = reader._reply
    monkeypatch.setattr(reader, "_reply", lambda prompt: scripted(prompt) or "shall not solicit employees")
    answer = library.ask("no-poach?", mode="rag")
    assert (answer.ledger[0].kind, answer.ledger[0].value) == ("search", "shall not solicit employees")
    assert "solicit or hire" in reader.prompts[0].request


def test_a_window_batch_reads_its_questions_together(contract, tmp_path, reader):
    questions = ["What is the price of the Products?", "How long is the initial term?", "Must the Supplier insure?"]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"id": i, "question": q}) for i, q in enumerate(questions)))
    assert contract.batch("in.jsonl", "out.jsonl", mode="window").total() == 3
    assert reader.calls == [3]
