"""Parse an increase or decrease of a figure: "the budget is raised by $5,000", "追加12万元"."""

import re

from pincite.pipeline.quantities import Quantity, find_quantities

# What may happen, happens by a rule, was only asked for, or did not happen.
HEDGED = re.compile(
    r"(?i)\b(?:(?-i:may|MAY)(?!\s+\d)|might|could|would|should|if|unless|when(?:ever)?|where|provided|in\s+the\s+event"
    r"|upon(?!\s+(?:signing|execution))|up\s+to|not|no(?!\.|\s+longer|\s+further)|never|subject\s+to(?!\s+the\s+terms)"
    r"|propos\w+|request\w*|recommend\w*|ask(?:s|ed|ing)|consider(?:s|ed|ing)|plan(?:s|ned|ning)|seeks?|sought"
    r"|reject\w+|refus\w+|den(?:y|ied)|declin\w+|pending|draft|except|estimat\w+|expect\w+"
    r"|annually|automatically|(?:each|every)\s+(?:year|anniversary|renewal))\b"
    r"|如果|若|可以|可能|拟|计划|建议|申请|未获|未予|尚未|不予|驳回|否决|不得|每年"
)
_UNDONE = re.compile(r"(?i)\b(?:cancell?ed|withdrawn|revoked|rescinded|reversed|lapsed)\b|撤销|取消|作废")
_UP = (
    r"adds?|added|increas\w+|rais\w+|ris(?:es?|en)|rose|extend\w*|extension|postpon\w+|supplement\w*"
    r"|top(?:ped|s)?[ -]up|up(?=\s+by)|grows?|grew|(?:an|a)\s+(?:additional|further|extra)"
    r"|追加|增加|调增|上调|增拨|提高|延长|顺延|推迟"
)
_DOWN = (
    r"reduc\w+|decreas\w+|cuts?|lower(?:s|ed)|deduct\w+|shorten\w+|brought\s+forward|down(?=\s+by)"
    r"|(?:falls?|fell|drops?|dropped)(?=\s+by)|removes?|removed"
    r"|核减|调减|减少|削减|下调|缩短|扣减|降低"
)
_EDGE = "(?!(?<=[a-z])[a-z])"  # Not inside an English word.
_DIRECTION = re.compile(rf"(?i){_EDGE}(?:(?P<up>{_UP})|{_DOWN}){_EDGE}")
_STATES_A_LEVEL = re.compile(r"(?i)(?:\b(?:to|from|at|within|than|exceed\w*)|至|到|由|从)\s*(?:a\s+total\s+of\s+)?$")
_SAYS_BY = re.compile(
    rf"(?i)(?:\bby|\b(?:{_UP}|{_DOWN})(?:\s+(?!is\b|are\b)[a-z]+){{0,3}}?(?:\s+of)?"
    rf"|(?:{_UP}|{_DOWN})[\u3400-\u9fff]{{0,6}})\s*$"
)
_SAYS_MOVED = re.compile(r"(?i)\s+(?:is|are|was|were|has\s+been)\s+(?:hereby\s+)?(?:added|deducted|cut|removed)\b")


def read_adjustment(words: str) -> tuple[Quantity, int] | None:
    """The amount of the change and its sign, where the sentence makes exactly one."""
    directions = {bool(match["up"]) for match in _DIRECTION.finditer(words) if not match[0].lower().startswith("suppl")}
    if not _DIRECTION.search(words) or len(directions) > 1 or HEDGED.search(words) or _UNDONE.search(words):
        return None
    steps = [
        each.quantity
        for each in find_quantities(words)
        if each.quantity.unit != "date"
        and not _STATES_A_LEVEL.search(before := words[max(each.start - 60, 0) : each.start])
        and (_SAYS_BY.search(before) or _SAYS_MOVED.match(words, each.end))
    ]
    by_rule = re.search(r"(?i)\b(?:each|every|any|renew\w*)\b", words)
    return (steps[0], -1 if directions == {False} else 1) if len(steps) == 1 and not by_rule else None
