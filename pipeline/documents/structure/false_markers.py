"""Rule out what only looks like a clause number: figures, initials, lines of the contents, and inner lists."""

import re

from pincite.pipeline.documents.spans import trim
from pincite.pipeline.documents.structure.levels import STANDS_ALONE, Level
from pincite.pipeline.documents.structure.markers import CAPTIONED, Marker, marker_at
from pincite.pipeline.documents.structure.sentences import LONGEST_ENTRY, Sentence

_INLINE_ITEM = re.compile(r"(?:[,;]|\band|\bor) (?=\()")
_DIVISIONS = ("instrument", "attachment", "article", "I.", "章", "节")  # Their sections may start again at 1.
_TITLED = re.compile(r"(?:(?<=:)|\s+[-–—])\s+[^\n]{1,90}(?<![.;,:])")  # After "Schedule 1".
_UNFINISHED = re.compile(r"\b(?:of|at|to|by|than|is|be)\s+$")
_UNIT = re.compile(r"\s+(?:times|per|percent|[mb]illion|thousand|(?:hour|day|week|month|year)s)\b")
_LOOK_AHEAD = 300  # Sentences.


def is_plausible(text: str, sentence: Sentence, marker: Marker, last: tuple[int, ...], provisions: int) -> bool:
    if marker.style == "attachment":
        # Near the top, "Exhibit 10.3" is a filing's label and "Exhibit A" a line of the contents.
        if "." in marker.label and marker.label.lower() in text[:300].lower():
            return False
        if sentence.heading and sentence.start > len(text) // 5:
            return True
        titled = sentence.heading or bool(
            _TITLED.fullmatch(text, marker.end, sentence.end) or CAPTIONED.match(text, sentence.start)
        )
        return titled and provisions >= 3 and bool(last) and not _is_listed(text, sentence)
    if marker.style != "decimal":
        return sentence.heading or marker.readings != (("article", 0),)  # "Part B" opens many a sentence.
    number = marker.numbers
    if number[0] == 0 and last and last[0]:
        return False
    worded = any(letter.isalpha() or letter == "*" for letter in text[marker.end : sentence.end])
    worded = worded or (
        marker.end == sentence.end and "\n" in text[sentence.start : marker.end]
    )  # After a page number.
    if marker.bare and len(number) > 1:
        wraps = _UNFINISHED.search(text[max(sentence.start - 30, 0) : sentence.start])
        figure = len(number) == 2 and (wraps or _UNIT.match(text, marker.end))
        return worded and marker.goes_on_from(last) and not figure
    if marker.bare:
        return worded and sentence.heading and number[0] == (last[0] if last else 0) + 1
    own_paragraph = len(number) > 1 and text.endswith("\n\n", 0, sentence.start) and text[sentence.end - 1] in ".:"
    return worded and (number[0] <= (last[0] if last else 0) + 10 or sentence.heading or own_paragraph)


def opens_an_extract(text: str, sentence: Sentence, marker: Marker, later: list[Marker | None]) -> bool:
    """Whether a first number as high as "14.1" is a clause's: it opens the file, or the next one goes on from it."""
    if marker.style != "decimal" or marker.bare or not any(map(str.isalpha, text[marker.end : sentence.end])):
        return False
    following = next((each for each in later if each and each.style == "decimal" and not each.bare), None)
    if len(marker.numbers) > 1 and trim(text, 0, sentence.end)[0] == sentence.start:
        return not following or following.numbers > marker.numbers
    return following is not None and following.goes_on_from(marker.numbers)


def _is_listed(text: str, sentence: Sentence) -> bool:
    """Whether an attachment's name stands in a list of them."""
    above = text[max(sentence.start - 200, 0) : sentence.start].rstrip().rpartition("\n")[2].lstrip()
    below = text[sentence.end : sentence.end + 200].lstrip() if sentence.end - sentence.start < LONGEST_ENTRY else ""
    beside = marker_at(above, 0) if len(above) < LONGEST_ENTRY else None, marker_at(below, 0)
    return above.endswith(":") or any(each and each.style == "attachment" for each in beside)


def is_an_initial(marker: Marker, path: list[Level], later: list[Marker | None]) -> bool:
    """As in "J. Smith": no list leads up to it, and none goes on from it."""
    if marker.style != "A." or any(ordinal <= 3 for _, ordinal in marker.readings):
        return False
    led_up = any(level.style == style and 0 < n - level.ordinal <= 2 for level in path for style, n in marker.readings)
    return not led_up and not any(each and each.follows(marker) for each in later)


def runs_on(text: str, sentence: Sentence, marker: Marker) -> set[str]:
    """The styles in which the sentence holds the next item too, "(a) this, (b) that", so that neither names it."""
    if sentence.lead is None:
        return set()
    inner = (marker_at(text, pause.end()) for pause in _INLINE_ITEM.finditer(text, marker.end, sentence.end))
    later = {reading for each in inner if each for reading in each.readings}
    return {style for style, ordinal in marker.readings if (style, ordinal + 1) in later}


def inner_list(
    sentences: list[Sentence], markers: list[Marker | None], position: int, path: list[Level]
) -> dict[int, Marker]:
    """By position, the items of a "1., 2." list that starts here inside a clause, numbered "(1), (2)".

    The same numbers start the body after a table of contents, so the numbering around them must go on afterwards.
    """
    first, opening = markers[position], sentences[position]
    if not first or first.label != "1" or first.bare or not path or path[-1].style in _DIVISIONS:
        return {}
    outer = next((level.numbers for level in reversed(path) if level.style == "decimal"), ())
    lettered = {level.style: level.ordinal + 1 for level in path if level.style not in STANDS_ALONE}
    items = {position: first}
    nested = bool(outer) and opening.lead is not None and not opening.heading
    for place in range(position + 1, min(position + _LOOK_AHEAD, len(markers))):
        if not (marker := markers[place]) or (marker.bare and len(marker.numbers) == 1):
            continue
        resumes = marker.style == "decimal" and bool(outer) and marker.goes_on_from(outer)
        if marker.label == str(len(items) + 1) and not (resumes and sentences[place].heading != opening.heading):
            items[place] = marker
        elif marker.style in STANDS_ALONE:
            own = marker.numbers == (len(items), 1) or (opening.heading and opening.lead is None)
            nested = (resumes and not own) or (nested and marker.style != "decimal")
            break
        elif any(reading in lettered.items() for reading in marker.readings):
            nested = bool(outer) or len(path) > 1  # One lettered level alone may be the recitals.
            break
        else:  # The items' own lists say nothing of those further out.
            lettered = {style: n for style, n in lettered.items() if (style, 1) not in marker.readings}
    numbered = enumerate(items.items(), 1) if nested else ()
    return {place: Marker(f"({n})", (("1.", n),), marker.end) for n, (place, marker) in numbered}
