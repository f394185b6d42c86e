"""Questions about a contract's title, parties or date, which code reads off its top."""

from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.front_matter import Fact
from pincite.pipeline.quantities.numbers import DATE
from pincite.readers.checker import Checker
from pincite.retrievers.terms import terms, words

_ANY = frozenset(terms("agreement contract document enter full give identify list make made name state"))
_IS_A_NAME, _NAME_BELIEF = "is this the name of a company, an organization or a person?", 0.2
_SIGNING = frozenset(terms("execute sign"))
# What is asked for, the words that ask for it, and the other words that such a question may have.
_ASKING = {
    "parties": ({"parties", "who", "whom"}, terms("between entities more party two")),
    "date": ({"date", "dated", "when"}, terms("date")),
    "title": ({"title", "name", "called"}, terms("call title")),
}


def facts_asked_for(question: Question, document: Document) -> tuple[str | None, list[Fact]]:
    """Whether the question asks for the title, parties or date, and what the top of the document gives for it."""
    said = set(words(question.wording))
    # Who signed, and when, is for the signature block to say, unless it is the parties that are asked for.
    subject = set(terms(question.wording)) - _ANY - (_SIGNING if "parties" in said else set())
    asked = next((key for key, (cues, rest) in _ASKING.items() if said & cues and subject <= set(rest)), None)
    front = document.front_matter
    stated: dict[str | None, tuple[Fact | None, ...]] = {
        "parties": front.parties if len(front.parties) > 1 else (),
        "date": (front.date,),
        "title": (front.title,),
    }
    return asked, [fact for fact in stated.get(asked, ()) if fact and front.is_instrument]


def stated_at_the_top(question: Question, document: Document, checker: Checker) -> Finding | None:
    """A date is given only where its passage has no other, and parties only where the checker takes each for a name."""
    asked, facts = facts_asked_for(question, document)
    evidence = tuple(dict.fromkeys(Evidence(document, document.passage_at(fact.start)) for fact in facts))
    if not facts or (asked == "date" and len(set(DATE.findall(evidence[0].words))) != 1):
        return None
    names = (fact.text for fact in facts if asked == "parties" and fact.text.isascii())  # It may read only English.
    if any(checker.yes_or_no(f'"{name}"', _IS_A_NAME)[0] < _NAME_BELIEF for name in names):
        return None
    return Finding("answered", evidence, "; ".join(fact.text for fact in facts), shown=spans_of(evidence))
