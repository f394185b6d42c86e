"""Whether a passage speaks of the very thing asked about: Project A's budget and not Project B's."""

import re
from dataclasses import dataclass
from functools import cached_property

from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.generic_words import GENERIC
from pincite.retrievers.terms import STOP_WORDS, stem, terms, words

_SERIES = "building|lot|milestone|phase|plant|programme|program|project|site|stage|tranche|unit"
_MEMBER = re.compile(
    rf"\b(?P<series>(?i:{_SERIES}))\s+(?P<label>[A-Z\d][A-Za-z\d]*)(?![a-z])"
    rf"|\b[Tt]he\s+(?P<label2>[A-Z]\w+)\s+(?P<series2>(?i:{_SERIES}))\b"
    r"|(?P<series3>项目|标段|工程)\s?(?P<label3>[A-Z甲乙丙丁])|(?P<label4>[A-Z甲乙丙丁])\s?(?P<series4>项目|标段|工程)"
)
_ASKING = frozenset(
    terms(
        """after all altogether amended amendment amount apply change counting current currently due final force get
        including latest long many money much must new now overall pay payable present shall stand sum today total
        under value"""
    )
)
_CHINESE_ASKING = re.compile(
    "请问|是多少|为多少|多少钱?|多长时间|多久|一共|总共|合计|累计|现在|目前|最终|调整后|金额|总额|[的是为总共了天？]"
)
_NEUTRAL = frozenset(terms("additional agreed approved extra further said same supplementary total")) | _ASKING
_LOOK_BACK = 600  # Characters in which an earlier sentence may have named the subject.


def members(text: str) -> list[tuple[str, str]]:
    """("project", "A") for each such name, in order."""
    found = ({k.rstrip("234"): v for k, v in match.groupdict().items() if v} for match in _MEMBER.finditer(text))
    return [(each["series"].lower().replace("项目", "project"), each["label"]) for each in found]


@dataclass(frozen=True)
class Subject:
    question: Question

    @cached_property
    def named(self) -> set[tuple[str, str]]:
        return set(members(self.question.text))

    @cached_property
    def topic(self) -> set[str]:
        """The terms that say what is asked about, without its name."""
        plain = _CHINESE_ASKING.sub(" ", _MEMBER.sub(" ", self.question.wording))
        return {stem(word) for word in words(plain) if word not in GENERIC} - _ASKING

    def members_in(self, evidence: Evidence) -> set[tuple[str, str]]:
        """Those of the series asked about that the passage names, or else the last one named before it."""
        series, start = {name for name, _ in self.named}, evidence.passage.start
        own = {member for member in members(evidence.text) if member[0] in series}
        paragraph = evidence.document.text[max(start - _LOOK_BACK, 0) : start].rpartition("\n\n")[2]
        titled = evidence.document.front_matter.title
        before = [member for member in members(f"{titled.text if titled else ''}\n{paragraph}") if member[0] in series]
        return own or set(before[-1:])

    def has_siblings(self, document: Document) -> bool:
        series = {name for name, _ in self.named}
        return any(member[0] in series and member not in self.named for member in members(document.text))

    def excludes(self, evidence: Evidence) -> bool:
        others = self.members_in(evidence) if self.named else set()
        return bool(others) and not others & self.named

    def is_stated_in(self, evidence: Evidence) -> bool:
        """Whether the passage has the name and nearly all of the topic."""
        shared = self.topic.intersection(terms(evidence.text))
        return bool(shared) and len(shared) >= 0.66 * len(self.topic) and self.named <= self.members_in(evidence)

    def is_touched_by(self, evidence: Evidence, known: str) -> bool:
        """Whether it has a term of the topic, or of what is `known`, and qualifies none otherwise.

        "The support fee" has a term of "the licence fee", and is another thing.
        """
        said = words(_MEMBER.sub(" the ", evidence.words))
        familiar = self.topic | _NEUTRAL | set(terms(known))
        for before, word in zip(["the", *said], said, strict=False):
            qualifies = (
                before.isascii()
                and before.isalpha()
                and before not in STOP_WORDS
                and not re.search("(?:ed|s)$", before)
            )
            if stem(word) in self.topic and qualifies and stem(before) not in familiar and before not in GENERIC:
                return False
        wanted = (
            self.topic
            | {term for term in terms(_MEMBER.sub(" ", known)) if term.isalpha()} - set(map(stem, GENERIC)) - _ASKING
        )
        return bool(wanted.intersection(terms(evidence.text))) or bool(self.named & self.members_in(evidence))
