"""Which of a contract's parties is ours, and whose a clause is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.parties import Party, parties_of
from pincite.pipeline.storage.records import Details
from pincite.retrievers.terms import words

Side = Literal["us", "them", "both"]
BOTH = "Both parties"
_FORMS = frozenset("the inc incorporated llc ltd limited llp lp plc gmbh ag sa co corp corporation".split())


@dataclass(frozen=True)
class Sides:
    ours: tuple[Party, ...]
    theirs: tuple[Party, ...]

    @classmethod
    def of(cls, parties: Sequence[Party], names: Sequence[str]) -> "Sides | None":
        """A name is a party's, a part of it, or its role. None where that does not set one side apart."""
        given = [each for name in names if (each := _telling(name))]
        ours = tuple(
            party for party in parties if any(each <= _telling(f"{party.name} {party.role}") for each in given)
        )
        theirs = tuple(party for party in parties if party not in ours)
        return cls(ours, theirs) if ours and (theirs or len(ours) == 1) else None

    def side_of(self, who: str) -> Side | None:
        if who.casefold() == BOTH.casefold():
            return "both"
        us, them = (bool(named_in(who, parties)) for parties in (self.ours, self.theirs))
        if us and them:
            return "both"
        if us:
            return "us"
        return "them" if them else None


def parties_in(document: Document, details: Details) -> list[Party]:
    """As a person or the reader has corrected them. A name keeps the role that was read for one like it."""
    known = [*(Party(*each) for each in details.roles.items()), *parties_of(document)]
    return [
        Party(name, details.roles.get(name) or next((each.role for each in named_in(name, known) if each.role), None))
        for name in details.parties
    ]


def named_in(text: str, parties: Sequence[Party]) -> list[Party]:
    """Those that a few words name, by role or by the start of their names."""
    said = _telling(text)
    return [
        party
        for party in parties
        if said
        and ((party.role and _telling(party.role) <= said) or _opening(party) <= said or said <= _telling(party.name))
    ]


def _opening(party: Party) -> set[str]:
    return set([word for word in words(party.name) if word not in _FORMS][:2] or words(party.name))


def _telling(name: str) -> set[str]:
    return set(words(name)) - _FORMS
