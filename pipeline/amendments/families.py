"""Which documents amend which, and in what order."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import NamedTuple

from pincite.pipeline.documents.generic_words import GENERIC
from pincite.pipeline.quantities import sole_quantity
from pincite.pipeline.quantities.numbers import DATE, ORDINALS, parse_number
from pincite.pipeline.storage.records import Record
from pincite.retrievers.terms import words

_AMENDING = re.compile(
    r"(?i)(?<![a-z])(?:amendment|amending|addendum|variation|modification"
    r"|supplement(?:al|ary)?(?: agreement|\s*$| no| to)"
    r"|side letter|change order)(?![a-z])|补充协议|变更协议|修订协议"
)
_SAYS_IT_AMENDS = re.compile(
    r"(?i)\bthis\s+(?:\w+\s+){0,2}(?:amendment|addendum)\b|\bthis\s+\w+\s+(?:amends|varies|modifies)\b"
    r"|\b(?:agreement|lease|contract)\b[^.]{0,200}\bis\s+(?:hereby\s+)?amended\s+as\s+follows"
    r"|(?:\n|re: |, )\s*(?:side letter|amendment|addendum)(?: no\. ?\d+)? to\b"  # A letter's subject line.
)
_NAMED_AGREEMENT = re.compile(r"(?:[A-Z][\w-]+ )+(?:Agreement|Lease|Contract)\b|\bthe Lease\b")
_RECITED_DATE = re.compile(
    rf"(?:agreement|lease|contract|msa|nda)\b[^.;]{{0,80}}?\bdated\s+(?:as\s+of\s+)?({DATE.pattern})", re.IGNORECASE
)
_COMPANY = re.compile(r"\b(?:Inc|LLC|Ltd|Limited|LLP|GmbH|Corp|Corporation|plc|INC|LTD|LIMITED)\b")
_ORDINALS = ORDINALS[:10]


def is_amendment(record: Record) -> bool:
    if record.details.is_later_paper is not None:
        return record.details.is_later_paper
    title = record.details.title or ""
    return bool(_AMENDING.search(title or record.name) or _SAYS_IT_AMENDS.search(record.details.opening[:1000]))


class BaseDocuments(NamedTuple):
    """`sure` where there is just one, and nothing that the amendment recites speaks against it."""

    records: list[Record]
    sure: bool


class _Parties(NamedTuple):
    """A document's `party_names`, and all the words at its top, worked out once since every pair is compared."""

    names: list[list[str]]
    said: frozenset[str]
    headed: frozenset[str]  # The words of its title and its opening.
    title: list[str]
    is_letter: bool  # It names companies, but with no "between".

    @classmethod
    def of(cls, record: Record) -> "_Parties":
        details, names = record.details, party_names(record)
        opening, title = frozenset(words(details.opening)), words(details.title or "")
        is_letter = not names and bool(_COMPANY.search(f"{details.title or ''}\n{details.opening}"))
        return cls(names, opening.union(words(" ".join(details.parties))), opening.union(title), title, is_letter)

    def is_to_others(self, other: "_Parties") -> bool:
        """Whether it is a letter that names none of the other's parties."""
        return self.is_letter and bool(other.names) and not any(map(self.headed.issuperset, other.names))

    def may_be(self, other: "_Parties") -> bool:
        """Also where either has none that are known."""
        return all(map(self.said.issuperset, other.names)) or all(map(other.said.issuperset, self.names))


_Contracts = Sequence[tuple[Record, _Parties]]


def amendments_in(scope: Sequence[Record]) -> dict[Record, BaseDocuments]:
    """Each amendment, with the documents that it may amend. A draft or a superseded version amends nothing."""
    binding = {record: is_amendment(record) for record in scope if not record.details.is_set_aside}
    if not (later := [record for record, amends in binding.items() if amends]):
        return {}
    contracts = [(record, _Parties.of(record)) for record, amends in binding.items() if not amends]
    by_name = {record.name: record for record in scope}
    return {record: _named_base(record, by_name, contracts) or _bases_of(record, contracts) for record in later}


