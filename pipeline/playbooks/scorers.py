"""What was learnt for a playbook's items, and the file that keeps it: NumPy arrays and JSON, with no pickle.

It holds hashes of words and their weights, and none of the documents' text.
"""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.retrievers.taught import WIDTH, Vocabulary

FORMAT = 1
_MAX_UNPACKED_BYTES = 2**30
_ALONE = "without_decisions_"


@dataclass(frozen=True)
class Thresholds:
    """A best score from `answer` up is an answer, and one below `review` is "not found".

    The defaults are for scorers that know only written examples.
    """

    answer: float = -0.38
    review: float = -0.62


@dataclass(frozen=True, eq=False)
class Scorer:
    """One item's weights for each of its labels. `examples` is the digest of the examples that it had then."""

    weights: dict[str, NDArray[np.float32]]
    examples: str
    thresholds: Thresholds = Thresholds()


@dataclass(frozen=True, eq=False)
class Scorers:
    """By item key. `documents` is how many they were taught on, and `learnt_from` holds their `marks_of`.

    Scorers that were taught from both decisions and a labelled set keep that set's path, and what it taught alone.
    """

    vocabulary: Vocabulary
    by_item: dict[str, Scorer] = field(default_factory=dict)
    documents: int = 0
    learnt_from: frozenset[str] | None = None
    labelled_set: str | None = None
    without_decisions: "Scorers | None" = None

    def knows(self, document: Document) -> bool:
        return not marks_of(document).isdisjoint(self.learnt_from or ())


def marks_of(document: Document) -> frozenset[str]:
    """Hashes of its file and of its text, by which it is known again under any name."""
    text = hashlib.sha256(document.text.encode(errors="replace")).hexdigest()[:16]
    return frozenset(filter(None, (document.version, text)))


def beside(playbook: Path) -> Path:
    return playbook.with_name(f"{playbook.stem}.taught.npz")


def save(scorers: Scorers, path: Path) -> None:
    arrays = _as_arrays(scorers)
    if scorers.without_decisions:
        arrays |= {_ALONE + name: each for name, each in _as_arrays(scorers.without_decisions).items()}
    with path.open("wb") as file:
        np.savez_compressed(file, **arrays)


def _as_arrays(scorers: Scorers) -> dict[str, Any]:
    items = [
        {"key": key, "labels": list(each.weights), "examples": each.examples, "thresholds": asdict(each.thresholds)}
        for key, each in scorers.by_item.items()
    ]
    learnt_from = None if scorers.learnt_from is None else sorted(scorers.learnt_from)
    about: dict[str, Any] = {
        "format": FORMAT,
        "documents": scorers.documents,
        "learnt_from": learnt_from,
        "items": items,
    }
    about |= {"labelled_set": scorers.labelled_set} if scorers.labelled_set else {}
    weights = np.array([row for scorer in scorers.by_item.values() for row in scorer.weights.values()], np.float16)
    vocabulary = scorers.vocabulary
    weights = weights.reshape(-1, len(vocabulary.rarity))  # There may be none.
    return {"about": json.dumps(about), "columns": vocabulary.columns, "rarity": vocabulary.rarity, "weights": weights}


def load(path: Path) -> Scorers:
    try:
        with zipfile.ZipFile(path) as package:
            if sum(part.file_size for part in package.infolist()) > _MAX_UNPACKED_BYTES:
                raise ValueError("it unpacks to more than 1 GiB")
        with np.load(path, allow_pickle=False) as arrays:
            if json.loads(str(arrays["about"]))["format"] > FORMAT:
                raise PinciteError(f"{path} was taught by a later Pincite; upgrade Pincite")
            alone = _from_arrays(arrays, _ALONE) if f"{_ALONE}about" in arrays else None
            return replace(_from_arrays(arrays), without_decisions=alone)
    except FileNotFoundError:
        raise PinciteError(f'{path} is missing; put it beside the playbook, or delete the line "taught:"') from None
    except (OSError, ValueError, KeyError, IndexError, TypeError, StopIteration, zipfile.BadZipFile) as error:
        raise PinciteError(f"{path} is damaged ({error}); teach the playbook again") from None


def _from_arrays(arrays: Mapping[str, Any], prefix: str = "") -> Scorers:
    about = json.loads(str(arrays[f"{prefix}about"]))
    vocabulary = Vocabulary(arrays[f"{prefix}columns"], arrays[f"{prefix}rarity"])
    weights = arrays[f"{prefix}weights"].astype(np.float32)
    if not weights.shape[1] == len(vocabulary.rarity) == len(vocabulary.columns) + 1:
        raise ValueError("its arrays differ in size")
    if vocabulary.columns.max() >= WIDTH or not np.isfinite(weights).all():
        raise ValueError("its numbers are out of range")
    rows = iter(weights)
    by_item = {
        item["key"]: Scorer(
            {label: next(rows) for label in item["labels"]}, item["examples"], Thresholds(**item["thresholds"])
        )
        for item in about["items"]
    }
    marks = None if about.get("learnt_from") is None else frozenset(about["learnt_from"])
    return Scorers(vocabulary, by_item, about["documents"], marks, about.get("labelled_set"))
