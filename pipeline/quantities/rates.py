"""The period that an amount is for, as in "$500 per month"."""

import re

_PER = re.compile(
    r"(?i)\b(?:(?:per|a|each)\s+)(hour|day|week|month|quarter|year|annum)\b|\b(hour|dai|week|month|quarter|year|annual)l?y?\b"
)


def periods(words: str) -> set[str]:
    """What an amount is for: a "month" in "monthly" and in "per month"."""
    found = ((match[1] or match[2]).lower() for match in _PER.finditer(words))
    return {{"annum": "year", "annual": "year", "dai": "day"}.get(each, each) for each in found}
