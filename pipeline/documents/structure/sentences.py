"""Split text into sentences the way contracts are written: numbered, listed and very long."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from os.path import commonprefix

from pincite.pipeline.documents.spans import trim
from pincite.pipeline.documents.structure.markers import CAPTIONED, Marker, marker_at

LONGEST_SENTENCE = 1000  # Characters. Longer ones are cited limb by limb, with their opening words.
LONGEST_ENTRY = 100  # Characters, in a list of attachments.

# Most spaces are plainly within a sentence. Passing over them here, and having two patterns, is only for speed.
_SPACE = re.compile(r"\s(?!(?<=[A-Za-z0-9] )[A-Za-z]|(?<=, )[a-z]|(?<=\w[)”] )[a-z])\s*")
_GAP = re.compile(rf"{_SPACE.pattern}|(?<=[。！？])(?![”’」』）\s。！？])|(?<=[。！？][”’」』）])")
_FULL_STOP = re.compile(r"[.!?。！？][\"'”’)\]」』）*]*(?:[⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}|\[\w{1,3}])?$")  # With any footnote's mark.
_LIST_STOP = re.compile(r"(?:[:;,：；\u037e]|\b(?:and|or))$")
_ITEM_STOP = re.compile(r"[;；\u037e](?: and| or)?$")
_BEFORE_A_NUMBER = "secs?|paras?|tit|chs?|cls?|subs|subd|subsec|sched|vol|pp|rs|supp|approx"
# These never end a sentence.
_ABBREVIATION = re.compile(
    rf"(?:\b(?i:{_BEFORE_A_NUMBER}|nos?|art|mr|mrs|ms|messrs|dr|prof|hon|st|ste|hwy|vs?|cf|p|ext|fig|viz|excl|incl"
    r"|jan|feb|apr|aug|sept?|oct|nov|dec|del|cal|regs?|stat|fed|civ|crim|bankr|treas|mt|ft|lt|gen|rev|e\.g|i\.e)|"
    r"(?<![\w.])[A-Z])\.$"
)
_AWAITS_A_NUMBER = re.compile(rf"\b(?i:{_BEFORE_A_NUMBER})\.$")
# These may: the ends of names, those of legal citations and units, and any capitalised word with no vowel.
_NAME_SUFFIX = re.compile(
    r"(?:\b(?i:inc|ltd|co|corp|llc|pty|pte|jr|sr|etc|bros|ave|blvd|rd|esq|dept|assn|assoc|intl|acct|tel|attn|ref"
    r"|min|max|est|sq|cu|yrs?|mos?|hrs?|lbs?|oz|qty|avg|seq|resp)"
    r"|\b(?:Ann|App|Bus|Cir|Com|Comp|Cons|Const|Dist|Div|Evid|Exec|Ins|Lab|Oblig|Prac|Proc|Prop|Pub|Rem|Rul|Sup|Super"
    r"|Ariz|Colo|Conn|Fla|Ga|Ill|Mass|Mich|Minn|Nev|Okla|Pa|Tenn|Tex|Va|Wash|Wis|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,4})"
    r"|\.[A-Za-z])\.$"
)
_NAMED_PART = re.compile(r"(?i:exhibit|schedule|annex|appendix|attachment|section|part|article) [A-Z]\.$")
_OPENER = re.compile(
    r"(?:The|This|These|That|Such|Each|Any|All|An?|In|If|It|He|She|They|No|Neither|Either|For|Upon"
    r"|Except|Notwithstanding|Nothing|Subject|Unless|WHEREAS|NOW|We|You)\b"
)
_OPENS_A_REFERENCE = re.compile(r"[a-z,] (?i:sections?|clauses?|articles?|paragraphs?)$")
_NAMES_A_NUMBER = re.compile(r"(?i)(?:\b(?:section|clause|article|paragraph|schedule|exhibit|annex|part)s?|[#*§])$")
_RECITAL = re.compile(r"WHEREAS|NOW,? THEREFORE|IN WITNESS")
_BULLET = re.compile(r"[•●▪◦·]|[-*] |\| |#{1,6} ")
_PAGE_TOP = re.compile(r"\n[-– ]{0,3}\d{1,3}[-– ]{0,3}\n\s{0,20}([^\n]{1,150})")  # Under a lone page number.
_RUN_IN = re.compile(r"(?<!\S)(\d{1,2}(?:\.\d{1,2})?)\.? ([A-Z][^\d\n.]{2,100}) (?=\1\.1\.? )")
_MARKED_HEADING = re.compile(r"#{1,6} [^\n]{1,100}(?<![.:;])")
_MINOR_WORDS = frozenset("a an and as at by for from in into not of on or re the to upon with without etc".split())
_LIMB_BREAKS = tuple(
    re.compile(pattern)
    for pattern in (
        r"[;:\u037e]\s+(?:(?:and|or)\s+)?|[；：]",
        r"\s(?=\((?:[a-z]|[ivx]{2,4}|[A-Z]|\d)\)\s)",
        r",\s+|[，、]",
        r"\s+",
    )
)


@dataclass(frozen=True)
class Sentence:
    """`lead` indexes the words that govern a list item or limb, such as "Neither party shall:"."""

    start: int
    end: int
    heading: bool = False
    lead: int | None = None


def split_sentences(text: str, cuts: Iterable[int] = ()) -> list[Sentence]:
    """Every character that is not white space, in order, each in exactly one sentence. None crosses a cut."""
    sentences: list[Sentence] = []
    open_lists: list[tuple[int, str]] = []  # (lead, style of its items), outermost first
    last_number = 0
    for start, end in _stretches(text, cuts):
        marker = marker_at(text, start)
        bullet = "•" if _BULLET.match(text, start) else ""
        style = marker.style if marker else bullet
        if marker and marker.style == "decimal":
            if marker.numbers[0] - last_number not in (0, 1):  # "3.6" after an item "10." is a clause again.
                open_lists.clear()
            last_number = marker.numbers[0]
        lead = _list_lead(text, sentences, open_lists, style, marker.readings if marker else ())
        first = len(sentences)
        for limb_start, limb_end in split_long(text, start, end, LONGEST_SENTENCE):
            whole = (limb_start, limb_end) == (start, end)
            heading = whole and (
                _is_heading(text[marker.end if marker else start : end])
                or bool(_MARKED_HEADING.fullmatch(text, start, end))
            )
            sentences.append(Sentence(limb_start, limb_end, heading, lead))
            lead = first
    return sentences


def split_long(text: str, start: int, end: int, longest: int) -> Iterator[tuple[int, int]]:
    """Cut a stretch into pieces of at most `longest` characters, at the strongest pauses."""
    while end - start > longest:
        cut = start + longest
        for pause in _LIMB_BREAKS:
            if ends := [m.end() for m in pause.finditer(text, start + longest // 4, cut)]:
                cut = ends[-1]
                break
        yield trim(text, start, cut)
        start = cut
        while text[start].isspace():
            start += 1
    yield start, end


def _list_lead(
    text: str,
    before: list[Sentence],
    open_lists: list[tuple[int, str]],
    style: str,
    readings: tuple[tuple[str, int], ...],
) -> int | None:
    """The sentence that introduces the list which this one belongs to. Updates `open_lists`."""
    if not before:
        return None
    previous = text[before[-1].start : before[-1].end]
    introduced = previous.endswith((":", "：", ":-", "—"))
    styles = {style, *(name for name, _ in readings)}
    first_item = any(ordinal == 1 for _, ordinal in readings)
    if style and (introduced or (first_item and previous[-1].islower() and not before[-1].heading)):
        if style in ("decimal", "article") and re.search(r"(?i)agree[ds]? (as follows|that):$", previous):
            return None  # The words of agreement open the whole contract, and govern no single clause.
        if first_item or style == "•":
            open_lists.append((len(before) - 1, readings[-1][0] if readings else style))
            return len(before) - 1
    for depth in reversed(range(len(open_lists))):
        if open_lists[depth][1] in styles and not first_item:
            del open_lists[depth + 1 :]
            return open_lists[depth][0]
    if style:
        open_lists.clear()
    return None


def _stretches(text: str, given: Iterable[int]) -> Iterator[tuple[int, int]]:
    gaps = _GAP if any(stop in text for stop in "。！？") else _SPACE
    for part in pairwise(
        sorted({0, *given, *_numbers_after_headers(text), *_run_in_numbers(text), *_captions(text), len(text)})
    ):
        start, end = trim(text, *part)
        cuts, own = [start], marker_at(text, start)
        for gap in gaps.finditer(text, start, end):
            if cuts[-1] < gap.start() and gap.end() < end and _ends_sentence(text, cuts[-1], own, gap):
                cuts.append(gap.end())
                own = marker_at(text, gap.end())
        if start < end:
            yield from (trim(text, a, b) for a, b in pairwise([*cuts, end]))


def _numbers_after_headers(text: str) -> set[int]:
    """Text saved from a PDF may run each page's header into its first line, and so hide a clause number there."""
    tops = sorted(_PAGE_TOP.finditer(text), key=lambda top: top[1])
    middle = [top[1] for top in tops[len(tops) // 4 : len(tops) - len(tops) // 4]]
    header = commonprefix(middle).rpartition(" ")[0] if len(middle) > 2 else ""  # noqa: RUF071
    ends = (top.start(1) + len(header) + 1 for top in tops if " " in header and top[1].startswith(f"{header} "))
    return {end for end in ends if (marker := marker_at(text, end)) and not marker.bare}


def _run_in_numbers(text: str) -> Iterator[int]:
    """Both numbers of "2. DEFINITIONS 2.1 Goods means", where nothing sets the heading off."""
    for match in _RUN_IN.finditer(text):
        if _is_heading(match[2]) and not _NAMES_A_NUMBER.search(match[2]):
            is_named = _NAMES_A_NUMBER.search(text[max(match.start() - 20, 0) : match.start()].rstrip())
            yield from (match.end(),) if is_named else match.span()


def _captions(text: str) -> Iterator[int]:
    """Where "SCHEDULE B - Prices" follows a list or a table, and not the words of a sentence that mentions it."""
    starts = [match.start() for match in CAPTIONED.finditer(text)]
    for earlier, start, later in zip([-len(text), *starts], starts, [*starts[1:], 2 * len(text)], strict=False):
        word = "".join(text[max(start - 40, 0) : start].split()[-1:])
        listed = min(start - earlier, later - start) < LONGEST_ENTRY
        if word[-1:].isalnum() and not (word.isupper() or word.islower() or listed):
            yield start


def _ends_sentence(text: str, start: int, own: Marker | None, gap: re.Match[str]) -> bool:
    """`own` is the clause number at `start`."""
    left, right = gap.span()
    spacing = gap[0]
    if spacing == " " and (text[left - 1].isalpha() or text[left - 1].isdecimal()) and text[right].isalpha():
        return False
    tail, following = text[max(start, left - 24) : left], text[right]
    if own and own.end >= left and own.style not in ("article", "attachment"):
        return False  # A clause number alone is no sentence.
    marker = marker_at(text, right)
    numbered = marker is not None and not marker.bare
    if _FULL_STOP.search(tail) and _is_full_stop(text, tail, gap, numbered):
        return True
    if _RECITAL.match(text, right):
        return True
    if marker and spacing.count("\n") == 1 and _AWAITS_A_NUMBER.search(tail):
        return False
    if marker and spacing.count("\n") == 1 and marker.style == "decimal" and _OPENS_A_REFERENCE.search(tail):
        return _is_heading(text[own.end if own else start : left])
    if marker and marker.bare and "." in marker.label and (tail.endswith(":") or _ITEM_STOP.search(tail)):
        return "\n" in spacing or len(marker.numbers) > 2 or (own is not None and marker.goes_on_from(own.numbers))
    if spacing in ("", " ", "\xa0"):
        if not marker or marker.bare:
            return False
        if own and own.style == "article":
            return marker.style == "decimal" and left - start < 120
        in_list = own is not None and marker.follows(own) and bool(_ITEM_STOP.search(tail))
        return in_list or tail.endswith((":", "："))
    paragraph = spacing.count("\n") > 1
    if numbered or _BULLET.match(text, right):
        after_heading = left - start < 120 and _is_heading(text[own.end if own else start : left])
        captioned = marker is not None and marker.style == "attachment" and "\n" in spacing and _stops_short(text, left)
        return (
            paragraph
            or after_heading
            or captioned
            or bool(_LIST_STOP.search(tail))
            or ("\n" in spacing and not tail[-1].islower())
        )
    if "\n" not in spacing or following.islower():
        return False
    # A wrapped line is full; a heading, an address or a table row stops short.
    line = text[max(start, left - 200) : left].rpartition("\n")[2]
    return (
        paragraph
        or " | " in line
        or (len(line) < 50 and not _LIST_STOP.search(tail))
        or (left - start < 120 and text[start] == "#")
    )


def _stops_short(text: str, end: int) -> bool:
    """Whether the line that ends here is an entry of a list or a table, and not one of a wrapped sentence."""
    line = text[max(end - 200, 0) : end].rpartition("\n")[2]
    return (" | " in line or len(line) < 50) and line.split()[-1] not in _MINOR_WORDS


def _is_full_stop(text: str, tail: str, gap: re.Match[str], numbered: bool) -> bool:
    right = gap.end()
    if gap[0].count("\n") > 1 or re.search("[。！？]", tail[-2:]):
        return True
    if _ABBREVIATION.search(tail) and not _NAMED_PART.search(tail):
        return False
    if _NAME_SUFFIX.search(tail):
        return bool(_OPENER.match(text, right)) or (numbered and gap[0] != " ")
    return numbered or not text[right].islower()


def _is_heading(words: str) -> bool:
    if len(words) > 110:
        return False
    if re.search(r"[\u3400-\u9fff]", words):
        return len(words) < 16 and not re.search("[。，；：！？]", words)
    found = re.findall(r"[^\W\d_][\w'’\u0300-\u036f]*", words)
    return (
        len(found) <= 12
        and not re.search(r"[$€£]|\d{3}|: +\S| \| |(?i:\b(?:shall|will|must|is|are)\b)", words)
        and not words.rstrip().endswith((";", ",", " and", " or"))
        and all(word[0].isupper() or word in _MINOR_WORDS for word in found)
    )
