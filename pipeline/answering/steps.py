"""Questions that hold several: two asked at once, or a sum or difference of two figures."""

import re
from dataclasses import dataclass

from pincite.pipeline.question import Question

_NEXT_QUESTION = re.compile(
    r"(?i),?\s+and\s+(?=(?:what|when|where|how)\b\s+(?:\w+\s+){0,3}?(?:is|are|does|do|must|will|may)\b.*\bthe\b)"
    r"|,\s+and,?\s+(?=if so\b|(?:is|are|does|do|can|may|must)\s+(?:the|there|either|it)\b|(?:who|which|what|how)\b)"
)
_FOLLOWS_ON = re.compile(r"(?i)^(?:and,?\s+)?(if (?:so|yes),?\s+)?")
_OPENS = r"(?i)^(?:what(?:'s|\s+is|\s+are|\s+do)|how\s+much\s+(?:is|are|do))\s+"
_SUM = re.compile(
    rf"{_OPENS}the\s+(?:total|sum|combined\s+(?:total|amount|cost|value))\s+(?:amount\s+)?(?:of|for)\s+(.+?)\W*$"
)
_TOGETHER = re.compile(
    rf"{_OPENS}(.+?),?\s+(?:combined|(?:al)?together|in\s+total|(?:add\s+up|come)\s+to(?:\s+in\s+total)?)\W*$"
)
_DIFFERENCE = re.compile(
    r"(?i)^(?:by\s+)?how\s+much\s+(?:(?:more|higher|larger|greater)\s+is\s+(.+?)\s+than|does\s+(.+?)\s+exceed)\s+(.+?)\W*$"
)


_JOINED = re.compile(r"\s(?:and|plus)\s")
_QUALIFIES = re.compile(r"(?i)(?:\w+ing|after|before|less|net|with\w*|as|if)\s(?:the|any|of|all)\b|(?:in|ex)clu[ds]|\d")


@dataclass(frozen=True)
class Steps:
    """`sign` is 1 where the answers are added, -1 where the second is taken from the first, else None."""

    questions: tuple[Question, ...]
    sign: int | None = None


def split_question(question: Question) -> Steps | None:
    if question.choices:
        return None
    parts = [part for sentence in question.asking for part in _NEXT_QUESTION.split(sentence) if re.search(r"\w", part)]
    if len(parts) > 1 and question.is_put_as_one:
        return Steps(tuple(_standing_alone(part, parts[0]) for part in parts))
    if question.is_polar:
        return None
    if difference := _DIFFERENCE.match(question.main):
        return Steps(tuple(Question(f"What is {part}?") for part in difference.groups() if part), -1)
    listed = _SUM.match(question.main) or _TOGETHER.match(question.main)
    parts = re.split(r",\s+(?:and\s+)?|\s+(?:and|plus)\s+", listed[1]) if listed else []
    if len(parts) < 2 or not _JOINED.search(question.main) or any(map(_QUALIFIES.match, parts)):
        return None
    # In "the licence and support fees" the last word belongs to both.
    head = parts[-1].split()[-1]
    shared = f" {head}" if head.endswith("s") and len(parts[0].removeprefix("the ").split()) == 1 else ""
    return Steps(tuple(Question(f"What is {part}{shared * (part is not parts[-1])}?") for part in parts), 1)


def _standing_alone(part: str, first: str) -> Question:
    """ "If so, for how long?" is searched for with the question that it follows."""
    opening = _FOLLOWS_ON.match(part)
    asked = part[opening.end() if opening else 0 :].rstrip("?？") or part
    leans = part is not first and ((opening and opening[1]) or len(asked.split()) < 4) and Question(first).is_polar
    return Question(f"{asked[0].upper()}{asked[1:]}?" + f" {Question(first).claim}" * bool(leans))
