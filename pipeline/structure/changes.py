"""Words by which one text changes another: "Section 3.2 is deleted", "the budget is raised by $5,000"."""

import re
from dataclasses import dataclass
from typing import Literal

from pincite.pipeline.quantities import Quantity, find_quantities
from pincite.pipeline.structure.references import cited_numbers

_DONE = r"(?:\b(?:is|are|was|were|be|been)\s+(?:hereby\s+|now\s+|further\s+|therefore\s+)*|\bhereby\s+|\bagree\s+to\s+)"
_REMOVED = r"(?:delete|remove|struck|stricken|strike|revoke|rescind|repeal|omitt?|cancell?|withdraw)(?:e?d|n|s)?\b"
_ALTERED = r"(?:amend|replace|restate|supersede|substitute|modif(?:y|ie)|revise|var(?:y|ie)|change)(?:e?d|s)?\b"
_DELETES = re.compile(
    rf"(?i){_DONE}{_REMOVED}|\b(?:deleting|striking|removing)\b|^\W*(?:\S{{1,4}}\s+)?(?:delete|strike)\b"
    r"|\bno\s+longer\s+appl|\bceases?\s+to\s+(?:apply|have)|of\s+no\s+further\s+(?:force|effect)|删除|删去|废止|不再适用|予以取消"
)
_REPLACES = re.compile(
    rf"(?i){_DONE}{_ALTERED}|\b(?:replac(?:es|ed|ing)|supersedes|substitut\w+|insert\w*|(?:shall|now|to|be)\s+reads?)\b"
    rf"|^\W*(?:\S{{1,4}}\s+)?replace\b|\bin\s+(?:place|lieu)\s+of|\binstead\s+of|{_DONE}(?:increas|reduc|decreas|extend|rais|lower|shorten)ed"
    r"|修改|变更为|调整为|改为|替换|取代"
)
_ADDS_TEXT = re.compile(r"(?i)\b(?:add(?:ed|ing)?|append\w+)\b|增加")
# What may happen, happens by a rule, was only asked for, or did not happen.
HEDGED = re.compile(
    r"(?i)\b(?:(?-i:may|MAY)(?!\s+\d)|might|could|would|if|unless|should|upon|in\s+the\s+event|up\s+to|not|no(?!\.|\s+longer|\s+further)|never"
    r"|propos\w+|request\w*|reject\w+|refus\w+|den(?:y|ied)|declin\w+|pending|draft|subject\s+to|except|estimat\w+"
    r"|annually|automatically|renew\w*|(?:each|every)\s+(?:year|anniversary|renewal))\b"
    r"|如果|若|可以|可能|拟|申请|未获|未予|尚未|不予|驳回|否决|不得|每年"
)
_UP = (
    r"adds?|added|increas\w+|rais\w+|ris(?:es?|en)|rose|extend\w*|extension|postpon\w+|supplement\w*"
    r"|top(?:ped|s)?[ -]up|(?:an|a)\s+(?:additional|further|extra)"
    r"|追加|增加|调增|上调|增拨|提高|延长|顺延|推迟"
)
_DOWN = (
    r"reduc\w+|decreas\w+|cuts?|lower(?:s|ed)|deduct\w+|shorten\w+|brought\s+forward|removes?|removed"
    r"|核减|调减|减少|削减|下调|缩短|扣减|降低|提前(?=\S+(?:交付|完成))"
)
_EDGE = "(?!(?<=[a-z])[a-z])"  # Not inside an English word.
_DIRECTION = re.compile(rf"(?i){_EDGE}(?:(?P<up>{_UP})|{_DOWN}){_EDGE}")
_STATES_A_LEVEL = re.compile(r"(?i)(?:\b(?:to|from|at|within|than|exceed\w*)|至|到|由|从)\s*(?:a\s+total\s+of\s+)?$")
_SAYS_BY = re.compile(
    rf"(?i)(?:\bby|\b(?:{_UP}|{_DOWN})(?:\s+(?!is\b|are\b)[a-z]+){{0,3}}?(?:\s+of)?|(?:{_UP}|{_DOWN})[\u3400-\u9fff]{{0,6}})\s*$"
)
_SAYS_MOVED = re.compile(r"(?i)\s+(?:is|are|was|were|has\s+been)\s+(?:hereby\s+)?(?:added|deducted|cut|removed)\b")
_ACCOMPLISHED = re.compile(
    r"(?i)\b(?:is|are|was|were|been|hereby)\s+(?:hereby\s+|now\s+|later\s+)?"
    r"(?:amend|chang|revis|delet|restat|replac|supersed|increas|reduc|rais|lower|extend|shorten)ed\b"
    r"|\b(?:amendment|addendum)\b|修改为|变更为|调整为|删除"
)
_QUOTE = r"[\"“‘']([^\"“”]{1,200}?)[.,]?[\"”’']"
_SWAP = re.compile(
    rf"(?i){_QUOTE}[^\"“”]{{0,100}}?(?:\bwith|\bby|\bto|\bread|insert\w*|substitut\w*|为)[^\"“”]{{0,40}}?{_QUOTE}"
)


