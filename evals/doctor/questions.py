"""A handful of model-written questions, put to a served reader as a user's would be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from pincite.evals.doctor.check import Check
from pincite.pipeline import Answer, Library, Models, PinciteError
from pincite.retrievers.vectors import Vectors

_DOCUMENTS = {
    "agreement.txt": """Storage Agreement

This Storage Agreement is made on 4 May 2020 between Tarn Cold Stores Ltd (the "Keeper") and Velde Foods BV (the \
"Customer").

1. Fees
1.1 The Customer shall pay a fee of $4,200 each month.
1.2 An overdue invoice bears a charge of 5% of its amount, but never more than $600.

2. Ending
2.1 Either party may end this Agreement on 90 days' written notice.
2.2 Despite clause 2.1, the Keeper may not end this Agreement while it holds the Customer's frozen goods.

3. Law
3.1 The law of Ontario governs this Agreement. Disputes go to arbitration in Rotterdam.
""",
    "amendment.txt": """Amendment No. 1 to the Storage Agreement

This Amendment is made on 9 June 2021 between Tarn Cold Stores Ltd and Velde Foods BV, and amends the Storage \
Agreement dated 4 May 2020.

1. From 1 July 2021, "$4,200" in clause 1.1 is replaced with "$4,750".
2. For August 2021 only, the fee is reduced by $500.
""",
}
_STRONGER = "serve a model of 8B parameters or more, for example with: ollama pull qwen3:8b"


@dataclass(frozen=True)
class Trial:
    """A right answer holds the `expected` text, commas aside. With none, the documents are silent."""

    question: str
    expected: str | None

    def is_passed_by(self, answer: Answer) -> bool:
        if self.expected is None:
            return answer.status == "not_found"
        said = (answer.answer or "").replace(",", "")
        holds = said.startswith(self.expected) if self.expected in ("Yes", "No") else self.expected in said
        return answer.status == "answered" and holds


TRIALS = (
    Trial("Which law governs the agreement?", "Ontario"),
    Trial("What is the monthly fee now?", "4750"),
    Trial("What was the fee for August 2021?", "4250"),
    Trial("An invoice of $9,000 is overdue. What is the charge?", "450"),
    Trial("Tarn holds Velde's frozen fish. Can Tarn end the agreement by giving notice?", "No"),
    Trial("How much insurance must the Keeper carry?", None),
)


class _NoEmbedder:
    """The documents are read whole, so no embedder need be downloaded to index them."""

    dimensions = 1

    def fits(self, text: str) -> bool:
        return True

    def embed(self, texts: Sequence[str], role: str = "document") -> Vectors:
        return np.ones((len(texts), 1), np.float32)

    approximate = embed


def check_answers(models: Models) -> Iterator[Check]:
    """Even a reader that counts as small is tried as a capable one."""
    changes = {"reader_kind": "capable", "without": frozenset({"vectors", "reranker"})}
    trying = Models(models.settings.model_copy(update=changes), models.progress)
    trying.embedder, trying.reader = cast(Any, _NoEmbedder()), models.reader
    right = wrong = 0
    with Library(None, models=trying) as library:
        for name, text in _DOCUMENTS.items():
            library.add_bytes(name, text.encode())
        for number, trial in enumerate(TRIALS, 1):
            try:
                answer = library.ask(trial.question)
            except PinciteError as error:
                answer = Answer(status="error", reason=str(error))
            passed = trial.is_passed_by(answer)
            right += passed
            wrong += not passed and answer.status in ("answered", "not_found")
            outcome = "Right" if passed else _miss(answer)
            yield Check(f"Question {number}", f"{trial.question} {outcome}", "ok" if passed else "advice")
    yield _verdict(right, wrong, models.has_capable_reader)


def _miss(answer: Answer) -> str:
    if answer.status in ("answered", "not_found"):
        return f"Wrong: {answer.answer or 'not found'}"
    return f"{answer.status.replace('_', ' ').capitalize()}: {answer.reason}"


def _verdict(right: int, wrong: int, counts_as_capable: bool) -> Check:
    """One answer may be left for review, but none may be wrong."""
    score = f"{right} of {len(TRIALS)} right, {wrong} wrong"
    is_strong = right >= len(TRIALS) - 1 and not wrong
    if is_strong and counts_as_capable:
        return Check("Kind of reader", f"capable: {score}")
    if is_strong:
        return Check("Kind of reader", f"counts as small, but got {score}", "advice", 'set reader_kind = "capable"')
    if counts_as_capable:
        mend = f'{_STRONGER}; or set reader_kind = "small" in pincite.toml'
        return Check("Kind of reader", f"too weak to count as capable: {score}", "fault", mend)
    return Check("Kind of reader", f"small, so it will mostly point to clauses: {score}", "advice", _STRONGER)
