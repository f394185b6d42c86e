"""What the `gpu` profile takes on a card. `value_bytes` is 2 with bfloat16, and 4 without."""

import math

from pincite.pipeline.settings import PROFILES
from pincite.readers.memory import WORKSPACE_BYTES, CacheShape
from pincite.retrievers.vectors import GPU_WORKSPACE_BYTES

_READER_WEIGHTS = 8_191_000_000
_READER_CACHE = CacheShape(kv_heads=8, head_size=128, global_layers=36)
_RETRIEVAL_WEIGHTS = 2 * 596_000_000
_CUDA_CONTEXT_BYTES = 2**29
_USUAL_CARD_BYTES = 24 * 10**9


def retrieval_bytes(value_bytes: int) -> int:
    """All but the reader: the embedder, the reranker, and the workspaces of torch, FAISS and CUDA."""
    return _RETRIEVAL_WEIGHTS * value_bytes + WORKSPACE_BYTES + GPU_WORKSPACE_BYTES + _CUDA_CONTEXT_BYTES


def profile_bytes(value_bytes: int) -> int:
    """With a prompt of the full budget."""
    reader = _READER_WEIGHTS * value_bytes + _READER_CACHE.bytes(PROFILES["gpu"].prompt_budget, value_bytes)
    return reader + retrieval_bytes(value_bytes)


def server_share(card_bytes: int, value_bytes: int) -> float:
    """The share of a card that vLLM may take beside us. With no card here, that of a usual one with bfloat16."""
    taken = retrieval_bytes(value_bytes) / card_bytes if card_bytes else retrieval_bytes(2) / _USUAL_CARD_BYTES
    return max(math.floor(100 * (1 - taken)), 1) / 100
