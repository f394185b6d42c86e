"""What a contract calls its parties: Harrowgate Mills Ltd is the "Supplier"."""

import re
from typing import NamedTuple

from pincite.pipeline.documents.document import Document

_ROLE = re.compile(r"(?:[\"“]|(?<=\()(?:the )?['‘]?)\s?(?:the )?([A-Z][^\"“”()]{0,40}?)[,.]?\s?(?:[\"”]|['’]?\))")
_REACH = 400  # Characters after a name, which hold its seat and address.


class Party(NamedTuple):
    name: str
    role: str | None


def parties_of(document: Document) -> list[Party]:
    """A party's role is the first term that is defined between its name and the next party's."""
    facts = sorted(document.front_matter.parties, key=lambda fact: fact.start)
    parties = []
    for fact, following in zip(facts, [*facts[1:], None], strict=False):
        end = min(following.start if following else len(document.text), fact.start + _REACH)
        terms = (match[1] for match in _ROLE.finditer(document.text, fact.start, end))
        role = next((term for term in terms if not re.search(r"(?i)agreement|date|part(?:y|ies)$", term)), None)
        parties.append(Party(fact.text, role and " ".join(role.split())))
    return parties
