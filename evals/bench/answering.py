"""Whole answers and reviews, with every model loaded, beside stock LlamaIndex with the same reader."""

import json
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from pincite.evals.bench.line import Line, Setup, seconds
from pincite.evals.bench.reader import stock_chat
from pincite.pipeline import Citation, Library, Models, Playbook, Progress
from pincite.pipeline.core.question import Question
from pincite.pipeline.playbooks.values import DIMENSIONS
from pincite.readers.reading import Prompt

_FITS_A_WINDOW = 30_000  # Characters.


class _Stock:
    def __init__(self, models: Models) -> None:
        from pincite.evals import baseline

        self._baseline = baseline
        self._embedder = baseline.stock_embedder(models)
        self._chat = stock_chat(models)
        self._chat([{"role": "user", "content": "Yes?"}], max_new_tokens=1)

    def index(self, library: Library) -> None:
        self._index = self._baseline.stock_index({r.name: library.text(r.name) for r in library.list()}, self._embedder)

    def ask(self, question: Question, scope: Sequence[str] = ()) -> Any:
        """From the best two chunks."""
        request = self._baseline.stock_request(
            question, self._baseline.stock_search(self._index, question.text, scope)[:2]
        )
        messages = [{"role": "user", "content": request}]
        return self._chat(messages, max_new_tokens=self._baseline.REPLY_TOKENS, do_sample=False)


class _FirstPassage(Progress):
    shown_at = 0.0

    def reading(self, passages: Sequence[Citation]) -> None:
        self.shown_at = time.perf_counter()


def _warm(models: Models) -> None:
    models.reranker.score("Yes?", ["Yes."])
    models.checker.answerable(["Yes."], "Yes?")
    models.reader.read([Prompt("Warm up.", "Yes?")], 1)


def _median_document(setup: Setup) -> str:
    sizes = {
        name: each.stat().st_size if isinstance(each, Path) else len(each) for name, each in setup.documents.items()
    }
    return sorted(sizes, key=sizes.__getitem__)[len(sizes) // 2]


def measure_rag(setup: Setup) -> Iterator[Line]:
    cases, stock = setup.cases(12), _Stock(setup.models)
    with Library(None, models=setup.models) as library:
        for name in dict.fromkeys(name for case in cases for name in case.documents or setup.documents):
            setup.add(library, name)
        stock.index(library)
        _warm(setup.models)
        timed, progress, listener = [], setup.models.progress, _FirstPassage()
        setup.models.progress = listener
        for case in cases:
            started = time.perf_counter()
            answer = library.ask(case.question, mode="rag", choices=case.choices, documents=case.documents)
            asked = Question(case.question, case.choices)
            timed.append((answer.seconds, listener.shown_at - started, seconds(stock.ask, asked, case.documents)))
        setup.models.progress = progress
    ours, first, theirs = map(median, zip(*timed, strict=True))
    yield Line(f"an answer in rag mode, median of {len(timed)}", "s", ours, theirs, "LlamaIndex")
    if listener.shown_at:  # Only a small reader shows one.
        yield Line("its best passage on screen", "s", first, theirs, "LlamaIndex")


def measure_review(setup: Setup) -> Iterator[Line]:
    """Each side's time includes indexing the contract."""
    items = Playbook.load("commercial").items[: setup.questions]
    stock = _Stock(setup.models)
    _warm(setup.models)
    with Library(None, models=setup.models) as library:
        indexing = seconds(setup.add, library, _median_document(setup))
        titles = [item.title for item in items]
        first = indexing + seconds(library.review, "commercial", items=titles, first_pass=True)
        both = first + seconds(library.review, "commercial", items=titles)
        theirs = seconds(stock.index, library) + sum(seconds(stock.ask, Question(item.question)) for item in items)
    yield Line(f"a review of the median document, {len(items)} items", "s", both, theirs, "LlamaIndex")
    yield Line("its first pass alone", "s", first, theirs, "LlamaIndex")


def measure_window(setup: Setup) -> Iterator[Line]:
    """The questions are of a kind that a small reader reads for too."""
    items = [each for each in Playbook.load("commercial").items if each.type in DIMENSIONS][: setup.questions]
    _warm(setup.models)
    with Library(None, models=setup.models) as library, tempfile.TemporaryDirectory() as folder:
        setup.add(library, name := _median_document(setup))
        text = library.text(name)[: _FITS_A_WINDOW // setup.shrink]
        library.remove(name)
        library.add_bytes("part.txt", text.encode())
        rows = (json.dumps({"id": item.title, "question": item.question}) for item in items)
        (questions := Path(folder, "questions.jsonl")).write_text("\n".join(rows))
        started, output = time.perf_counter(), Path(folder, "answers.jsonl")
        library.batch(questions, output, mode="window")
        took = time.perf_counter() - started
        used = [json.loads(row)["usage"] for row in output.read_bytes().splitlines()]
    first = min((each for each in used if each["prompt_tokens"]), key=lambda each: each["cached_tokens"])
    measure = f"{len(items)} questions on one window of {first['prompt_tokens']:,} tokens"
    yield Line(measure, "s", took, len(items) * first["seconds_to_first_token"], "a prefill for each")
