"""Count a contract's term forward to a day. Where the way of counting is open, the earlier day is taken."""

from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from pincite.pipeline.quantities import Incompatible, Quantity

_DAY = timedelta(1)


@dataclass(frozen=True)
class Renewal:
    """`times` is None where it renews without end."""

    period: Quantity
    times: int | None = None


def moved(day: date, period: Quantity, times: int = 1) -> date:
    """Raises `Incompatible` for a period such as hours, or a day outside the calendar."""
    start = Quantity(Decimal(day.toordinal()), "date", "{d} {name} {y}")
    return date.fromordinal(int(start.plus(period.times(Decimal(times))).value))


def last_day(first: date, length: Quantity) -> date:
    """The first day counts: a year from 1 May ends on 30 April."""
    return moved(first, length) - _DAY


def end_after(renewals: int, first_end: date, period: Quantity) -> date:
    """Counted from the first renewal each time, or one short February would shorten every later term."""
    if first_end == date.max:
        raise Incompatible("the result is no date")
    return moved(first_end + _DAY, period, renewals) - _DAY


def renewals_until(day: date, first_end: date, renewal: Renewal) -> int:
    """How often it has renewed by that day."""
    count = 0
    while count != renewal.times and end_after(count, first_end, renewal.period) < day:
        count += 1
    return count


def spelled(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"
