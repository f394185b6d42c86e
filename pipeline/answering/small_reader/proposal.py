"""The reader's reply, taken apart. Nothing in it is believed yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.core.wording import locate
from pincite.pipeline.quantities import find_quantities
from pincite.readers.reading import Reading
from pincite.retrievers.terms import terms

_FIELD = re.compile(r"(?i)\W*(sentences?|calculation|answer)\W*?:\**\s*(.*)")
_NUMBERS = re.compile(r"\s*\[(\d[\d\s,;–-]*)]")
_RUN = re.compile(r"(?<![\d.])(\d{1,6})(?:\s?[-–]\s?(\d{1,6}))?(?!\.?\d)")
_OPERATOR = re.compile(r"[+*×÷]| [-/x] ")
_VERDICT = re.compile(r"(?i)\W*(yes|no)\b\s*(?:$|[.,:;!—–(-]|(?<=yes ))")


@dataclass(frozen=True)
class Proposal:
    """`silent` where the reader holds that the documents do not say."""

    sentences: tuple[Evidence, ...]
    answer: str
    silent: bool
    calculates: bool

    @property
    def said(self) -> str:
        return self.answer.casefold().strip(" .")

    @property
    def verdict(self) -> bool | None:
        said = _VERDICT.match(self.answer)
        return said[1].lower() == "yes" if said else None


def is_readable(reading: Reading) -> bool:
    """Whether any line of the reply is in the format that was asked for."""
    return any(map(_FIELD.match, reading.text.splitlines()))


def parse_reply(reading: Reading, material: Material) -> Proposal:
    matches = filter(None, map(_FIELD.match, reversed(reading.text.splitlines())))
    fields = {match[1].lower().removesuffix("s"): match[2].strip() for match in matches}
    picked, answer = fields.get("sentence", ""), _NUMBERS.sub("", fields.get("answer", ""))
    silent = picked.lower().startswith("none") or answer.lower().strip(" .") == "none"
    sentences = () if silent else _numbered(picked, material)
    if sentences and not _VERDICT.fullmatch(answer):
        sentences = _by_its_words(answer, sentences, material)
    return Proposal(sentences, answer, silent, bool(_OPERATOR.search(fields.get("calculation", ""))))


def _by_its_words(answer: str, numbered: tuple[Evidence, ...], material: Material) -> tuple[Evidence, ...]:
    """Small readers miscount. Words that were taken from one other sentence show which was meant."""
    is_telling = len(answer.split()) > 1 or find_quantities(answer)
    if (holding := tuple(each for each in numbered if locate(answer, each.words))) or not is_telling:
        return tuple(dict.fromkeys(holding + numbered))
    if len(holding := tuple(each for each in material.sentences if locate(answer, each.own_words))) == 1:
        return holding
    if len(holding := _holding_figures(answer, material.sentences)) == 1:
        return tuple(dict.fromkeys(holding + numbered))
    said = set(terms(answer))
    shared = {each: len(said.intersection(terms(each.words))) for each in material.sentences}
    best = max(shared, key=shared.__getitem__)
    is_source = shared[best] >= max(0.7 * len(said), 2 + max(shared[each] for each in numbered))
    return (best, *numbered) if is_source else numbered


def _holding_figures(answer: str, sentences: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """Those with one of the answer's figures or dates, however it is spelled."""
    said = [each.quantity for each in find_quantities(answer)]
    return tuple(e for e in sentences if any(any(map(s.quantity.equals, said)) for s in find_quantities(e.own_words)))


def _numbered(text: str, material: Material) -> tuple[Evidence, ...]:
    count = len(material.sentences)
    runs = (range(int(first), min(int(last or first), count) + 1) for first, last in _RUN.findall(text))
    return tuple(dict.fromkeys(material.sentences[number - 1] for run in runs for number in run if number))
