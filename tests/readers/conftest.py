import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Qwen3Config

from pincite.pipeline import Progress
from pincite.pipeline.hub import model_folder
from tests.samples import SMALL_READER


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
