"""Which documents a question is about, and what is left of it once they are known."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pincite.pipeline.documents.generic_words import KINDS
from pincite.pipeline.quantities.numbers import MONTH
from pincite.pipeline.retrieval.catalogue import HEADLINE, INITIALS, TRUSTED, Catalogue
from pincite.pipeline.retrieval.mentions import (
    Name,
    Reference,
    distinctive_words,
    find_names,
    find_references,
    tokenize,
)
from pincite.pipeline.storage.records import Record
from pincite.retrievers.terms import fold, words

_TIE = 0.85  # Documents that score within this share of the best are all meant.
_INTRODUCTION = re.compile(
    r"(?i)[\s,(—–-]*\b(?:(?:please\s+)?(?:consider(?:ing)?|see|check|review|read|take|look(?:ing)?\s+at|refer\s+to)"
    r"|(?:as\s+)?(?:set\s+out\s+|stated\s+|found\s+)?(?:in|under|per|within)|according\s+to|based\s+on|regarding|re:?"
    r"|concerning|(?:with\s+(?:respect|regard)|pursuant|as|referring)\s+to|for|from|using|given)\s+$"
)
_EXCLUDES = re.compile(r"(?i)\b(?:besides|other\s+than|except(?:\s+for)?|apart\s+from|excluding)\s+(?:the\s+|our\s+)?$")
_TOPICS = ("amendment", "licence", "license", "policy", "undertaking")  # Kinds of document, and of clause.
_ARTICLE = re.compile(r"(?i)(?:\b(?:the|this|that|our|my)\s+)?[\"“'‘]?$")
_FILE_NAME = re.compile(r"(?i)[\w./-]+\.(?:pdf|docx|txt|md|html?)\b")
_VERSION = re.compile(r"(?i)(?<![a-z0-9])(?:v|ver\.?[ _-]?|version[ _-]?)0*(\d{1,3}(?:\.\d{1,2})?)(?![a-z0-9])")
_CHINESE_NAME = re.compile(r"[\u3400-\u9fff]{2,}")
_CHINESE_GENERIC = re.compile("股份|有限|责任|公司|集团|合同|协议")


@dataclass
class Route:
    """`groups` hold the documents that each name stands for. The others are searched only if `open`.

    `question` no longer names the documents, and `query` not the parties either: inside the right
    document a name leads to the preamble. With a `warning`, the groups are only guesses.
    """

    question: str
    query: str
    groups: list[list[Record]] = field(default_factory=list)
    open: bool = True
    warning: str = ""
    unknown_names: list[str] = field(default_factory=list)  # Names that stand in none of the documents.


def route(text: str, catalogue: Catalogue) -> Route:
    """A version, such as "v3", picks among the documents that the rest of the question names."""
    in_file_names = [match.span() for match in _FILE_NAME.finditer(text)]
    named = [m for m in _VERSION.finditer(text) if not any(start <= m.start() < end for start, end in in_file_names)]
    versions = {record: _version_of(record) for record in catalogue.scope} if named else {}
    if not (named := [match for match in named if match[1] in versions.values()]):
        return _by_all_names(text, catalogue)
    rest = text
    for match in reversed(named):
        rest = _without(rest, *match.span(), "version", True)
    found = _by_all_names(rest, catalogue)
    meant = [record for group in found.groups for record in group] or catalogue.scope
    series = set(map(_series_of, meant))
    groups = [
        [record for record in catalogue.scope if versions[record] == number and _series_of(record) in series]
        for number in dict.fromkeys(match[1] for match in named)
    ]
    if not all(groups):  # Then it is a version of something else, such as the software that is licensed.
        return _by_all_names(text, catalogue)
    return replace(found, groups=groups, open=False)


def _version_of(record: Record) -> str | None:
    match = _VERSION.search(f"{record.name.rpartition('.')[0]} {record.details.title or ''}")
    return match[1] if match else None


def _series_of(record: Record) -> tuple[str, ...]:
    """The same for each version of one document: its name up to the version, or else its title."""
    match = _VERSION.search(record.name)
    return tuple(words(record.name[: match.start()] if match else record.details.title or record.name))


def _by_all_names(text: str, catalogue: Catalogue) -> Route:
    found = Route(text, text)
    _by_file_name(found, catalogue)
    text = found.question
    references = find_references(text, tokenize(text), catalogue.is_name)
    if any(_EXCLUDES.search(text[: reference.start]) for reference in references):
        return found
    for reference in reversed(references):
        _by_reference(found, reference, catalogue)
    found.groups.reverse()
    if found.open and len(catalogue.scope) > 1:  # "The lease" may also be a topic, so the others stay in.
        found.groups += filter(None, (_described(reference, catalogue) for reference in references))
    found.query = found.question
    if found.open:
        _by_names(found, catalogue)
    else:
        found.groups += _other_parties(found, catalogue)
    if not re.search(r"\w", found.query) or not re.search(r"\w", found.question):
        found.question = found.query = text
    return found


def _by_file_name(found: Route, catalogue: Catalogue) -> None:
    while match := _FILE_NAME.search(found.question):
        said = fold(found.question[: match.end()])
        names = {record: fold(record.name) for record in catalogue.scope}
        # A file name may hold spaces, so each is tried against all that stands before the suffix.
        fits = {
            record: len(ending)
            for record, name in names.items()
            for ending in (name.rpartition("/")[2], name)
            if re.search(rf"(?<![\w.-]){re.escape(ending)}$", said)
        }
        longest = max(fits.values(), default=len(match[0]))
        if fits:
            found.groups.append([record for record, length in fits.items() if length == longest])
            found.open = False
        else:
            found.warning = f"No document searched is named {match[0]}."
        found.question = _without(found.question, max(match.end() - longest, 0), match.end(), "document", True)


def _by_reference(found: Route, reference: Reference, catalogue: Catalogue) -> None:
    names = [name for name in reference.names if distinctive_words(name)]
    owner = tuple(t for t in reference.modifiers if t.proper or catalogue.is_name(t.word) or t.text[-1].isdigit())
    described = [word for token in reference.modifiers for word in words(token.text)]
    if not names and not distinctive_words(owner):
        return
    also_a_topic = reference.kind.kind in _TOPICS
    if also_a_topic and not names and len(catalogue.scope) == 1 and found.question[reference.end :][:1] == ":":
        return  # A heading, as in a checklist's "Perpetual License: is there one?".
    wanted = [distinctive_words(name) for name in names or [owner]]
    hints = [[word] for word in described] + [KINDS[reference.kind.kind or ""]]
    groups = [_best(wanted, hints, catalogue)]
    if len(wanted) > 1 and not reference.joint and not all(_holds(groups[0], name, catalogue) for name in wanted):
        groups = [_best([name], hints, catalogue) for name in wanted]
    for group, name, said in zip(groups * len(wanted), wanted, names or [owner], strict=False):
        if not _holds(group, name, catalogue, TRUSTED if names or len(catalogue.scope) > 1 else 0.1):
            found.warning = f"No document searched is plainly the one with {_spelled(said)} that the question means."
    if reference.joint and not _holds(groups[0], [word for name in wanted for word in name], catalogue):
        found.warning = found.warning or f"No one document searched is between {' and '.join(map(_spelled, names))}."
    named = [record for group in groups for record in group]
    if (
        named
        and hints[-1]
        and (not also_a_topic or "privacy" in described)
        and not any(_holds(named, [word], catalogue, 0.1) for word in hints[-1])
    ):
        found.warning = (
            found.warning or f"{named[0].name} has the name asked for, but seems to be no {reference.kind.text}."
        )
    found.groups += filter(None, groups)
    found.open = found.open and not named
    # A word that does not describe the document is the topic, as in "Acme's refund policy".
    topical = [
        token.text
        for token in reference.modifiers
        if named
        and distinctive_words([token])
        and not _holds(named, distinctive_words([token]), catalogue, INITIALS if token.proper else HEADLINE)
    ]
    start = _name_start(found.question, reference.start, named)
    kind = reference.kind.text.lower() if topical or also_a_topic else "agreement"
    found.question = _without(found.question, start, reference.end, " ".join([*topical, kind]), not topical)


def _other_parties(found: Route, catalogue: Catalogue) -> list[list[Record]]:
    """Acme's documents, in "Is the notice longer for Acme or under the Birch agreement?"."""
    named = [record for group in found.groups for record in group]
    groups = []
    for name in find_names(tokenize(found.question), catalogue.is_party):
        telling = distinctive_words(name)
        if not telling or _holds(named, telling[:1], catalogue, 0.1):
            continue
        if any(map(catalogue.is_party, telling)):
            groups.append([r for r in catalogue.scope if _holds([r], telling[:1], catalogue, HEADLINE)])
        elif name[0].text.isupper():  # A party's initials, or the short name that its contract gives it.
            groups.append([r for r in catalogue.scope if _holds([r], telling[:1], catalogue, INITIALS)])
    return list(filter(None, groups))


