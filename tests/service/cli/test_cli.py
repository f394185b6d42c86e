import json
import re
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from pincite.pipeline.core.answer import Answer, Entry, Statement
from pincite.pipeline.documents.document import Citation
from pincite.service.cli import main
from pincite.service.cli.terminal import Terminal
from tests.samples import CONTRACT, SMALL_READER, lines, pdf


@pytest.fixture
def pincite(models, monkeypatch):
    """Runs a command on the models that are already loaded."""

    def loaded(settings, progress):
        monkeypatch.setattr(models, "progress", progress)
        return models

    monkeypatch.setattr("pincite.pipeline.library.Models", loaded)
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_help_does_not_import_torch():
    code = (
        "import sys; from pincite.service.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "Commands:" in printed
    assert "torch" not in printed.split()


def test_add_list_text_search_remove(pincite, tmp_path):
    (tmp_path / "empty.pdf").touch()
    added = pincite("add", "empty.pdf", CONTRACT)
    assert (added.exit_code, added.stderr) == (1, "empty.pdf: not added: the file is empty\n")
    assert [row["title"] for row in json.loads(pincite("list", "--json").stdout)] == ["Supply Agreement"]
    assert pincite("text", CONTRACT.name).stdout_bytes == CONTRACT.read_bytes()
    assert "§3.3" in pincite("search", "late payment interest", "-n", 1).stdout
    assert pincite("remove", CONTRACT.name).exit_code == 0
    assert "library is empty" in pincite("search", "interest").stderr


def test_ask_prints_answer_quote_and_page_and_stores_nothing(pincite, tmp_path):
    pages = lines("The Buyer shall pay each invoice."), lines("6.2 This Agreement is governed by the laws of Nevada.")
    (tmp_path / "a.pdf").write_bytes(pdf(*pages))
    result = pincite("ask", "Which law governs this agreement?", "a.pdf")
    printed = result.stdout
    assert "Best match, a.pdf, §6.2, p. 2: “6.2 This Agreement is governed" in result.stderr
    assert "Nevada" in printed.splitlines()[0]
    assert "a.pdf, §6.2, p. 2" in printed
    assert not (tmp_path / ".pincite").exists()


def test_ask_with_no_question_answers_line_after_line(pincite):
    typed = "Who are the parties?\n\nWhich law governs this agreement?\nquit\nNever asked?\n"
    result = CliRunner().invoke(main, ["ask", str(CONTRACT), "--json"], input=typed, catch_exceptions=False)
    assert re.findall(r'(?m)^  "(?:question|status)": "(.*)"', result.stdout) == [
        "Who are the parties?",
        "needs_review",
        "Which law governs this agreement?",
        "answered",
    ]


def test_a_documents_text_is_never_markup_or_an_escape(pincite, tmp_path):
    (tmp_path / "a.txt").write_text("The [bold]rent[/red] is \x1b[2J due.")
    pincite("add", "a.txt")
    printed = pincite("search", "rent").stdout
    assert "[bold]rent[/red]" in printed
    assert "\x1b" not in printed


def test_a_model_that_cannot_be_had_gives_one_line(tmp_path):
    (tmp_path / "hollow").mkdir()
    result = CliRunner().invoke(main, ["add", str(CONTRACT), "--embedder", "hollow"], catch_exceptions=False)
    assert result.exit_code == 1
    assert result.stderr.count("\n") == 1
    assert "does not load as the embedder" in result.stderr


def test_explain_prints_each_entry_above_its_sources(capsys):
    found = (Entry(number, "finding", "What is the budget?", "$1") for number in (1, 2))
    total = Entry(3, "calculation", "$1 + $1", "$2", sources=(1, 2))
    Terminal().answer(Answer(status="answered", answer="$2", ledger=(*found, total)), explain=True)
    printed = capsys.readouterr().out
    assert "[3] calculation: $1 + $1 = $2" in printed
    assert printed.index("[3] calculation") < printed.index("├── [1] finding") < printed.index("└── [2] finding")


def test_a_statement_names_its_document_where_several_are_cited(capsys):
    new, old = (Citation(name, 0, 7, "Pay $5.", page=2, last_page=2) for name in ("amendment.md", "lease.md"))
    statements = (Statement("The rent is $5.", (new,)),)
    for citations in ((new, old), (new,)):
        Terminal().answer(Answer(status="answered", answer="$5", statements=statements, citations=citations))
    assert re.findall(r"• .*", capsys.readouterr().out) == [
        "• The rent is $5. (amendment.md, p. 2)",
        "• The rent is $5. (p. 2)",
    ]


def test_plan_prints_the_lengths_and_the_command(pincite):
    printed = pincite("plan", "--tokens", 12_000).stdout
    assert "Trained length    8,192" in printed
    assert "YaRN factor 2" in printed
    assert "vllm serve HuggingFaceTB/SmolLM2-135M-Instruct --host 127.0.0.1" in printed


def test_review_decide_teach(pincite, tmp_path):
    pincite("add", CONTRACT)
    (tmp_path / "ours.yaml").write_bytes(pincite("playbook", "commercial").stdout_bytes)
    reviewed = pincite("review", "ours.yaml", "--item", "Insurance", "-o", "out.csv")
    assert reviewed.stdout.startswith("1 answered. Written to out.csv.")
    assert (
        "Accepted by Ann" in pincite("decide", "ours.yaml", CONTRACT.name, "Insurance", "accept", "--by", "Ann").stdout
    )
    assert json.loads(pincite("decisions", "--json").stdout)[0]["answer"] == "Yes"
    assert "Parties (not taught)" in pincite("teach", "-o", "ours.yaml").stdout
    assert "a review is written as" in pincite("review", "ours.yaml", "-o", "out.pdf").stderr


def test_a_killed_batch_goes_on_where_it_was(pincite, tmp_path):
    pincite("add", CONTRACT)
    (tmp_path / "q.csv").write_text("question\n" + "".join(f"What is due in month {n}?\n" for n in range(40)))
    arguments = ["batch", "q.csv", "-o", "out.jsonl", "--retrieve-only", "--profile", "cpu"]
    (tmp_path / "pincite.toml").write_text(f'device = "cpu"\nreader = "{SMALL_READER}"')
    job, out = (
        subprocess.Popen([sys.executable, "-c", "from pincite.service.cli import main; main()", *arguments]),
        tmp_path / "out.jsonl",
    )
    while job.poll() is None and (not out.exists() or out.read_bytes().count(b"\n") < 3):
        time.sleep(0.01)
    job.kill()
    job.wait()
    finished = out.read_bytes().count(b"\n")
    assert f"{finished} of 40 rows are already in" in pincite(*arguments).stderr
    assert [json.loads(line)["id"] for line in out.read_text().splitlines()] == [str(n + 1) for n in range(40)]
