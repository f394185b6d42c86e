"""What an item's rule makes of a cell."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pincite.pipeline.core.answer import Status
from pincite.pipeline.playbooks.items import Item, Rule, Severity
from pincite.pipeline.playbooks.sides import BOTH, Side, Sides
from pincite.pipeline.playbooks.values import Value, typed

_SIDES = {"us": "us", "them": "the other side", "both": "both parties"}
_DETERMINERS = frozenset("The Each Either Neither Both Any All".split())
_NATIONALITY = re.compile(r"[A-Z][a-z]+(?:ish|ian|can|ean|ese)|French|Dutch|German|Swiss|Greek|Israeli|Scots")


@dataclass(frozen=True)
class Flag:
    """`breach` where the rule is broken. `check` where it may be: a rule is never passed unchecked."""

    level: Literal["breach", "check"]
    text: str
    severity: Severity = "medium"


def flag_for(
    item: Item,
    status: Status,
    value: Value | None,
    who: str | None = None,
    sides: Sides | None = None,
    scanned: bool = False,
) -> Flag | None:
    """With `sides`, a clause that favours our side is no breach. `who` is the cell's field of that name.

    A cell is `scanned` where no capable reader and no person has read for it.
    """
    if item.rule == Rule():
        return None
    flag = _unanswered(item, status, scanned) if status != "answered" else _answered(item, value, who, sides)
    return flag and replace(flag, severity=item.rule.severity)


def _unanswered(item: Item, status: Status, scanned: bool) -> Flag | None:
    if status == "not_found":
        missing = "was not found by the scan" if scanned else "is missing"
        return Flag("breach", f"{item.title} {missing}") if item.rule.required else None
    if status == "error":
        return Flag("check", f"{item.title} has not been read")
    return Flag("check", f"{item.title} {'may apply' if item.rule.forbidden else 'is not settled'}")


def _answered(item: Item, value: Value | None, who: str | None, sides: Sides | None) -> Flag | None:
    rule = item.rule
    if value and item.type in ("clause", "yes/no") and value.text == "No":
        return Flag("breach", f"{item.title} is required, but the contract says no") if rule.required else None
    side = sides.side_of(who) if sides and who else None
    if rule.forbidden:
        return _forbidden(item, who, side, knows_sides=sides is not None)
    if rule.only_if and side and side not in (rule.only_if, "both"):
        return Flag("breach", _worded(item, "protects only", _SIDES[side]))
    if value is None:
        limited = rule.at_least or rule.at_most or rule.one_of or rule.none_of
        return Flag("check", f"{item.title} has no single value to compare") if limited else None
    return _outside_list(item, value) or _outside_range(item, value)


def _forbidden(item: Item, who: str | None, side: Side | None, knows_sides: bool) -> Flag | None:
    only_if = item.rule.only_if
    if only_if and side and side not in (only_if, "both"):
        return None
    if not (only_if or item.rule.says):
        return Flag("breach", f"{item.title} applies, which the playbook does not accept")
    whom = _SIDES[side] if side else _SIDES["both"] if who == BOTH else _in_mid_sentence(who or "a party")
    said = _worded(item, "favours" if only_if == "them" else "binds", whom)
    if only_if and knows_sides and not side:
        return Flag("check", f"{said}; check whether that is {_SIDES[only_if]}")
    return Flag("breach", said)


def _in_mid_sentence(who: str) -> str:
    """A name or a role keeps its capital, and a determiner before it does not."""
    first, space, rest = who.partition(" ")
    return f"{first.lower()}{space}{rest}" if rest and first in _DETERMINERS else who


def _worded(item: Item, verb: str, whom: str) -> str:
    if not (says := item.rule.says):
        return f"{item.title} {verb} {whom}"
    said = says.replace("{who}", whom)
    return said[0].upper() + said[1:] if says.startswith("{who}") else said


def _outside_list(item: Item, value: Value) -> Flag | None:
    allowed, barred = (
        [each for said in listed if (each := typed(item.type, said))]
        for listed in (item.rule.one_of, item.rule.none_of)
    )
    if hit := next((each for each in barred if value.matches(each)), None):
        return Flag("breach", f"{item.title} is {hit.text}, which the playbook does not accept")
    places = [each for each in (*allowed, *barred) if not _NATIONALITY.fullmatch(each.text)]
    if value.type == "text" and _NATIONALITY.fullmatch(value.text) and places:
        return None if any(map(value.matches, allowed)) else Flag("check", f'"{value.text}" may name a listed place')
    if allowed and not any(map(value.matches, allowed)):
        return Flag("breach", f"{item.title} is {value.text}, not {' or '.join(each.text for each in allowed)}")
    if near := next((each for each in barred if each.text.casefold() in value.text.casefold()), None):
        return Flag("check", f"{item.title} may be {near.text}, which the playbook does not accept")
    return None


def _outside_range(item: Item, value: Value) -> Flag | None:
    doubt = None
    below, above = ("before", "after") if item.type == "date" else ("less than", "more than")
    for said, wrong_order, side in ((item.rule.at_least, -1, below), (item.rule.at_most, 1, above)):
        if not said or not (bound := typed(item.type, said)):
            continue
        if (order := value.compared_with(bound)) == wrong_order:
            return Flag("breach", f"{item.title} is {value.text}, {side} {bound.text}")
        if order is None:
            doubt = Flag("check", f"{item.title} is {value.text}, which may be {side} {bound.text}")
    return doubt
