"""A further agreement in the same file. Its clauses are cited under its title: "Escrow Agreement, 3.1"."""

import re
from collections.abc import Sequence

from pincite.pipeline.documents.structure.front_matter import KINDS, read_front_matter
from pincite.pipeline.documents.structure.levels import STANDS_ALONE
from pincite.pipeline.documents.structure.markers import Marker
from pincite.pipeline.documents.structure.sentences import Sentence, split_sentences

_KIND = re.compile(rf"\b(?:{'|'.join(KINDS)})\b", re.IGNORECASE)
_TITLE = re.compile(r"(?:#+ |\*\*)?(?P<title>[^\W\d](?:[^\n*]|(?<=,)\n|(?<=\b(?:THE|AND))\n){3,110})\**(?=\n)")
_NO_TITLE = re.compile(r"(?i)\bpage \d| \| |^(?:this|to)\b|\.$")
_INTRODUCES = re.compile(
    rf"(?im)^\W*this\s+(?:\S+\s+){{0,8}}?{_KIND.pattern}\W*(?:\([^)]*\)\W*)?"
    r"(?:is\s+)?(?:made|entered|dated|effective|between|by|given)\b"
)
_OPENING = 40  # Sentences from a title to the first clause.
_LONGEST_OPENING = 1500  # Characters.
_COVER = 8  # Headings that may stand between an exhibit's name and the title of the agreement that it is.


def instrument_at(
    text: str, sentences: Sequence[Sentence], markers: Sequence[Marker | None], position: int, attachment: int | None
) -> Marker | None:
    """A title on a line of its own, then opening words, and numbers that start again at 1.

    `attachment` is the position of the open exhibit's name. That exhibit may itself be an agreement.
    """
    sentence = sentences[position]
    line = _TITLE.match(text, sentence.start)
    if not line or "\n" not in text[sentences[position - 1].end : sentence.start]:
        return None
    title = " ".join(line["title"].split())
    is_a_title = title.isupper() or (sentence.heading and line.end("title") <= sentence.end)
    if not is_a_title or not _KIND.search(title) or _NO_TITLE.search(title):
        return None
    if attachment is not None and _is_the_attachment(text, sentences[attachment:position], title):
        return None
    later = range(position + 1, min(position + _OPENING, len(markers)))
    numbered = ((at, m) for at in later if (m := markers[at]) and m.style in STANDS_ALONE and not m.bare)
    first, marker = next(numbered, (later.stop, None))
    restarts = marker is not None and marker.style != "attachment"
    if marker and restarts and set(marker.numbers or [marker.readings[0][1]]) - {0} != {1}:
        return None
    opening = text[sentence.start : min(sentences[first - 1].end, sentence.start + _LONGEST_OPENING)]
    front = read_front_matter(opening, split_sentences(opening))
    named, introduced = len(front.parties) > 1, bool(_INTRODUCES.search(opening))
    if restarts:
        is_one = named or introduced or (attachment is not None and title.endswith(("AGREEMENT", "CONTRACT")))
    else:
        is_one = named + introduced + (front.date is not None) > 1
    return Marker(title, (("instrument", 0),), sentence.start) if is_one else None


def _is_the_attachment(text: str, before: Sequence[Sentence], title: str) -> bool:
    """Whether the exhibit is named after this agreement, or has held only headings and legends so far."""
    top = " ".join(text[before[0].start : min(before[0].start + 300, before[-1].end)].casefold().split())
    own = (text[each.start : each.end] for each in before[1 : _COVER + 1] if not each.heading)
    says_nothing = len(before) <= _COVER and all(words.isupper() or not words[0].isupper() for words in own)
    return says_nothing or f"form of {title.casefold()}" in top or title.casefold() in top[: len(title) + 30]
