"""A contract's term as typed facts, and the one place where its end is worked out from them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from pincite.pipeline.core.answer import Answer, Term
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.playbooks.counting_days import last_day, moved, spelled
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.values import AS_WORDED, Kind, typed
from pincite.pipeline.quantities import Incompatible, Quantity, find_numbers, sole_quantity

SIGNED, EFFECTIVE, EXPIRES = "Agreement Date", "Effective Date", "Expiration Date"
RENEWS, NOTICE = "Renewal Term", "Notice Period to Terminate Renewal"
ROLES: dict[str, Kind] = {SIGNED: "date", EFFECTIVE: "date", EXPIRES: "date", RENEWS: "duration", NOTICE: "duration"}

LENGTH, FROM, START, END, EXTENDED = "length", "from", "start", "end", "extended by"
AUTOMATIC, TIMES, CONDITION, UNLIMITED = "automatic", "times", "condition", "unlimited"
FACT_TYPES: dict[str, Kind] = {
    LENGTH: "duration",
    START: "date",
    END: "date",
    EXTENDED: "duration",
    AUTOMATIC: "yes/no",
}
_FACTS = {
    EXPIRES: {
        LENGTH: "How long is the initial term?",
        FROM: f'What does it run from: "{SIGNED}", "{EFFECTIVE}" if that is another day, or which event?',
        START: "On what full date does it start?",
        EXTENDED: "By how long do later papers extend it, if they state no new end or length?",
        CONDITION: "What other event can set its end, apart from termination?",
    },
    RENEWS: {
        AUTOMATIC: '"Yes" if it renews unless someone stops it, "No" if someone must opt or agree',
        TIMES: f'How often can it renew: a number, or "{UNLIMITED}"?',
        CONDITION: "What must hold for it to renew, apart from no notice being given?",
    },
}


@dataclass(frozen=True)
class DecidedDay:
    """A date that a reviewer accepted, or `corrected`. `earlier` are those that its cell gave before."""

    day: date
    citations: tuple[Citation, ...]
    corrected: bool
    earlier: frozenset[date] = frozenset()


def role_of(item: Item) -> str | None:
    """Which part of the term an item gives: by its title, or by what it is `like`."""
    key = title_key(item.like or item.title)
    return next((role for role, kind in ROLES.items() if title_key(role) == key and item.type == kind), None)


def fields_of(item: Item) -> dict[str, str]:
    """The item's own, and the facts that dates are counted from."""
    return item.fields | _FACTS.get(role_of(item) or "", {})


def day_in(said: str | None) -> date | None:
    value = typed("date", said or "")
    return date.fromisoformat(value.text) if value else None


def period_in(said: str | None) -> Quantity | None:
    period = sole_quantity(said or "")
    return period if period and period.dimension == "time" and period.value > 0 else None


def times_in(said: str) -> int | None:
    numbers = find_numbers(said)
    return int(numbers.pop()) or None if len(numbers) == 1 else None


def is_counted(answer: Answer) -> bool:
    """Whether the end comes from the facts. Otherwise the answer is the end as it is stated, or the clause's words."""
    return any(term.name in (FROM, START, END) for term in answer.terms)


def with_end_worked_out(answer: Answer, decided: Mapping[str, DecidedDay]) -> Answer:
    """`decided` are the reviewers' dates by their role. The working goes into `reason`."""
    if answer.status != "answered" or not is_counted(answer):
        return answer
    answer = _with_decided_start(answer, decided)
    with suppress(Incompatible):
        if counted := _end({term.name: term.text for term in answer.terms}):
            return replace(answer, answer=spelled(counted[0]), reason=counted[1])
    words = " ".join(answer.citations[0].quote.split()) if answer.citations else answer.answer
    return replace(answer, answer=words, reason=AS_WORDED)


def _with_decided_start(answer: Answer, decided: Mapping[str, DecidedDay]) -> Answer:
    """A term from the agreement's date starts when it takes effect, so a correction of either date moves it.

    One that runs from an event follows the cell that gave the same day, as when it takes effect on the last signature.
    """
    facts = {term.name: term.text for term in answer.terms}
    roles: tuple[str, ...] = {title_key(EFFECTIVE): (EFFECTIVE,), title_key(SIGNED): (EFFECTIVE, SIGNED)}.get(
        title_key(facts.get(FROM, "")), ()
    )
    read = day_in(facts.get(START))
    if FROM in facts and not roles:
        roles = tuple(role for role in (EFFECTIVE, SIGNED) if role in decided and read in decided[role].earlier)
    start = next((decided[role] for role in roles if role in decided and (decided[role].corrected or not read)), None)
    if not start or start.day == read:
        return answer
    terms = (*(term for term in answer.terms if term.name != START), Term(START, spelled(start.day), start.citations))
    return replace(answer, terms=terms, statements=())  # The reader's sentence may give the old start.


def _end(facts: Mapping[str, str]) -> tuple[date, str] | None:
    start, length = day_in(facts.get(START)), period_in(facts.get(LENGTH))
    if end := day_in(facts.get(END)):
        working = f"The term's stated end is {spelled(end)}."
    elif start and length:
        end = last_day(start, length)
        working = f"Counting its first day, a term of {length} from {spelled(start)} ends on {spelled(end)}."
    else:
        return None
    if EXTENDED in facts:
        if not (extension := period_in(facts[EXTENDED])) or end == date.max:
            return None
        end = moved(end + timedelta(1), extension) - timedelta(1)
        working += f" Extended by {extension}, it ends on {spelled(end)}."
    return end, working
