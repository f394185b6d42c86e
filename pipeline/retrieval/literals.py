"""The parts of a query that match exactly: clause numbers, amounts, quoted phrases and defined terms."""

import re
from collections import Counter
from collections.abc import Sequence

from pincite.pipeline.documents.structure.references import cited_numbers, resolve
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.terms import terms, words

_PHRASE = re.compile(r"[\"“「]([^\"“”「」]+)[\"”」]")
_AMOUNT = re.compile(
    r"[$€£¥]\s?\d[\d,.]*|\d[\d,.]*\s?(?:%|万|亿|元|(?i:percent|million|billion))|\d{1,3}(?:,\d{3})+(?:\.\d+)?"
)
_BARE_CLAUSE = re.compile(r"(?<![\w$€£¥.,])\d{1,2}(?:(?:\.\d{1,2})+(?:\(\w{1,4}\))*|(?:\(\w{1,4}\))+)(?![\d%]|\s?%)")
_ASKS_MEANING = re.compile(r"(?i)\bdefin\w+|\bmean(?:s|t|ing)?\b|\bcounts? as\b|\bconstitutes?\b|定义|是指")
_MAX_DOCUMENTS = 20  # To look clauses and definitions up in. Among more, a clause number identifies nothing.


def exact_matches(query: str, scope: Sequence[Record], store: Store) -> Counter[int]:
    """By chunk id, how many literals it has. Being the clause or the definition counts double."""
    counts: Counter[int] = Counter()
    amounts = [amount.rstrip(",.") for amount in _AMOUNT.findall(query)]
    for phrase in dict.fromkeys([*_PHRASE.findall(query), *amounts]):
        wanted = f" {' '.join(words(phrase))} "
        chunks = store.chunks(store.terms.holding(terms(phrase), scope))
        counts.update(key for key, (_, wording) in chunks.items() if wanted in f" {' '.join(words(wording))} ")
    numbers = {*cited_numbers(query), *_BARE_CLAUSE.findall(_AMOUNT.sub("", query))}
    if not numbers and not _ASKS_MEANING.search(query):
        return counts
    said = f" {' '.join(words(query))} "
    for record in scope[:_MAX_DOCUMENTS]:
        document = store.document(record)
        targets = [(c.start, c.end) for number in numbers if (c := resolve(number, document.numbered))]
        defined = [d for d in document.definitions.values() if f" {' '.join(words(d.term))} " in said]
        if defined and _ASKS_MEANING.search(query):
            meant = max(defined, key=lambda each: (each.term.lower() not in ("agreement", "party"), len(each.term)))
            if meant.term.lower() != "agreement":
                targets.append((meant.start, meant.end))
        for start, end in targets:
            counts.update(dict.fromkeys(store.chunks_within(record, start, end), 2))
    return counts
