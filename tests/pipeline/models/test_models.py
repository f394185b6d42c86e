"""Which models are used, from where and on which device. The GPUs here are made up."""

import shlex
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from click.testing import CliRunner
from huggingface_hub.errors import LocalEntryNotFoundError
from transformers import Qwen3Config

from pincite.pipeline import Answer, Library, Models, ModelUnavailable, Progress, Settings
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.models import hub, loading
from pincite.pipeline.settings import PINNED, PROFILES
from pincite.readers.hardware import best_dtype, free_memory
from pincite.service.cli import main
from tests.model_servers import Vllm, standing_in
from tests.readers.test_plan import QWEN3_8B
from tests.samples import SMALL_READER

GB = 10**9


@pytest.fixture
def cards(monkeypatch):
    """Each card is its memory and its compute capability."""

    def install(*cards):
        def card(device):
            return cards[torch.device(device).index or 0]

        answers = {
            "is_available": lambda: True,
            "device_count": lambda: len(cards),
            "get_device_properties": lambda device: SimpleNamespace(total_memory=card(device)[0]),
            "get_device_capability": lambda device: card(device)[1],
            "mem_get_info": lambda device: (card(device)[0],) * 2,
            "memory_reserved": lambda device: 0,
            "memory_allocated": lambda device: 0,
        }
        for name, answer in answers.items():
            monkeypatch.setattr(torch.cuda, name, answer)

    return install


@pytest.fixture
def qwen(tmp_path):
    Qwen3Config(**QWEN3_8B).save_pretrained(tmp_path / "qwen")
    return tmp_path / "qwen"


@pytest.mark.parametrize(
    ("size", "capability", "profile"),
    [(23.7, (8, 6), "cpu"), (25.3, (8, 9), "gpu"), (34, (7, 0), "cpu"), (50.8, (7, 5), "gpu")],
)
def test_the_gpu_profile_is_chosen_only_where_it_fits(cards, size, capability, profile):
    cards((int(size * GB), capability))
    assert Models(Settings()).profile is PROFILES[profile]


def test_the_named_card_is_the_one_that_counts(cards):
    cards((8 * GB, (8, 6)), (80 * GB, (9, 0)))
    assert [Models(Settings(device=f"cuda:{n}")).profile for n in (0, 1)] == [PROFILES["cpu"], PROFILES["gpu"]]
    with pytest.raises(ModelUnavailable, match="cuda:2, but torch finds no such device"):
        _ = Models(Settings(device="cuda:2")).device


@pytest.mark.parametrize("size", [25 * GB, 85 * GB])
def test_vllm_is_told_to_leave_room_for_retrieval_and_to_take_all_our_requests(cards, qwen, size):
    cards((size, (9, 0)))
    plan = Models(Settings(reader=str(qwen), server_concurrency=12)).plan(8000)
    words = shlex.split(plan.vllm_command)
    share, sequences = (float(words[words.index(name) + 1]) for name in ("--gpu-memory-utilization", "--max-num-seqs"))
    assert 3.4 * GB < (1 - share) * size < 4.5 * GB
    assert (sequences, plan.free_bytes) == (12, pytest.approx(share * size, rel=0.015))


def test_the_cache_holds_a_prompt_of_the_full_budget(cards, qwen):
    cards((85 * GB, (9, 0)))
    tokens = loading.cache_bytes(qwen, Settings(), Models(Settings()).profile, 2) / (2 * 36 * 8 * 128 * 2)
    assert tokens > PROFILES["gpu"].prompt_budget + 1000
    assert loading.cache_bytes(qwen, Settings(cache_gib=1), PROFILES["gpu"], 2) == 2**30


def test_apples_gpu_is_used_when_named_and_said_to_be_unmeasured(monkeypatch):
    progress, notes = Progress(), []
    progress.note = notes.append
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.mps, "recommended_max_memory", lambda: 20 * GB)
    monkeypatch.setattr(torch.mps, "current_allocated_memory", lambda: 5 * GB)
    named = Models(Settings(device="mps"), progress)
    assert (Models(Settings()).device, named.device, named.profile) == ("cpu", "mps", PROFILES["cpu"])
    assert (best_dtype("mps"), free_memory("mps")) == (torch.bfloat16, 15 * GB)
    assert notes == ["Pincite has not been run or measured on Apple's GPU."]


def test_a_command_that_fills_the_gpu_ends_with_one_line(monkeypatch):
    def fill(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    monkeypatch.setattr(Library, "add", fill)
    result = CliRunner().invoke(main, ["add", "."])
    assert (result.exit_code, result.output) == (1, "Error: the GPU ran out of memory\n")


@pytest.mark.parametrize("role", ["reader", "embedder", "reranker", "checker"])
def test_the_cpu_profiles_models_are_fetched_at_their_pinned_commits(monkeypatch, role):
    name, asked = getattr(PROFILES["cpu"], role), []

    def snapshot_download(_, revision, local_files_only=False, dry_run=False, **__):
        asked.append(revision)
        if local_files_only:
            raise LocalEntryNotFoundError("not on disk")
        return [] if dry_run else "folder"

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    hub.model_folder(name, Progress())
    assert asked == [PINNED[name]] * 3


def test_an_answer_records_the_revision_of_each_model(contract, small_folder, monkeypatch):
    monkeypatch.setattr(Answerer, "answer", lambda *_: Answer(models={"reader": SMALL_READER}))
    recorded = contract.ask("Which law governs?").as_dict()["model_revisions"]
    assert (recorded["reader"], recorded["embedder"]) == (small_folder.name, PINNED[PROFILES["cpu"].embedder])


def test_with_a_server_no_reader_is_fetched_or_loaded(monkeypatch):
    monkeypatch.setattr(hub, "model_folder", lambda name, _: pytest.fail(f"{name} was fetched"))
    monkeypatch.setattr(hub, "config_folder", lambda name: pytest.fail(f"{name} was fetched"))
    with standing_in(Vllm) as server:
        models = Models(Settings(profile="cpu", server=server.url, checker="reader"))
        assert models.checker.yes_or_no("Nevada law governs.", "Does a law govern?")[0] > 0.9
        assert models.reads("reader", "本协议")
        assert "SmolLM" not in models.identity
        assert set(models.revisions) == {"embedder", "reranker"}
