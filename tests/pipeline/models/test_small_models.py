"""Which readers count as small."""

import json

import pytest

from pincite.pipeline.models.cutoffs import is_small
from pincite.pipeline.models.user_config import write_config

SMALL = [
    "ibm-granite/granite-3.3-2b-instruct",
    "granite3.3:2b",
    "hf.co/ibm-granite/granite-3.3-2b-instruct-GGUF:Q4_K_M",
    "/models/granite-3.3-2b-instruct-Q8_0.gguf",
    "/cache/models--ibm-granite--granite-3.3-2b-instruct/snapshots/707f574c",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "smollm2:latest",
    "SmolLM2-1.7B-Instruct.Q4_K_M.gguf",
]
CAPABLE = ["granite3.3:8b", "granite-3.3-8b-instruct-Q2_K.gguf", "Qwen/Qwen3-8B", "/smollm2/qwen3-32b.gguf", "m"]


@pytest.mark.parametrize("name", SMALL + CAPABLE)
def test_a_small_reader_is_known_under_each_of_its_names(name):
    assert is_small(name) == (name in SMALL)


def test_an_adapted_reader_counts_as_its_base(tmp_path):
    (tmp_path / "adaptation.json").write_text(json.dumps({"base": SMALL[0]}))
    assert is_small(str(tmp_path))


def test_own_words_in_a_saved_file_overrides_the_list():
    write_config("cutoffs.json", {"m": {"own_words": False, "verdict_margin": 2}, SMALL[0]: {"own_words": True}})
    assert (is_small("m"), is_small(SMALL[0])) == (True, False)
