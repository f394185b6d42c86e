"""What kind of answer a question wants, and which of its words say what it is about."""

import re
from dataclasses import dataclass
from functools import cached_property

from pincite.pipeline.errors import DoesNotFit, PinciteError
from pincite.readers.checker import MOST_CHOICES
from pincite.retrievers.terms import stem, terms

LONGEST_QUESTION = 2_000

# Words about the asking, not about the subject. In a contract "contract" is rare, and would rank high.
_FRAMING = frozenset(
    stem(word)
    for word in """according agreement answer claim clause consider contain contract correct counterparty
    document find following indicate mention paragraph party please provision question regarding say
    says said section show statement support tell text true false yes accurate""".split()
)
_AUXILIARY = r"(?:is|are|was|were|does|do|did|can|could|may|might|must|shall|should|will|would|has|have|had)"
_POLAR = re.compile(rf"(?i)(?:^|[,;:]\s+)({_AUXILIARY})(?:n['’]t)?\s+(?=\S)")
_INTERROGATIVE = re.compile(
    r"(?i)^\W*(?:(?:on|in|by|for|to|under|at|from|until|within)\s+)?(?:wh(?:at|ich|o|om|ose|en|ere|y)|how)\b"
)
_SENTENCE = re.compile(r"(?<=[?？])\s*|(?<=[a-z)]{3}[.!])\s+(?=[A-Z])")
_LABEL = re.compile(r"([^:?]{2,60}):\s+(?=\S)")
_REQUEST = re.compile(r"(?i)^(?:please\s+)?(?:state|give|name|list|identify|find|tell me|show(?: me)?)\s+(?=the|an? )")
_DETERMINER = r"(?:the|a|an|this|that|these|those|any|all|some|each|either|neither|one|our|my|its|their)"
_SUBJECT = re.compile(
    rf"(?:{_DETERMINER}\s+)?(?:(?:other|receiving|disclosing|third|confidential|personal|intellectual|[\w-]+['’]s)\s+)*\S+(?:\s+[A-Z]\S*|\s+(?:or|and)\s+\S+)*"
)
_SAYS_NOTHING = re.compile(  # A third choice that means only "not found".
    r"(?i)not[ _-]?(?:mentioned|stated|found|specified|addressed|applicable|sure|enough)|n/?a$|unknown|unclear|silent"
    r"|neutral|maybe|unanswerable|can(?:not|.t) |do(?:n.t| not) know|unspecified|unsure|insufficient|no info"
)
_REPORTED = re.compile(
    r"(?i)(?:is it (?:true|correct|the case)|(?:does|do) (?:the|this|it)\b[\w\s-]{0,40}?"
    r"\b(?:say|state|indicate|specify|mention|provide)) that\s+"
)


@dataclass(frozen=True)
class Question:
    text: str
    choices: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not any(character.isalnum() for character in self.text):
            raise PinciteError("the question is empty")
        if len(self.choices) > MOST_CHOICES or not all(choice.strip() for choice in self.choices):
            raise PinciteError(f"give at most {MOST_CHOICES} choices, and no empty one")
        if (length := len(self.text) + sum(map(len, self.choices))) > LONGEST_QUESTION:
            raise DoesNotFit(f"the question has {length:,} characters; the limit is {LONGEST_QUESTION:,}")

    @cached_property
    def _parts(self) -> tuple[str, list[str]]:
        """A leading label, as in "Term: how long?", and the sentences that have a subject."""
        text = " ".join(self.text.split())
        found = _LABEL.match(text)
        if found and _POLAR.match(text) and _subject_terms(found[1]):
            found = None  # The colon belongs to the question.
        sentences = [s for s in _SENTENCE.split(text[found.end() if found else 0 :]) if s]
        label = found[1] if found and not _only_introduces(found[1]) else ""
        return label, [sentence for sentence in sentences if _subject_terms(sentence)] or sentences

    @property
    def label(self) -> str:
        return self._parts[0]

    @property
    def asking(self) -> list[str]:
        """The sentences that ask, without what introduces or explains them."""
        sentences = self._parts[1]
        later = [s for s in sentences[1:] if s.endswith(("?", "？")) or _opens_a_question(s)]
        return [sentences[0], *later] if not later or sentences[0].endswith(("?", "？")) else later

    @property
    def main(self) -> str:
        return self.asking[0]

    @property
    def wording(self) -> str:
        """For the models that rank: without sentences such as "Does the contract say this?"."""
        return f"{self.label}: " * bool(self.label) + " ".join(self._parts[1])

    @property
    def terms(self) -> list[str]:
        return terms(self.label) + _subject_terms(" ".join(self._parts[1])) or terms(self.text)

    @property
    def is_put_as_one(self) -> bool:
        """As a question, and not as a request such as "The notice period"."""
        return self.main.endswith(("?", "？")) or bool(_INTERROGATIVE.match(self.main)) or self.is_polar

    @property
    def direct(self) -> str:
        """As a question, also where it was put as a request."""
        if self.is_put_as_one:
            return self.main.rstrip("?？. ") + "?"
        wanted = _REQUEST.sub("", self.main).rstrip(". ")
        return f"What is {wanted[:1].lower()}{wanted[1:]}?"

    @property
    def is_polar(self) -> bool:
        """Whether yes or no answers it."""
        if self.choices:
            own = [choice for choice in self.choices if not _SAYS_NOTHING.match(choice.strip())]
            return len(own) == 2 and all(self.choice_for(agrees) for agrees in (True, False))
        return not _INTERROGATIVE.match(self.main) and bool(_POLAR.search(self.main))

    def choice_for(self, agrees: bool) -> str | None:
        """The caller's own word for yes, or for no."""
        words = ("yes", "true") if agrees else ("no", "false")
        return next((choice for choice in self.choices or ("Yes", "No") if choice.strip().casefold() in words), None)

    @property
    def claim(self) -> str:
        """What "yes" would mean, as a statement: "Can a party assign?" is "A party can assign."."""
        main = self.main.rstrip("?？. ")
        if reported := _REPORTED.search(main):
            main = main[reported.end() :]
        elif (polar := _POLAR.search(main)) and (subject := _SUBJECT.match(main, polar.end())):
            verb = "" if polar[1].lower() in ("do", "does") else f" {polar[1].lower()}"
            main = main[: polar.start(1)] + subject[0] + verb + main[subject.end() :]
        return f"{main[:1].upper()}{main[1:]}."


def _opens_a_question(sentence: str) -> bool:
    """The last of several is often typed without its question mark."""
    return sentence[-1].isalnum() and bool(_INTERROGATIVE.match(sentence) or _POLAR.match(sentence))


def _subject_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _FRAMING]


def _only_introduces(label: str) -> bool:
    """As "Question" and "Is the following true" do, but not "Parties"."""
    return label.lower() in ("question", "q", "claim", "statement") or (
        label.count(" ") > 1 and not _subject_terms(label)
    )
