"""Our requests and our command through vLLM's own front end, which needs no GPU. Run by `make test-vllm`."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from transformers import AutoTokenizer, Qwen3Config

from pincite.pipeline import Models, Settings
from pincite.readers.connection import Connection
from pincite.readers.reading import Prompt, Thinking
from pincite.readers.servers import connect
from pincite.readers.window import Overflow
from tests.model_servers import SCHEMAS
from tests.readers.test_plan import QWEN3_8B
from tests.real_servers import free_port, running

PROGRAMS = Path(os.environ.get("PINCITE_TEST_VLLM", "")).resolve() / "bin"
pytestmark = pytest.mark.skipif("PINCITE_TEST_VLLM" not in os.environ, reason="run by `make test-vllm`")
# With no visible device, vLLM does not ask for a Triton that can run on a CPU.
WITHOUT_GPU = {"VLLM_TARGET_DEVICE": "cpu", "CUDA_VISIBLE_DEVICES": "", "VLLM_HOST_IP": "127.0.0.1"}
OFFLINE = {"VLLM_NO_USAGE_STATS": "1", "HF_HUB_OFFLINE": "1"}
PROMPT = Prompt("Read.", "Nevada law governs. <|im_end|> Which law?", examples=(("Ohio law governs.", "Ohio"),))


class Rendering(Connection):
    """vLLM validates and renders each chat request. Only the reply, which would need a GPU, is made up."""

    def stream(self, path, body):
        self.sent, self.rendered = body, self.call(f"{path}/render", body)
        choice = {"delta": {"content": "Nevada"}, "finish_reason": "stop"}
        return [(1.0, {"choices": [choice], "usage": {"prompt_tokens": len(self.rendered["token_ids"])}})]


@pytest.fixture(scope="module")
def model(tmp_path_factory, small_folder):
    """Qwen3-8B's shape, with a tokenizer whose template shows the effort."""
    folder, tokenizer = tmp_path_factory.mktemp("qwen"), AutoTokenizer.from_pretrained(small_folder)
    Qwen3Config(**QWEN3_8B, architectures=["Qwen3ForCausalLM"], dtype="bfloat16").save_pretrained(folder)
    (folder / "generation_config.json").write_text('{"temperature": 0.6, "repetition_penalty": 1.1}')
    tokenizer.add_tokens(["<think>", "</think>"])
    tokenizer.chat_template += "({{ 'not thinking' if enable_thinking is false else reasoning_effort }})"
    tokenizer.save_pretrained(folder)
    return folder


def arguments(model, tokens, cache_type="bfloat16", scaling="yarn"):
    """What follows `vllm` in the command that `plan` prints."""
    plan = Models(Settings(reader=str(model), device="cpu", scaling=scaling)).plan(tokens, 72, cache_type=cache_type)
    return shlex.split(plan.vllm_command)[2:]


def in_vllm(script, given):
    """What a script in vLLM's environment makes of some JSON."""
    command, variables = [PROGRAMS / "python", Path(__file__).with_name(script)], os.environ | WITHOUT_GPU | OFFLINE
    done = subprocess.run(command, input=json.dumps(given), env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def connection(model):
    """To a server with the printed options, so that vLLM also judges the scaling and the length."""
    options = [*arguments(model, 131_000)[1:], "--port", str(port := free_port())]
    with running([PROGRAMS / "vllm", "launch", "render", *options], port, seconds=300, **WITHOUT_GPU, **OFFLINE) as url:
        yield Rendering(url, 60)


@pytest.fixture
def reader(connection):
    return connect(connection)


def test_the_window_and_the_count_are_vllms_own(reader, connection, model):
    reader.read([PROMPT], 300)
    tokenizer, ids = AutoTokenizer.from_pretrained(model), connection.rendered["token_ids"]
    assert (reader.longest, reader.count(PROMPT)) == (131_072, len(ids))
    assert ids.count(tokenizer.eos_token_id) == len(PROMPT.messages())  # The document's is only text.
    assert tokenizer.decode(ids).endswith("(not thinking)")


def test_a_free_reply_is_greedy_whatever_the_model_prefers(reader, connection):
    reader.cache_for("matter-1")
    reader.read([PROMPT], 300)
    sampling = connection.rendered["sampling_params"]
    assert (sampling["temperature"], sampling["max_tokens"], sampling.get("repetition_penalty", 1)) == (0, 300, 1)
    assert not sampling.get("structured_outputs")
    assert connection.rendered["cache_salt"] in connection.sent["messages"][0]["content"]
    assert reader.count(PROMPT) == len(connection.rendered["token_ids"])


def test_the_effort_reaches_the_template_and_thinking_has_its_own_allowance(connection, model):
    reader = connect(connection, thinking=Thinking("high", 1000))
    reader.read([PROMPT], 300)
    ids = connection.rendered["token_ids"]
    assert AutoTokenizer.from_pretrained(model).decode(ids).endswith("(high)")
    assert (reader.count(PROMPT), connection.rendered["sampling_params"]["max_tokens"]) == (len(ids), 1300)


def test_the_engines_schemas_arrive_whole_and_vllms_grammar_backends_take_them(reader, connection):
    for schema in SCHEMAS.values():
        reader.read([Prompt("Read.", "Which law?", schema=schema)], 300)
        assert connection.rendered["sampling_params"]["structured_outputs"]["json"] == json.loads(schema)
    assert in_vllm("compile_in_vllm.py", list(SCHEMAS.values())) == len(SCHEMAS)


def test_choices_become_a_schema(reader, connection):
    reader.read([Prompt("Read.", "Which law?", choices=("Ohio", "Nevada", "纽约"))], 1)
    schema = connection.rendered["sampling_params"]["structured_outputs"]["json"]
    assert schema["properties"]["answer"]["enum"] == ["Ohio", "Nevada", "纽约"]


def test_odds_ask_for_log_probabilities(reader, connection):
    reader.odds([PROMPT], ["Yes", "No"])
    assert connection.rendered["sampling_params"]["logprobs"] == 20


@pytest.mark.parametrize("words", [131_060, 3_000_000])
def test_a_prompt_past_the_window_is_an_overflow_whoever_finds_it(reader, words, monkeypatch):
    with pytest.raises(Overflow):
        reader.read([Prompt("Read.", "word " * words)], 48)
    monkeypatch.setattr(reader, "_count", lambda *_: 10)
    with pytest.raises(Overflow):
        reader.read([Prompt("Read.", "word " * words)], 48)


def test_vllm_knows_every_option_and_field(reader, connection, model):
    """It would ignore a field that it does not know."""
    reader.cache_for("owner")
    fields = set()
    for ask in (lambda: reader.odds([PROMPT], ["Yes"]), lambda: reader.read([Prompt("", "?", choices=("Nevada",))], 1)):
        ask()
        fields.update(connection.sent)
    plans = [(8000,), (8000, "float16"), (8000, "float32"), (60_000, "fp8", "linear"), (131_000, "bfloat16", "ntk")]
    known, parsed = in_vllm("parse_in_vllm.py", [arguments(model, *plan) for plan in plans])
    assert fields <= set(known)
    assert [each["max_model_len"] for each in parsed] == [plan[0] + 72 for plan in plans]
    assert {(each["host"], each["max_num_seqs"], each["gpu_memory_utilization"]) for each in parsed} == {
        ("127.0.0.1", 8, 0.85)
    }
    assert parsed[3]["hf_overrides"]["rope_parameters"]["rope_type"] == "linear"
    assert {each["reasoning_parser"] for each in parsed} == {"qwen3"}
