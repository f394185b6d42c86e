"""Made-up agreements of any length, and random edits to them. The wording is model-written."""

import random
import textwrap
from dataclasses import dataclass, field, replace

_DUTIES = """deliver the Goods to the warehouse named in each order; keep accurate books of every sale and return
maintain public liability insurance with a reputable insurer; notify the other party of any defect that it discovers
repair or replace equipment which fails inspection; provide a written forecast of its monthly requirements
obtain every licence needed for export and import; train its staff in the safe handling of chemicals
reimburse reasonable travel expenses against receipts; permit an independent auditor to examine its premises
encrypt personal data both at rest and in transit; return all tools, drawings and samples in good condition
appoint a manager with authority to settle disputes; label each pallet with its batch and country of origin
remove waste and surplus materials from the site; escrow the current source code with an agreed agent
answer support requests by telephone or electronic mail; test its plan for recovery from a disaster
publish an accurate price list for spare parts; defend any claim that the Goods infringe a patent"""
_CONDITIONS = """unless the parties agree otherwise in writing; at its own cost and risk; so far as the law permits
whenever a regulator so requires; in keeping with good industry practice; without prejudice to any other remedy
save where a strike or flood prevents it; for as long as any order remains open; subject always to prior approval"""
_HEADINGS = "Supply Delivery Payment Quality Insurance Records Security Personnel Audit Support Exit Notices".split()
_OPENING = (
    "SUPPLY AGREEMENT\n\nThis Supply Agreement is made on 3 March 2025 between Harrowgate Mills Ltd "
    '(the "Supplier") and Teller Retail LLC (the "Buyer").'
)


@dataclass(frozen=True)
class Term:
    """`words` has places for "not", for a figure, and for the number of the term with the id `refers_to`."""

    id: int
    words: str
    figure: int
    negated: bool = False
    refers_to: int | None = None


@dataclass
class Agreement:
    sections: list[list[Term]] = field(default_factory=list)
    first_number: int = 1

    @property
    def numbers(self) -> dict[int, str]:
        sections = enumerate(self.sections, self.first_number)
        return {term.id: f"{number}.{place}" for number, terms in sections for place, term in enumerate(terms, 1)}

    def paragraphs(self) -> list[str]:
        numbers, written = self.numbers, _OPENING.split("\n\n")
        for index, terms in enumerate(self.sections):
            written.append(f"{index + self.first_number}. {_HEADINGS[index % len(_HEADINGS)]}")
            for term in terms:
                cited = "" if term.refers_to is None else f" Section {numbers[term.refers_to]} applies to this."
                words = term.words.format(" not" * term.negated, term.figure)
                written.append(f"{numbers[term.id]} {words}{cited}")
        return written

    def text(self, width: int | None = None) -> str:
        wrapped = (textwrap.fill(each, width, break_on_hyphens=False) if width else each for each in self.paragraphs())
        return "\n\n".join(wrapped) + "\n"


def agreement(chance: random.Random, sections: int, terms: int) -> Agreement:
    made = [[_term(chance, section * terms + place) for place in range(terms)] for section in range(sections)]
    for section in made:
        section[0] = replace(section[0], refers_to=chance.choice(made)[-1].id)
    return Agreement(made)


def edited(old: Agreement, chance: random.Random, count: int) -> tuple[Agreement, set[tuple[str, int]]]:
    """The new draft, and the kind of change and the term's id for each edit. No term is edited twice."""
    sections = [list(terms) for terms in old.sections]
    cited = {term.refers_to for terms in sections for term in terms}
    places = [(index, term) for index, terms in enumerate(sections) for term in terms[1:-1]]
    made = set()
    for serial, (index, term) in enumerate(chance.sample(places, count), len(old.numbers)):
        terms, kind = sections[index], chance.choice(["inserted", "deleted", "moved", "figure", "not"])
        place = terms.index(term)
        if kind == "inserted":
            terms.insert(place, term := _term(chance, serial))
        elif kind == "moved":
            far = sections[(index + len(sections) // 2) % len(sections)]
            far.insert(chance.randrange(len(far)), terms.pop(place))
        elif kind == "deleted" and term.id not in cited:
            del terms[place]
        else:
            terms[place] = replace(term, negated=True) if kind == "not" else replace(term, figure=term.figure + 15)
            kind = "changed"
        made.add((kind, term.id))
    return Agreement(sections, chance.choice([1, 1, 2])), made


def _term(chance: random.Random, serial: int) -> Term:
    duties, conditions = (
        chance.sample([each.strip() for each in listed.replace("\n", ";").split(";")], 3)
        for listed in (_DUTIES, _CONDITIONS)
    )
    one, other = chance.sample(["The Supplier", "The Buyer"], 2)
    limit = chance.choice(["within {} days", "for a fee of ${},000", "at a discount of {}%"])
    words = f"{one} shall{{}} {duties[0]} {limit}, {conditions[0]}. {other} may {duties[1]} and {duties[2]}."
    return Term(serial, words, chance.randrange(2, 80))
