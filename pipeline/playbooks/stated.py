"""Read an item's value out of the passages that its scorer found."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.evidence import Evidence, Finding
from pincite.pipeline.answering.grounding import is_circular, locate, mistakes_an_end, with_units
from pincite.pipeline.answering.particulars import facts_asked_for
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import AS_WORDED, DIMENSIONS, typed
from pincite.pipeline.quantities import find_quantities
from pincite.pipeline.question import Question
from pincite.pipeline.structure.front_matter import DATE
from pincite.readers.checker import Checker

_PLACE_WORD = (  # In capitals, only such words tell where the name ends.
    r"(?!(?i:with\w*|as|and|applicable|exc\w+|in|that|regardless|shall|will|other|of|the|to|which|govern\w*|appl\w+)\b)"
    r"[A-Z][\w’']+"
)
_LAW = re.compile(
    r"(?i:laws?\s+of\s+(?:the\s+)?(?:(?:state|commonwealth|province)\s+of\s+)?)"
    rf"({_PLACE_WORD}(?: (?i:of |and (?=Wales))?{_PLACE_WORD}){{0,5}})"
)
_BARE_SEAT = re.compile(r"(?i)state|commonwealth|province|country|that .*|such .*")


def read_value(item: Item, found: Finding, checker: Checker) -> Finding:
    """The answer is always words of a cited passage. Where no value stands out, it is the whole of the best one."""
    question, document = Question(item.question), found.evidence[0].document
    asked, facts = facts_asked_for(question, document)
    holding = [Evidence(document, document.passage_at(fact.start)) for fact in facts]
    several_dates = asked == "date" and any(len(set(DATE.findall(each.words))) > 1 for each in holding)
    if facts and holding[0] in found.evidence and not several_dates:
        evidence = tuple(dict.fromkeys([*holding, *found.evidence]))
        return replace(found, evidence=evidence, answer="; ".join(fact.text for fact in facts))
    for each in _candidates(item, found.evidence):
        if words := _read(item, question, each, checker):
            return replace(found, evidence=tuple(dict.fromkeys([each, *found.evidence])), answer=words)
    return replace(found, answer=found.evidence[0].words, reason=AS_WORDED)


def _candidates(item: Item, cited: Sequence[Evidence]) -> list[Evidence]:
    if item.type not in DIMENSIONS:
        return list(cited[:1])
    wanted = DIMENSIONS[item.type]
    return [e for e in cited if any(s.quantity.dimension == wanted for s in find_quantities(e.words))][:1]


def _read(item: Item, question: Question, evidence: Evidence, checker: Checker) -> str | None:
    said = evidence.words
    if re.search(r"(?i)\blaws?\b", item.question) and item.type == "text":
        named = {match[1].casefold(): match[1] for match in _LAW.finditer(said) if not _BARE_SEAT.fullmatch(match[1])}
        if len(named) == 1:
            return named.popitem()[1]
    (extract,) = checker.extract([evidence.text], question.direct)
    spelled = locate(extract, said) if extract else None
    if not spelled or is_circular(spelled, item.question) or mistakes_an_end(spelled, question.direct, said):
        return None
    spelled = with_units(spelled, said)
    return spelled if typed(item.type, spelled) else None
