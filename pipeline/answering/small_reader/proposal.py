"""The reader's reply, taken apart. Nothing in it is believed yet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pincite.pipeline.answering.small_reader.calculator import CUT_OFF
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.core.evidence import Claim, Evidence
from pincite.pipeline.core.wording import locate
from pincite.pipeline.quantities import find_quantities
from pincite.readers.reading import Reading
from pincite.retrievers.terms import terms

_FIELD = re.compile(r"(?i)\W*(sentences?|calculation|answer)\W*?:\**\s*(.*)")
_STATEMENT = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+(.+)")
_NUMBERS = re.compile(r"\s*\[(\d[\d\s,;–-]*)]")
_RUN = re.compile(r"(?<![\d.])(\d{1,6})(?:\s?[-–]\s?(\d{1,6}))?(?!\.?\d)")
_VERDICT = re.compile(r"(?i)\W*(yes|no)\b\s*(?:$|[.,:;!—–(-]|(?<=yes ))")


@dataclass(frozen=True)
class Proposal:
    """`silent` where the reader holds that the documents do not say. An `answer` that was cut off is not `finished`."""

    sentences: tuple[Evidence, ...] = ()
    answer: str = ""
    calculations: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = ()
    silent: bool = False
    finished: bool = True

    @property
    def verdict(self) -> bool | None:
        said = _VERDICT.match(self.answer)
        return said[1].lower() == "yes" if said else None

    @property
    def explanation(self) -> str:
        """The answer without its yes or no."""
        said = _VERDICT.match(self.answer)
        return self.answer[said.end() if said else 0 :].strip()

    @property
    def is_unsure(self) -> bool:
        return self.answer.lower().startswith("cannot tell")


def is_readable(reading: Reading) -> bool:
    """Whether any line of the reply is in the format that was asked for."""
    return any(map(_FIELD.match, reading.text.splitlines()))


def parse_reply(reading: Reading, material: Material) -> Proposal:
    lines = reading.text.splitlines()
    fields: dict[str, list[str]] = {"sentence": [], "calculation": [], "answer": []}
    claims = []
    for number, line in enumerate(lines, 1):
        whole = reading.finished or number < len(lines)
        if field := _FIELD.match(line):
            name = field[1].lower().removesuffix("s")
            if name != "calculation" or re.search(r"\d", field[2]):  # One in words alone works nothing out.
                fields[name].append(field[2].strip() if whole or name != "calculation" else CUT_OFF)
        elif whole and (statement := _STATEMENT.match(line)):
            cited = _numbered(" ".join(_NUMBERS.findall(statement[1])), material)
            claims.append(Claim(_NUMBERS.sub("", statement[1]).strip(), cited))
    picked = " ".join(fields["sentence"][:1])
    answer = " ".join(fields["answer"][:1])
    silent = picked.lower().startswith("none")
    cited = (*_numbered(picked, material), *(each for claim in claims for each in claim.evidence))
    calculations = tuple(fields["calculation"])
    sentences = () if silent else tuple(dict.fromkeys(cited))
    answer = _NUMBERS.sub("", answer)
    if sentences and not claims and not calculations and not _VERDICT.fullmatch(answer):
        sentences = _by_its_words(answer, sentences, material)
    return Proposal(sentences, answer, calculations, tuple(claims), silent, reading.finished)


def _by_its_words(answer: str, numbered: tuple[Evidence, ...], material: Material) -> tuple[Evidence, ...]:
    """Small readers miscount. Words that were taken from one other sentence show which was meant."""
    if (holding := tuple(each for each in numbered if locate(answer, each.words))) or len(answer.split()) < 2:
        return tuple(dict.fromkeys(holding + numbered))
    if len(holding := tuple(each for each in material.sentences if locate(answer, each.own_words))) == 1:
        return holding
    if len(holding := holding_figures(answer, material.sentences)) == 1:
        return tuple(dict.fromkeys(holding + numbered))
    said = set(terms(answer))
    shared = {each: len(said.intersection(terms(each.words))) for each in material.sentences}
    best = max(shared, key=shared.__getitem__)
    is_source = shared[best] >= max(0.7 * len(said), 2 + max(shared[each] for each in numbered))
    return (best, *numbered) if is_source else numbered


def holding_figures(answer: str, sentences: Sequence[Evidence]) -> tuple[Evidence, ...]:
    """Those with one of the answer's figures or dates, however it is spelled."""
    said = [each.quantity for each in find_quantities(answer)]
    return tuple(e for e in sentences if any(any(map(s.quantity.equals, said)) for s in find_quantities(e.own_words)))


def _numbered(text: str, material: Material) -> tuple[Evidence, ...]:
    count = len(material.sentences)
    runs = (range(int(first), min(int(last or first), count) + 1) for first, last in _RUN.findall(text))
    return tuple(dict.fromkeys(material.sentences[number - 1] for run in runs for number in run if number))
