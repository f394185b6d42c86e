"""A step's tokens: sequences of one bucket, packed into a row in which none attends to another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from random import Random

import torch

from pincite.readers.adaptation.recipe import Recipe
from pincite.readers.adaptation.samples import Sample, Text, sample_of, stretch_of
from pincite.readers.prefixes import shared_length
from pincite.readers.tokens import ChatTokens

_PLAIN_SHARE = 0.2  # Of the sequences are plain language modelling.
_MODELLED = 256  # Of such a sequence's last tokens are supervised: they have the most to look back on.
_TOKENS_FOR_A_QUESTION, _MAX_QUESTIONS = 110, 16
_QUESTION_TOKENS = 40  # Kept for each question with its answer.
_SINKS = 4  # First tokens, on which idle attention rests.
_SKIPS = 6
_TEXT = 0  # The branch that all others see.


@dataclass
class Row:
    """Lists with an entry for each token. A token with a weight is predicted from the one before it.

    Each question is a branch, which sees its sequence's text but no other question, as when it is asked for real.
    `stands_for` is how many tokens of a full window a token represents, when it is seen across a skip.
    """

    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    sequences: list[int] = field(default_factory=list)
    branches: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    stands_for: list[float] = field(default_factory=list)

    def add(
        self, ids: Sequence[int], positions: Sequence[int], sequence: int, branch: int, last: int, weight: float
    ) -> None:
        """The `last` tokens share the weight."""
        self.ids += ids
        self.positions += positions
        self.sequences += [sequence] * len(ids)
        self.branches += [branch] * len(ids)
        self.weights += [0.0] * (len(ids) - last) + [weight / max(last, 1)] * last
        self.stands_for += [1.0] * len(ids)

    def add_text(
        self, ids: Sequence[int], positions: Sequence[int], sequence: int, filler: Sequence[int], last: int = 0
    ) -> None:
        """The tokens at the places in `filler` stand in for those that were skipped."""
        first, skipped = len(self.ids), positions[-1] + 1 - len(ids)
        self.add(ids, positions, sequence, _TEXT, last, 1)
        for place in filler:
            self.stands_for[first + place] += skipped / len(filler)

    def bias(self, device: str, dtype: torch.dtype) -> torch.Tensor:
        """What is added to each token's attention score for each other.

        Skipping teaches distances, but not the thousands of tokens that draw attention from the evidence.
        A key whose score is raised by log n draws as much as n like it would.
        """
        sequences, branches, positions, stands_for = (
            torch.tensor(each, device=device)
            for each in (self.sequences, self.branches, self.positions, self.stands_for)
        )
        in_sight = (sequences[:, None] == sequences) & ((branches[:, None] == branches) | (branches == _TEXT))
        is_far = positions[:, None] > positions + len(positions)
        return (is_far * stands_for.log().to(dtype)).masked_fill_(~in_sight.tril(), torch.finfo(dtype).min)

    @property
    def tally(self) -> Counter[str]:
        supervised = sum(weight > 0 for weight in self.weights)
        return Counter(sequences=len(set(self.sequences)), input_tokens=len(self.ids), supervised_tokens=supervised)


def row_for(step: int, texts: Sequence[Text], tokens: ChatTokens, recipe: Recipe) -> tuple[int, Row]:
    """With its bucket. It depends on the step alone, so a run that is resumed reads what it would have read."""
    random, row = Random(f"{recipe.seed} {step}"), Row()
    # A row holds fewer long sequences than short ones, so this draws sequences equally from each bucket.
    (bucket,) = random.choices(recipe.buckets, weights=recipe.buckets)
    skips = bucket > recipe.buckets[0] or len(recipe.buckets) == 1
    for sequence in range(recipe.buckets[-1] // bucket):
        (text,) = random.choices(texts, weights=list(map(len, texts)))
        reach = min(int(random.uniform(0.25, 1.5) * recipe.scaling.window), recipe.scaling.window) if skips else 0
        if random.random() < _PLAIN_SHARE:
            _add_plain(row, sequence, text, bucket, reach, tokens, random)
        else:
            _add_questions(row, sequence, text, bucket, reach, tokens, random)
    return bucket, row


def skipping_positions(count: int, reach: int, breaks: Sequence[int], random: Random) -> list[int]:
    """Consecutive but for skips at a few of the `breaks`, so that few tokens meet all the distances of a long window.

    This is PoSE (Zhu et al., 2024). They end below `reach`; with a reach of less than `count`, nothing is skipped.
    """
    places = sorted(random.sample(breaks, min(_SKIPS, len(breaks))))
    spare = max(reach - count, 0)
    skipped = [*sorted(random.randint(0, spare) for _ in places[1:]), spare]
    positions = list(range(count))
    for place, offset in zip(places, skipped, strict=False):
        positions[place:] = range(place + offset, count + offset)
    return positions


def _add_plain(
    row: Row, sequence: int, text: Text, bucket: int, reach: int, tokens: ChatTokens, random: Random
) -> None:
    whole = tokens.of_text(" ".join(text))
    first = random.randint(0, max(len(whole) - bucket, 0))
    ids = whole[first : first + bucket]
    earlier = range(_SINKS, len(ids) - _MODELLED)
    row.add_text(
        ids, skipping_positions(len(ids), reach, earlier, random), sequence, earlier, min(_MODELLED, len(ids) - 1)
    )


def _add_questions(
    row: Row, sequence: int, text: Text, bucket: int, reach: int, tokens: ChatTokens, random: Random
) -> None:
    count = min(max(bucket // _TOKENS_FOR_A_QUESTION, 2), _MAX_QUESTIONS)
    sample = sample_of(stretch_of(text, random), bucket - count * _QUESTION_TOKENS, count, tokens, random)
    prompts = list(map(tokens.of_prompt, sample.prompts))
    shared = min(shared_length(prompts[0], ids[:-1]) for ids in prompts)
    breaks, filler = _layout(sample, tokens)
    positions = skipping_positions(shared, reach - 2 * _QUESTION_TOKENS, breaks, random)
    row.add_text(prompts[0][:shared], positions, sequence, filler)
    for branch, (fact, prompt) in enumerate(zip(sample.facts, prompts, strict=True), 1):
        answer = [*tokens.of_text(fact.answer), tokens.tokenizer.eos_token_id]
        ids, start = prompt[shared:] + answer, positions[-1] + 1
        if len(row.ids) + len(ids) <= (sequence + 1) * bucket or branch == 1:
            row.add(ids, range(start, start + len(ids)), sequence, branch, len(answer), 1 / count)


def _layout(sample: Sample, tokens: ChatTokens) -> tuple[list[int], list[int]]:
    """The places in a prompt at which a sentence follows another, and those of the filler's tokens."""
    starts = tokens.starts(sample.text)
    ends = accumulate((len(each) + 1 for each in sample.sentences), initial=-1)
    edges = [sample.lead + bisect_left(starts, end) for end in ends]
    planted = {provision for fact in sample.facts for provision in fact.provisions}
    spans = (range(*span) for span, each in zip(pairwise(edges), sample.sentences, strict=True) if each not in planted)
    return edges[1:-1], [place for span in spans for place in span][:-1]
