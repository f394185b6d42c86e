"""Make a right answer wrong in one way, to see whether the verifier stops it."""

import re
from collections.abc import Iterator

from pincite.pipeline import Document
from pincite.pipeline.documents.parties import with_parties_swapped

_FIGURE = re.compile(r"(?<![\w.])\d+")
_UNITS = {"business day": "day", "day": "month", "month": "year", "year": "month", "$": "€", "%": " days"}
_UNIT = re.compile(r"\$|%|\b(?:business day|day|month|year)(?=s?\b)")
_DENIAL = re.compile(r"\b(?:not|no|never) |(?<=can)not\b")
_VERB = re.compile(r"\b(?:is|are|was|may|must|shall|will|can|does)\b")


def mutations(answer: str, document: Document) -> Iterator[tuple[str, str]]:
    """Each kind of change that the answer allows, with the changed answer. Only the first place is changed."""
    changed = {
        "figure": _FIGURE.sub(lambda figure: str(int(figure[0]) + 3), answer, count=1),
        "unit": _UNIT.sub(lambda unit: _UNITS[unit[0]], answer, count=1),
        "party": with_parties_swapped(answer, document),
        "negation": _negated(answer),
    }
    return ((kind, text) for kind, text in changed.items() if text != answer)


def _negated(answer: str) -> str:
    if verdict := re.match(r"(Yes|No)\b(?! \w)", answer):
        return {"Yes": "No", "No": "Yes"}[verdict[0]] + answer[verdict.end() :]
    if _DENIAL.search(answer):
        return _DENIAL.sub("", answer, count=1)
    return _VERB.sub(r"\g<0> not", answer, count=1)
