"""A question as it was asked. Models are given `text`, unchanged; `wording` and `terms` are only for searching."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from pincite.pipeline.errors import DoesNotFit, PinciteError
from pincite.pipeline.quantities import sole_quantity
from pincite.readers.checker import MAX_CHOICES
from pincite.retrievers.terms import terms

LONGEST_QUESTION = 2_000

# Stop words for a query. Inside a contract the word "contract" is rare, so BM25 would weigh it heavily.
_FRAMING = frozenset(
    terms(
        """according agreement answer clause consider contain contract counterparty document find following indicate
        mention paragraph party please provision question regarding say says said section show tell text"""
    )
)
_SENTENCE = re.compile(r"(?<=[?？])\s*|(?<=[a-z)]{3}[.!])\s+(?=[A-Z])")
_INVERTED = re.compile(
    r"(?i)(?:^|[,;:.]\s+)(?:is|are|was|were|does|do|did|can|could|may|might|must|shall|should|will|would|has|have|had)"
    r"(?:n['’]t)?\s"
)
_INTERROGATIVE = re.compile(r"(?i)^(?:[^:?]{2,60}:)?\W*(?:\w+\s+)?(?:wh(?:at|ich|o|om|ose|en|ere|y)|how)\b")
_SAYS_NOTHING = re.compile(  # A third choice that means only "not found".
    r"(?i)not[ _-]?(?:mentioned|stated|found|specified|addressed|applicable|sure|enough)|n/?a$|unknown|unclear|silent"
    r"|neutral|maybe|unanswerable|can(?:not|.t) |do(?:n.t| not) know|unspecified|unsure|insufficient|no info"
)


@dataclass(frozen=True)
class Question:
    """It is answered `as_of` a date, or else today. A follow-up has the `earlier` questions with their answers."""

    text: str
    choices: tuple[str, ...] = ()
    as_of: date | None = None
    earlier: tuple[tuple[str, str], ...] = ()

    def __post_init__(self) -> None:
        if not any(character.isalnum() for character in self.text):
            raise PinciteError("the question is empty")
        if len(self.choices) > MAX_CHOICES or not all(choice.strip() for choice in self.choices):
            raise PinciteError(f"give at most {MAX_CHOICES} choices, and no empty one")
        if (length := len(self.text) + sum(map(len, self.choices))) > LONGEST_QUESTION:
            raise DoesNotFit(f"the question has {length:,} characters; the limit is {LONGEST_QUESTION:,}")

    @property
    def day(self) -> date:
        return self.as_of or date.today()

    @property
    def in_context(self) -> str:
        """What to search for. A follow-up may not name its subject."""
        return " ".join([*(asked for asked, _ in self.earlier[-1:]), self.text])[-LONGEST_QUESTION:]

    @cached_property
    def sentences(self) -> list[str]:
        """Those that have a subject, which "Does the contract say this?" has not."""
        every = [sentence for sentence in _SENTENCE.split(" ".join(self.text.split())) if sentence]
        return [sentence for sentence in every if _subject_terms(sentence)] or every

    @property
    def parts(self) -> list[str]:
        """The sentences that end in a question mark."""
        return [sentence for sentence in self.sentences if sentence.endswith(("?", "？"))]

    @property
    def wording(self) -> str:
        return " ".join(self.sentences)

    @property
    def is_statement(self) -> bool:
        """Whether all that it asks stands in plain sentences, to be found true or false."""
        return not self.parts and self.wording.endswith(".")

    @property
    def terms(self) -> list[str]:
        return _subject_terms(self.text) or terms(self.text)

    @property
    def offers_yes_or_no(self) -> bool:
        own = [choice for choice in self.choices if not _SAYS_NOTHING.match(choice.strip())]
        return len(own) == 2 and all(self.choice_for(agrees) for agrees in (True, False))

    @property
    def looks_yes_or_no(self) -> bool:
        """By word order, for files that are read with no model at hand. Answering asks the checker instead."""
        if self.choices:
            return self.offers_yes_or_no
        asked = (self.parts or self.sentences)[0]
        return not _INTERROGATIVE.match(asked) and bool(_INVERTED.search(asked))

    def choice_for(self, agrees: bool) -> str | None:
        """The caller's own word for yes, or for no."""
        words = ("yes", "true") if agrees else ("no", "false")
        return next((choice for choice in self.choices or ("Yes", "No") if choice.strip().casefold() in words), None)


def day_of(given: date | str | None) -> date | None:
    """A date as a person types it."""
    if not isinstance(given, str):
        return given and date.fromordinal(given.toordinal())  # A datetime is a date too.
    if (day := sole_quantity(given)) and day.unit == "date":
        return date.fromordinal(int(day.value))
    raise PinciteError(f'"{given}" is not a date with one reading; write it like 2027-03-31')


def _subject_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _FRAMING]
