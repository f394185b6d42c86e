"""The one verifier. Code compares figures, dates and names; the checker judges whether the rest is borne out."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.small_reader.calculator import Calculation
from pincite.pipeline.answering.small_reader.material import in_context
from pincite.pipeline.answering.small_reader.prompts import verdict_prompt
from pincite.pipeline.core.evidence import Claim, Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.core.wording import cut_from_its_prefix
from pincite.pipeline.documents.parties import with_parties_swapped
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.models import Models
from pincite.pipeline.quantities import find_numbers, find_quantities, plain_figures, unread_numbers
from pincite.pipeline.quantities.rates import periods
from pincite.readers.checker import Verdict
from pincite.retrievers.terms import stem, terms, words

READER_WEIGHT = 3  # Log-odds. Chat models are overconfident, and some servers give no odds at all.
_NAME = re.compile(r"(?<![.:;!?] )(?<!^)\b[A-Z][A-Za-z]+")
_SENTENCE_END = re.compile(r"(?<=[a-z\d)]{2}[.;])\s+(?=[A-Za-z])")
_FEW_WORDS = 6


def unsupported_value(claim: Claim, question: Question, calculations: Sequence[Calculation] = ()) -> str | None:
    """A figure, unit, date or name of the claim that is not in its citations, the question or a calculation."""
    cited = in_context(claim.evidence)
    sources = "\n".join([cited, question.text, *(each.working for each in calculations)])
    # The claim may copy "EUR 250.000" as it stands, or spell it as the document means it.
    sources += "".join(f"\n{plain_figures(each.words, each.document.decimal_mark)}" for each in claim.evidence)
    if figure := unsupported_figure(claim.text, sources):
        return figure
    rest = claim.text
    for stated in reversed(find_quantities(claim.text)):
        rest = f"{rest[: stated.start]} {rest[stated.end :]}"
    labels = " ".join(label for each in claim.evidence for label in _labels(each))
    if strange := find_numbers(rest) - find_numbers(f"one {sources} {labels}"):
        return f"{min(strange):,f}"
    if unread := [digits for digits in unread_numbers(rest) if digits not in f"{sources} {labels}"]:
        return min(unread)
    vocabulary = {stem(word) for each in claim.evidence for word in each.document.vocabulary}
    vocabulary.update(terms(f"{sources} {labels} section clause paragraph"))
    unknown = (name for name in _NAME.findall(rest) if not vocabulary.issuperset(terms(name)))
    return next(unknown, None) or cut_from_its_prefix(claim.text, cited)


def unsupported_figure(text: str, sources: str) -> str | None:
    """An amount, period, date or rate of the text that the sources lack."""
    known = [each.quantity for each in find_quantities(sources)]
    if stray := next((each for each in find_quantities(text) if not any(map(each.quantity.equals, known))), None):
        return text[stray.start : stray.end]
    return f"per {min(other)}" if periods(sources) and (other := periods(text) - periods(sources)) else None


def _labels(evidence: Evidence) -> list[str]:
    document = evidence.document
    return [document.name, *(clause.number for clause in enclosing(document.clauses, evidence.passage.body))]


@dataclass(frozen=True)
class Verifier:
    question: Question
    models: Models

    def objection(self, claim: Claim, calculations: Sequence[Calculation] = ()) -> str | None:
        """Why the claim may not be made, if it may not."""
        if not claim.evidence:
            return "it cites nothing"
        if value := unsupported_value(claim, self.question, calculations):
            return f'"{value}" does not stand in its citations'
        context = "\n".join([in_context(claim.evidence), *(each.working for each in calculations)])
        for sentence in _SENTENCE_END.split(claim.text):
            if len(words(sentence)) < _FEW_WORDS:  # "Within 30 days" says something only as an answer.
                sentence = f"{self.question.text} {sentence}"
            support = self.support(context, sentence)
            if support < self.models.cutoffs("checker").supported:
                return "its citations do not bear it out"
            # A small checker accepts most claims that have the right words, but can tell which of two fits better.
            swapped = with_parties_swapped(sentence, claim.evidence[0].document)
            if swapped != sentence and self.support(context, swapped) > support:
                return "its citations may say this of the other party"
        return None

    def bears_out_part(self, claim: Claim) -> bool:
        """Whether one sentence of a longer claim passes, which shows that its citations are to the point."""
        sentences = _SENTENCE_END.split(claim.text)
        return len(sentences) > 1 and any(not self.objection(Claim(each, claim.evidence)) for each in sentences)

    def answerability(self, evidence: Sequence[Evidence]) -> float:
        """The checker's belief that the sentences answer the question."""
        return self.models.checker.answerable([in_context(evidence)], self.question.text)[0]

    def open_parts(self, evidence: Sequence[Evidence]) -> list[str]:
        """Of several questions asked at once, those that the sentences do not answer."""
        parts = self.question.parts if len(self.question.parts) > 1 else []
        least = self.models.cutoffs("checker").answerable
        return [part for part in parts if Verifier(Question(part), self.models).answerability(evidence) < least]

    def verdict_log_odds(self, evidence: Sequence[Evidence], verified: Sequence[str] = ()) -> float:
        """The checker's log-odds that the answer is yes."""
        context = "\n".join([in_context(evidence), *verified])
        if self.question.is_statement:
            (verdict,) = self.judged([context])
            return log_odds(verdict.supports, verdict.contradicts)
        return log_odds(*self.models.checker.yes_or_no(context, self.question.text))

    def reader_log_odds(self, evidence: Sequence[Evidence]) -> float:
        """The reader's log-odds of a yes, when asked again about these sentences alone."""
        (odds,) = self.models.reader.odds([verdict_prompt(in_context(evidence), self.question)], ("Yes", "No"))
        return max(min(log_odds(*odds), READER_WEIGHT), -READER_WEIGHT)

    def silence(self, evidence: Sequence[Evidence]) -> float:
        """The reader's belief that the sentences do not deal with the matter."""
        prompt = verdict_prompt(in_context(evidence), self.question, or_silent=True)
        (odds,) = self.models.reader.odds([prompt], ("Silent", "Yes", "No"))
        return odds[0] / (sum(odds) or 1)

    def settles(self, evidence: Sequence[Evidence], with_yes: bool) -> bool:
        """A yes must stand in the sentences. A no may follow from them, if they speak to the question at all."""
        (verdict,) = self.judged([in_context(evidence)])
        return verdict.supports + (0 if with_yes else verdict.contradicts) >= self.models.cutoffs("checker").answerable

    def more_telling(self, cited: Sequence[Evidence], others: Sequence[Evidence], with_yes: bool) -> list[Evidence]:
        """Where the cited sentences do not give the verdict, the one other that does most to, if any does more."""

        def shares(contexts: Sequence[str]) -> list[float]:
            return [each.supports if with_yes else each.contradicts for each in self.judged(contexts)]

        if not others or (own := shares([in_context(cited)])[0] if cited else 0) >= 0.5:
            return []
        theirs = shares([in_context([each]) for each in others])
        return [others[theirs.index(max(theirs))]] if max(theirs) > own else []

    def judged(self, contexts: Sequence[str]) -> list[Verdict]:
        if self.question.is_statement:
            return self.models.checker.verdicts(contexts, self.question.wording)
        return self.models.checker.judged(contexts, self.question.text)

    def support(self, context: str, claim: str) -> float:
        return self.models.checker.verdicts([context], claim)[0].supports


def log_odds(yes: float, no: float) -> float:
    return math.log((yes + 1e-6) / (no + 1e-6))
