"""Scorers taught from examples: a linear SVM for each label, on hashed words and word pairs.

Words are weighted by rarity, and for each label by how unevenly they fall between its examples and the rest
(after Wang and Manning's NBSVM). Stored scorers depend on every constant and on `Sample.grams`.
"""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from pincite.retrievers.terms import stem, terms, words

_WORDS, _HEADINGS, _MARKS = 2**20, 2**16, 2**8
WIDTH = _WORDS + _HEADINGS + _MARKS
_HEADING_WEIGHT, _MARK_WEIGHT, _UNSEEN_WEIGHT = 0.3, 0.2, 0.3
_OUT_OF_REACH = -1.1  # A non-example that scores lower has no say in a refit.
Matrix = Any  # A scipy CSR matrix, with a row for each sample.


@dataclass(frozen=True)
class Sample:
    """A text, the heading above it, and `marks`: names for anything else that is true of it."""

    text: str
    heading: str = ""
    marks: tuple[str, ...] = ()

    def grams(self) -> set[str]:
        stems = ["#" if word[0].isdigit() else stem(word) for word in words(self.text)]
        return {*stems, *map(" ".join, pairwise(stems))}


def features(samples: Sequence[Sample]) -> Matrix:
    def hashed(width: int, rows: Iterable[Iterable[str]]) -> Matrix:
        return FeatureHasher(width, input_type="string", alternate_sign=False, dtype=np.float32).transform(rows)

    if not samples:
        return sparse.csr_matrix((0, WIDTH), dtype=np.float32)
    blocks = [
        hashed(_WORDS, (each.grams() for each in samples)),
        _HEADING_WEIGHT * normalize(hashed(_HEADINGS, (set(terms(each.heading)) for each in samples))),
        _MARK_WEIGHT * hashed(_MARKS, (each.marks for each in samples)),
    ]
    return sparse.hstack(blocks, format="csr")


def stack(matrices: Sequence[Matrix]) -> Matrix:
    return sparse.vstack(matrices, format="csr")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The feature `columns` that are known, and the `rarity` of each. The last rarity is for all other words."""

    columns: NDArray[np.int32]
    rarity: NDArray[np.float32]

    @classmethod
    def of(cls, examples: Matrix, others: Matrix) -> "Vocabulary":
        """All that the written examples hold, and what the others hold at least twice."""
        written = np.bincount(examples.indices, minlength=WIDTH)
        counts = written + np.bincount(others.indices, minlength=WIDTH)
        columns = np.flatnonzero((counts > 1) | (written > 0))
        total = examples.shape[0] + others.shape[0]
        rarity = np.log(total / (np.append(counts[columns], 0) + 1)) + 1
        rarity[-1] *= _UNSEEN_WEIGHT
        return cls(columns.astype(np.int32), rarity.astype(np.float32))

    def joined(self, other: "Vocabulary") -> "Vocabulary":
        """With the other's columns too. Those known here keep their rarity, so that weights carry over."""
        columns = np.union1d(self.columns, other.columns)
        rarity = np.full(len(columns) + 1, self.rarity[-1])
        for each in (other, self):
            rarity[np.searchsorted(columns, each.columns)] = each.rarity[:-1]
        return Vocabulary(columns, rarity)

    def carried(self, weights: NDArray[np.float32], wider: "Vocabulary") -> NDArray[np.float32]:
        """Weights for these columns, as weights for those of a vocabulary that was joined to this."""
        moved = np.zeros(len(wider.columns) + 1, np.float32)
        moved[np.append(np.searchsorted(wider.columns, self.columns), -1)] = weights
        return moved

    def weigh(self, rows: Matrix) -> Matrix:
        rarity = np.full(WIDTH, self.rarity[-1])
        rarity[self.columns] = self.rarity[:-1]
        said = rows[:, :_WORDS]
        said.data *= rarity[said.indices]
        return sparse.hstack([normalize(said), rows[:, _WORDS:]], format="csr")[:, self.columns]

    def known_share(self, rows: Matrix) -> float:
        """How much of the rows' wording was met in teaching. It is next to none in another language."""
        said = rows[:, :_WORDS].indices
        places = np.searchsorted(self.columns, said).clip(max=len(self.columns) - 1)
        return float((self.columns[places] == said).mean()) if len(said) else 0.0


def likeness(rows: Matrix, others: Matrix) -> NDArray[np.float32]:
    """For each weighed row, its greatest cosine with one of the others."""
    return np.asarray((rows @ others.T).toarray().max(axis=1, initial=0))


def fit(rows: Matrix, positive: NDArray[np.bool_]) -> NDArray[np.float32]:
    """Weights for weighed rows, with the intercept last. Both classes must be present."""
    everywhere, among = (np.bincount(each.indices, minlength=rows.shape[1]) for each in (rows, rows[positive]))
    telling = 0.5 + 0.7 * np.abs(np.log((among + 1) / ((everywhere + 1) * positive.mean() + 1)))
    scaled = rows.astype(np.float64)
    scaled.data *= telling[scaled.indices]
    # Full balancing overshoots when positives are one in a thousand.
    emphasis = np.where(positive, np.sqrt((~positive).sum() / positive.sum()), 1)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = LinearSVC(C=0.3, dual=True, tol=0.1, random_state=0).fit(scaled, positive, emphasis)
    return np.append(model.coef_[0] * telling, model.intercept_).astype(np.float32)


def refit(rows: Matrix, positive: NDArray[np.bool_], start: NDArray[np.float32]) -> NDArray[np.float32]:
    """The weights nearest to `start` that fit the rows (Yang, Yan and Hauptmann's adaptive SVM). One class will do."""
    before = margins(rows, start)
    near = positive | (before > _OUT_OF_REACH)
    columns = np.unique(rows[near].indices)
    if not len(columns):
        return start
    used = rows[near][:, columns]
    signs = np.where(positive[near], 1.0, -1.0)
    before = before[near]

    def loss(change: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        short = np.maximum(1 - signs * (before + used @ change), 0)
        return change @ change / 2 + short @ short, change - 2 * used.T @ (signs * short)

    weights = start.copy()
    weights[columns] += optimize.minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-4).x
    return weights


def margins(rows: Matrix, weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """One score for each weighed row: near 1 for a clear example, near -1 for a clear non-example."""
    return np.asarray(rows @ weights[:-1] + weights[-1])