def _named_base(amendment: Record, by_name: Mapping[str, Record], contracts: _Contracts) -> BaseDocuments | None:
    """As a person or the reader named it. An amendment of an amendment belongs to the first contract."""
    chain = [amendment]
    while (base := by_name.get(chain[-1].details.amends or "")) and base not in chain:
        chain.append(base)
    first = chain[-1]
    if first == amendment or (first.details.is_set_aside and not amendment.details.by_person):
        return None
    if not is_amendment(first):
        return BaseDocuments([first], sure=True)
    return _bases_of(first, contracts)


def _bases_of(amendment: Record, contracts: _Contracts) -> BaseDocuments:
    """The documents that it may amend: those of its parties, by the title and date that it recites."""
    opening = f"{amendment.details.title or ''}\n{amendment.details.opening}"
    own = _Parties.of(amendment)
    candidates = {
        record: parties
        for record, parties in contracts
        if own.may_be(parties) and not own.is_to_others(parties) and not parties.is_to_others(own)
    }
    recited = {sole_quantity(match[1]) for match in _RECITED_DATE.finditer(opening)} - {None}
    dates = {each.value for each in recited if each} - {dated(amendment)}
    titled = [record for record, parties in candidates.items() if is_recited(parties.title, own.headed)]
    unnamed = not _NAMED_AGREEMENT.search(_AMENDING.sub("", opening))
    fitting = titled or [record for record in candidates if unnamed or not record.details.title]
    related = [record for record, parties in candidates.items() if parties.names and own.names]
    if matching := [record for record in fitting or related if dates and dated(record) in dates]:
        return BaseDocuments(matching, len(matching) == 1)
    return BaseDocuments(fitting or related, len(fitting) == 1 and not (dates and dated(fitting[0])))


def is_recited(own: list[str], said: frozenset[str]) -> bool:
    """Whether a title's words are among those said: in full, by its initials, or without a first word like "Master"."""
    shortened = own[1:] if own[1:] not in (["agreement"], ["contract"]) else own
    return bool(own) and (said.issuperset(shortened or own) or (len(own) > 2 and "".join(w[0] for w in own) in said))


def same_parties(one: Record, other: Record) -> bool:
    return _Parties.of(one).may_be(_Parties.of(other))


def party_names(record: Record) -> list[list[str]]:
    """Each by its first telling words. A mere role, such as "Distributor", has none and is no name."""
    return [name for party in record.details.parties if (name := [w for w in words(party) if w not in GENERIC][:2])]


def in_order(amendments: Sequence[Record]) -> list[list[Record]]:
    """Earliest first, by date or else by number. Those in one list have no known order."""
    for key in (dated, _numbered):
        keys = [key(record) for record in amendments]
        if None not in keys and len(set(keys)) == len(keys):
            return [[record] for record in sorted(amendments, key=lambda record: key(record) or 0)]
    return [list(amendments)]


def family_of(record: Record, amendments: Mapping[Record, BaseDocuments]) -> tuple[Record, ...]:
    """The document, then all that may amend it, earliest first."""
    later = [each for each, bases in amendments.items() if record in bases.records]
    return record, *(each for turn in in_order(later) for each in turn)


def dated(record: Record) -> Decimal | None:
    stated = sole_quantity(record.details.date or "")
    return stated.value if stated else None


def _numbered(record: Record) -> Decimal | None:
    title = (record.details.title or "").lower()
    if number := re.search(
        r"(?:no\.?|number|#|amendment|addendum|协议[（(]?)\s*(\d{1,2}\b|[一二三四五六七八九十]+)", title
    ):
        return parse_number(number[1])
    return next((Decimal(n) for n, word in enumerate(_ORDINALS, 1) if word in words(title)), None)
