from pathlib import Path

import numpy as np
import pytest
import torch

from pincite.readers import preambles, weights
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.reading import Prompt

EXAMPLES = (("Who pays?", "The Tenant."), ("When?", "Monthly."))
WIDE = {"hidden_size": 64, "intermediate_size": 2048}


@pytest.fixture(autouse=True)
def own_cache(monkeypatch):
    monkeypatch.setattr(weights, "user_cache_path", lambda name: Path("cache"))


def started(folder, **options):
    return EmbeddedReader(folder, "cpu", torch.float32, **options)


def kept():
    return sorted(Path("cache").rglob("preamble-*"))


def test_a_new_process_does_not_read_the_examples_again_and_has_the_same_odds(small_folder):
    first, other = (Prompt("Be brief.", request, EXAMPLES) for request in ("Is rent due?", "Is Paris in France?"))
    assert started(small_folder).read([first], 1)[0].usage.cached_tokens == 0
    stored, plain = started(small_folder), started(small_folder, cache_bytes=0)
    reading, expected = stored.read([other], 3)[0], plain.read([other], 3)[0]
    assert reading.text == expected.text
    assert reading.usage.cached_tokens > 30 > expected.usage.cached_tokens
    stored.cache_for("another")
    assert stored.odds([other], ["Yes", "No"])[0] == pytest.approx(plain.odds([other], ["Yes", "No"])[0], abs=0.05)


def test_nothing_of_a_request_is_written(tiny):
    folder, written = tiny(**WIDE), []
    for request in ("The secret price is $5.", "Other words entirely, and many more of them."):
        started(folder).read([Prompt("Read.", request, EXAMPLES), Prompt(request, request)], 1)
        (file,) = kept()
        written.append(np.load(file))
        file.unlink()
    np.testing.assert_array_equal(*written)


def test_other_examples_are_read_anew_and_the_oldest_go(tiny, monkeypatch):
    monkeypatch.setattr(preambles, "_KEPT", 2)
    folder = tiny(**WIDE)
    for reply in "abc":
        assert started(folder).read([Prompt("Read.", "Who?", (("What?", reply),))], 1)[0].usage.cached_tokens == 0
    assert len(kept()) == 2


def test_a_full_disk_costs_no_answer_and_leaves_no_file(tiny, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    reader = started(tiny(**WIDE))
    monkeypatch.setattr(np, "save", full)
    assert reader.read([Prompt("Read.", "Who?", EXAMPLES)], 2)[0].usage.output_tokens
    assert not kept()


@pytest.mark.parametrize("left", [0, 50, 500])
def test_a_damaged_file_is_read_anew(tiny, left):
    folder, prompt = tiny(**WIDE), Prompt("Read.", "Who?", EXAMPLES)
    (expected,) = started(folder).read([prompt], 2)
    (file,) = kept()
    file.write_bytes(file.read_bytes()[:left])
    (reading,) = started(folder).read([prompt], 2)
    assert (reading.text, reading.usage.cached_tokens) == (expected.text, 0)
