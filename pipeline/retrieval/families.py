"""Which documents amend which, and in what order."""

import re
from collections.abc import Sequence
from decimal import Decimal

from pincite.pipeline.numbers import parse_number
from pincite.pipeline.quantities import sole_quantity
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.mentions import GENERIC
from pincite.retrievers.terms import words

_AMENDING = re.compile(
    r"(?i)(?<![a-z])(?:amendment|amending|addendum|variation|modification"
    r"|supplement(?:al|ary)?(?: agreement|\s*$| no| to)"
    r"|side letter|change order)(?![a-z])|补充协议|变更协议|修订协议"
)
_SAYS_IT_AMENDS = re.compile(
    r"(?i)\bthis\s+(?:\w+\s+){0,2}(?:amendment|addendum)\b|\bthis\s+\w+\s+(?:amends|varies|modifies)\b"
)
_NAMED_AGREEMENT = re.compile(r"(?:[A-Z][\w-]+ )+(?:Agreement|Lease|Contract)\b|\bthe Lease\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth".split()


def is_amendment(record: Record) -> bool:
    title = record.details.title or ""
    return bool(_AMENDING.search(title or record.name) or _SAYS_IT_AMENDS.search(record.details.opening[:600]))


def bases_of(amendment: Record, scope: Sequence[Record]) -> list[Record]:
    """The documents that it may amend: of its parties, and with the title and date that it recites."""
    opening, said = amendment.details.opening, set(words(f"{amendment.details.title} {amendment.details.opening}"))
    bases = [r for r in scope if r != amendment and not is_amendment(r) and same_parties(amendment, r)]
    titled = [r for r in bases if r.details.title and said.issuperset(words(r.details.title))]
    if titled or _NAMED_AGREEMENT.search(_AMENDING.sub("", opening)):
        bases = titled or [r for r in bases if not r.details.title]
    return [r for r in bases if r.details.date and r.details.date in opening] or bases


def same_parties(one: Record, other: Record) -> bool:
    if not one.details.parties or not other.details.parties:
        return True
    fewer, more = sorted((one, other), key=lambda record: len(record.details.parties))
    named = set(words(f"{' '.join(more.details.parties)} {more.details.opening}"))
    return all(named.issuperset([w for w in words(party) if w not in GENERIC][:2]) for party in fewer.details.parties)


def in_order(amendments: Sequence[Record]) -> list[list[Record]]:
    """Earliest first, by date or else by number. Those in one list have no known order."""
    for key in (_dated, _numbered):
        keys = [key(record) for record in amendments]
        if None not in keys and len(set(keys)) == len(keys):
            return [[record] for record in sorted(amendments, key=lambda record: key(record) or 0)]
    return [list(amendments)]


def _dated(record: Record) -> Decimal | None:
    stated = sole_quantity(record.details.date or "")
    return stated.value if stated else None


def _numbered(record: Record) -> Decimal | None:
    title = (record.details.title or "").lower()
    if number := re.search(
        r"(?:no\.?|number|#|amendment|addendum|协议[（(]?)\s*(\d{1,2}\b|[一二三四五六七八九十]+)", title
    ):
        return parse_number(number[1])
    return next((Decimal(n) for n, word in enumerate(_ORDINALS, 1) if word in words(title)), None)