def _described(reference: Reference, catalogue: Catalogue) -> list[Record]:
    described = [word for token in reference.modifiers for word in words(token.text)]
    own_names = KINDS[reference.kind.kind or ""]
    return [
        record
        for record in catalogue.scope
        if (headline := set(words(f"{record.details.title} {record.name}")))
        and (described or own_names)
        and headline.issuperset(described)
        and (not own_names or headline.intersection(own_names))
    ]


def _best(names: Sequence[Sequence[str]], hints: Sequence[Sequence[str]], catalogue: Catalogue) -> list[Record]:
    """The documents that fit the names best. Each hint is a set of synonyms that describes them."""
    scores = sum(map(catalogue.scores, names), Counter[int]())
    fits = dict.fromkeys(scores, 1.0)
    for hint in filter(None, hints):
        strengths = [catalogue.strengths(word) for word in hint]
        for key in fits:
            strength = max(each.get(key, 0) for each in strengths)
            if strength != HEADLINE:
                fits[key] *= 0.8 if strength >= TRUSTED else 0.6
    ranked = {record: scores[record.id] * fits[record.id] for record in catalogue.scope if record.id in scores}
    best = max(ranked.values(), default=0)
    return sorted((record for record in ranked if ranked[record] >= _TIE * best), key=lambda record: -ranked[record])


