"""One answer against its labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from pincite.pipeline import Answer, Span
from pincite.pipeline.answering.figures import NUMBER, figures_in
from pincite.pipeline.documents.spans import merge
from pincite.pipeline.quantities.numbers import SCALES
from pincite.pipeline.teaching.labelled import Case

NOT_STATED = "not stated"  # What a model that is measured alone is told to write.
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")
_DIGITS = re.compile(r"\d+")
_WITHIN = 0.9  # Of each labelled span. Labels often take in a stray heading or page number.
_ONE_VALUE, _WHICH = ("fact", "scenario", "amended"), "across"  # Groups.
_LONGEST_VALUE, _LONGEST_REPLY = 400, 1_500  # Characters. Past these, pasting whole clauses would make every point.


def words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.lower()) if word not in ("a", "an", "the")]


def word_f1(said: str, expected: Iterable[str]) -> float:
    """Against the best of the expected answers, as SQuAD scores (Rajpurkar et al., 2016)."""
    mine = Counter(words(said))
    others = (Counter(words(each)) for each in expected)
    return max((2 * (mine & other).total() / (mine.total() + other.total() or 1) for other in others), default=0.0)


def has_its_figures(said: str, expected: Iterable[str]) -> bool:
    """Word F1 alone would pass "30 days" for "60 days"."""
    return any(set(_DIGITS.findall(each)) <= set(_DIGITS.findall(said)) for each in expected)


def gives_the_figure(case: Case, said: str) -> bool:
    """Whether the first or second figure is the label, to its tolerance or its rounding, in the scale asked for."""
    label = Decimal(re.sub(r"[^\d.-]", "", case.answers[0]))
    places = min(int(label.normalize().as_tuple().exponent), 0)
    slack = max(abs(label) * Decimal(str(case.tolerance)), Decimal(5).scaleb(places - 1) if places else 0)
    asked = next((SCALES[word] for word in ("billion", "million", "thousand") if word in case.question.lower()), None)
    stated = []
    for figure, start, _ in figures_in(said):
        is_a_year = figure.unit == NUMBER and str(figure.value) in case.question
        if figure.unit != "date" and not is_a_year:
            stated.append(figure.times(Decimal(-1)) if said[:start].endswith(("-", "−")) else figure)
    for figure in stated[:2] if len(said) <= _LONGEST_VALUE else ():
        written = figure.value / figure.scale
        if asked:
            readings = [figure.value / asked, *([written] if figure.scale == 1 else [])]
        else:
            readings = [figure.value, written, written / 100 if figure.unit == "%" else written * 100]
        if any(abs(each - label) <= slack for each in readings):
            return True
    return False


def size(spans: Iterable[Span]) -> int:
    return sum(span.length for span in merge(spans))


def covered(wanted: Sequence[Span], given: Sequence[Span]) -> float:
    """The share of the wanted characters that lie within the given spans."""
    held = merge(given)
    return sum(each.overlap(other) for each in merge(wanted) for other in held) / (size(wanted) or 1)


def holds_all(evidence: Sequence[Span], given: Sequence[Span]) -> bool:
    return all(covered([span], given) >= _WITHIN for span in evidence)


def first_characters(ranked: Sequence[Span], budget: int) -> list[Span]:
    taken = []
    for span in ranked:
        taken.append(Span(span.document, span.start, span.start + min(span.length, budget)))
        budget -= taken[-1].length
    return taken


def cited_spans(answer: Answer) -> list[Span]:
    return [Span(each.document, each.start, each.end) for each in answer.citations]


def makes_its_points(case: Case, answer: Answer) -> bool:
    """A value, or a list of documents, must stand in the short answer. Other points may stand in its statements."""
    short = _plain(answer.answer or "")
    is_value = case.group in _ONE_VALUE and not case.verdict
    statements = () if is_value or case.group == _WHICH else (_plain(each.text) for each in answer.statements)
    reply = " ".join([short, *(each for each in statements if each not in short)])
    has_verdict = words(short)[:1] == [case.verdict.lower()] if case.verdict else words(short) not in (["yes"], ["no"])
    is_made = all(any(_plain(wording) in reply for wording in point) for point in case.points)
    is_wrong = any(_plain(wording) in short for wording in case.wrong)
    is_cited = not case.evidence or any(covered([span], cited_spans(answer)) >= 0.5 for span in case.evidence)
    is_brief = len(reply) <= (_LONGEST_VALUE if is_value else _LONGEST_REPLY)
    return has_verdict and is_made and is_cited and is_brief and not is_wrong


def _plain(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def is_right(case: Case, answer: Answer) -> bool:
    """Where only passages are labelled, the citations must cover half of one without burying it in other text."""
    if not case.is_answerable:
        return answer.status == "not_found"
    if answer.answer is None:
        return False
    if case.tolerance is not None:
        return gives_the_figure(case, answer.answer)
    if case.points or case.verdict:
        return makes_its_points(case, answer)
    if answer.answer.casefold() in map(str.casefold, case.answers):  # The choice "A" has no words.
        return True
    if case.answers:
        return word_f1(answer.answer, case.answers) >= (1 if case.choices else 0.5)
    cited, marked = cited_spans(answer), size(case.evidence)
    concise = size(cited) <= max(3 * marked, marked + 1_000)
    return concise and any(covered([span], cited) >= 0.5 for span in case.evidence)
