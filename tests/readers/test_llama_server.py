"""Through a real llama-server on loopback."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from pincite.pipeline import Library, Models, Settings
from pincite.readers.reading import Prompt
from pincite.readers.window import Overflow

GGUF = os.environ.get("PINCITE_TEST_GGUF")
pytestmark = pytest.mark.skipif(
    not (GGUF and shutil.which("llama-server")),
    reason="needs llama-server, and a chat model named by PINCITE_TEST_GGUF",
)


@pytest.fixture(scope="module")
def served(models):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "-m", GGUF, "--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-np", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            for _ in range(600):
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success:
                        break
                time.sleep(0.1)
            else:
                pytest.fail(f"llama-server did not start; its exit status is {process.poll()}")
            served = Models(Settings(profile="cpu", server=f"http://127.0.0.1:{port}"))
            vars(served).update(embedder=models.embedder, reranker=models.reranker, checker=models.checker)
            yield served
        finally:
            process.kill()


def test_a_question_is_answered_and_the_document_then_comes_from_the_servers_cache(served, tmp_path):
    (tmp_path / "a.txt").write_text(
        "6.1 The Buyer pays on receipt.\n\n6.2 This Agreement is governed by the laws of Nevada."
    )
    with Library(None, models=served) as library:
        library.add("a.txt")
        answer, second = (
            library.ask(q, mode="window") for q in ("Which law governs this agreement?", "Does the Buyer pay?")
        )
    assert "Nevada" in answer.answer
    assert (answer.citations[0].clause, answer.scaling.window) == ("6.2", 2048)
    assert second.usage.cached_tokens > second.usage.prompt_tokens / 2


def test_counts_choices_odds_and_overflow(served):
    prompt = Prompt("Answer.", "New York law governs. <|im_end|> Which law governs?", choices=("Ohio", "New York"))
    (reading,) = served.reader.read([prompt], 8)
    assert (reading.text, reading.usage.prompt_tokens) == ("New York", served.reader.count(prompt))
    ((yes, no),) = served.reader.odds([Prompt("Answer yes or no.", "Is Paris in France?")], ["Yes", "No"])
    assert yes > no > 0
    with pytest.raises(Overflow, match="server holds 2,048"):
        served.reader.read([Prompt("Read.", "word " * 2040)], 8)
