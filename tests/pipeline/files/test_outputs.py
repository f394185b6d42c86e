"""What a job may overwrite."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from pincite.evals.compare import EXAMPLE, compare
from pincite.evals.grid import grid
from pincite.evals.scaling import compare_scalings
from pincite.pipeline import Answer, PinciteError, ServerError
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.engine import Engine
from pincite.pipeline.files import replacing
from pincite.service.matters.job_requests import BatchRequest
from pincite.service.matters.stored_batch import StoredBatch
from tests.samples import agreement, lines, pdf
from tests.standins import light_models

WORDS = "This agreement is governed by the laws of Ohio."
BOOK = (
    f"items:\n- {{title: Law, question: Is a law named, examples: ['{WORDS}', Utah law governs., Iowa law applies.]}}\n"
)
FOREIGN = "was not written by .* or has been changed since; name another, or give --replace"


@pytest.fixture
def models():
    return light_models()


@pytest.fixture(autouse=True)
def _furnished(library, shelve, monkeypatch):
    shelve({"a.txt": agreement("Agreement", "Harrow Ltd", "Quill Inc.", "Ohio")})
    Path("book.yaml").write_text(BOOK)
    ask("q1", "q2")
    answer_with(monkeypatch, lambda question: "Ohio")


def ask(*ids):
    Path("q.jsonl").write_text("\n".join(json.dumps({"id": each, "question": f"Which law, {each}?"}) for each in ids))


def answer_with(monkeypatch, reply):
    monkeypatch.setattr(
        Answerer, "answer", lambda _, q: Answer(question=q.text, status="answered", answer=reply(q.text))
    )


def answers():
    return [(row["id"], row["answer"]) for row in map(json.loads, Path("out.jsonl").read_text().splitlines())]


def failing(question):
    raise ServerError("the server failed")


@pytest.fixture
def refused(monkeypatch):
    """The job ends in that one line, before any work, with the file as it was."""

    def check(path, message, job):
        before = Path(path).read_bytes()
        with monkeypatch.context() as patch, pytest.raises(PinciteError, match=message) as raised:
            patch.setattr(Engine, "work", lambda *_: pytest.fail("work began"))
            job()
        assert (Path(path).read_bytes(), "\n" in str(raised.value)) == (before, False)

    return check


@pytest.mark.parametrize(
    "target", ["library/library.sqlite3", "library/library.sqlite3-wal", "q.jsonl", "book.yaml", "files/a.txt"]
)
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_inputs_and_the_librarys_files_are_never_a_target(library, refused, target, link):
    if link:
        link(target, target := "out.jsonl")
    refused(target, "an input|own files", lambda: library.batch("q.jsonl", target, playbook="book.yaml", replace=True))


def test_nor_are_another_librarys_files_or_a_playbook_that_is_a_table(library, refused):
    Path("library/playbooks").mkdir()
    for target in ("service.sqlite3", "library/playbooks/ours.yaml"):
        Path(target).write_text("Theirs")
        refused(target, "own files", lambda path=target: library.batch("q.jsonl", path, replace=True))
    Path("list.csv").write_text("question\nWhich law governs?\n")
    refused("list.csv", "an input", lambda: library.review("list.csv", output="list.csv", replace=True))


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace("Ohio", "Utah", 1),
        lambda text: text + "Checked by Ann",
        lambda text: text.rstrip() + " checked",
        lambda text: '{"id": 1, "question": "Another list"}',
        lambda text: r"{\rtf1 A letter",
    ],
)
def test_a_batch_replaces_only_its_own_unedited_rows(library, refused, edit):
    library.batch("q.jsonl", output := Path("out.jsonl"))
    output.write_text(edit(output.read_text()))
    refused(output, FOREIGN, lambda: library.batch("q.jsonl", output))
    library.batch("q.jsonl", output, replace=True)
    library.batch("q.jsonl", output)
    assert answers() == [("q1", "Ohio"), ("q2", "Ohio")]


def test_one_kind_of_job_does_not_replace_anothers_file(library, refused):
    library.batch("q.jsonl", "out.jsonl")
    library.review("book.yaml", output="review.jsonl")
    refused("out.jsonl", FOREIGN, lambda: library.review("book.yaml", output="out.jsonl"))
    refused("review.jsonl", FOREIGN, lambda: library.batch("q.jsonl", "review.jsonl"))
    refused("out.jsonl", "holds answers", lambda: library.batch("q.jsonl", "out.jsonl", retrieve_only=True))


def test_an_answer_gives_way_only_to_an_answer(library, monkeypatch):
    library.batch("q.jsonl", "out.jsonl")
    answer_with(monkeypatch, lambda question: "Utah" if "q1" in question else failing(question))
    assert library.batch("q.jsonl", "out.jsonl", mode="rag") == {"answered": 1, "error": 1}
    assert answers() == [("q1", "Utah"), ("q2", "Ohio")]
    ask("q3")
    library.batch("q.jsonl", "out.jsonl", mode="rag", replace=True)
    assert answers() == [("q3", None), ("q1", "Utah"), ("q2", "Ohio")]
    ask("q1", "q2")
    answer_with(monkeypatch, lambda question: "Iowa")
    library.batch("q.jsonl", "out.jsonl", mode="rag")
    assert answers() == [("q1", "Utah"), ("q2", "Iowa")]


def test_nor_does_a_failing_run_cost_the_answers_that_the_library_stores(library, models, monkeypatch):
    order = BatchRequest(kind="batch", questions=[{"id": 1, "question": "Which law?"}])
    stored, identity = StoredBatch("job", order, library), models.identity
    list(stored.steps(None))
    library.review("book.yaml")
    monkeypatch.setattr(Engine, "_answer", lambda *_: failing(""))
    models.identity = "other settings"
    list(stored.steps(None))
    (cell,) = (review := library.review("book.yaml", redo=True)).cells
    assert review.counts["error"] == 1
    assert (cell.answer, cell.warnings) == ("Yes", ("It could not be read again, and keeps its earlier answer.",))
    models.identity = identity
    assert stored.page(0, None, True)[0][0].answer == "Ohio"


def test_a_run_that_is_stopped_keeps_the_answers_that_it_had_not_reached(library, monkeypatch):
    def stopping(question):
        if "q2" in question:
            raise KeyboardInterrupt
        return "Utah"

    library.batch("q.jsonl", "out.jsonl")
    answer_with(monkeypatch, stopping)
    with pytest.raises(KeyboardInterrupt):
        library.batch("q.jsonl", "out.jsonl", mode="rag")
    assert dict(answers()) == {"q1": "Utah", "q2": "Ohio"}


def test_a_review_replaces_its_export_until_someone_makes_notes_in_it(library, refused):
    def review(**options):
        library.review("book.yaml", output="out.xlsx", **options)

    Workbook().save("out.xlsx")
    refused("out.xlsx", FOREIGN, review)
    review(replace=True)
    review()
    book = load_workbook("out.xlsx")
    book["Review"]["F2"] = "Ask the client"
    book.save("out.xlsx")
    refused("out.xlsx", FOREIGN, review)


def test_notes_that_are_saved_while_the_review_runs_are_kept(library, monkeypatch):
    work = Engine.work
    monkeypatch.setattr(Engine, "work", lambda *given: Path("out.csv").write_text("Notes") and work(*given))
    with pytest.raises(PinciteError, match=FOREIGN):
        library.review("book.yaml", output="out.csv")
    assert Path("out.csv").read_text() == "Notes"


@pytest.mark.parametrize("paths", [(), ("b.pdf",)])
def test_an_annotated_copy_is_kept(library, refused, paths):
    def review(**options):
        library.review("book.yaml", *paths, highlights="marked", **options)

    Path("b.pdf").write_bytes(pdf(lines(WORDS)))
    library.add("b.pdf")
    review()
    review()
    with Path("marked/b.highlighted.pdf").open("ab") as file:
        file.write(b"% A note")
    refused("marked/b.highlighted.pdf", FOREIGN, review)
    review(replace=True)


def test_teaching_keeps_an_authors_edits_and_any_other_file(library, refused):
    def teach(output, **options):
        library.teach(output=output, playbook="book.yaml", **options)

    library.decide("book.yaml", "a.txt", "Law", "missed", by="Ann", passages=WORDS)
    for output in ("ours.yaml", "ours.yaml", "book.yaml"):
        teach(output)
    Path("ours.yaml").write_text(Path("ours.yaml").read_text() + "# Ann's remark\n")
    refused("ours.yaml", FOREIGN, lambda: teach("ours.yaml"))
    library.teach(output="ours.yaml")
    refused("ours.yaml", FOREIGN, lambda: teach("ours.yaml"))
    Path("new.taught.npz").write_text("Theirs")
    refused("new.taught.npz", FOREIGN, lambda: teach("new.yaml"))
    teach("new.yaml", replace=True)


@pytest.mark.parametrize("name", ["report.html", "report.json", "journal.jsonl"])
@pytest.mark.parametrize("evaluate", [lambda *given: compare(EXAMPLE, *given), grid, compare_scalings])
def test_an_eval_leaves_someones_folder_alone(models, refused, evaluate, name):
    Path("out").mkdir()
    Path("out", name).write_text('{"monday": "Met the client"}\n')
    refused(Path("out", name), FOREIGN, lambda: evaluate("out", models))
    assert [path.name for path in Path("out").iterdir()] == [name]


@pytest.mark.parametrize(
    "other",
    [
        "question\nWho pays?\nWho signs?",
        "id,question\n7,Who pays?",
        "question,file\nWhich law?,a.txt\nWhich court?,a.txt",
    ],
)
def test_another_list_of_questions_does_not_erase_the_answers(library, refused, other):
    Path("a.csv").write_text("question\nWhich law?\nWhich court?")
    Path("b.csv").write_text(other)
    library.batch("a.csv", "out.jsonl")
    refused("out.jsonl", "does not ask .2, the first with the id 1.", lambda: library.batch("b.csv", "out.jsonl"))
    library.batch("b.csv", "out.jsonl", replace=True)
    assert len(answers()) == other.count("\n")


def test_questions_may_be_added_edited_and_renumbered_but_not_dropped(library, refused):
    for name, text in (("a", "Which law?"), ("a", "Whose law?"), ("a", "Why?\nWhose law?"), ("b", "How?\nWhose law?")):
        Path(f"{name}.csv").write_text(f"question\n{text}")
        library.batch(f"{name}.csv", "out.jsonl")
    Path("b.csv").write_text("question\nHow?")
    refused("out.jsonl", "does not ask .1,", lambda: library.batch("b.csv", "out.jsonl"))


def test_the_draft_of_a_killed_export_goes_and_that_of_a_running_one_stays(library):
    ended = subprocess.Popen([sys.executable, "-S", "-c", ""])
    ended.wait()
    with replacing(Path("other.csv")) as running:
        running.with_name(running.name.replace(f"-{os.getpid()}.", f"-{ended.pid}.")).write_text("Half a table")
        Path(".download.part").write_text("Not ours")
        library.review("book.yaml", output="out.csv")
        assert {path.name for path in Path().glob(".*.part")} == {running.name, ".download.part"}
