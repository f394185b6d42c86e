"""The embedded reader when memory is short, and when threads share it."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from pincite.readers.embedded import EmbeddedReader
from pincite.readers.window import Overflow
from tests.readers.test_embedded import MATERIAL, ask


@pytest.fixture(scope="module")
def folder(tiny):
    return tiny()


def test_a_full_gpu_is_an_overflow_and_its_memory_is_free_for_a_shorter_prompt(folder):
    reader, held = EmbeddedReader(folder, "cpu", torch.float32), []
    expected = ask(reader, "Who bought?")

    def fill(*_):
        activations = torch.zeros(9)
        held.append(weakref.ref(activations))
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")

    with reader.model.register_forward_hook(fill), pytest.raises(Overflow, match="ran out of memory") as caught:
        ask(reader, "Who bought?", "Other material. " * 9)
    assert caught.value
    assert held[0]() is None
    again = ask(reader, "Who bought?")
    assert (again.text, again.usage.cached_tokens) == (expected.text, 0)


def test_the_user_hears_once_of_material_too_long_for_the_cache(folder):
    notes = []
    reader = EmbeddedReader(folder, "cpu", torch.float32, cache_bytes=30_000, note=notes.append)
    ask(reader, "Who?", "Lot 1.")
    assert not notes
    for _ in range(2):
        ask(reader, "Who?")
    (note,) = notes
    assert "set cache_gib to 1 or more" in note


def test_threads_that_need_different_scalings_get_what_each_gets_alone(folder):
    reader, materials = EmbeddedReader(folder, "cpu", torch.float32), [MATERIAL * n for n in (1, 3, 5)] * 2

    def reply(material):
        return ask(reader, "Who?", material).text

    with ThreadPoolExecutor(len(materials)) as pool:
        assert list(pool.map(reply, materials)) == list(map(reply, materials))
