"""Settings. The caller's values override `pincite.toml`, which overrides the profile's defaults."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pincite.pipeline.errors import PinciteError

SETTINGS_FILE = "pincite.toml"
READER_AS_CHECKER = "reader"
MIN_BUDGET = 500  # Tokens.
Stage = Literal["routing", "bm25", "vectors", "reranker", "exact", "neighbours", "links"]


@dataclass(frozen=True)
class Profile:
    reader: str
    embedder: str
    reranker: str
    checker: str
    prompt_budget: int  # For a small reader, and for sizing the cache.


_QWEN_RETRIEVAL = "Qwen/Qwen3-Embedding-0.6B", "Qwen/Qwen3-Reranker-0.6B", READER_AS_CHECKER
PROFILES = {
    "cpu": Profile(
        "ibm-granite/granite-3.3-2b-instruct",
        "sentence-transformers/all-MiniLM-L6-v2",
        "cross-encoder/ms-marco-MiniLM-L6-v2",
        "google/flan-t5-large",
        4_000,
    ),
    "gpu": Profile("Qwen/Qwen3-8B", *_QWEN_RETRIEVAL, 32_000),
    "multilingual": Profile("Qwen/Qwen3-4B", *_QWEN_RETRIEVAL, 4_000),
}
# The commits that were measured. Any other model is fetched at its newest.
PINNED = {
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
}


class Settings(BaseModel):
    """Where a setting is None, the profile or the machine decides."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    profile: Literal["cpu", "gpu", "multilingual"] | None = None
    """`gpu` where CUDA has the memory for it, else `cpu`."""
    reader: str | None = None
    """The chat model that reads and answers: a Hugging Face name or a folder, like the next three."""
    reader_kind: Literal["small", "capable"] | None = None
    """A reader is small if Pincite lists it as such, and otherwise capable."""
    embedder: str | None = None
    """The sentence-transformers model. A library is built with one and stays with it."""
    reranker: str | None = None
    """The cross-encoder."""
    checker: str | None = None
    """A T5-style model that judges evidence for a small reader and for a review's first pass, or "reader"."""
    server: str | None = Field(default=None, pattern=r"^https?://[^\s/@]+(/\S*)?$")
    """The URL of Ollama, vLLM, llama-server or any OpenAI-compatible server. Passages are sent there to be read."""
    server_window: int | None = Field(default=None, ge=MIN_BUDGET)
    """The server's context length in tokens, where it does not tell. Where it does, this can only lower it."""
    server_concurrency: int = Field(default=8, ge=1, le=64)
    """How many rows, cells and requests are with the server at a time."""
    server_seconds: float = Field(default=600, gt=0)
    """The time limit of one request to the server, retries included."""
    device: str | None = Field(default=None, pattern=r"^(cpu|mps|cuda(:\d+)?)$")
    """`cuda` where there is one, else `cpu`. Apple's `mps` is used only when named."""
    scaling: Literal["yarn", "linear", "ntk"] = "yarn"
    """How positions are stretched past the reader's native window."""
    prompt_budget: int | None = Field(default=None, ge=MIN_BUDGET)
    """The most prompt tokens of one reading, except in `window` mode. For a capable reader, its whole window."""
    effective_length: int | None = Field(default=None, ge=MIN_BUDGET)
    """The longest prompt that the reader uses well. `rag` and `auto` stay within it. It overrides a saved one."""
    answer_tokens: int = Field(default=1_500, ge=1)
    """The output allowance. It is held to a quarter of the reader's window."""
    thinking: Literal["off", "low", "medium", "high"] = "off"
    """How hard a reasoning model thinks before it replies. Some cannot be turned off."""
    thinking_tokens: int = Field(default=4_096, ge=1)
    """The allowance for thinking, on top of the reply's."""
    cache_gib: float | None = Field(default=None, ge=0)
    """Memory for what has been read, so that asking again is cheap: 4, or what a prompt of the full budget takes."""
    cache_type: Literal["int8"] | None = None
    """`int8` holds the embedded reader's keys and values in eight bits. Otherwise they have the model's precision."""
    without: frozenset[Stage] = frozenset()
    """Stages of retrieval to leave out, so as to measure what each contributes."""
    ocr_languages: str = Field(default="eng", pattern=r"^\w+(\+\w+)*$")
    """Tesseract's language codes, joined with "+"."""

    @classmethod
    def load(cls, file: Path = Path(SETTINGS_FILE), **given: Any) -> "Settings":
        """Read the file, if it exists. Given values override it, unless they are None."""
        try:
            stored = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
            return cls(**stored | {key: value for key, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            problem = "unknown setting" if first["type"] == "extra_forbidden" else first["msg"]
            if (key := first["loc"][0]) == "server":
                problem = "give a URL such as http://127.0.0.1:8000, without a password"
            raise PinciteError(f"{f'{file}: ' if key in stored else ''}{key}: {problem}") from None
        except (ValueError, OSError) as error:
            raise PinciteError(f"{file}: {error}") from None
