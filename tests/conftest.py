import os

import pytest
import torch
from hypothesis import settings
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen3Config

from pincite.pipeline import Library, Models, Progress, Settings
from pincite.pipeline.models.hub import model_folder
from tests.samples import CONTRACT, SMALL_READER

EXAMPLES = int(os.environ.get("PINCITE_TEST_EXAMPLES", 60))
settings.register_profile("seeded", derandomize=True, max_examples=EXAMPLES, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))  # For subprocesses.
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("NO_PROXY", ",".join(filter(None, (os.environ.get("NO_PROXY"), "127.0.0.1"))))
    monkeypatch.delenv("PINCITE_LIBRARY", raising=False)
    monkeypatch.setattr("pincite.pipeline.models.user_config.user_config_path", lambda name: tmp_path / "config" / name)


@pytest.fixture(scope="session")
def models():
    """The `cpu` profile's real models, with the smallest reader."""
    return Models(Settings(profile="cpu", device="cpu", reader=SMALL_READER))


@pytest.fixture
def library(tmp_path, models):
    with Library(tmp_path / "library", models=models) as opened:
        yield opened


@pytest.fixture
def shelve(tmp_path, library):
    """Add texts to the library under the given file names."""

    def add(texts, **options):
        for name, text in texts.items():
            path = tmp_path / "files" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return library.add(tmp_path / "files", **options)

    return add


@pytest.fixture(scope="session")
def contract(models):
    """A library of the sample contract alone. Tests only read it."""
    with Library(None, models=models) as opened:
        opened.add(CONTRACT)
        yield opened


@pytest.fixture(scope="session")
def small_folder():
    return model_folder(SMALL_READER, Progress())


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, small_folder):
    """Save a random-weight model with a native window of 128 tokens."""

    def build(kind=Qwen3Config, **changes):
        folder, tokenizer = tmp_path_factory.mktemp("tiny"), AutoTokenizer.from_pretrained(small_folder)
        shape = {"hidden_size": 32, "intermediate_size": 64, "num_key_value_heads": 2, "head_dim": 16}
        config = kind(
            **{"vocab_size": len(tokenizer), "num_hidden_layers": 2, "num_attention_heads": 4, "initializer_range": 0.3}
            | {"max_position_embeddings": 128, "eos_token_id": tokenizer.eos_token_id}
            | shape
            | changes
        )
        torch.manual_seed(0)
        AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return build
