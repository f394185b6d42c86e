"""Made-up provisions to hide in real text, with questions that need them. They are model-written.

They share no wording with `eval grid`, which is what judges the result. Names, subjects and figures vary widely,
so that what is learnt is to look something up, and not these words.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from random import Random

_FIRMS = """Abbott Brandt Castell Delacroix Eastwick Fairlie Gresham Hartigan Ibbotson Jephson Kingsley Lindqvist
Marchetti Northcote Okafor Pemberton Quayle Rasmussen Stanhope Thackeray Underhill Varga Whitlock Yarrow""".split()
_FORMS = "Ltd LLC Holdings Partners GmbH Group Trust Systems Europe Asia".split()
_NOUNS = """storage licence audit hosting freight handling support setup renewal training inspection transfer escrow
testing disposal marketing fee charge deposit allowance rebate levy premium credit quota reference limit rate""".split()
_FIGURE = re.compile(r"\d+(?:,\d{3})*")
_PROVISIONS = (
    "{owner} shall have {value} as its {subject}.",
    "A {subject} of {value} applies to {owner}.",
    "For {owner}, the {subject} shall be {value}.",
    "{owner}'s {subject} amounts to {value}.",
    "The {subject} for {owner} is fixed at {value}.",
    "The {subject} assigned to {owner} is {value}.",
    "{owner}, {subject}: {value}.",
)
# An answer restates its question, as a small model's own does: that is how it finds the place to copy from.
_ASKED = (
    ("How much is {owner}'s {subject}?", "{owner}'s {subject} is {value}."),
    ("Which {subject} applies to {owner}?", "The {subject} for {owner} is {value}."),
    ("State the {subject} for {owner}.", "The {subject} for {owner} is {value}."),
    ("What {subject} does {owner} have?", "{owner}'s {subject} is {value}."),
    ("What was agreed as the {subject} for {owner}?", "The {subject} for {owner} is {value}."),
)


@dataclass(frozen=True)
class Fact:
    """`provisions` stand in the text in this order, far apart. The `answer` may show its working beside its `value`."""

    provisions: tuple[str, ...]
    question: str
    answer: str
    value: str

    def is_answered_by(self, reply: str) -> bool:
        """By its figures alone, so that a reader that has not learnt these answers' wording is not marked down."""
        needed, said, allowed = (
            {each.replace(",", "") for each in _FIGURE.findall(text)} for text in (self.value, reply, self.answer)
        )
        return needed <= said <= allowed and bool(reply.strip())


@dataclass(frozen=True)
class _Maker:
    """One fact of any kind, on one party's one subject."""

    random: Random
    owner: str
    subject: str

    def stated(self) -> Fact:
        value = self._value()
        return self._fact(value, self._provision(value))

    def another_partys(self) -> Fact:
        """One of the others is an affiliate, whose name starts alike."""
        affiliate = f"{self.owner.split()[0]} {self.random.choice([f for f in _FORMS if f not in self.owner])}"
        value, others = self._value(), [self._provision(self._value(), o) for o in (affiliate, _name(self.random))]
        return self._fact(value, *self.random.sample([self._provision(value), *others], 3))

    def defined(self) -> Fact:
        value, term = self._value(), f"{self.random.choice(_FIRMS)} Figure"
        return self._fact(value, *self.random.sample([f'"{term}" means {value}.', self._provision(f"the {term}")], 2))

    def amended(self) -> Fact:
        value = self._value()
        change = self.random.choice(("is hereby amended to read", "shall henceforth be", "is revised to"))
        held = self.random.choice((f"{self.owner}'s {self.subject}", f"The {self.subject} for {self.owner}"))
        return self._fact(value, self._provision(self._value()), f"{held} {change} {value}.")

    def listed(self) -> Fact:
        first, second = self._value(), self._value()
        provisions = self._provision(first), f"{self.owner} also has a second {self.subject}, namely {second}."
        question = self.random.choice(("List each {1} for {0}.", "Which two {1}s does {0} have?"))
        value = f"{first} and {second}"
        answer = f"The {self.subject}s for {self.owner} are {value}."
        return Fact(provisions, question.format(self.owner, self.subject), answer, value)

    def added(self) -> Fact:
        first, second = self.random.sample(range(5, 60), 2)
        provisions = (
            f"On signing, {self.owner} shall pay ${first} towards its {self.subject}.",
            f"On completion, {self.owner} shall pay a further ${second} towards its {self.subject}.",
        )
        question = f"Altogether, how much does {self.owner} pay towards its {self.subject}?"
        return Fact(
            provisions, question, f"{self.owner} pays ${first} + ${second} = ${first + second}.", f"{first + second}"
        )

    def missing(self) -> Fact:
        near = (f"{self.owner}'s {self.subject} remains to be agreed.", self._provision("a matter for later talks"))
        return self._fact("not given", *self.random.sample(near, self.random.randint(0, 1)))

    def _fact(self, value: str, *provisions: str) -> Fact:
        question, answer = (
            each.format(owner=self.owner, subject=self.subject, value=value) for each in self.random.choice(_ASKED)
        )
        return Fact(provisions, question, answer, value)

    def _provision(self, value: str, owner: str = "") -> str:
        return self.random.choice(_PROVISIONS).format(owner=owner or self.owner, subject=self.subject, value=value)

    def _value(self) -> str:
        figure = self.random.randrange(10, 10 ** self.random.randint(3, 5))
        return self.random.choice(("${:,}", "£{}", "{} euros", "{} units", "{}", "{}")).format(figure)


def made_up_facts(random: Random, text: str = "") -> Iterator[Fact]:
    """The kinds take turns. Subjects are pairs of nouns, or of the text's words."""
    kinds = [_Maker.stated, _Maker.another_partys, _Maker.defined, _Maker.amended, _Maker.listed, _Maker.added]
    kinds += [_Maker.missing, _Maker.stated]
    words = sorted({*_NOUNS, *re.findall(r"\b[a-z]{4,9}\b", text)})
    random.shuffle(kinds)
    return (kind(_Maker(random, _name(random), " ".join(random.sample(words, 2)))) for kind in cycle(kinds))


def _name(random: Random) -> str:
    letters = (random.choice("bcdfghklmnprstvw") + random.choice("aeiou") for _ in range(random.randint(2, 4)))
    invented = "".join(letters).title()
    return random.choice((invented, f"{invented} {random.choice(_FORMS)}", " ".join(random.sample(_FIRMS, 2))))