def _holds(records: Sequence[Record], name: Sequence[str], catalogue: Catalogue, least: float = TRUSTED) -> bool:
    """Whether one of the documents has every word of the name."""
    strengths = [catalogue.strengths(word) for word in name]
    return any(all(each.get(record.id, 0) >= least for each in strengths) for record in records)


def _name_start(text: str, start: int, named: Sequence[Record]) -> int:
    """Reach back over "Bank of" where the document's own opening has those words."""
    for earlier in re.finditer(r"\b[A-Z]", text[:start]):
        phrase = fold(text[earlier.start() : start] + re.split(r"\W", text[start:])[0])
        if re.search(r" (?:of|for) $", text[:start]) and any(phrase in fold(r.details.opening) for r in named[:5]):
            return earlier.start()
    return start


def _without(text: str, start: int, end: int, kind: str, dispensable: bool) -> str:
    """Cut out an introductory phrase such as "In Acme's NDA,". Replace any other with "the" and the kind."""
    before = _ARTICLE.sub("", text[:start], count=1)
    after = re.sub(r"^\.?[\"”'’]", "", text[end:])
    introduction = _INTRODUCTION.search(before)
    if not dispensable or not (introduction or (not before.strip() and re.match(r"\.?\s*[:;,—–-]", after))):
        return f"{before}the {kind}{after}"
    before = before[: introduction.start()] if introduction else ""
    after = re.sub(r"^\.?\)?\s*[,—–-]?\s*", "", after)
    if not before or before.endswith((".", "?", ";", ":")):
        after = after.lstrip(" .,;:?")
    space = " " if after[:1].isalnum() else ""
    return f"{before}{space}{after}".strip()


def _by_names(found: Route, catalogue: Catalogue) -> None:
    """Names without a word such as "agreement": "How long must Acme keep the records?"."""
    text, several = found.question, len(catalogue.scope) > 1
    titled = [rs for _, rs in catalogue.titled_in(text) if several and not any(r.details.instrument for r in rs)]
    groups: list[list[Record]] = []
    for name in reversed(find_names(tokenize(text), catalogue.is_party)):
        telling = distinctive_words(name)
        strengths = [catalogue.strengths(word) for word in telling]
        if all(MONTH.fullmatch(token.text) or token.text.endswith("day") for token in name):
            continue
        is_term = text[name[-1].end :][:1] == ":" or all(token.quoted and token.text.islower() for token in name)
        if telling and not any(strengths) and len(_spelled(name)) > 2 and not is_term:
            found.unknown_names.insert(0, _spelled(name))
        if not several or all(catalogue.is_ordinary(word) for word in telling):
            continue
        holding = {r: min(each.get(r.id, 0) for each in strengths) for r in catalogue.scope}
        own = [r for r in catalogue.scope if holding[r] >= INITIALS and r.details.instrument]
        if own and (any(map(catalogue.is_party, telling)) or len(own) <= max(1, len(catalogue.scope) // 20)):
            # "New York" may be a party and a governing law, so whatever mentions it stays in.
            groups.insert(0, sorted((r for r in holding if holding[r]), key=lambda r: -holding[r]))
            if len(own) == len(groups[0]) or holding[groups[0][len(own)]] < TRUSTED:
                groups[0] = own
                start, end = name[0].start, name[-1].end
                possessive = name[-1].possessive
                found.query = _without(found.query, start, end, "party's" if possessive else "party", not possessive)
    shared = [record for record in groups[0] if all(record in group for group in groups)] if groups else []
    groups = [shared] if shared else groups or _by_chinese_names(found, catalogue.scope if several else [])
    found.open = not groups or bool(titled)
    found.groups = titled or groups or found.groups
    if found.unknown_names and several and not titled and not found.warning:
        found.warning = f"No document searched mentions {found.unknown_names[0]}."
    if titled:
        found.unknown_names = []


def _by_chinese_names(found: Route, scope: Sequence[Record]) -> list[list[Record]]:
    """Without capitals or spaces, a name is three characters in a row that a party's name has too."""
    runs = _CHINESE_NAME.findall(_CHINESE_GENERIC.sub(" ", found.query))
    triples = {run[i : i + 3] for run in runs for i in range(len(run) - 2)}
    shared = {r: frozenset(t for t in triples if any(t in party for party in r.details.parties)) for r in scope}
    widest = [each for each in set(shared.values()) if each and not any(each < other for other in shared.values())]
    for triple in {triple for each in widest for triple in each}:
        found.query = _CHINESE_GENERIC.sub(" ", found.query).replace(triple, " ")
    return [[record for record in scope if shared[record] == each] for each in sorted(widest, key=sorted)]


def _spelled(name: Name) -> str:
    return " ".join(token.text for token in name)
