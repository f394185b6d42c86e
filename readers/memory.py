"""What a prompt costs in memory, worked out before it is read."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pincite.readers.window import Overflow

WORKSPACE_BYTES = 2**29  # Activations and the attention mask of one prefill chunk.
SCALE_BYTES = 2


@dataclass(frozen=True)
class CacheShape:
    """A model's key-value cache. Local layers attend only to the last `local_window` tokens."""

    kv_heads: int
    head_size: int
    global_layers: int
    local_layers: int = 0
    local_window: int = 0

    @classmethod
    def of(cls, config: Any) -> "CacheShape":
        text = config.get_text_config()
        window = getattr(text, "sliding_window", None) or 0
        uniform = ["sliding_attention" if window else "full_attention"] * text.num_hidden_layers
        kinds = getattr(text, "layer_types", None) or uniform
        return cls(
            kv_heads=getattr(text, "num_key_value_heads", None) or text.num_attention_heads,
            head_size=getattr(text, "head_dim", None) or text.hidden_size // text.num_attention_heads,
            global_layers=kinds.count("full_attention"),
            local_layers=kinds.count("sliding_attention"),
            local_window=window,
        )

    @property
    def eight_bit_size(self) -> float:
        """Bytes a value, with its share of a head's scale."""
        return 1 + SCALE_BYTES / self.head_size

    def require(self, tokens: int, value_bytes: float, free: int, sequences: int = 1, held: int = 0) -> None:
        """The one test of memory, for plans and readers alike. `held` tokens are in the cache already."""
        needed = self.bytes(tokens, value_bytes, sequences) - self.bytes(held, value_bytes) + WORKSPACE_BYTES
        if needed > free:
            raise Overflow(
                f"{sequences * tokens:,} tokens need {needed / 2**30:.1f} GiB for the key-value cache and"
                f" workspace, but {max(free, 0) / 2**30:.1f} GiB are free"
            )

    def bytes(self, tokens: int, value_bytes: float = 2, sequences: int = 1) -> int:
        held = self.global_layers * tokens + self.local_layers * min(tokens, self.local_window)
        return round(2 * sequences * self.kv_heads * self.head_size * value_bytes * held)


@contextmanager
def out_of_memory_as_overflow() -> Iterator[None]:
    """Fragmentation, or another program on the same GPU, can defeat any estimate."""
    try:
        yield
    except RuntimeError as error:  # CUDA, Apple's GPU and FAISS share no class for it.
        if "out of memory" not in str(error):
            raise
        traceback.clear_frames(error.__traceback__)  # They hold the tensors, and the caller may try a shorter prompt.
        raise Overflow("the GPU ran out of memory") from None
