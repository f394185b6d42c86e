"""The checks on a draft: first code, then one fresh request that shows only the cited text."""

import calendar
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.calculator import Calculation, calculate, is_constant
from pincite.pipeline.answering.figures import NUMBER, Sources, figures_in, is_result, number
from pincite.pipeline.answering.material import Material, as_data, opening_of
from pincite.pipeline.answering.schema import Check, Working
from pincite.pipeline.core.evidence import Claim, Evidence
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.quantities import Incompatible, Quantity, plain_figures
from pincite.retrievers.terms import stem, terms

_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_CLAUSE_NUMBER = re.compile(r"(?i)(?:§+\s?|\b(?:section|clause|paragraph|article)s?\s)\d[\d.]*")
_NO_NAMES = frozenset(
    terms(" ".join([*calendar.month_name, *calendar.day_name, "section clause paragraph article schedule exhibit"]))
)
_COUNTED = 12  # Up to this, a bare number is likely the reader's own count of things.


@dataclass(frozen=True)
class Draft:
    """What a reader would say. Nothing in it is believed yet."""

    answer: str
    claims: tuple[Claim, ...]
    workings: tuple[Working, ...] = ()
    superseded: tuple[Evidence, ...] = ()
    silent: tuple[str, ...] = ()

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(dict.fromkeys(each for claim in self.claims for each in claim.evidence))


class Objection(Exception):
    """Why a draft may not be given as it stands. The reader is shown the message."""


def checked_by_code(draft: Draft, question: Question, material: Material) -> list[Calculation]:
    """The draft's calculations as code works them out. Raises Objection with every fault that it finds."""
    if not draft.answer.strip() or not draft.claims:
        raise Objection("An answer needs its text, and statements that cite sentences.")
    everything = _sources(draft.evidence + draft.superseded, question, material)
    faults, calculations = list[str](), list[Calculation]()
    for working in draft.workings:
        try:
            calculations.append(calculate(working.expression))
        except Incompatible as cause:
            faults.append(f"The calculation cannot be done: {cause}.")
        else:
            faults += _calculation_faults(working, calculations, everything)
    for claim in draft.claims:
        if not claim.evidence:
            faults.append(f'"{claim.text}" cites no sentence that was shown.')
        elif stray := _strays(claim, _sources(claim.evidence, question, material), calculations, material):
            faults.append(f'In "{claim.text}", {_lacking(stray)}.')
    if question.choices:
        if chosen(draft.answer, question) is None:
            faults.append("The answer is none of the choices.")
    elif stray := _strays(Claim(draft.answer, draft.evidence), everything, calculations, material):
        faults.append(f"In the answer, {_lacking(stray)}.")
    if faults:
        raise Objection(" ".join(faults))
    return calculations


def check_by_reader(
    draft: Draft, calculations: Sequence[Calculation], question: Question, material: Material, asker: Asker
) -> None:
    """Raises Objection unless a reading of the cited text alone bears the draft out."""
    evidence = draft.evidence + draft.superseded
    openings = (each for document in {e.document for e in evidence} for each in opening_of(document))
    cited = material.showing([*evidence, *openings])
    remarks = [
        f"Draft answer: {as_data(draft.answer)}",
        prompts.listed("Its statements:", draft.claims, cited),
        *(f"Calculated: {each}" for each in calculations),
        *(f"It says that the documents are silent on: {as_data(part)}" for part in draft.silent),
    ]
    check = asker.ask(prompts.CHECKING, prompts.asking(cited.text, question, remarks), Check)
    if not check.supported:
        raise Objection(check.objection or check.notes or "Its citations do not bear it out.")


def chosen(answer: str, question: Question) -> str | None:
    """The caller's own spelling of the choice."""
    return next((c for c in question.choices if c.strip(" .").casefold() == answer.strip(" .").casefold()), None)


def _calculation_faults(working: Working, calculations: Sequence[Calculation], sources: Sources) -> Iterator[str]:
    *earlier, latest = calculations
    for operand in latest.operands:
        if not (sources.hold(operand) or is_constant(operand) or _is_worked_out(operand, earlier)):
            yield f'In "{latest.expression}", {_lacking([str(operand)])}.'
    said = [each.quantity for each in figures_in(working.result)]
    if not any(is_result(_unsigned(each), _unsigned(latest.result)) for each in said):
        yield f'Code works out {latest}, not "{working.result}".'


def _sources(evidence: Sequence[Evidence], question: Question, material: Material) -> Sources:
    """The sentences with their headings, their documents' captions, and the question with its date."""
    texts = [prompts.asking("", question), *(material.captions[each] for each in {e.document for e in evidence})]
    for each in evidence:
        document, passage = each.document, each.passage
        texts += [
            passage.topic,
            document.words(passage.start, passage.body),
            plain_figures(each.words, document.decimal_mark),
        ]
        texts += (f"§{clause.number}" for clause in enclosing(document.clauses, passage.body))
    return Sources.of(" ;\n".join(texts), (scale for each in evidence for scale in _scales(each)))


def _scales(evidence: Evidence) -> set[int]:
    """That of its table's units line. A report may state its units once for many pages, so failing that, any of its."""
    table = evidence.document.table_of(evidence.passage)
    return {table.scale} if table and table.units else {each.scale for each in evidence.document.tables}


def _strays(claim: Claim, sources: Sources, calculations: Sequence[Calculation], material: Material) -> list[str]:
    """The figures, dates and names of a claim that come from none of its sources."""
    text = _CLAUSE_NUMBER.sub("§", claim.text)
    for document in material.captions:
        text = text.replace(document.name, "it")
    operands = [operand for each in calculations for operand in each.operands]
    strays = [
        text[start:end]
        for figure, start, end in figures_in(text)
        if not (sources.hold(figure) or _is_worked_out(figure, calculations) or any(map(figure.equals, operands)))
        and not (figure.unit == NUMBER and figure.value in range(_COUNTED + 1))
        and not (figure.dimension == "time" and figure.value == 1)
    ]
    # A party may be called by its name where the sentence has its role, so names are sought in the whole document.
    known = sources.words.union(*(document.vocabulary for document in {each.document for each in claim.evidence}))
    unknown = [
        name for name in _NAME.findall(text) if name.lower() not in known and stem(name.lower()) not in _NO_NAMES
    ]
    stems = set(map(stem, known)) if unknown else set()
    return strays + [name for name in unknown if stem(name.lower()) not in stems]


def _is_worked_out(figure: Quantity, calculations: Sequence[Calculation]) -> bool:
    for result in (_unsigned(each.result) for each in calculations):
        is_its_year = result.unit == "date" and figure.equals(number(date.fromordinal(int(result.value)).year))
        if is_its_year or is_result(_unsigned(figure), result):
            return True
    return False


def _unsigned(figure: Quantity) -> Quantity:
    """A sign is often put in words, as "a fall of", and the fresh request checks those."""
    return figure.times(Decimal(-1)) if figure.value < 0 else figure


def _lacking(strays: Sequence[str]) -> str:
    listed = ", ".join(f'"{each}"' for each in dict.fromkeys(strays))
    return f"the cited sentences, the question and the calculations lack {listed}"
