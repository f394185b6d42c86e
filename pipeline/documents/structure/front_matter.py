"""What a document says at its top: title, parties and date."""

import re
from dataclasses import dataclass

from pincite.pipeline.documents.structure.sentences import Sentence
from pincite.pipeline.quantities.numbers import DATE

_TOP, _COVER, _NEAR = 3_000, 100, 40
_PAST_CONTENTS = 30_000  # A table of contents can stand between the cover and the opening words.
KINDS = (
    "agreement contract amendment addendum policy lease license licence deed terms undertaking"
    " memorandum guaranty guarantee indenture order statement"
).split()
_KIND = "|".join(form for kind in KINDS for form in (kind.title(), kind.upper()))
_CAPITAL = r"(?!(?i:this|exhibit|execution|copy|version)\b)[A-Z][^\W\d_]*(?:[-’'/][^\W\d_]+)*"
_TITLE = re.compile(
    rf"\b(?:{_CAPITAL},? (?:(?:and|of|to|for|&) )?){{0,9}}(?:{_KIND})\b"
    rf"(?: (?:{_KIND})\b| (?:No|NO)\. ?\d+| (?:AND PLAN |and Plan )?(?:OF|of|TO|to)(?: {_CAPITAL}){{1,5}})*"
)
_FILING_LABEL = re.compile(
    r"(?i)\W*(?:exhibit|ex-|execution|confidential\W*$|draft\W*$|(?:table of )?contents\W*$"
    r"|page \d|\d(?!\d{3}\S* +[a-z]|\d*(?:st|nd|rd|th) )|$)"
)
_BETWEEN = re.compile(r"(?i)\b(?:between|among(?:st)?)\b[:,\s]*")
_NAME_WORD = r"(?:[^\W\d_a-z]|\d+[A-Z]|[a-z]{1,2}[A-Z])[\w&'’.+/\u0300-\u036f-]*"
_NAME = re.compile(
    rf"(?:\(?\w\)\s+|\d\.\s+)?(?:the )?({_NAME_WORD}(?:(?:(?<!Ltd\.|Inc\.) (?:&|of|for|de))? {{1,2}}"
    rf"(?!(?:AND|And|Unit|Suite)\b){_NAME_WORD}){{0,9}}"
    r"(?:,? (?i:inc|llc|l\.l\.c|ltd|limited|l\.?p|llp|n\.a|plc|s\.a|gmbh|co|corp)\b\.?)*)"
)
_NEXT_PARTY = re.compile(r"(?i)(?:[);][\s,;]+|\s(?=and\b)|\n\s*)(?:and\b[:,]?\s*)?")
_COMPANY = re.compile(r"(?i)\w.*\b(?:inc|llc|l\.l\.c|ltd|limited|l\.?p|llp|plc|gmbh|corp|corporation|company)\b")
_ROLE = re.compile(r"(?i)\b(?:part(?:y|ies)|recipient|subsidiary|who|this|each|whereas)\b|^an? ")
_ASIDE = re.compile(r"\((?=[^()]{3,200}\))[^()]*")
_LABELLED_PARTY = re.compile(
    r"[甲乙丙丁]方(?:[（(][^）)\n]{1,8}[）)])?[：:]\s*([\u3400-\u9fff\w（）]{2,40}?)(?=[\s，。；]|（以下|$)"
)
_ANOTHER_DOCUMENT = re.compile(  # "... to the Supply Agreement dated"
    r"(?i)\b(?:to|into|under|amends?|of)\s+(?:(?:the|that|an?)\s+)?(?!this\b)(?:[\w&-]+\s+){0,6}(?:agreement|contract|lease)"
    r"\b(?:\W+(?:between|by)\b.{0,100}?)?\W+(?:originally\s+)?(?:dated|effective|made|entered\s+into)(?:\s+(?:as\s+of|on))?\s*$",
    re.DOTALL,
)
_RECITALS = re.compile(r"WHEREAS|Whereas|RECITALS|BACKGROUND")
_DATED = re.compile(r"(?i)\b(?:dated?|as of|made|entered|effective|executed|updated)\b|签订|日期")


@dataclass(frozen=True)
class Fact:
    """Words as printed, with white space made plain, and where they start."""

    text: str
    start: int


@dataclass(frozen=True)
class FrontMatter:
    title: Fact | None
    parties: tuple[Fact, ...]
    date: Fact | None

    @property
    def is_instrument(self) -> bool:
        """Whether this is a contract or the like, and not an article or a report."""
        return bool(self.parties or (self.title and re.search(rf"\b(?:{_KIND})\b", self.title.text)))


def read_front_matter(text: str, sentences: list[Sentence]) -> FrontMatter:
    parties = _parties(text, sentences)
    return FrontMatter(_title(text), parties, _date(text, parties[0].start if parties else 0))


