"""A step's tokens: sequences of one bucket, packed into a row in which none attends to another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

import torch

from pincite.readers.adaptation.recipe import Recipe
from pincite.readers.adaptation.samples import Text, sample_of, stretch_of
from pincite.readers.prefixes import shared_length
from pincite.readers.tokens import ChatTokens

_PLAIN_SHARE = 0.25  # Of the sequences are plain language modelling.
_MODELLED = 256  # Of such a sequence's last tokens are supervised: they have the most to look back on.
_TOKENS_FOR_A_QUESTION, _MAX_QUESTIONS = 200, 12
_QUESTION_TOKENS = 36  # Kept for each question with its answer.
_SKIPS = 3
_TEXT = 0  # The branch that all others see.


@dataclass
class Row:
    """Lists with an entry for each token. A token with a weight is predicted from the one before it.

    Each question is a branch, which sees its sequence's text but no other question, as when it is asked for real.
    """

    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    sequences: list[int] = field(default_factory=list)
    branches: list[int] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)

    def add(
        self, ids: Sequence[int], positions: Sequence[int], sequence: int, branch: int, last: int, weight: float
    ) -> None:
        """The `last` tokens share the weight."""
        self.ids += ids
        self.positions += positions
        self.sequences += [sequence] * len(ids)
        self.branches += [branch] * len(ids)
        self.weights += [0.0] * (len(ids) - last) + [weight / max(last, 1)] * last

    def mask(self, device: str) -> torch.Tensor:
        """Whether each token attends to each other."""
        sequences, branches = (torch.tensor(each, device=device) for each in (self.sequences, self.branches))
        in_sight = (branches[:, None] == branches) | (branches == _TEXT)
        return ((sequences[:, None] == sequences) & in_sight).tril()

    @property
    def tally(self) -> Counter[str]:
        supervised = sum(weight > 0 for weight in self.weights)
        return Counter(sequences=len(set(self.sequences)), input_tokens=len(self.ids), supervised_tokens=supervised)


def row_for(step: int, texts: Sequence[Text], tokens: ChatTokens, recipe: Recipe) -> tuple[int, Row]:
    """With its bucket. It depends on the step alone, so a run that is resumed reads what it would have read."""
    random, row = Random(f"{recipe.seed} {step}"), Row()
    # A row holds fewer long sequences than short ones, so this draws sequences equally from each bucket.
    (bucket,) = random.choices(recipe.buckets, weights=recipe.buckets)
    reach = recipe.scaling.window if bucket > recipe.buckets[0] or len(recipe.buckets) == 1 else 0
    for sequence in range(recipe.buckets[-1] // bucket):
        (text,) = random.choices(texts, weights=list(map(len, texts)))
        if random.random() < _PLAIN_SHARE:
            _add_plain(row, sequence, text, bucket, reach, tokens, random)
        else:
            _add_questions(row, sequence, text, bucket, reach, tokens, random)
    return bucket, row


def skipping_positions(count: int, reach: int, random: Random) -> list[int]:
    """Consecutive but for a few skips, so that few tokens meet all the distances of a long window.

    This is PoSE (Zhu et al., 2024). They end below `reach`; with a reach of less than `count`, nothing is skipped.
    """
    spare = max(reach - count, 0)
    skipped = sorted(random.randint(0, spare) for _ in range(_SKIPS))
    places = sorted(random.randint(1, count) for _ in range(_SKIPS))
    positions = list(range(count))
    for place, offset in zip(places, skipped, strict=True):
        positions[place:] = range(place + offset, count + offset)
    return positions


def _add_plain(
    row: Row, sequence: int, text: Text, bucket: int, reach: int, tokens: ChatTokens, random: Random
) -> None:
    whole = tokens.of_text(" ".join(text))
    first = random.randint(0, max(len(whole) - bucket, 0))
    ids = whole[first : first + bucket]
    row.add(ids, skipping_positions(len(ids), reach, random), sequence, _TEXT, min(_MODELLED, len(ids) - 1), 1)


def _add_questions(
    row: Row, sequence: int, text: Text, bucket: int, reach: int, tokens: ChatTokens, random: Random
) -> None:
    count = min(max(bucket // _TOKENS_FOR_A_QUESTION, 2), _MAX_QUESTIONS)
    sample = sample_of(stretch_of(text, random), bucket - count * _QUESTION_TOKENS, count, tokens, random)
    prompts = list(map(tokens.of_prompt, sample.prompts))
    shared = min(shared_length(prompts[0], ids[:-1]) for ids in prompts)
    positions = skipping_positions(shared, reach - 2 * _QUESTION_TOKENS, random)
    row.add(prompts[0][:shared], positions, sequence, _TEXT, 0, 0)
    for branch, (fact, prompt) in enumerate(zip(sample.facts, prompts, strict=True), 1):
        answer = [*tokens.of_text(fact.answer), tokens.tokenizer.eos_token_id]
        ids, start = prompt[shared:] + answer, positions[-1] + 1
        row.add(ids, range(start, start + len(ids)), sequence, branch, len(answer), 1 / count)
