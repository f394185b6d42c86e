"""Made-up provisions to hide in real text, with questions that need them. They are model-written.

They share no wording with `eval grid`, which is what judges the result.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import cycle
from random import Random

SILENT = "The document does not say."
_FIRMS = """Abbott Brandt Castell Delacroix Eastwick Fairlie Gresham Hartigan Ibbotson Jephson Kingsley Lindqvist
Marchetti Northcote Okafor Pemberton Quayle Rasmussen Stanhope Thackeray Underhill Varga Whitlock Yarrow""".split()
_FORMS = "Ltd LLC Holdings Partners GmbH Group Trust Systems".split()
_SUBJECTS = """storage licence audit hosting freight handling support setup renewal training inspection transfer
escrow testing disposal marketing""".split()
_SUMS = "fee charge deposit allowance rebate levy premium credit".split()
_FIGURE = re.compile(r"\d+(?:,\d{3})*")


@dataclass(frozen=True)
class Fact:
    """`provisions` stand in the text in this order, far apart."""

    provisions: tuple[str, ...]
    question: str
    answer: str

    def is_answered_by(self, reply: str) -> bool:
        """By its figures alone, so that a reader that has not learnt these answers' wording is not marked down."""
        said, expected = ({each.replace(",", "") for each in _FIGURE.findall(text)} for text in (reply, self.answer))
        return said == expected and bool(reply.strip())


def made_up_facts(random: Random) -> Iterator[Fact]:
    """The kinds take turns. No two of the first 128 are about the same sum."""
    kinds = [_stated, _defined, _amended, _added, _missing, _another_partys]
    subjects = [f"{subject} {kind}" for subject in _SUBJECTS for kind in _SUMS]
    random.shuffle(kinds)
    random.shuffle(subjects)
    return (kind(random, subject) for kind, subject in zip(cycle(kinds), cycle(subjects)))


def _stated(random: Random, subject: str) -> Fact:
    firm, amount = _firm(random), _amount(random)
    return Fact((_provision(random, firm, subject, amount),), _question(random, firm, subject), amount)


def _another_partys(random: Random, subject: str) -> Fact:
    owed = {_firm(random): _amount(random) for _ in range(3)}
    firm = random.choice(list(owed))
    provisions = tuple(_provision(random, each, subject, amount) for each, amount in owed.items())
    return Fact(provisions, _question(random, firm, subject), owed[firm])


def _defined(random: Random, subject: str) -> Fact:
    firm, amount, term = _firm(random), _amount(random), f"{random.choice(_FIRMS)} Amount"
    both = [f'"{term}" means {amount}.', _provision(random, firm, subject, f"an amount equal to the {term}")]
    return Fact(tuple(random.sample(both, 2)), _question(random, firm, subject), amount)


def _amended(random: Random, subject: str) -> Fact:
    firm, old, new = _firm(random), _amount(random), _amount(random)
    change = random.choice(("is hereby amended to read {}", "shall henceforth be {} instead", "is revised to {}"))
    provisions = _provision(random, firm, subject, old), f"{firm}'s {subject} {change.format(new)}."
    return Fact(provisions, _question(random, firm, subject), new)


def _added(random: Random, subject: str) -> Fact:
    firm, (first, second) = _firm(random), random.sample(range(5, 95), 2)
    provisions = (
        f"On signing, {firm} shall pay ${first} towards its {subject}.",
        f"On completion, {firm} shall pay a further ${second} towards its {subject}.",
    )
    return Fact(provisions, f"Altogether, how much does {firm} pay towards its {subject}?", f"${first + second}")


def _missing(random: Random, subject: str) -> Fact:
    firm = _firm(random)
    near = (f"{firm}'s {subject} remains to be agreed.", f"{firm} shall be invoiced for its {subject} by post.")
    return Fact(tuple(random.sample(near, random.randint(0, 1))), _question(random, firm, subject), SILENT)


def _provision(random: Random, firm: str, subject: str, amount: str) -> str:
    return random.choice(
        (
            f"{firm} shall pay {amount} as its {subject}.",
            f"A {subject} of {amount} applies to {firm}.",
            f"For {firm}, the {subject} shall be {amount}.",
            f"{firm}'s {subject} amounts to {amount}.",
        )
    )


def _question(random: Random, firm: str, subject: str) -> str:
    return random.choice(
        (
            f"How much is {firm}'s {subject}?",
            f"Which {subject} applies to {firm}?",
            f"State the {subject} for {firm}.",
            f"What does {firm} pay as its {subject}?",
        )
    )


def _firm(random: Random) -> str:
    return " ".join([*random.sample(_FIRMS, 2), random.choice(_FORMS)])


def _amount(random: Random) -> str:
    figure = random.randrange(10, 10 ** random.randint(3, 5))
    return random.choice((f"${figure:,}", f"£{figure}", f"{figure} euros"))
