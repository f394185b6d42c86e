"""Cut-offs on a model's scores. Each set belongs to one model: another's scores are on another scale."""

import json
import math
from pathlib import Path

from platformdirs import user_config_path
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_bytes, replacing


class Cutoffs(BaseModel):
    """The defaults are for a model that nobody has measured. A reranker's scores then decide nothing."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    plain_match: float = math.inf
    """A reranker's score from which the best passage is nearly always the evidence."""
    remote: float = -math.inf
    """A reranker's score below which a passage is hardly ever the evidence."""
    answerable: float = 0.7
    """A checker's belief that sentences answer the question, from which they are given as the answer."""
    supported: float = 0.6
    """A checker's belief that sentences bear a statement out, from which it is made."""
    verdict_margin: float = 1.0
    """The log-odds, the reader's and the checker's together, from which a reader's yes or no is given."""
    own_words: bool = True
    """Whether a reader may answer in its own words, which are then verified. If not, it only picks sentences."""


_SHIPPED = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": Cutoffs(plain_match=4.5, remote=-7),
    "google/flan-t5-large": Cutoffs(answerable=0.3, supported=0.5),
    "ibm-granite/granite-3.3-2b-instruct": Cutoffs(own_words=False, verdict_margin=1.5),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Cutoffs(own_words=False, verdict_margin=2),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Cutoffs(own_words=False, verdict_margin=2),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Cutoffs(own_words=False, verdict_margin=2),
}
_FILE = TypeAdapter(dict[str, Cutoffs])


def cutoffs_of(model: str) -> Cutoffs:
    """Saved values override shipped ones, which override the defaults."""
    saved = _read().get(model, Cutoffs())
    return _SHIPPED.get(model, Cutoffs()).model_copy(update=saved.model_dump(exclude_unset=True))


def save_cutoffs(measured: dict[str, dict[str, float]]) -> Path:
    saved = {model: cutoffs.model_dump(exclude_unset=True) for model, cutoffs in _read().items()}
    for model, values in measured.items():
        saved[model] = saved.get(model, {}) | values
    try:
        _path().parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PinciteError(f"{_path().parent}: {error.strerror}") from None
    with replacing(_path()) as draft:
        draft.write_text(json.dumps(saved, indent=2))
    return _path()


def _path() -> Path:
    return user_config_path("pincite") / "cutoffs.json"


def _read() -> dict[str, Cutoffs]:
    try:
        return _FILE.validate_json(read_bytes(_path())) if _path().exists() else {}
    except ValidationError as error:
        raise PinciteError(f"{_path()} is damaged ({error.errors()[0]['msg']}); fix or delete it") from None