def _fact(match: re.Match[str], group: int = 0, offset: int = 0) -> Fact:
    return Fact(" ".join(match[group].split()), offset + match.start(group))


def _title(text: str) -> Fact | None:
    top = text[:_TOP]
    lines = [m for m in re.finditer(r"[^\s#*][^\n*]*", top) if not _FILING_LABEL.match(m[0])]
    short = [line for line in lines[:8] if len(line[0]) < 100 and not re.search(r"\b[a-z]+\.$|。|:$", line[0])]
    for line in short:
        names_a_kind = re.search(rf"\b(?:{_KIND})\b|(?:合同|协议)书?\s*$", line[0])
        if names_a_kind and not re.search(r"(?i)^this\b|page \d|\b(?:is|between|dated)\b|: ", line[0]):
            return _fact(line)
    phrases = (m for m in _TITLE.finditer(top, 0, 1000) if " " in m[0] or m[0].isupper())
    named = next((m for m in phrases if not re.search(r"[a-z]{3} ?$", top[: m.start()].removesuffix("This "))), None)
    opens = bool(short) and short[0] is lines[0]
    if named and (not opens or _BETWEEN.search(top, named.end(), named.end() + 400)):
        return _fact(named)
    return _fact(short[0]) if opens else None


def _parties(text: str, sentences: list[Sentence]) -> tuple[Fact, ...]:
    if labelled := [_fact(match, 1) for match in _LABELLED_PARTY.finditer(text, 0, _TOP)]:
        return tuple({party.text: party for party in reversed(labelled)}.values())[::-1]
    found: tuple[Fact, ...] = ()
    for between in _BETWEEN.finditer(text, 0, _PAST_CONTENTS):
        lead_up = text[max(between.start() - 350, 0) : between.start()]
        if not re.search(rf"{_KIND}|(?i:this agreement|entered into)", lead_up):
            continue
        sentence = next(s for s in sentences if s.end > between.start())
        whole = sentence.end > between.end() + 20 and text[sentence.end - 1] in ".)"
        names = _names(text, between.end(), sentence.end if whole else between.end() + 700)
        if len(names) == 1:  # It takes two to agree. A full stop in an address may have ended the sentence.
            both = _names(text, between.end(), between.end() + 700)[:2]
            names = both if all(_COMPANY.match(name.text) for name in both) else names
            if names and not _COMPANY.match(names[0].text) and names[0].start > between.end() + _NEAR:
                continue  # Some capitals, long after "between you and us".
        if whole and (len(names) > 1 or (names and between.start() > _COVER)):
            return names  # The opening words of the agreement say it better than a cover page.
        found = found or names
        if between.start() > _TOP and len(text) < 2 * _PAST_CONTENTS:
            break
    return found or _introduced(text, sentences)


def _introduced(text: str, sentences: list[Sentence]) -> tuple[Fact, ...]:
    """With no "between": Acme Inc. ("Buyer") and Birch Ltd ("Seller") agree to this Supply Agreement."""
    for sentence in sentences[:12]:
        words = text[sentence.start : sentence.end]
        if sentence.start < _TOP and re.search(_KIND, words) and len(re.findall(r"\((?:the )?[\"“]", words)) > 1:
            by = re.match(r"(?i)this [^(]*?(?:\([^)]*\)[^(]*?)?\bby\s+", words)
            names = _names(text, sentence.start + (by.end() if by else 0), sentence.end)
            return names if len(names) > 1 and any(_COMPANY.match(name.text) for name in names) else ()
    return ()


def _names(text: str, start: int, end: int) -> tuple[Fact, ...]:
    stretch = re.split(r"(?i)whereas|recitals|background|table of contents|\bdated\b", text[start:end])[0]
    masked = _ASIDE.sub(lambda aside: "(" * len(aside[0]), stretch)
    starts = [0, *(pause.end() for pause in _NEXT_PARTY.finditer(masked))]
    names = (_fact(name, 1, start) for at in starts if (name := _NAME.match(masked, at)))
    distinct = {
        name.text.casefold(): name
        for name in names
        if not _ROLE.search(name.text) and (" " in name.text or _COMPANY.match(name.text) or name.start == start)
    }
    return tuple(distinct.values())[:8]


def _date(text: str, opening_words: int) -> Fact | None:
    for start, end in ((0, _TOP), (max(opening_words - 400, 0), opening_words + 1000)):
        recitals = _RECITALS.search(text, start, end)  # They date other events.
        for date in DATE.finditer(text, start, recitals.start() if recitals else end):
            before = text[max(date.start() - 150, 0) : date.start()]
            if _DATED.search(before[-50:]) and not _ANOTHER_DOCUMENT.search(before):
                return _fact(date)
    return None