@dataclass(frozen=True)
class Change:
    """`clauses` are the numbers that it acts on, if it gives any.

    A "replace" may `swap` one phrase for another; an "adjust" adds `amount` times `sign`.
    """

    kind: Literal["delete", "replace", "add", "adjust"]
    clauses: tuple[str, ...] = ()
    swap: tuple[str, str] | None = None
    amount: Quantity | None = None
    sign: int = 1


def read_change(words: str) -> Change | None:
    """What a sentence changes, if it makes a change and does not merely allow for one."""
    # New wording follows a colon, and has its own conditions and references.
    instruction = re.split(r"[:：](?!\d)", words)[0]
    clauses = tuple(cited_numbers(re.sub(_QUOTE, "", instruction)))
    operative = re.sub(
        r"(?i)\b(?:upon|subject\s+to)\s+(?:signing|execution|the\s+terms)", "", re.sub(_QUOTE, "", instruction)
    )
    if HEDGED.search(operative):
        return None
    if (adjustment := _adjustment(instruction)) and not re.search(r"(?i)\b(?:each|every|any)\b", operative):
        return Change("adjust", clauses, amount=adjustment[0], sign=adjustment[1])
    swap = _SWAP.search(words)
    if _REPLACES.search(operative) or (swap and _DELETES.search(operative)):
        adds = _ADDS_TEXT.search(operative) and not _DELETES.search(operative)
        return Change("add" if adds else "replace", clauses, (swap[1], swap[2]) if swap else None)
    if _DELETES.search(operative):
        return Change("delete", clauses)
    return None


def is_accomplished(words: str, change: Change) -> bool:
    """Outside an amendment, "shall be replaced" and "supersedes" are ordinary terms, and change no text."""
    if re.search(r"(?i)\b(?:shall|will|must|per\s+(?!month|year|annum|cent))", words.partition(":")[0]):
        return bool(change.clauses and re.search(r"(?i)\bhereby\b|\bas follows\b", words))
    return change.kind == "adjust" or bool(_ACCOMPLISHED.search(words) and (change.clauses or find_quantities(words)))


def seems_to_adjust(words: str) -> bool:
    """Whether it tells of some figure going up or down, even in a way that `read_change` cannot work out."""
    moves = any(not match[0].lower().startswith(("suppl", "extend")) for match in _DIRECTION.finditer(words))
    return moves and not HEDGED.search(words) and not re.search(r"(?i)\b(?:shall|will|must)\b", words)


def asks_about_a_change(question: str) -> bool:
    """As "How much was added?" does, and "What is the total after the increase?" does not."""
    wants_the_result = re.search(
        r"(?i)\b(?:total|after|including|with|now|current|final)\b|总|后|合计|共|目前|现在", question
    )
    return bool(_DIRECTION.search(question)) and not wants_the_result


def _adjustment(words: str) -> tuple[Quantity, int] | None:
    directions = {bool(match["up"]) for match in _DIRECTION.finditer(words) if not match[0].lower().startswith("suppl")}
    stated = [each for each in find_quantities(words) if each.quantity.unit != "date"]
    steps = [
        each.quantity
        for each in stated
        if not _STATES_A_LEVEL.search(before := words[max(each.start - 60, 0) : each.start])
        and (_SAYS_BY.search(before) or _SAYS_MOVED.match(words, each.end))
    ]
    if len(steps) != 1 or len(directions) > 1 or not _DIRECTION.search(words):
        return None
    return steps[0], -1 if directions == {False} else 1
