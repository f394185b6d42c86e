"""What an item's rule makes of a cell."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pincite.pipeline.core.answer import Status
from pincite.pipeline.playbooks.items import Item, Rule, Severity
from pincite.pipeline.playbooks.sides import Side
from pincite.pipeline.playbooks.values import Value, typed

_FORBIDDEN = "Forbidden, but present"
_NATIONALITY = re.compile(r"[A-Z][a-z]+(?:ish|ian|can|ean|ese)|French|Dutch|German|Swiss|Greek|Israeli|Scots")


@dataclass(frozen=True)
class Flag:
    """`breach` where the rule is broken. `check` where it may be: a rule is never passed unchecked."""

    level: Literal["breach", "check"]
    text: str
    severity: Severity = "medium"


def flag_for(item: Item, status: Status, value: Value | None) -> Flag | None:
    flag = _flag(item, status, value)
    return flag and replace(flag, severity=item.rule.severity)


def for_our_side(item: Item, flag: Flag | None, side: Side | None) -> Flag | None:
    """A forbidden clause counts only where it is against us. `side` is that of the party in its field `who`."""
    if not (flag and flag.text == _FORBIDDEN and item.rule.only_if):
        return flag
    if side is None:
        return replace(flag, level="check", text="Present, and may be against us")
    return replace(flag, text="Against us") if side in (item.rule.only_if, "both") else None


def _flag(item: Item, status: Status, value: Value | None) -> Flag | None:
    rule = item.rule
    if rule == Rule():
        return None
    if status not in ("answered", "not_found"):
        return Flag("check", "May be present" if rule.forbidden and status != "error" else "Rule not checked")
    denied = value is not None and item.type in ("clause", "yes/no") and value.text == "No"
    if rule.required and (status == "not_found" or denied):
        return Flag("breach", "Required, but " + ("the contract says no" if denied else "not found"))
    if status == "not_found":
        return None
    if rule.forbidden and not denied:
        return Flag("breach", _FORBIDDEN)
    if value is None:
        limited = rule.at_least or rule.at_most or rule.one_of or rule.none_of
        return Flag("check", "No value to hold to the rule") if limited else None
    return _outside_list(item, value) or _outside_range(item, value)


def _outside_list(item: Item, value: Value) -> Flag | None:
    allowed, barred = (
        [each for said in listed if (each := typed(item.type, said))]
        for listed in (item.rule.one_of, item.rule.none_of)
    )
    if hit := next((each for each in barred if value.matches(each)), None):
        return Flag("breach", f"{hit.text} is not allowed")
    places = [each for each in (*allowed, *barred) if not _NATIONALITY.fullmatch(each.text)]
    if value.type == "text" and _NATIONALITY.fullmatch(value.text) and places:
        return None if any(map(value.matches, allowed)) else Flag("check", f'"{value.text}" may name a listed place')
    if allowed and not any(map(value.matches, allowed)):
        return Flag("breach", f"Not one of: {'; '.join(each.text for each in allowed)}")
    if near := next((each for each in barred if each.text.casefold() in value.text.casefold()), None):
        return Flag("check", f"May be {near.text}, which is not allowed")
    return None


def _outside_range(item: Item, value: Value) -> Flag | None:
    doubt = None
    for said, wrong_side, side in ((item.rule.at_least, -1, "Below"), (item.rule.at_most, 1, "Above")):
        if not said or not (bound := typed(item.type, said)):
            continue
        if (order := value.compared_with(bound)) == wrong_side:
            side = {"Below": "Before", "Above": "After"}[side] if item.type == "date" else side
            return Flag("breach", f"{side} {bound.text}")
        if order is None:
            doubt = Flag("check", f"Cannot be compared with {bound.text}")
    return doubt
