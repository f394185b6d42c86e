"""Through a real llama-server and a real Ollama."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from pincite.readers.connection import Connection, ServerFailed
from pincite.readers.reading import Prompt
from pincite.readers.servers import ServedReader, connect
from pincite.readers.servers.openai_compatible import OpenAICompatible
from pincite.readers.window import Overflow
from tests.model_servers import SCHEMAS
from tests.real_servers import free_port, running

GGUF, WINDOW = os.environ.get("PINCITE_TEST_GGUF"), 512
CAPITAL = Prompt("Answer in one word.", "What is the capital of France?")


def require(program):
    if not (GGUF and shutil.which(program)):
        pytest.skip(f"needs {program}, and a chat model named by PINCITE_TEST_GGUF")


@pytest.fixture(scope="module")
def llama_server():
    require("llama-server")
    command = ["llama-server", "-m", GGUF, "--host", "127.0.0.1", "--port", str(port := free_port())]
    with running([*command, "-c", str(WINDOW), "-t", "1"], port) as url:
        yield url


@pytest.fixture(scope="module")
def router(tmp_path_factory):
    require("llama-server")
    folder = tmp_path_factory.mktemp("router")
    for name in ("small", "other"):
        (folder / f"{name}.gguf").symlink_to(Path(GGUF).resolve())
    command = ["llama-server", "--models-dir", str(folder), "--host", "127.0.0.1", "--port", str(port := free_port())]
    with running([*command, "--offline", "-c", str(WINDOW), "-t", "1"], port, LLAMA_CACHE=str(folder / "cache")) as url:
        yield url


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    require("ollama")
    home, port = tmp_path_factory.mktemp("ollama"), free_port()
    own = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_HOST": f"127.0.0.1:{port}"}
    own |= {"OLLAMA_NO_CLOUD": "1", "OLLAMA_CONTEXT_LENGTH": "64", "NO_PROXY": "127.0.0.1"}
    (home / "Modelfile").write_text(f"FROM {Path(GGUF).resolve()}\nPARAMETER num_thread 1\n")
    with running(["ollama", "serve"], port, "/api/version", **own) as url:
        subprocess.run(["ollama", "create", "small"], cwd=home, env=os.environ | own, check=True, capture_output=True)
        yield url
    shutil.rmtree(home)  # It holds a copy of the model.


def as_plain(url, model, window):
    """As behind a gateway that passes on the chat route alone."""
    return ServedReader(OpenAICompatible(Connection(url, 120), model, window, pytest.fail), window)


@pytest.fixture(scope="module", params=["llama_server", "ollama", "plain"])
def reader(request):
    if request.param == "plain":
        return as_plain(request.getfixturevalue("llama_server"), None, WINDOW)
    return connect(Connection(f"{request.getfixturevalue(request.param)}/v1", 120), window=WINDOW)


def test_a_free_reply_is_plain_text_and_one_that_runs_on_is_unfinished(reader):
    (whole,), (cut,) = reader.read([CAPITAL], 40), reader.read([CAPITAL], 2)
    assert "Paris" in whole.text and "{" not in whole.text
    assert (whole.finished, cut.finished, cut.usage.output_tokens) == (True, False, 2)
    assert whole.text.startswith(cut.text)
    assert reader.count(CAPITAL) >= whole.usage.prompt_tokens > 20


def test_choices_and_odds(reader):
    choices = ("Xq", "Zy")  # Only a schema would make it say either.
    assert reader.read([replace(CAPITAL, choices=choices)], 1)[0].text in choices
    ((paris, rome),) = reader.odds([CAPITAL], ["Paris", "Rome"])
    assert 1 > paris > rome


@pytest.mark.parametrize("name", SCHEMAS)
def test_each_of_the_engines_schemas_is_applied(reader, name):
    (reading,) = reader.read([replace(CAPITAL, schema=SCHEMAS[name])], 20)
    first_field = next(iter(json.loads(SCHEMAS[name])["properties"]))
    assert "".join(reading.text.split()).startswith(f'{{"{first_field}":')


def test_a_long_prompt_is_refused_even_where_our_own_count_falls_short(reader, monkeypatch):
    with pytest.raises(Overflow, match="server holds 512"):
        reader.read([Prompt("Read.", "word " * 510)], 8)
    monkeypatch.setattr(reader, "_count", lambda *_: 10)
    with pytest.raises(Overflow):
        reader.read([Prompt("Read.", "word " * 700)], 8)


def test_llama_server_tells_its_window_counts_exactly_and_keeps_the_material(llama_server):
    reader = connect(Connection(llama_server, 120))
    prompts = [Prompt("Read.", f"{CAPITAL.request} {question}") for question in ("Why?", "Since when?")]
    first, second = (reading.usage for reading in reader.read(prompts, 1))
    assert (reader.longest, reader.count(prompts[0])) == (WINDOW, first.prompt_tokens)
    assert second.cached_tokens > second.prompt_tokens / 2


def test_owners_share_no_cache_in_any_of_llama_servers_slots(llama_server):
    reader, shares = connect(Connection(llama_server, 120)), []
    for owner in ("acme", "acme", "bolt"):
        reader.cache_for(owner)
        (reading,) = reader.read([Prompt("Read.", "word " * 100 + CAPITAL.request, choices=("Paris",))], 1)
        shares.append(reading.usage.cached_tokens / reading.usage.prompt_tokens)
    assert shares[1] > 0.9 and max(shares[0], shares[2]) < 0.1


def test_prompts_that_overfill_llama_servers_shared_cache_together_are_all_read(llama_server):
    reader = connect(Connection(llama_server, 120))
    prompts = [Prompt(f"{word} " * 170, CAPITAL.request, choices=("Paris",)) for word in ("one", "two", "three")]
    with ThreadPoolExecutor(3) as pool:
        readings = list(pool.map(lambda prompt: reader.read([prompt], 4)[0], prompts))
    assert [reading.usage.prompt_tokens for reading in readings] == list(map(reader.count, prompts))


def test_a_router_needs_the_models_name(router):
    with pytest.raises(ServerFailed, match=r"serves other, small; .*--reader"):
        connect(Connection(router, 120))
    reader = connect(Connection(router, 120), "small")
    assert reader.longest == WINDOW
    assert reader.read([CAPITAL], 1)[0].usage.prompt_tokens == reader.count(CAPITAL)


def test_the_silent_cut_of_ollamas_openai_route_is_found_and_its_own_route_makes_none(ollama):
    prompt = Prompt("Read.", "word " * 60)
    assert connect(Connection(ollama, 120), window=WINDOW).read([prompt], 1)[0].usage.prompt_tokens > 64
    with pytest.raises(ServerFailed, match="cuts prompts at about 64"):
        as_plain(ollama, "small", WINDOW).read([prompt], 1)
