"""The number that opens each sentence, where it is spelled out, follows a stray page number or was misread."""

import re

from pincite.pipeline.documents.structure.markers import Marker, marker_at
from pincite.pipeline.documents.structure.sentences import Sentence
from pincite.pipeline.quantities.numbers import ORDINALS, SMALL, TENS

_VALUES = {word: n for words in (SMALL, ORDINALS) for n, word in enumerate(words, 1)} | {
    word: 10 * n for n, tens in enumerate(TENS, 2) for word in (tens, f"{tens[:-1]}ieth")
}
_TENS = f"(?:{'|'.join(TENS)})"
IN_WORDS = rf"(?i:(?:{_TENS}[- ])?(?:{'|'.join(_VALUES)}))\b"
_ATTACHMENTS = "exhibit", "schedule", "annex", "appendix"
_DIVISION = rf"(?P<division>(?i:article|part|section|clause|{'|'.join(_ATTACHMENTS)}))"
_NTH = rf"(?P<count>{IN_WORDS})(?<=ST|ND|RD|TH|st|nd|rd|th)"
_NAMED = re.compile(rf"(?:#{{1,6}} +)?(?:\*\*)?{_DIVISION}[^\S\n]+(?i:the )?(?P<count>{IN_WORDS})[.:]?")
_NAMED_AFTER = re.compile(rf"(?:#{{1,6}} +)?(?:\*\*)?(?i:the )?{_NTH} {_DIVISION}\b[.:]?")
_ORDINAL = re.compile(rf"(?:\*\*)?{_NTH}(?:\*\*)?(?::|\.|\s?[–—]| -|(?= +(?:The|That|This|I) ))")
_CAPITAL = re.compile(r"[\s*]*[A-Z(]")
# A section's number as OCR may leave it: behind a speck or a page number, or with a letter or a comma in it.
_SMUDGED = re.compile(r"(?:(?:(?i:section)|\S{1,3}) +)??(?P<number>[\dlI|]{1,2} ?[.,] ?[\dlIOS]{1,2})\.?(?= +[A-Z])")
_DIGITS = str.maketrans("lI|OS,", "11105.", " ")
_RUNS_ON = re.compile(r"[ *]*(?:[a-z,;)(]|$(?!\n)|(?:OF|HEREOF|SHALL|AND|IS)\b)")
_STRAY = re.compile(r"(?:(?i:page) )?[-– ]*\d{1,3}[-– ]*(?:of \d+ *)?\n\s*")
_LOOKALIKES = {"0": "O", "1": "I", "5": "S", "8": "B", "(0)": "(o)", "(1)": "(l)", "(9)": "(g)"}


def opening_markers(text: str, sentences: list[Sentence]) -> list[Marker | None]:
    markers: list[Marker | None] = []
    last: Marker | None = None  # The latest section's.
    for sentence in sentences:
        markers.append(marker := _smudged(text, sentence, last) or _marker_of(text, sentence, last))
        if marker and marker.style == "decimal" and (not marker.bare or "." in marker.label):
            last = marker
    found = [(place, marker) for place, marker in enumerate(markers) if marker]
    for index, (place, marker) in enumerate(found):
        if marker.label in _LOOKALIKES and not marker.bare:
            around = (
                [each for _, each in found[max(index - 12, 0) : index]],
                [each for _, each in found[index + 1 : index + 13]],
            )
            markers[place] = _as_a_letter(marker, *around) or marker
    return markers


def _smudged(text: str, sentence: Sentence, last: Marker | None) -> Marker | None:
    """Only the very next number is taken for one. Missed, its section would be cited as the one before."""
    if not last or len(last.numbers) > 2 or not (match := _SMUDGED.match(text, sentence.start)):
        return None
    whole = marker_at(text, sentence.start)
    if not _opens_a_line(text, sentence) or (whole and not whole.bare and whole.end >= match.end("number")):
        return None
    label = match["number"].translate(_DIGITS)
    marker = Marker(label, (("decimal", int(label.partition(".")[2])),), match.end())
    article, section = (*last.numbers, 0)[:2]
    return marker if marker.numbers == (article, section + 1) else None


def _opens_a_line(text: str, sentence: Sentence) -> bool:
    return not text[max(sentence.start - 40, 0) : sentence.start].rpartition("\n")[2].strip()


def _marker_of(text: str, sentence: Sentence, last: Marker | None) -> Marker | None:
    stray = _STRAY.match(text, sentence.start, sentence.end)
    if stray and (marker := marker_at(text, stray.end())) and not marker.bare:
        # Over a first item, the lone number may be the clause's own.
        opens_a_list = marker.style != "decimal" and any(ordinal == 1 for _, ordinal in marker.readings)
        if not opens_a_list:
            return marker
    return marker_at(text, sentence.start) or _spelled_out(text, sentence, in_a_section=last is not None)


def _spelled_out(text: str, sentence: Sentence, in_a_section: bool) -> Marker | None:
    """ "ARTICLE THREE", and the "SECOND:" of charters and wills."""
    matches = (pattern.match(text, sentence.start) for pattern in (_NAMED, _NAMED_AFTER, _ORDINAL))
    match = next(filter(None, matches), None)
    if not match or not match["count"][0].isupper():
        return None
    number = sum(_VALUES[word] for word in re.findall("[a-z]+", match["count"].lower()))
    if match.re is not _ORDINAL:
        division, count = match["division"].title(), match["count"]
        label = f"{division} {count}" if match.re is _NAMED else f"{count.title()} {division}"
        reading = ("attachment", 0) if division.lower() in _ATTACHMENTS else ("article", number)
        return None if _RUNS_ON.match(text, match.end()) else Marker(label, (reading,), match.end())
    # "First: the Buyer pays" orders the steps of one clause.
    formal = match["count"].isupper() or (not in_a_section and _CAPITAL.match(text, match.end()))
    if not (formal and _opens_a_line(text, sentence)):
        return None
    return Marker(match["count"], (("article", number),), match.end())


def _as_a_letter(marker: Marker, before: list[Marker], after: list[Marker]) -> Marker | None:
    """OCR reads the "O." between "N." and "P." as "0."."""
    shown = _LOOKALIKES[marker.label]
    letter = marker_at(shown if shown.startswith("(") else f"{shown}. ", 0)
    assert letter
    reading = letter.readings[0]
    letter = Marker(letter.label, (reading,), marker.end)
    earlier = next((each for each in reversed(before) if reading[0] in dict(each.readings)), None)
    later = next((each for each in after if reading[0] in dict(each.readings)), None)
    counted = any(each.style == marker.style and each.follows(marker) for each in after[:3]) or any(
        each.style == marker.style and marker.follows(each) for each in before[-3:]
    )
    in_place = earlier and letter.follows(earlier) and (marker.numbers == (0,) or (later and later.follows(letter)))
    return letter if in_place and (marker.numbers == (0,) or not counted) else None
