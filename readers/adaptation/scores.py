"""How a reader does on held-out documents, at their real length and as it will be asked."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from random import Random
from statistics import mean
from uuid import uuid4

from pincite.readers.adaptation.samples import Text, sample_of, stretch_of
from pincite.readers.embedded import EmbeddedReader
from pincite.readers.prefixes import shared_length

SHORT_TOKENS = 1_000
_SHORT_SAMPLES, _SHORT_QUESTIONS, _LONG_QUESTIONS = 6, 6, 30
_REPLY_TOKENS = 40
_LOSS_TOKENS = 256


@dataclass(frozen=True)
class Score:
    """The loss is in nats a token, on the documents' own words."""

    right: int
    asked: int
    loss: float

    @property
    def accuracy(self) -> float:
        return self.right / self.asked

    def is_within(self, tolerance: float, baseline: "Score") -> bool:
        return self.accuracy >= baseline.accuracy - tolerance and self.loss <= baseline.loss * (1 + tolerance)


def short_score(reader: EmbeddedReader, texts: Sequence[Text], native: int) -> Score:
    return _score(reader, texts, min(SHORT_TOKENS, native), _SHORT_SAMPLES, _SHORT_QUESTIONS)


def long_score(reader: EmbeddedReader, texts: Sequence[Text], target: int) -> Score:
    return _score(reader, texts, target, 1, min(_LONG_QUESTIONS, max(target // 200, 2)))


def _score(reader: EmbeddedReader, texts: Sequence[Text], length: int, samples: int, questions: int) -> Score:
    """The same samples every time."""
    random, tokens = Random(length), reader.tokens
    right, losses = 0, list[float]()
    reader.cache_for(uuid4().hex)  # The weights may have changed.
    for _ in range(samples):
        filler = chain.from_iterable(stretch_of(text, random) for text in random.sample(texts, len(texts)))
        last = min(_LOSS_TOKENS, length // 4)
        sample = sample_of(filler, length - last, questions, tokens, random)
        replies = reader.read(sample.prompts, _REPLY_TOKENS)
        right += sum(fact.is_answered_by(reply.text) for fact, reply in zip(sample.facts, replies, strict=True))
        # The documents go on where the sample ends, so that its keys and values serve for the loss too.
        prompt = tokens.of_prompt(sample.prompts[0])
        text_end = shared_length(prompt, tokens.of_prompt(sample.prompts[1]))
        going_on = tokens.of_text(" ".join(islice(chain(filler, *texts), last)))[:last]
        losses += reader.losses(prompt[:text_end] + going_on, len(going_on))
    return Score(right, samples * questions, mean(losses))
