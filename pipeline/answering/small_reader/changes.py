"""Parse an amending instruction: "Section 3.2 is deleted", "the fee is changed to $900"."""

import re
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

from pincite.pipeline.answering.small_reader.adjustments import HEDGED, read_adjustment
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.passages import Passage
from pincite.pipeline.documents.structure.references import cited_numbers
from pincite.pipeline.quantities import Quantity, find_quantities

_DONE = r"(?:\b(?:is|are|was|were|be|been)\s+(?:hereby\s+|now\s+|further\s+|therefore\s+)*|\bhereby\s+|\bagree\s+to\s+)"
_REMOVED = r"(?:delete|remove|struck|stricken|strike|revoke|rescind|repeal|omitt?|cancell?|withdraw)(?:e?d|n|s)?\b"
_ALTERED = r"(?:amend|replace|restate|supersede|substitute|modif(?:y|ie)|revise|var(?:y|ie)|change)(?:e?d|s)?\b"
_MOVED = r"(?:increas|reduc|decreas|extend|rais|lower|shorten)ed\b"
_DELETES = re.compile(
    rf"(?i){_DONE}{_REMOVED}|\b(?:deleting|striking|removing)\b|^\W*(?:\S{{1,4}}\s+)?(?:delete|strike)\b"
    r"|\bno\s+longer\s+appl|\bceases?\s+to\s+(?:apply|have)|of\s+no\s+further\s+(?:force|effect)"
    r"|删除|删去|废止|不再适用|予以取消"
)
_REPLACES = re.compile(
    rf"(?i){_DONE}(?:{_ALTERED}|{_MOVED})|\b(?:replac(?:es|ed|ing)|supersedes|substitut\w+|insert\w*)\b"
    r"|\b(?:shall|now|to|be)\s+reads?\b|^\W*(?:\S{1,4}\s+)?replace\b|\bin\s+(?:place|lieu)\s+of|\binstead\s+of"
    r"|修改|变更为|调整为|改为|替换|取代"
)
_ADDS_TEXT = re.compile(r"(?i)\b(?:add(?:ed|ing)?|append\w+)\b|增加")
_ACCOMPLISHED = re.compile(
    r"(?i)\b(?:is|are|was|were|been|hereby)\s+(?:hereby\s+|now\s+|later\s+)?"
    rf"(?:(?:amend|chang|revis|delet|restat|replac|supersed)ed\b|{_MOVED}(?!\s+to\s+writing))"
    r"|\b(?:amendment|addendum)\b|修改为|变更为|调整为|删除"
)
_AN_EVENT = re.compile(
    r"(?i)\b(?:was|were|been|hereby|later|now|rose|approv\w+|supplement\w+|amendment|addendum|resolution|change\s+order)\b"
    r"|(?<!\bis )(?<!\bare )\b(?:add|increas|rais|reduc|grant|allocat|extend|lower)ed\b|[\u3400-\u9fff]"
)
_QUOTE = r"(?:[\"“‘]|(?<!\w)')([^\"“”]{1,200}?)[.,]?[\"”’'](?!\w)"
_SWAP = re.compile(
    rf"(?i){_QUOTE}[^\"“”]{{0,100}}?(?:\bwith|\bby|\bto|\bread|insert\w*|substitut\w*|为)[^\"“”]{{0,40}}?{_QUOTE}"
)
# Clause headings in brackets, and the clause under whose authority the change is made.
_ASIDES = re.compile(
    r"\([A-Z][^()]{3,}\)|(?i:\b(?:pursuant\s+to|in\s+accordance\s+with|under|notwithstanding)\s+(?:section|clause|article)\s+\S+)"
)
_LEFT_ALONE = re.compile(
    r"(?i)(?:^|;|,?\s(?:and|but)\s)(?:(?!\s(?:is|are)\s(?!renumbered|un))[^;,]){0,200}"
    r"\b(?:remains?|continues?|(?:is|are)\s+(?:renumbered|unchanged|unaffected))\b.*"
)


@dataclass(frozen=True)
class Change:
    """`clauses` are the numbers that it acts on, if it gives any. A "mention" gives them and no clear verb.

    A "replace" may have `swaps` of one phrase for another; an "adjust" adds `amount` times `sign`.
    """

    kind: Literal["delete", "replace", "add", "adjust", "mention"]
    clauses: tuple[str, ...] = ()
    swaps: tuple[tuple[str, str], ...] = ()
    amount: Quantity | None = None
    sign: int = 1


_BY_DOCUMENT = WeakKeyDictionary[Document, dict[Passage, Change]]()


def changes_in(document: Document) -> dict[Passage, Change]:
    """The passages that change something. The result is cached for as long as the document lives."""
    if document not in _BY_DOCUMENT:
        read = ((passage, read_change(document.words(passage.body, passage.end))) for passage in document.passages)
        _BY_DOCUMENT[document] = {passage: change for passage, change in read if change}
    return _BY_DOCUMENT[document]


def read_change(words: str) -> Change | None:
    """What a sentence changes, if it makes a change and does not merely allow for one."""
    # New wording follows a colon, and has its own conditions and references.
    instruction, *rest = re.split(r"[:：](?!\d)", _ASIDES.sub("", words), maxsplit=1)
    operative = _LEFT_ALONE.sub("", re.sub(_QUOTE, "", instruction))
    listed = rest[0] if rest and re.search(r"(?i)following\s+(?:sections|clauses|provisions)", operative) else ""
    clauses = tuple(cited_numbers(f"{operative} {listed}"))
    if adjustment := read_adjustment(instruction):
        return Change("adjust", clauses, amount=adjustment[0], sign=adjustment[1])
    replaces = _REPLACES.search(operative)
    deletes = _DELETES.search(operative)
    verb = min(filter(None, (replaces, deletes)), key=lambda match: match.start(), default=None)
    if verb is None or HEDGED.search(operative[: verb.end()]) or re.search(r"(?i)\b(?:if|unless)\b", operative):
        return Change("mention", clauses) if clauses else None
    swaps = tuple((swap[1], swap[2]) for swap in _SWAP.finditer(words))
    if not replaces and not swaps:
        return Change("delete", clauses)
    return Change("add" if _ADDS_TEXT.search(operative) and not deletes else "replace", clauses, swaps)


def is_accomplished(words: str, change: Change) -> bool:
    """Outside an amendment, "shall be replaced" and "late payment raises the fee" are terms, not past changes."""
    if change.kind == "mention":
        return False
    if re.search(r"(?i)\b(?:shall|will|must|per\s+(?!month|year|annum|cent))", words.partition(":")[0]):
        return bool(change.clauses and re.search(r"(?i)\bhereby\b|\bas follows\b", words))
    if change.kind == "delete" and not change.clauses and not _AN_EVENT.search(words):
        return False  # Data is deleted too.
    if change.kind == "adjust":
        return bool(_AN_EVENT.search(words))
    return bool(_ACCOMPLISHED.search(words) and (change.clauses or find_quantities(words)))
