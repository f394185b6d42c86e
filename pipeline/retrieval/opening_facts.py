"""Questions about a contract's title, parties or date, which code reads off its top."""

from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.front_matter import Fact
from pincite.retrievers.terms import terms, words

_ANY = frozenset(terms("agreement contract document enter execute full give identify list make made name sign state"))
# What is asked for, the words that ask for it, and the other words that such a question may have.
_ASKING = {
    "parties": ({"parties", "who", "whom", "signatories"}, terms("between entities more party signatory two")),
    "date": ({"date", "dated", "when"}, terms("date")),
    "title": ({"title", "name", "called"}, terms("call title")),
}


def facts_asked_for(question: Question, document: Document) -> tuple[str | None, list[Fact]]:
    """Whether the question asks for the title, parties or date, and what the top of the document gives for it."""
    said = set(words(question.wording))
    subject = set(terms(question.wording)) - _ANY
    asked = next((key for key, (cues, rest) in _ASKING.items() if said & cues and subject <= set(rest)), None)
    front = document.front_matter
    stated: dict[str | None, tuple[Fact | None, ...]] = {
        "parties": front.parties if len(front.parties) > 1 else (),
        "date": (front.date,),
        "title": (front.title,),
    }
    return asked, [fact for fact in stated.get(asked, ()) if fact and front.is_instrument]
