"""The `cpu` profile's embedder and reranker, as 8-bit integer products in ONNX Runtime. They need no torch."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Encoding, Tokenizer

Floats = NDArray[np.float32]
_GRAPH = Path(__file__).with_suffix(".onnx")  # Compiled from the .onnxtxt beside it.
_WEIGHT_LIMIT = 64  # Without VNNI, two products are added in 16 bits, which larger weights would overflow.
_BATCH_TOKENS = 256  # So that a batch's activations stay in the processor's cache.
# Turning weights and inputs alike by a Hadamard matrix spreads out the few large activations, beside which the rest
# would round to nothing, and leaves the product as it was (QuaRot; Ashkboos et al., 2024). The graph repeats its size.
_ROTATION = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 5) / 32**0.5).astype(np.float32)
_LINEAR = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "attended": "attention.output.dense",
    "widened": "intermediate.dense",
    "narrowed": "output.dense",
}
_NORMS = {"attended": "attention.output.LayerNorm", "narrowed": "output.LayerNorm"}


class MiniLmEmbedding:
    def __init__(self, folder: Path) -> None:
        self._bert = _Bert(folder)
        self.tokenizer, self.dimensions = self._bert.tokenizer, self._bert.width
        self.prompts = dict[str, str]()
        self.window = int(json.loads((folder / "sentence_bert_config.json").read_text())["max_seq_length"])

    def encode(self, lengths: dict[str, int], prompt: str) -> Floats:
        encoded = self.tokenizer.encode_batch_fast([prompt + text for text in lengths])
        return self.encode_ids([each.ids for each in encoded])

    def encode_ids(self, ids: Sequence[Sequence[int]]) -> Floats:
        means = np.array([each.mean(axis=0) for each in self._bert.states(ids)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True))


class MiniLmScoring:
    def __init__(self, folder: Path) -> None:
        self._bert = _Bert(folder)
        self.tokenizer = self._bert.tokenizer
        self.window = self._bert.longest - len(self.tokenizer.encode("a", "a"))

    def logits(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        encoded: list[Encoding] = self.tokenizer.encode_batch_fast(list(pairs))
        firsts = self._bert.states([each.ids for each in encoded], [each.type_ids for each in encoded], kept=1)
        weights = self._bert.others
        pooled = np.tanh(np.concatenate(firsts) @ weights["pooler.dense.weight"].T + weights["pooler.dense.bias"])
        return list(map(float, pooled @ weights["classifier.weight"][0] + weights["classifier.bias"]))


def tokenizer_in(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


class _Bert:
    def __init__(self, folder: Path) -> None:
        self.tokenizer, self._session = tokenizer_in(folder), _session()
        weights = {name.removeprefix("bert."): each for name, each in load_file(folder / "model.safetensors").items()}
        depth = json.loads((folder / "config.json").read_text())["num_hidden_layers"]
        self._layers = [_layer(weights, f"encoder.layer.{number}") for number in range(depth)]
        self.others = {name: each for name, each in weights.items() if not name.startswith("encoder.")}
        self.longest, self.width = self.others["embeddings.position_embeddings.weight"].shape

    def states(
        self, ids: Sequence[Sequence[int]], kinds: Sequence[Sequence[int]] | None = None, kept: int | None = None
    ) -> list[Floats]:
        """The last layer's output for each text: at every token, or at the first `kept`."""

        def run(batch: list[int]) -> dict[int, Floats]:
            lengths = np.array([len(ids[place]) for place in batch], np.int32)
            padded = np.zeros((2, len(batch), longest := lengths.max()), np.int64)
            for row, place in enumerate(batch):
                padded[0, row, : lengths[row]] = ids[place]
                padded[1, row, : lengths[row]] = kinds[place] if kinds else 0
            states = self._embedded(*padded)
            for layer in self._layers:
                wanted = np.array([kept if kept and layer is self._layers[-1] else longest], np.int64)
                (states,) = self._session.run(None, layer | {"states": states, "lengths": lengths, "kept": wanted})
            return {place: states[row, : lengths[row]] for row, place in enumerate(batch)}

        # A batch to each core that this process may use. One batch is too small to be shared between cores.
        with ThreadPoolExecutor(faiss.omp_get_max_threads()) as pool:
            found = dict(pair for part in pool.map(run, _batches(list(map(len, ids)))) for pair in part.items())
        return [found[place] for place in range(len(ids))]

    def _embedded(self, ids: NDArray[np.int64], kinds: NDArray[np.int64]) -> Floats:
        def table(name: str) -> Floats:
            return self.others[f"embeddings.{name}"]

        summed = table("word_embeddings.weight")[ids] + table("token_type_embeddings.weight")[kinds]
        summed += table("position_embeddings.weight")[: ids.shape[1]]
        summed -= summed.mean(axis=-1, keepdims=True)
        summed /= np.sqrt(np.square(summed).mean(axis=-1, keepdims=True) + 1e-12)
        return summed * table("LayerNorm.weight") + table("LayerNorm.bias")


def _layer(weights: dict[str, Floats], prefix: str) -> dict[str, NDArray[Any]]:
    """The graph's inputs. Each output of a product has its own step."""
    inputs: dict[str, NDArray[Any]] = {"rotation": _ROTATION}
    for name, source in _LINEAR.items():
        weight = weights[f"{prefix}.{source}.weight"]
        if name != "narrowed":  # Its input is four times as wide, and gains little.
            weight = (weight.reshape(-1, len(_ROTATION)) @ _ROTATION).reshape(weight.shape)
        steps = np.abs(weight).max(axis=1).clip(1e-12) / np.float32(_WEIGHT_LIMIT)
        inputs[name] = np.ascontiguousarray(np.rint(weight / steps[:, None]).astype(np.int8).T)
        inputs |= {f"{name}_steps": steps, f"{name}_bias": weights[f"{prefix}.{source}.bias"]}
    for name, source in _NORMS.items():
        inputs[f"{name}_gain"] = weights[f"{prefix}.{source}.weight"]
        inputs[f"{name}_shift"] = weights[f"{prefix}.{source}.bias"]
    return inputs


def _batches(lengths: Sequence[int]) -> Iterator[list[int]]:
    """Texts of like length together, since padding costs as much as text."""
    waiting, start = sorted(range(len(lengths)), key=lambda place: -lengths[place]), 0
    while start < len(waiting):
        end = start + max(_BATCH_TOKENS // lengths[waiting[start]], 1)
        yield waiting[start:end]
        start = end


@cache
def _session() -> Any:
    """The weights are inputs, so that one session serves every layer."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(_GRAPH, options, ["CPUExecutionProvider"])
