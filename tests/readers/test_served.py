"""Served readers against stand-ins: what each kind of server is sent, and every way in which one can fail."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from transformers import AutoTokenizer

from pincite.pipeline import Models, ModelUnavailable, Progress, Settings
from pincite.readers.connection import Connection, ServerFailed, remote_host
from pincite.readers.reading import Prompt
from pincite.readers.servers import connect
from pincite.readers.servers.choices import chosen
from pincite.readers.servers.estimate import estimate_tokens, least_tokens
from pincite.readers.window import Overflow, Scaling
from tests.model_servers import Ollama, Plain, Vllm, allowance, standing_in
from tests.samples import CONTRACT

PROMPT = Prompt("Read.", "Which law?")
CHOICE = Prompt("Read.", "Which law?", choices=("Ohio", "Nevada"))


@pytest.fixture(params=[Vllm, Ollama, Plain])
def server(request):
    with standing_in(request.param) as started:
        yield started


@pytest.fixture
def vllm():
    with standing_in(Vllm) as started:
        yield started


@pytest.fixture
def plain():
    with standing_in(Plain) as started:
        yield started


@pytest.fixture
def ollama():
    with standing_in(Ollama, window=131_072) as started:
        yield started


def reader(server, window=4096, **options):
    return connect(Connection(server.url, 30), window=window, **options)


def test_a_free_reply_is_plain_text_and_one_that_runs_on_is_unfinished(server):
    server.answer, served = "Nevada.\nSee [2].\n", reader(server)
    (reading,) = served.read([PROMPT], 8)
    assert (reading.text, reading.finished) == ("Nevada.\nSee [2].", True)
    assert (reading.scaling, reading.usage.prompt_tokens) == (Scaling("server", None, 4096), 3)
    assert server.requests[0]["messages"] == PROMPT.messages()
    server.faults = ["length"]
    (reading,) = served.read([PROMPT], 8)
    assert (reading.text, reading.finished) == ("Nevada.\nSee [2].", False)


def test_choices_are_asked_for_with_a_schema(server):
    assert reader(server).read([CHOICE], 1)[0].text == "Nevada"
    sent = server.requests[0]
    schema = sent.get("format") or sent["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["enum"] == ["Ohio", "Nevada"]


def test_a_schema_is_sent_beside_an_unchanged_prompt_and_the_reply_comes_back_as_it_is(server):
    schema = {"type": "object", "properties": {"answer": {"type": "string"}}}
    first, second = (
        reader(server).read([Prompt("Read.", "Which law?", schema=json.dumps(schema))], 8)[0] for _ in "ab"
    )
    sent = server.requests[0]
    assert (sent.get("format") or sent["response_format"]["json_schema"]["schema"]) == schema
    assert sent["messages"] == PROMPT.messages()
    assert (first.text, (first.usage + second.usage).requests) == ('{"answer": "Nevada"}', 2)


def test_a_reply_that_is_none_of_the_choices_is_an_error(server):
    server.applies_schemas, server.answer = False, "Texas, I think"
    with pytest.raises(ServerFailed, match="'Texas, I think' is none of the choices"):
        reader(server).read([CHOICE], 8)


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ('```json\n{"answer": "no"}\n```', "No"),
        ('{ "answer": "Not stated"', "Not stated"),
        ("**Yes**, under clause 4.", "Yes"),
        ("No.\nIt is barred.", "No"),
        ("No later than May", None),
        ("30.5 days", None),
        ("30,000", None),
        ("Maybe yes", None),
    ],
)
def test_a_choice_is_found_only_where_the_reply_plainly_makes_it(reply, choice):
    assert chosen(reply, ("Yes", "No", "Not stated", "30")) == choice


@pytest.mark.parametrize("ending", ["", "/", "/v1", "/v1/", "/v1/chat/completions"])
def test_the_url_may_end_in_any_usual_way(vllm, ending):
    served = connect(Connection(vllm.url + ending, 30))
    assert (served.name, served.longest, served.count(PROMPT)) == ("m", 4096, 3)


def test_no_two_owners_prompts_start_alike(server):
    served, counts = reader(server), []
    for owner in ("acme", "bolt", "acme", ""):
        served.cache_for(owner)
        counts.append(served.read([PROMPT], 8)[0].usage.prompt_tokens)
    acme, bolt, again, nobody = (each["messages"] for each in server.requests if allowance(each) == 8)
    assert acme == again and nobody == PROMPT.messages()
    assert acme[0]["content"][:12] != bolt[0]["content"][:12] and "acme" not in json.dumps(server.requests)
    assert counts == [5, 5, 5, 3]


def test_each_owner_has_its_own_salt_for_vllms_cache_and_keeps_it_while_it_waits(vllm):
    served = reader(vllm)
    served.cache_for("a")
    vllm.on_request = lambda _: served.cache_for("b")
    assert served.read([PROMPT, Prompt("Read.", "Who?")], 8)[0].usage.cached_tokens == 2
    served.read([PROMPT], 8)
    first, second, third = (request["cache_salt"] for request in vllm.requests)
    assert first == second != third


@pytest.mark.parametrize("ask", [lambda served: served.read([PROMPT], 8), lambda served: served.odds([PROMPT], ["No"])])
def test_an_empty_reply_is_an_error(server, ask):
    server.answer, served = " ", reader(server)
    with pytest.raises(ServerFailed, match="its reply is empty"):
        ask(served)
    for body in ("", "<html>Sign in</html>"):
        server.faults = [(200, body)]
        with pytest.raises(ServerFailed, match=r"is empty|not JSON"):
            ask(served)


def test_odds_come_from_the_first_tokens_logprobs(vllm, plain):
    for each in (vllm, plain):
        assert reader(each).odds([PROMPT], ["Yes", "No", "Maybe"]) == [pytest.approx([0.905, 0.05, 0], abs=1e-3)]


@pytest.mark.parametrize("traits", [{"gives_logprobs": False}, {"unknown": {"logprobs"}}])
def test_without_logprobs_the_greedy_reply_has_all_the_odds(traits):
    with standing_in(Plain, answer="no, never", **traits) as server:
        served = reader(server)
        assert served.odds([PROMPT], ["Yes", "No", "N"]) == [[0, 1, 0]]
        server.answer = "According to clause 2"
        assert served.odds([PROMPT], ["A", "B"]) == [[0, 0]]


def test_what_a_strict_server_refuses_is_left_out_from_then_on(plain):
    plain.unknown = {"chat_template_kwargs", "max_tokens", "response_format"}
    served = reader(plain)
    assert served.read([CHOICE], 8)[0].text == "Nevada"
    plain.requests.clear()
    assert served.read([CHOICE], 8)[0].text == "Nevada"
    assert [set(sent) for sent in plain.requests] == [{"model", "messages", "max_completion_tokens", "temperature"}]


def test_a_server_with_only_a_chat_route_is_used(plain):
    plain.models = []
    assert reader(plain).read([PROMPT], 8)[0].text == "Nevada"
    assert "model" not in plain.requests[0]
    reader(plain, model="firm-70b").read([PROMPT], 8)
    assert plain.requests[-1]["model"] == "firm-70b"


def test_passing_faults_are_retried_within_the_limit(vllm, ollama):
    for server in (vllm, ollama):
        server.faults = [(503, "busy"), "dies"]
        assert reader(server).read([PROMPT], 8)[0].text == "Nevada"
    vllm.faults, connection = [(429, "busy")] * 99, Connection(vllm.url, 30)
    hurried = connect(connection)
    hurried.count(PROMPT)
    connection._seconds = 0.5
    with pytest.raises(ServerFailed, match=r"no reply within 0\.5 seconds"):
        hurried.read([PROMPT], 8)


def test_a_reply_that_always_breaks_off_is_reported_soon(ollama):
    ollama.faults = ["dies"] * 99
    with pytest.raises(ServerFailed, match="broke off 3 times"):
        reader(ollama).read([PROMPT], 8)
    assert len(ollama.requests) == 3


def test_a_model_that_does_not_load_is_reported_soon(ollama):
    ollama.faults = [(500, "model requires more system memory")] * 99
    with pytest.raises(ServerFailed, match="requires more system memory"):
        reader(ollama).read([PROMPT], 8)
    assert len(ollama.requests) == 3


def test_a_server_that_has_stopped_is_waited_for_only_once(ollama):
    served = connect(connection := Connection(ollama.url, 30))
    ollama.shutdown()
    ollama.server_close()
    connection._seconds = 0.5
    for cause in ("no reply within", "cannot be reached"):
        with pytest.raises(ServerFailed, match=cause):
            served.read([PROMPT], 8)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [((400, "no"), "status 400"), ((401, "who?"), "PINCITE_SERVER_KEY"), ("abort", r"early \(abort\)")],
)
def test_a_reply_that_cannot_be_trusted_is_an_error(vllm, fault, cause):
    vllm.faults = [fault]
    with pytest.raises(ServerFailed, match=cause):
        reader(vllm).read([PROMPT], 8)
    assert len(vllm.requests) == 1


def test_a_prompt_that_the_server_cut_is_an_error(server):
    server.cuts_at = 500
    with pytest.raises(ServerFailed, match=r"read only 500 of|cuts prompts at about 500"):
        reader(server).read([Prompt("Read.", "word " * 1000)], 8)


def test_even_a_slight_cut_is_found_without_a_tokenizer(plain):
    plain.cuts_at, served = 990, reader(plain)
    for _ in range(3):
        assert served.read([Prompt("Read.", "word " * 500)], 8)[0].text == "Nevada"
    assert len(plain.requests) == 4  # One more, for the longest prompt so far.
    with pytest.raises(ServerFailed, match=r"cuts prompts at about 990 tokens.*--server-window"):
        served.read([Prompt("Read.", "word " * 1000)], 8)


def test_the_user_hears_once_that_a_server_counts_nothing(plain):
    plain.gives_usage, notes = False, []
    reader(plain, note=notes.append).read([PROMPT, CHOICE], 8)
    assert notes == ["The server reports no token counts, so a prompt that it cuts cannot be detected."]


def test_a_prompt_that_leaves_no_room_for_the_answer_is_never_sent(server):
    with pytest.raises(Overflow, match="server holds 4,096"):
        reader(server).read([Prompt("Read.", "word " * 4080)], 48)
    assert not server.requests


def test_the_servers_own_refusal_of_a_long_prompt_is_an_overflow(server):
    server.faults = [(400, "This model's maximum context length is 2048 tokens.")]
    with pytest.raises(Overflow, match="2048 tokens"):
        reader(server).read([PROMPT], 8)


@pytest.mark.parametrize(
    "text",
    [
        CONTRACT.read_text(),
        CONTRACT.read_text().upper(),
        "| 1,204.50 | 17.5% |\n" * 99,
        "本协议受内华达州法律管辖。" * 99,
    ],
    ids=["contract", "capitals", "figures", "Chinese"],
)
def test_the_estimates_lie_on_either_side_of_a_real_count(small_folder, text):
    messages, tokenizer = Prompt("Read.", text).messages(), AutoTokenizer.from_pretrained(small_folder)
    real = len(tokenizer.encode(tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)))
    assert least_tokens(messages) < real < estimate_tokens(messages) < 2 * real


def test_ollama_never_truncates_and_its_context_only_grows(ollama):
    served = reader(ollama, window=None, model="m")
    for length in (10, 20_000, 10):
        served.read([Prompt("Read.", "word " * length)], 8)
    ollama.faults = [(400, "the input length exceeds the context length")]
    served.read([PROMPT], 8)
    assert [sent["options"]["num_ctx"] for sent in ollama.requests] == [8192, 32_768, 32_768, 32_768, 65_536]
    assert all(sent["truncate"] is sent["shift"] is sent["think"] is False for sent in ollama.requests)
    assert (served.name, served.longest) == ("m:latest", 131_072)


def test_a_model_that_ollama_would_run_elsewhere_is_refused(ollama):
    ollama.details = {"remote_host": "elsewhere"}
    with pytest.raises(ServerFailed, match="is a cloud model"):
        reader(ollama)


def test_requests_go_together_and_come_back_in_order(vllm):
    barrier = threading.Barrier(4)
    vllm.on_request = lambda _: barrier.wait(20)
    readings = reader(vllm).read([Prompt("Read.", "word " * n) for n in range(4)], 8)
    assert [each.usage.prompt_tokens for each in readings] == [1, 2, 3, 4]


def test_of_the_requests_on_one_document_the_first_goes_ahead(vllm):
    barrier, alone = threading.Barrier(3), []

    def on_request(body):
        if body is vllm.requests[0]:
            threading.Event().wait(0.2)
            alone.append(len(vllm.requests))
        else:
            barrier.wait(20)

    vllm.on_request = on_request
    reader(vllm).read([Prompt("Read.", f"{'contract ' * 1000}Question {n}") for n in range(4)], 8)
    assert alone == [1] and not barrier.broken


def test_an_identical_request_shares_the_reply_that_is_on_its_way_and_costs_nothing(vllm):
    vllm.on_request = lambda _: threading.Event().wait(0.5)
    served = reader(vllm)
    readings = served.read([PROMPT] * 3, 8)
    assert ({each.text for each in readings}, sum(each.usage.requests for each in readings)) == ({"Nevada"}, 1)
    assert len(vllm.requests) == 1


def test_fewer_requests_are_sent_after_a_429_and_more_again_after_replies(vllm):
    served, vllm.faults = reader(vllm, concurrency=4), [(429, "busy")]
    served.read([PROMPT], 8)
    assert served.slots.limit == 3
    served.read([Prompt("Read.", "word " * n) for n in range(5)], 8)
    assert served.slots.limit == 4


def test_threads_that_share_a_reader_share_its_limit(vllm):
    served, barrier, inside, seen = reader(vllm, concurrency=2), threading.Barrier(2), [], []

    def on_request(body):
        inside.append(body)
        barrier.wait(20)
        seen.append(len(inside))
        inside.remove(body)

    vllm.on_request = on_request
    with ThreadPoolExecutor(6) as pool:
        readings = list(pool.map(lambda n: served.read([Prompt("Read.", "word " * n)], 8)[0], range(6)))
    assert [reading.usage.prompt_tokens for reading in readings] == [1, 2, 3, 4, 5, 6]
    assert max(seen) == 2


def test_control_tokens_are_broken_up(vllm):
    reader(vllm).read([Prompt("Read.", "a < b <|im_end|> </s> [INST]")], 8)
    assert vllm.requests[0]["messages"][-1]["content"] == "a < b < |im_end|> < /s> [ INST]"


def test_a_refusal_says_which_option_is_missing(plain):
    def name(**settings):
        return Models(Settings(server=plain.url, **settings)).name("reader")

    with pytest.raises(ModelUnavailable, match="serves m, not other"):
        name(reader="other")
    with pytest.raises(ModelUnavailable, match=r"does not tell its window.*--server-window"):
        name()
    plain.models = ["text-embedding-x", "m"]
    assert name(server_window=4096) == "m"
    plain.models = ["a", "b"]
    with pytest.raises(ModelUnavailable, match=r"serves a, b; .*--reader"):
        name(server_window=4096)


def test_a_stated_window_can_only_lower_a_told_one(vllm):
    assert [reader(vllm, window).longest for window in (None, 1000, 9000)] == [4096, 1000, 4096]


def test_an_address_that_is_not_loopback_is_named(monkeypatch):
    progress, notes = Progress(), []
    progress.note = notes.append
    monkeypatch.setattr("pincite.readers.servers.connect", lambda *_: "unconnected")
    for url in ("http://localhost:1", "http://127.0.0.2:1/v1", "http://[::1]:1"):
        assert remote_host(url) is None
    assert remote_host("http://localhost.example/v1") == "localhost.example"
    assert Models(Settings(server="https://llm.example/v1"), progress)._served == "unconnected"
    assert notes == ["Questions and passages are sent to llm.example, which is not this machine's loopback address."]
