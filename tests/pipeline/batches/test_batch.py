import json
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from openpyxl import Workbook

from pincite.pipeline import Library, Models, ModelUnavailable, PinciteError, Settings
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.batches.rows import read_rows
from pincite.pipeline.engine.tasks import Row
from tests.samples import agreement

TEXTS = {f"{law}.txt": agreement("Agreement", f"{law} Mills Ltd", "Tern Inc.", law) for law in ("Ohio", "Utah")}
ROWS = [{"id": n, "question": f"Which law governs, {n}?", "document": list(TEXTS)[n % 2]} for n in range(6)]


def written(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


@pytest.fixture
def asked(shelve, monkeypatch):
    """The questions that reach retrieval, in order."""
    shelve(TEXTS)
    Path("q.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    seen, retrieve = [], Answerer.retrieve
    monkeypatch.setattr(Answerer, "retrieve", lambda self, q: seen.append(int(q.text[-2])) or retrieve(self, q))
    return seen


def test_work_is_grouped_by_document_and_written_in_the_order_asked(library, asked):
    assert library.batch("q.jsonl", "out.jsonl", retrieve_only=True) == {"retrieved": 6}
    assert (asked, [row["id"] for row in written()]) == ([0, 2, 4, 1, 3, 5], [0, 1, 2, 3, 4, 5])


def test_cut_at_any_byte_it_asks_only_what_is_missing(library, asked):
    library.batch("q.jsonl", "out.jsonl", retrieve_only=True)
    whole = Path("out.jsonl").read_bytes()
    for cut in [0, whole.index(b"\n"), *random.Random(0).sample(range(len(whole)), 6)]:
        Path("out.jsonl").write_bytes(whole[:cut])
        asked.clear()
        library.batch("q.jsonl", "out.jsonl", retrieve_only=True)
        assert sorted(asked) == list(range(whole[: cut + 1].count(b"\n"), 6))
        assert Path("out.jsonl").read_bytes() == whole


def test_a_changed_document_question_or_setting_is_asked_again(library, asked, shelve, models, tmp_path):
    library.batch("q.jsonl", "out.jsonl", retrieve_only=True)
    asked.clear()
    shelve({"Utah.txt": TEXTS["Utah.txt"] + "3. More."})
    Path("q.jsonl").write_text("\n".join(map(json.dumps, [ROWS[0] | {"question": "Whose law, 0?"}, *ROWS[1:5]])))
    library.batch("q.jsonl", "out.jsonl", retrieve_only=True, replace=True)
    assert (sorted(asked), len(written())) == ([0, 1, 3], 5)
    asked.clear()
    other = Models(models.settings.model_copy(update={"without": frozenset({"reranker", "vectors"})}))
    with Library(tmp_path / "library", models=other) as reopened:
        reopened.batch("q.jsonl", "out.jsonl", retrieve_only=True)
    assert len(asked) == 5


def test_a_row_that_breaks_becomes_an_error_and_is_tried_again(library, asked, monkeypatch):
    with monkeypatch.context() as broken:
        retrieve = Answerer.retrieve
        broken.setattr(Answerer, "retrieve", lambda self, q: 1 / 0 if "3" in q.text else retrieve(self, q))
        assert library.batch("q.jsonl", "out.jsonl", retrieve_only=True) == {"retrieved": 5, "error": 1}
    assert "ZeroDivisionError" in written()[3]["reason"]
    asked.clear()
    assert (library.batch("q.jsonl", "out.jsonl", retrieve_only=True), asked) == ({"retrieved": 6}, [3])


def test_a_playbook_answers_the_rows_that_name_its_items(library, shelve):
    shelve(TEXTS)
    Path("q.csv").write_text("Item,File,Choices,Question\ngoverning law,OHIO.TXT\nInsurance,Utah.txt\nMoons,Utah.txt\n")
    library.batch("q.csv", "out.jsonl", playbook="commercial")
    law, insurance, unknown = written()
    assert (law["value"]["text"], insurance["status"], unknown["status"]) == ("Ohio", "not_found", "error")
    assert law["citations"][0]["quote"] == "This agreement is governed by the laws of Ohio."


CLEAN = [
    Row(id="1", question="Is a café, or bar, allowed?", document="a.txt", choices=("yes", "no")),
    Row(id="2", question="Who pays?"),
]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('id,question,document,choices\n1,"Is a café, or bar, allowed?",a.txt,yes;no\n2,Who pays?\n', "utf-8"),
        (
            "sep=;\r\nQuestions for May\r\n\r\nID ;Question;File name;Options\r\n1;Is a café, or bar, allowed?;a.txt;yes/no\r\n;;;\r\n2;Who pays?;;\r\n",  # noqa: E501
            "cp1252",
        ),
        ('QUESTION\tDOCUMENT\tCHOICES\nIs a café, or bar, allowed?\ta.txt\t["yes", "no"]\nWho pays?', "utf-16"),
    ],
)
def test_csv_as_people_save_it(text, encoding):
    Path("q.csv").write_bytes(text.encode(encoding))
    assert read_rows(Path("q.csv")) == CLEAN


def test_every_sheet_of_questions_is_read():
    book = Workbook()
    book.active.append(["Read me first"])
    for title, row in (("A", [1.0, CLEAN[0].question, "a.txt", "yes, no"]), ("B", [2, "Who pays?"])):
        sheet = book.create_sheet(title)
        for each in (["id", "question", "document", "choices"], row):
            sheet.append(each)
    book.save("q.xlsx")
    assert read_rows(Path("q.xlsx")) == CLEAN


def test_an_ambiguous_table_names_its_cause():
    Path("q.csv").write_text("id,question\n1,Is a bar, or cafe, allowed?\n2,Who pays?\n")
    assert "more cells than the header" in read_rows(Path("q.csv"))[0].reason
    Path("q.csv").write_text("1,Who pays?\n")
    with pytest.raises(PinciteError, match="no header row"):
        read_rows(Path("q.csv"))
    Path("q.xlsx").write_text("id,question")
    with pytest.raises(PinciteError, match="not an XLSX workbook"):
        read_rows(Path("q.xlsx"))


def test_a_run_that_cannot_start_leaves_the_earlier_answers(library, asked, monkeypatch):
    library.batch("q.jsonl", "out.jsonl", retrieve_only=True)
    earlier = written()

    def unavailable(*_):
        raise ModelUnavailable("no such model")

    monkeypatch.setattr(Answerer, "answer", unavailable)
    with pytest.raises(ModelUnavailable):
        library.batch("q.jsonl", "out.jsonl")
    assert written() == earlier


def test_a_served_reader_is_known_by_its_model_and_not_its_address():
    def identity(server, model):
        models = Models(Settings(profile="cpu", server=server))
        vars(models)["_served"] = SimpleNamespace(name=model, longest=8_192)
        return models.identity

    assert (
        identity("http://127.0.0.1:1", "a")
        == identity("http://127.0.0.1:2/v1", "a")
        != identity("http://127.0.0.1:1", "b")
    )
