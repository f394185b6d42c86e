"""Make a follow-up, such as "and for the Supplier?", into a question that can be answered by itself."""

import re
from collections.abc import Sequence

from pincite.pipeline import Document
from pincite.pipeline.documents.parties import parties_of
from pincite.retrievers.terms import terms

_LINKING = frozenset(terms("and but what how about same then"))


def standing_alone(follow_up: str, earlier: str, documents: Sequence[Document]) -> str:
    """One that only names another party asks the same of that party. Any other carries the earlier question along."""
    parties = {name for document in documents for party in parties_of(document) for name in party if name}
    said = set(terms(follow_up)) - _LINKING
    new = [name for name in parties if said and set(terms(name)) == said]
    old = [name for name in parties if _whole(name).search(earlier)]
    if len(new) == len(old) == 1:
        return _whole(old[0]).sub(lambda _: new[0], earlier)
    return f"{follow_up.strip()} (This follows the question: {earlier.strip().rstrip('?')})"


def _whole(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
