"""A small reader behind a server."""

import json
import threading
import time
from pathlib import Path

import pytest

from pincite.pipeline import Library, Settings
from pincite.pipeline.errors import ServerError
from tests.model_servers import Ollama, Plain, Vllm, standing_in
from tests.standins import light_models

NAME, ROWS = "granite3.3:2b", 4


def opened(server, folder, checker="scripted"):
    def reply(body):
        time.sleep(0.01)  # Long enough for another row to start.
        request = body["messages"][-1]["content"]
        server.answer = "Sentences: none" if "[1]" in request else "B" if "one letter" in request else "No"

    server.on_request, server.models = reply, [NAME]
    models = light_models()
    served = {"server": server.url, "server_concurrency": ROWS, "checker": checker, "reader": NAME}
    models.settings = Settings(**models.settings.model_dump() | served | {"server_window": 4096})
    del vars(models)["reader"]
    if checker == "reader":
        del vars(models)["checker"]
    library = Library(folder / "library", models=models)
    library.add_bytes("a.txt", b"Ann owns all of the lots.")
    rows = ({"id": n, "question": f"Who owns lot {n}?", "document": "a.txt"} for n in range(ROWS))
    Path("q.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return library


class NamedVllm(Vllm):
    def describe(self, body):
        described = super().describe(body)
        return {"data": [{"id": NAME, "max_model_len": 4096}]} if self.path == "/v1/models" else described


@pytest.mark.parametrize("checker", ["scripted", "reader"])
@pytest.mark.parametrize("kind", [NamedVllm, Plain, Ollama])
def test_rows_that_are_with_the_server_together_all_end(kind, checker, tmp_path):
    counts = {}

    def run(server):
        with opened(server, tmp_path, checker) as library:
            counts.update(library.batch("q.jsonl", "out.jsonl"))

    with standing_in(kind) as server:
        thread = threading.Thread(target=run, args=(server,), daemon=True)
        thread.start()
        thread.join(60)
    assert sum(counts.values()) == ROWS
    assert len(server.requests) >= ROWS


@pytest.mark.parametrize("junk", ["", "<html>Sign in to the proxy</html>"])
def test_junk_is_an_error_that_the_next_run_retries(junk, tmp_path):
    with standing_in(Plain) as server, opened(server, tmp_path) as library:
        Path("list.txt").write_text("Who owns lot 1?\n")
        working, server.on_request, server.answer = server.on_request, lambda _: None, junk
        with pytest.raises(ServerError, match="its reply"):
            library.ask("Who owns lot 1?")
        assert library.batch("q.jsonl", "out.jsonl") == {"error": ROWS}
        assert library.review("list.txt").counts == {"error": 1}
        server.on_request = working
        assert library.batch("q.jsonl", "out.jsonl") == {"not_found": ROWS}
        assert library.review("list.txt").counts == {"not_found": 1}
