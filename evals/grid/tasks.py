"""The seven tasks. Their names and figures are made up from a seed, so no model can know them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import TypeVar

from pincite.evals.scoring import NOT_STATED

Item = TypeVar("Item")
TASKS = ("needle", "similar-keys", "several-values", "chain", "sum", "override", "no-answer")
MAX_DISTRACTORS = 32
MAX_PROBES = 200
_NO_FIGURE = re.compile(r"(?m)^\s*\d[.)]\s|(?<=\d),(?=\d{3}\b)")  # A list's numbers, and commas between thousands.
_SENTENCE_END = re.compile(r"\.\s")
_THINGS = "gate locker vault crate berth ledger kiln ferry loom mast silo wagon orchard quarry beacon mill".split()
_MARKS = "code number tag key pin stamp ticket permit badge token seal index file".split()
_SYLLABLES = "bar cor dal fen gil hol jas kel lum mor nev pol rus sab tor vel wen zar".split()
_ENDINGS = ("", "a")


@dataclass(frozen=True)
class Probe:
    """A question, the `evidence` that settles it, and the figures of its right answer: none if it has no answer.

    `rivals` belong to the task and are always present. Of the `distractors`, as many are used as the level asks.
    """

    task: str
    question: str
    evidence: tuple[str, ...]
    expected: tuple[int, ...]
    rivals: tuple[str, ...]
    distractors: tuple[str, ...]

    def is_right(self, reply: str) -> bool:
        """The first sentence has all of the figures and no other. A sum may show its working first."""
        reply = _NO_FIGURE.sub("", reply)
        answer = _SENTENCE_END.split(reply)[0]
        said, all_said = ([int(digits) for digits in re.findall(r"\d{1,9}", text)] for text in (answer, reply))
        if not self.expected:
            return not said and bool(re.search(rf"(?i){NOT_STATED}|\b(?:not|no|unknown|none)\b|n['’]t", answer))
        if self.task == "sum":
            return self.expected[0] in (*said[-1:], *all_said[-1:])
        return set(said) == set(self.expected)


class _Maker:
    """Hands out each name, figure and attribute once."""

    def __init__(self, seed: int) -> None:
        self._random = random = Random(seed)
        self._names = _shuffled(
            ["".join(each).title() for each in product(_SYLLABLES, _SYLLABLES, _SYLLABLES, _ENDINGS)], random
        )
        self._figures = _shuffled(list(range(1_000, 10_000)), random)
        self._attributes = _shuffled([f"{thing} {mark}" for thing, mark in product(_THINGS, _MARKS)], random)

    def probe(self, task: str) -> Probe:
        what = next(self._attributes)
        name = self._name()
        one = next(self._figures)
        two = next(self._figures)
        asked = f"What is the {what} of {name}?"
        expected = [one]
        rivals = list[str]()

        def state(owner: str, figure: int) -> str:
            return f"The {what} of {owner} is {figure}."

        evidence = [state(name, one)]
        like: Callable[[str, int], str] = state
        if task == "similar-keys":
            asked, evidence = f"What is the {what} of {name} North?", [state(f"{name} North", one)]
            rivals = [state(f"{name} South", two), state(f"{name} East", next(self._figures))]
        elif task == "several-values":
            asked, expected = f"What are both of the {what}s of {name}?", [one, two]
            evidence = [f"One {what} of {name} is {one}.", f"Another {what} of {name} is {two}."]
        elif task == "chain":
            other = self._name()
            evidence = [f"{name} has the same {what} as {other}.", state(other, one)]
            rivals = [state(self._name(), two)]
        elif task == "sum":
            one, two = self._random.sample(range(11, 50), 2)
            asked = f"How many {what}s has {name} bought in total?"
            expected = [one + two]
            evidence = [f"{name} bought {one} {what}s in May.", f"{name} bought {two} {what}s in June."]
            like = _purchase(what)
        elif task == "override":
            asked, expected = f"What is the current {what} of {name}?", [two]
            evidence += [f"Later, the {what} of {name} was changed to {two}."]
        elif task == "no-answer":
            evidence, expected = [f"The {what} of {name} was discussed."], []
        distractors = tuple(like(self._name(), next(self._figures)) for _ in range(MAX_DISTRACTORS))
        return Probe(task, asked, tuple(evidence), tuple(expected), tuple(rivals), distractors)

    def _name(self) -> str:
        return next(self._names)


def make_probes(tasks: tuple[str, ...], each: int, seed: int) -> list[Probe]:
    """`each` of every task, the tasks taking turns."""
    maker = _Maker(seed)
    return [maker.probe(task) for _ in range(each) for task in tasks]


def _purchase(what: str) -> Callable[[str, int], str]:
    return lambda owner, figure: f"{owner} bought {11 + figure % 39} {what}s in May."


def _shuffled(items: list[Item], random: Random) -> Iterator[Item]:
    random.shuffle(items)
    return iter(items)
