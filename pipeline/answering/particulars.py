"""Questions about a contract's title, parties or date. Code reads them off its top, and the checker confirms."""

from pincite.pipeline.answering.evidence import Evidence, Finding, spans_of
from pincite.pipeline.document import Document
from pincite.pipeline.numbers import DATE
from pincite.pipeline.question import Question
from pincite.pipeline.structure.front_matter import Fact
from pincite.readers.checker import Checker
from pincite.retrievers.terms import terms, words

_CONFIRMED = 0.7
_ANY = frozenset(terms("agreement contract document enter execute full give identify list make made name sign state"))
# What is asked for, the words that ask for it, and the other words that such a question may have.
_ASKING = {
    "parties": ({"parties", "who", "whom", "signatories"}, terms("between entities more party signatory two")),
    "date": ({"date", "dated", "when"}, terms("date")),
    "title": ({"title", "name", "called"}, terms("call title")),
}


def facts_asked_for(question: Question, document: Document) -> tuple[str | None, list[Fact]]:
    """Which particular the question asks for, and what the top of the document gives for it."""
    said, subject = set(words(question.wording)), set(terms(question.wording)) - _ANY
    asked = next((key for key, (cues, rest) in _ASKING.items() if said & cues and subject <= set(rest)), None)
    front = document.front_matter
    stated: dict[str | None, tuple[Fact | None, ...]] = {
        "parties": front.parties if len(front.parties) > 1 else (),
        "date": (front.date,),
        "title": (front.title,),
    }
    return asked, [fact for fact in stated.get(asked, ()) if fact and front.is_instrument]


def read_particular(question: Question, document: Document, checker: Checker) -> Finding | None:
    """None where the question asks for something else, or the top of the document does not settle it."""
    asked, facts = facts_asked_for(question, document)
    if not (facts := [fact for fact in facts if "_" not in fact.text]):
        return None
    evidence = list(dict.fromkeys(Evidence(document, document.passage_at(fact.start)) for fact in facts))
    if asked == "date" and len(DATE.findall(evidence[0].words)) > 1:
        return None
    names = [fact.text for fact in facts]
    answer = " and ".join(filter(None, ("; ".join(names[:-1]), names[-1])))
    claim = f"The {asked} of this agreement {'are' if asked == 'parties' else 'is'} {answer}."
    (verdict,) = checker.verdicts([" ".join(each.words for each in evidence)], claim)
    if verdict.supports < _CONFIRMED:
        return None
    return Finding("answered", tuple(evidence), answer, shown=spans_of(evidence))
