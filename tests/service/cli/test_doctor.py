import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from pincite.service.cli import main
from tests.model_servers import Plain, Vllm, standing_in
from tests.real_servers import free_port
from tests.samples import SMALL_READER

# By a word of each built-in question: the answer, words of the sentences that it cites, and its working.
RIGHT = {
    "law": ("Ontario", ["Ontario"], None),
    "now": ("$4,750", ["$4,750"], None),
    "August": ("$4,250", ["$4,750", "$500"], "$4,750 - $500"),
    "overdue": ("$450", ["5%"], "min($9,000 * 5%, $600)"),
    "fish": ("No", ["frozen goods"], None),
}
SILENT = {"status": "not_found"}


@pytest.fixture
def doctor(monkeypatch):
    """Its checks by subject."""
    monkeypatch.setattr("pincite.pipeline.models.hub._download", lambda name, _: pytest.fail(f"{name} is downloaded"))
    monkeypatch.setattr("pincite.evals.doctor.machine.libreoffice.program", lambda: None)
    Path("pincite.toml").write_text('device = "cpu"\nembedder = "absent/embedder"\nreranker = "absent/reranker"\n')

    def run(*arguments):
        result = CliRunner().invoke(main, ["doctor", "--json", *arguments], catch_exceptions=False)
        checks = json.loads(result.stdout)
        assert all(check["mend"] for check in checks if check["state"] == "fault")
        assert result.exit_code == any(check["state"] == "fault" for check in checks)
        return {check["subject"]: check for check in checks}

    return run


def replying(server, answers):
    def reply(body):
        shown, _, asked = body["messages"][-1]["content"].rpartition("Question: ")
        server.answer = json.dumps({"word": "Zy"}) if "one word" in asked else "Yes"
        if "Draft answer" in asked:
            server.answer = json.dumps({"supported": True})
        elif shown:
            server.answer = json.dumps(next((draft(shown, *answers[w]) for w in answers if w in asked), SILENT))

    server.on_request, server.applies_schemas = reply, False
    return server.url


def draft(shown, answer, cited, working):
    sentences = re.findall(r"\[(\d+)\]([^\[]*)", shown)
    numbers = [int(number) for number, text in sentences if any(words in text for words in cited)]
    calculations = [{"expression": working, "result": answer}] if working else []
    statements = [{"text": answer, "sentences": numbers}]
    return {"status": "answered", "answer": answer, "statements": statements, "calculations": calculations}


def test_a_capable_reader_passes_with_nothing_downloaded(doctor):
    with standing_in(Vllm, window=32_768) as server:
        checks = doctor("--server", replying(server, RIGHT))
    assert checks["Kind of reader"]["found"] == "capable: 6 of 6 right, 0 wrong"
    assert (checks["Server"]["found"][:4], checks["Window"]["found"]) == ("vLLM", "32,768 tokens")
    assert [checks[each]["state"] for each in ("Schemas", "Prefix cache", "LibreOffice")] == ["ok", "advice", "advice"]
    assert "--enable-prompt-tokens-details" in checks["Prefix cache"]["mend"]


def test_a_reader_that_misses_an_amendment_is_too_weak(doctor):
    with standing_in(Plain, thoughts="Hm.") as server:
        url = replying(server, RIGHT | {"now": ("$4,200", ["$4,200 each"], None)})
        checks = doctor("--server", url, "--server-window", "8192")
    assert checks["Question 2"]["found"].endswith("Wrong: $4,200")
    assert [checks[each]["state"] for each in ("Kind of reader", "Window", "Thinking")] == ["fault", "advice", "advice"]


def test_a_server_that_is_down_or_fails_is_a_fault(doctor):
    assert "cannot be reached" in doctor("--server", f"http://127.0.0.1:{free_port()}")["Server"]["found"]
    with standing_in(Vllm, answer="", applies_schemas=False) as server:
        assert doctor("--server", server.url)["Replies"]["found"] == "its reply is empty"


def test_each_fault_of_the_machine_comes_with_its_command(doctor, monkeypatch):
    monkeypatch.setattr("pincite.evals.doctor.machine.installed_builds", lambda: ["faiss-cpu", "faiss-gpu"])
    monkeypatch.setattr("pincite.evals.doctor.machine.ocr.is_installed", lambda: False)
    monkeypatch.setattr("pincite.evals.doctor.machine.free_memory", lambda device: 12 * 2**30)
    checks = doctor("--reader", "qwen3:8b")
    assert checks["FAISS"]["mend"] == "pip uninstall -y faiss-cpu faiss-gpu && pip install faiss-gpu"
    assert "install tesseract" in checks["Tesseract"]["mend"] and "--server" in checks["Reader"]["mend"]
    assert "qwen3:8b" in checks["Fits here"]["found"] and "gpt-oss:20b" in checks["Too large"]["found"]


def test_a_reader_that_is_on_disk_is_tried(doctor, small_folder):
    checks = doctor("--reader", SMALL_READER)
    assert checks["Trial"]["found"].startswith("the reader loads and replies")
    assert checks["Kind of reader"]["found"].startswith("small")
