"""Who and what each document is about, indexed by word."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import PurePosixPath

from pincite.pipeline.amendments.families import BaseDocuments, amendments_in
from pincite.pipeline.documents.generic_words import GENERIC, SUFFIXES
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store
from pincite.retrievers.bm25 import idf
from pincite.retrievers.terms import stem, words

# How surely a word identifies a document, by where it stands there.
HEADLINE = 1.0  # In the title, a party's name or the file name.
OPENING = 0.9
INITIALS = 0.6
BODY = 0.7  # Approached as mentions grow in number.
TRUSTED = 0.4  # Three mentions. A document that names a company once or twice is not that company's.

_CAPITALISED = re.compile(r"\b[A-Z][\w'’-]*(?: (?:(?:of|for|and|&|the) )*[A-Z][\w'’-]*)+")
_LOWER_CASE = re.compile(r"(?<![\w@./-])[a-z]+(?![\w@]|\.\w)")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")
_JOINING = frozenset(("of", "for", "and", "the"))
_ACRONYM = re.compile(r"[a-z]{3,6}")
_LONGEST_TITLE = 12  # Words.
_SAMPLED = 100  # Chunks.


class Catalogue:
    def __init__(self, store: Store, scope: Sequence[Record], is_word: Callable[[str], bool] = bool) -> None:
        self._store, self.scope, self._is_word = store, scope, is_word
        self._postings: defaultdict[str, dict[int, float]] = defaultdict(dict)
        self._titles: defaultdict[tuple[str, ...], list[Record]] = defaultdict(list)
        self._ordinary = set(GENERIC)
        self._party_heads: set[str] = set()
        self.strengths = lru_cache(maxsize=1024)(self._strengths)
        for record in scope:
            self._enter(record)
        self._first_words = {title[0] for title in self._titles}

    def _enter(self, record: Record) -> None:
        details, path = record.details, PurePosixPath(record.name)
        file_name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", str(path.with_suffix("")))
        headline = " ".join((details.title or "", *details.parties, file_name, path.stem))
        for strength, found in (
            (INITIALS, _initials(details.opening)),
            (OPENING, words(details.opening) + _closed_up(details.opening)),
            (HEADLINE, words(headline) + _closed_up(headline)),
        ):
            for word in found:
                self._postings[stem(word)][record.id] = strength
        self._ordinary.update(_LOWER_CASE.findall(details.opening))
        for party in details.parties:
            self._party_heads.update([word for word in words(party) if word not in GENERIC][:1])
        plain = _QUALIFIER.sub("", details.title or "")
        for title in {tuple(words(plain)), tuple(words(plain.partition(",")[0]))}:
            if len(title) <= _LONGEST_TITLE and not GENERIC.issuperset(title):
                self._titles[title].append(record)

    def is_party(self, word: str) -> bool:
        """Whether the word starts a party's name and has no everyday use in these documents."""
        return word in self._party_heads and not self.is_ordinary(word)

    def is_name(self, word: str) -> bool:
        """Whether some document opens with the word, and none has an everyday use for it."""
        return stem(word) in self._postings and not self.is_ordinary(word)

    def is_ordinary(self, word: str) -> bool:
        return word in self._ordinary

    def _strengths(self, word: str) -> dict[int, float]:
        """By document id, how surely the word identifies each document that holds it."""
        mentions = Counter(self._store.terms.holding([stem(word)], self.scope).values())
        listed = self._postings.get(stem(word), {})
        if not mentions and not listed and _ACRONYM.fullmatch(word):
            mentions = self._spelled_out(word)
        in_body = {key: BODY * count / (count + 2) for key, count in mentions.items()}
        return in_body | {key: max(strength, in_body.get(key, 0)) for key, strength in listed.items()}

    def _spelled_out(self, initials: str) -> Counter[int]:
        """By document id, how many passages have a whole name with these initials."""
        found = self._store.terms.spelling(initials, self.scope)
        chunks = self._store.chunks(found).items()
        return Counter(found[key] for key, (_, wording) in chunks if initials in _acronyms(wording))

    def rare_words(self, name: Sequence[str]) -> list[str]:
        """Those that stand in the documents, and never in lower case. Coined words, if there are any."""
        rare = [word for word in name if self.strengths(word) and not self._is_everyday(word)]
        return [word for word in rare if not self._is_word(word)] or rare

    def _is_everyday(self, word: str) -> bool:
        if self.is_ordinary(word):
            return True
        sample = islice(self._store.terms.holding([stem(word)], self.scope), _SAMPLED)
        uses = (each for _, wording in self._store.chunks(sample).values() for each in _LOWER_CASE.findall(wording))
        return stem(word) in map(stem, set(uses))

    def rarity(self, term: str) -> float:
        return idf(len(set(self._store.terms.holding([term], self.scope).values())), len(self.scope))

    def scores(self, name: Sequence[str]) -> Counter[int]:
        """Rare words count for more. The best possible score is 1."""
        found = [self.strengths(word) for word in name]
        weights = [idf(max(sum(s >= INITIALS for s in each.values()), 1), len(self.scope)) for each in found]
        scores: Counter[int] = Counter()
        for strengths, weight in zip(found, weights, strict=True):
            scores.update({key: strength * weight / sum(weights) for key, strength in strengths.items()})
        if len(name) > 1 and (rare := self.rare_words(name)):  # Everyday words alone make no match then.
            return Counter({key: scores[key] for word in rare for key in self.strengths(word)})
        return scores

    @cached_property
    def amendments(self) -> dict[Record, BaseDocuments]:
        return amendments_in(self.scope)

    def with_amendments(self, records: Sequence[Record]) -> list[Record]:
        later = (
            amendment for amendment, bases in self.amendments.items() if any(base in records for base in bases.records)
        )
        return list(dict.fromkeys([*records, *later]))

    def titled_in(self, text: str) -> list[tuple[tuple[str, ...], list[Record]]]:
        """The documents whose whole title stands in the text, preferring the longest title at each position."""
        if self._first_words.isdisjoint(said := words(text)):
            return []
        capitalised = set(words(" ".join(re.findall(r"\b[^\Wa-z]\w*", text))))
        found, position = [], 0
        while position < len(said):
            longest = _LONGEST_TITLE if said[position] in self._first_words else 0
            phrases = (tuple(said[position:end]) for end in range(position + longest, position, -1))
            title = next((phrase for phrase in phrases if phrase in self._titles), ())
            if title and (len(title) > 2 or title[0] in capitalised):
                found.append((title, self._titles[title]))
            position += len(title) or 1
        return found


def _closed_up(text: str) -> list[str]:
    """Names as people shorten them: "hillrom" for Hill-Rom, "bluewater" for Blue Water."""
    return ["".join(words(" ".join(pair))) for pair in re.findall(r"\b(?=([A-Z]\w+)[ -]([A-Z]\w+))", text)]


def _initials(text: str) -> Iterator[str]:
    """ "lse" for the London School of Economics."""
    for phrase in _CAPITALISED.findall(text):
        letters = "".join(word[0] for word in words(phrase) if word not in _JOINING)
        yield from (letters[i : i + size] for size in range(3, 7) for i in range(len(letters) - size + 1))


def _acronyms(text: str) -> Iterator[str]:
    """Of whole names, with and without "Ltd". A long text has so many capitals that parts would match by chance."""
    for phrase in _CAPITALISED.findall(text):
        for left_out in (_JOINING, _JOINING | SUFFIXES):
            yield "".join(word[0] for word in words(phrase) if word not in left_out)
