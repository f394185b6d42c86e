"""Plant facts in filler, at a length and at positions that are checked with the reader's own tokenizer."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random

from pincite.evals.grid.tasks import Probe
from pincite.evals.scoring import NOT_STATED
from pincite.pipeline import PinciteError
from pincite.readers.reading import Prompt, Reader

REPLY_TOKENS = 40
_LINE = 200  # Characters. A longer sentence of filler is broken, so that positions can be met.
_LENGTH_WITHIN, _POSITION_WITHIN = 0.02, 0.1
_INSTRUCTIONS = f'Answer from the document in one short sentence. If it does not say, write "{NOT_STATED}".'


def prompt_for(text: str, question: str) -> Prompt:
    return Prompt(_INSTRUCTIONS, f"Document:\n{text}\n\nQuestion: {question}")


@dataclass(frozen=True)
class Haystack:
    """`tokens` is its longest prompt's size. `depths` are the middles of the probes' evidence, from 0 to 1."""

    text: str
    tokens: int
    depths: tuple[float, ...]
    filler_lines: int


class Haystacks:
    """A longer haystack has the same filler as a shorter one, and more."""

    def __init__(self, filler: Iterator[str], reader: Reader, seed: int) -> None:
        self._lines = (line for sentence in filler for line in textwrap.wrap(sentence, _LINE))
        self._reader, self._seed, self._drawn = reader, seed, list[str]()

    def filler(self, characters: int) -> list[str]:
        taken: list[str] = []
        while characters > 0:
            if len(taken) == len(self._drawn):
                self._drawn.append(next(self._lines))
            taken.append(line := self._drawn[len(taken)])
            characters -= len(line) + 1
        if characters < -1:
            taken[-1] = taken[-1][:characters].rpartition(" ")[0] or taken[-1][:characters]
        return taken

    def planted_tokens(self, probes: Sequence[Probe], distractors: int) -> int:
        said = (line for probe in probes for line in (*probe.evidence, *probe.rivals, *probe.distractors[:distractors]))
        return self._reader.count(prompt_for("\n".join(said), ""))

    def build(self, probes: Sequence[Probe], positions: Sequence[float], length: int, distractors: int) -> Haystack:
        """The prompt has at most `length` tokens, and at least 98% of that."""
        question = max((probe.question for probe in probes), key=lambda each: self._reader.count(prompt_for("", each)))
        least = self.planted_tokens(probes, distractors)
        characters, aims = 4 * (length - least), list(positions)
        for _ in range(12):
            lines = self._arranged(probes, aims, distractors, characters)
            tokens = self._reader.count(prompt_for("\n".join(lines), question))
            if (1 - _LENGTH_WITHIN) * length <= tokens <= length:
                depths = self._depths(lines, probes)
                misses = [depth - position for depth, position in zip(depths, positions, strict=True)]
                if max(map(abs, misses)) <= _POSITION_WITHIN:
                    return Haystack("\n".join(lines), tokens, depths, len(self.filler(characters)))
                aims = [aim - miss / 2 for aim, miss in zip(aims, misses, strict=True)]  # Filler is unevenly dense.
            else:
                wanted = (1 - _LENGTH_WITHIN / 4) * length - 5
                characters = int(characters * (wanted - least) / max(tokens - least, 1))
        raise PinciteError(f"the facts cannot be put at those positions in {length:,} tokens; use a longer length")

    def _arranged(self, probes: Sequence[Probe], aims: Sequence[float], distractors: int, characters: int) -> list[str]:
        """Rivals and distractors are scattered. Pieces of evidence keep their order, with other lines between."""
        filler = self.filler(characters)
        places = [((number + 0.5) / len(filler), line) for number, line in enumerate(filler)]
        for probe in probes:
            random = Random(f"{self._seed} {probe.question}")
            places += [(random.uniform(0.02, 0.98), line) for line in (*probe.rivals, *probe.distractors[:distractors])]
        lines = [line for _, line in sorted(places)]
        total = sum(map(len, lines)) + sum(len(line) for probe in probes for line in probe.evidence)
        wanted = sorted(
            (total * (aim + 0.04 * (number - (len(probe.evidence) - 1) / 2)), order, line)
            for order, (probe, aim) in enumerate(zip(probes, aims, strict=True))
            for number, line in enumerate(probe.evidence)
        )
        crowd = sum(len(line) for *_, line in wanted) / len(set(aims)) / 2  # Facts at one position spread around it.
        arranged, reached = list[str](), 0
        for line in lines:
            while wanted and wanted[0][0] - crowd / 2 <= reached:
                arranged.append(wanted.pop(0)[2])
                reached += len(arranged[-1])
            arranged.append(line)
            reached += len(line)
        return arranged + [line for *_, line in wanted]

    def _depths(self, lines: list[str], probes: Sequence[Probe]) -> tuple[float, ...]:
        def tokens_before(end: int) -> int:
            return self._reader.count(prompt_for("\n".join(lines[:end]), ""))

        start, whole = tokens_before(0), tokens_before(len(lines))
        ends = ((lines.index(probe.evidence[0]), lines.index(probe.evidence[-1]) + 1) for probe in probes)
        return tuple(round((sum(map(tokens_before, pair)) / 2 - start) / (whole - start), 3) for pair in ends)
