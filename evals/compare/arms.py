"""The ways of answering that are compared: the modes, four controls and a baseline."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import TYPE_CHECKING, cast

from pincite.evals.compare.attempt import Attempt
from pincite.evals.compare.corpus import Corpus
from pincite.evals.compare.plain import read_plainly
from pincite.evals.run import Run
from pincite.evals.scoring import NOT_STATED
from pincite.pipeline import Answer, Library, Span
from pincite.pipeline.answering.gathering import Gatherer
from pincite.pipeline.core.answer import Mode
from pincite.pipeline.core.question import Question
from pincite.pipeline.teaching.labelled import Case
from pincite.readers.reading import Prompt, Usage

if TYPE_CHECKING:
    from pincite.evals.baseline import Baseline

MODES = ("rag", "window", "staged", "auto")
CONTROLS = ("plain", "no-documents", "evidence-only", "summary")
BASELINE = "llamaindex"
SUMMARY_SLICE, SUMMARY_TOKENS = 6_000, 150  # About a tenth.
_FROM_MEMORY_TOKENS = 48
_FROM_MEMORY = f'Answer in as few words as possible. If you do not know, write "{NOT_STATED}".'
_SUMMARISE = "Summarise the text in one short paragraph. Keep its names, figures, dates and duties."


class Arms:
    def __init__(self, corpus: Corpus, run: Run) -> None:
        self._corpus, self._run, self._models = corpus, run, run.models
        self._summaries = Library(None, models=run.models)
        self._first_to_need = {name: case.id for case in reversed(corpus.cases) for name in _summarised(case, corpus)}

    def prepare(self, arm: str, case: Case) -> Attempt:
        """The untimed setup for a question. Its result goes to `attempt`."""
        if arm in MODES:
            with self._corpus.library.answerer("rag", case.documents) as answerer:
                return Attempt(Answer(), answerer.candidates(Question(case.question, case.choices)))
        if arm == BASELINE:
            _ = self._baseline
        return Attempt(Answer())

    def attempt(self, arm: str, case: Case, frame: Attempt) -> Attempt:
        question = Question(case.question, case.choices)
        if arm == "no-documents":
            return Attempt(self._from_memory(question), stand_in="")
        if arm == "plain":
            with self._corpus.library.answerer("window", case.documents) as answerer:
                gatherer = Gatherer(answerer.scope, answerer.scope.records)
                whole = gatherer.material(gatherer.whole(gatherer.focus))
            return Attempt(read_plainly(question, whole, gatherer.focus, self._models))
        if arm == "summary":
            return self._from_summaries(case)
        if arm == BASELINE:
            answer = self._baseline.answer(question, case.documents, self._models.reader)
            return Attempt(answer, answer.retrieved)
        with self._corpus.library.answerer(cast(Mode, arm) if arm in MODES else "rag", case.documents) as answerer:
            if arm in MODES or not case.is_answerable:  # With nothing to read, abstaining would be free.
                return replace(frame, answer=answerer.answer(question))
            given = self._corpus.needed(case)
            return Attempt(answerer.answer_from(question, given), tuple(given))

    @cached_property
    def _baseline(self) -> "Baseline":
        from pincite.evals.baseline import Baseline

        return Baseline({name: self._corpus.library.document(name) for name in self._corpus.names}, self._models)

    def _from_memory(self, question: Question) -> Answer:
        choices = question.choices or (("Yes", "No") if question.looks_yes_or_no else ())
        prompt = Prompt(_FROM_MEMORY, question.text, choices=(*choices, NOT_STATED) if choices else ())
        (reading,) = self._models.reader.read([prompt], _FROM_MEMORY_TOKENS)
        if NOT_STATED in reading.text.lower():
            return Answer(question=question.text, status="not_found", usage=reading.usage)
        return Answer(question=question.text, status="answered", answer=reading.text, usage=reading.usage)

    def _from_summaries(self, case: Case) -> Attempt:
        """The first question on a document pays for its summary."""
        names = _summarised(case, self._corpus)
        texts = list[str]()
        usage = Usage()
        for name in names:
            key = self._run.key("summary", self._corpus.library.document(name).version)
            if self._run.get(key) is None:
                self._run.put(key, self._summarise(self._corpus.library.text(name)))
            text, spent = self._run.get(key)
            texts.append(text)
            usage += Usage(**spent) if self._first_to_need[name] == case.id else Usage()
            self._summaries.add_bytes(f"{name}.txt", (text.strip() or "Nothing.").encode(errors="replace"))
        scope = [f"{name}.txt" for name in names]
        answer = self._summaries.ask(case.question, mode="window", choices=case.choices, documents=scope)
        whole = tuple(Span(name, 0, len(self._corpus.library.text(name))) for name in names)
        return Attempt(replace(answer, usage=answer.usage + usage), whole, "\n\n".join(texts))

    def _summarise(self, text: str) -> tuple[str, dict[str, object]]:
        prompts = [
            Prompt(_SUMMARISE, f"{piece}\n\n{_SUMMARISE}")
            for piece in textwrap.wrap(" ".join(text.split()), SUMMARY_SLICE)
        ]
        readings = self._models.reader.read(prompts, SUMMARY_TOKENS)
        return "\n\n".join(each.text for each in readings), asdict(sum((each.usage for each in readings), Usage()))


def _summarised(case: Case, corpus: Corpus) -> Sequence[str]:
    """A question on the whole library is put to the summaries of its labelled documents, if it has any."""
    labelled = list(dict.fromkeys(span.document for span in case.evidence))
    return [name for name in case.documents or labelled or corpus.names if name not in corpus.unreadable]
