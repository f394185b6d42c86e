"""Documents, split by purpose, and the samples that are made of them."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, tee
from random import Random

from pincite.readers.adaptation.facts import Fact, made_up_facts
from pincite.readers.prefixes import shared_length
from pincite.readers.reading import Prompt
from pincite.readers.tokens import ChatTokens

Text = Sequence[str]  # A document's sentences.
_HELD_OUT = 0.1  # Of the documents, for development and again for the test.
_SOURCES_OF_WORDS = 20  # Sentences. Facts borrow their words, so that the filler competes with them.
_INSTRUCTIONS = (
    "Answer from the text alone, briefly.",
    "You read contracts. Give the figure, or say that it is missing.",
    "Use only what is written below.",
    "Find the answer in the material. Do not guess.",
)
_FRAMES = ("{}\n\n{}", "Contract:\n{}\n\nQ: {}", "Read this.\n\n{}\n\nNow answer: {}")


class TooLittleText(Exception):
    """The documents cannot fill the three sets."""


@dataclass(frozen=True)
class Split:
    training: list[Text]
    development: list[Text]
    test: list[Text]


@dataclass(frozen=True)
class Sample:
    """Facts hidden in real text, and a prompt for each. `lead` is the number of tokens before the text."""

    text: str
    facts: list[Fact]
    prompts: list[Prompt]
    sentences: list[str]
    lead: int


def split(texts: Iterable[Text], tokens: ChatTokens, target: int) -> Split:
    """By document, in an order that their contents settle. Copies of a document count once."""
    by_digest = {hashlib.sha256(" ".join(text).encode()).digest(): text for text in texts if text}
    waiting, sets = [by_digest[digest] for digest in sorted(by_digest)], list[list[Text]]()
    for share in (_HELD_OUT, _HELD_OUT, 1):
        taken, size = list[Text](), 0
        while waiting and (size < target or len(taken) < share * len(by_digest)):
            taken.append(waiting.pop())
            size += len(tokens.of_text(" ".join(taken[-1]))) if size < target else 0
        if size < target:
            raise TooLittleText(
                f"training, development and the test each need {target:,} tokens in documents of their own"
            )
        sets.append(taken)
    test, development, training = sets
    return Split(training, development, test)


def stretch_of(text: Text, random: Random) -> Iterator[str]:
    """From a random sentence on, and then from the start."""
    first = random.randrange(len(text))
    return iter([*text[first:], *text[:first]])


def sample_of(filler: Iterable[str], length: int, questions: int, tokens: ChatTokens, random: Random) -> Sample:
    """Its longest prompt has about `length` tokens, and no more, if there is filler enough."""
    filler, ahead = tee(filler)
    facts = list(islice(made_up_facts(random, " ".join(islice(ahead, _SOURCES_OF_WORDS))), questions))
    instructions, frame, joiner = random.choice(_INSTRUCTIONS), random.choice(_FRAMES), random.choice(" \n")

    def prompts(text: str) -> list[Prompt]:
        return [Prompt(instructions, frame.format(text, fact.question)) for fact in facts]

    planted = joiner.join(provision for fact in facts for provision in fact.provisions)
    room = length - max(len(tokens.of_prompt(prompt)) for prompt in prompts(planted)) - questions
    sentences = []
    for sentence in filler:
        if (size := len(tokens.of_text(joiner + sentence))) <= room:
            sentences.append(sentence)
            room -= size
        elif room < length / 20:
            break
    placed = [(number / len(sentences), sentence) for number, sentence in enumerate(sentences)]
    for fact in facts:
        placed += zip(sorted(random.random() for _ in fact.provisions), fact.provisions, strict=True)
    sentences = [sentence for _, sentence in sorted(placed)]
    text = joiner.join(sentences)
    lead = shared_length(*(tokens.of_prompt(prompts(each)[0]) for each in "AB"))
    return Sample(text, facts, prompts(text), sentences, lead)
