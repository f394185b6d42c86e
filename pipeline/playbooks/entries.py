"""A capable reader's entry for one item: its sentences looked up, its figures checked, and its value typed."""

from contextlib import suppress
from dataclasses import dataclass, replace

from pincite.pipeline.answering.calculator import calculate
from pincite.pipeline.answering.material import Material, as_data
from pincite.pipeline.answering.schema import Working
from pincite.pipeline.answering.verify import Draft, Objection, checked_by_code
from pincite.pipeline.core.answer import Term
from pincite.pipeline.core.evidence import Claim, Evidence, Finding, cite
from pincite.pipeline.core.question import Question
from pincite.pipeline.playbooks import term_facts
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.reading_prompts import Entry
from pincite.pipeline.playbooks.values import AS_WORDED, DIMENSIONS, typed
from pincite.pipeline.quantities import Incompatible, find_numbers, plain_figures
from pincite.pipeline.quantities.discrepancies import find_discrepancies


@dataclass(frozen=True)
class ItemReading:
    """What the reader said of an item. Nothing in it is believed yet. `fields` are by the item's own spelling."""

    item: Item
    entry: Entry
    evidence: tuple[Evidence, ...]
    superseded: tuple[Evidence, ...]
    fields: dict[str, Claim]

    @classmethod
    def of(cls, item: Item, entry: Entry, material: Material) -> "ItemReading":
        superseded = material.numbered(entry.superseded)
        evidence = material.numbered(entry.sentences)
        names = {title_key(name): name for name in term_facts.fields_of(item)}
        fields = {
            name: Claim(" ".join(field.text.split()), material.numbered(field.sentences) or evidence)
            for field in entry.fields
            if (name := names.get(title_key(field.name))) and field.text.strip()
        }
        in_force = tuple(each for each in evidence if each not in superseded) or evidence
        return cls(item, entry, in_force, superseded, {name: fields[name] for name in names.values() if name in fields})

    @property
    def all_evidence(self) -> tuple[Evidence, ...]:
        of_fields = (each for claim in self.fields.values() for each in claim.evidence)
        return tuple(dict.fromkeys((*self.evidence, *of_fields, *self.superseded)))

    @property
    def said(self) -> str:
        parts = {"value": self.entry.value} | {name: claim.text for name, claim in self.fields.items()}
        return as_data("; ".join([self.entry.says, *(f"{name}: {text}" for name, text in parts.items() if text)]))

    def fault(self, material: Material) -> str:
        """What code objects to, if anything."""
        entry, item = self.entry, self.item
        if entry.verdict != "found":
            return ""
        if not (self.evidence and entry.says.strip()):
            return 'An entry that is "found" needs its sentences, and what they say.'
        if set(self.evidence) <= set(self.superseded):
            return "Its sentences are all superseded. Cite what is in force."
        if len(item.labels) > 1 and not item.label_for(entry.value.strip(" .")):
            return f"The value must be one of: {'; '.join(item.labels)}."
        said = [entry.says, *(claim.text for name, claim in self.fields.items() if name != term_facts.FROM)]
        value = entry.value if item.has_a_value else ""
        workings = tuple(filter(None, map(_working, (value, *said[1:]))))
        draft = Draft(value or entry.says, tuple(Claim(text, self.all_evidence) for text in said), workings)
        try:
            checked_by_code(draft, Question(item.question), material)
        except Objection as objection:
            return str(objection)
        return ""

    def finding(self) -> Finding:
        """Of an entry that is "found", and has passed its checks."""
        item, claims = self.item, (Claim(" ".join(self.entry.says.split()), self.all_evidence),)
        found = Finding("answered", self.evidence, "Yes", superseded=self.superseded, claims=claims)
        if len(item.labels) > 1:
            label = item.label_for(self.entry.value.strip(" .")) or ""
            return replace(found, answer=label if item.choices else label.title())
        if not item.has_a_value:
            return found
        if clash := self._clash():
            return found.unsettled(f'Its words and figures disagree: "{clash}".')
        if not typed(item.type, value := self._value()):
            return replace(found, answer=self.evidence[0].words, reason=AS_WORDED)
        return replace(
            found, answer=value, reason=f"{self.entry.value} = {value}" if _working(self.entry.value) else ""
        )

    def terms(self) -> tuple[Term, ...]:
        facts = {name: replace(claim, text=_worked_out(claim.text)) for name, claim in self.fields.items()}
        if term_facts.role_of(self.item) == term_facts.EXPIRES and term_facts.day_in(end := self._value()):
            facts = {name: claim for name, claim in facts.items() if name not in (term_facts.FROM, term_facts.START)}
            if term_facts.EXTENDED in facts:
                facts[term_facts.END] = Claim(end, self.evidence)
        return tuple(Term(name, claim.text, cite(claim.evidence)) for name, claim in facts.items())

    def _value(self) -> str:
        value = " ".join(self.entry.value.split())
        if self.item.type == "money":  # The reader may have copied it in the document's own convention.
            return plain_figures(_worked_out(value), self.evidence[0].document.decimal_mark)
        return _worked_out(value) if self.item.type in DIMENSIONS else value

    def _clash(self) -> str | None:
        """One such as "sixty (90) days", from which the value or the term's length was read."""
        if self.item.type not in DIMENSIONS:
            return None
        length = self.fields.get(term_facts.LENGTH)
        said = length.text if length else self.entry.value or self.entry.says
        numbers = find_numbers(said).union(*(each.readings for each in find_discrepancies(said)))
        clashes = (each for evidence in self.evidence for each in find_discrepancies(evidence.words))
        return next((clash.said for clash in clashes if numbers & clash.readings), None)


def _working(text: str) -> Working | None:
    """Where the reader left a sum to code, as in "3 May 2024 + 30 days". "$1,000 + 3% royalty" is no sum."""
    with suppress(Incompatible):
        if " + " in text and (result := calculate(text).result).unit == "date":
            return Working(expression=text, result=str(result))
    return None


def _worked_out(text: str) -> str:
    return working.result if (working := _working(text)) else text
