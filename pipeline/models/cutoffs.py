"""Cut-offs on a model's scores. Each set belongs to one model: another's scores are on another scale."""

import json
import math
import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict, TypeAdapter

from pincite.pipeline.files import read_text
from pincite.pipeline.models.user_config import read_config, write_config


class Cutoffs(BaseModel):
    """The defaults are for a model that nobody has measured. A reranker's scores then decide nothing."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    plain_match: float = math.inf
    """A reranker's score from which the best passage is nearly always the evidence."""
    remote: float = -math.inf
    """A reranker's score below which a passage is hardly ever the evidence."""
    answerable: float = 0.7
    """A checker's belief that sentences answer the question, from which they are given as the answer."""
    verdict_margin: float = 1.0
    """The log-odds, the reader's and the checker's together, from which a reading confirms a playbook's yes or no."""


class _Saved(Cutoffs):
    """An entry of cutoffs.json."""

    own_words: bool | None = None
    """False makes a reader small, and true makes it capable."""
    supported: float | None = None
    """Not used. Files that 0.4 wrote hold it."""


_SHIPPED = {
    "cross-encoder/ms-marco-MiniLM-L6-v2": Cutoffs(plain_match=4.5, remote=-7),
    "ibm-granite/granite-3.3-2b-instruct": Cutoffs(verdict_margin=2),
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": Cutoffs(verdict_margin=2),
    "HuggingFaceTB/SmolLM2-360M-Instruct": Cutoffs(verdict_margin=2),
    "HuggingFaceTB/SmolLM2-135M-Instruct": Cutoffs(verdict_margin=2),
}
# The measured small readers. A name matches if it has all of these parts, however they are joined.
_SMALL = (("granite", "3.3", "2b"), ("smollm", "2"))
_PART = re.compile(r"\d+(?:\.\d+)?(?:[bm](?![a-z]))?|[a-z]+")
ADAPTATION_FILE = "adaptation.json"
_FILE_NAME = "cutoffs.json"
_FILE = TypeAdapter(dict[str, _Saved])


def cutoffs_of(model: str) -> Cutoffs:
    """Saved values override shipped ones, which override the defaults. An adapted reader starts from its base's."""
    saved = read_config(_FILE_NAME, _FILE).get(model, _Saved())
    measured = saved.model_dump(include=set(Cutoffs.model_fields), exclude_unset=True)
    return _SHIPPED.get(_base(model), Cutoffs()).model_copy(update=measured)


def is_small(model: str) -> bool:
    """Whether a reader is a measured small one, under its name on the hub, in Ollama or as a file.

    An adapted reader counts as its base does. `own_words` in cutoffs.json overrides the list.
    """
    saved, base = read_config(_FILE_NAME, _FILE), _base(model)
    for name in (model, base):
        if name in saved and saved[name].own_words is not None:
            return not saved[name].own_words
    # The hub's cache names the model two folders above its files.
    name = re.split(r"[/\\]snapshots[/\\]", base)[0]
    parts = set(_PART.findall(Path(name).name.lower()))
    return any(parts.issuperset(small) for small in _SMALL)


def _base(model: str) -> str:
    record = Path(model, ADAPTATION_FILE)
    return str(json.loads(read_text(record))["base"]) if record.is_file() else model


def save_cutoffs(measured: dict[str, dict[str, float]]) -> Path:
    saved = {model: cutoffs.model_dump(exclude_unset=True) for model, cutoffs in read_config(_FILE_NAME, _FILE).items()}
    for model, values in measured.items():
        saved[model] = saved.get(model, {}) | values
    return write_config(_FILE_NAME, saved)
