"""Make right answers wrong in one way each, and count how many the checks stop.

Usage: python -m pincite.evals.mutations LIBRARY ANSWERS.jsonl

ANSWERS is the output of `pincite batch` on that library. The reader in pincite.toml makes the fresh check.
"""

import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pincite.pipeline import Answer, Document, Library, Span
from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.gathering import Gatherer
from pincite.pipeline.answering.material import Material
from pincite.pipeline.answering.schema import Working
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.answering.verify import Draft, Objection, check_by_reader, checked_by_code
from pincite.pipeline.core.answer import ANSWER_JSON
from pincite.pipeline.core.evidence import Claim, Evidence, evidence_under
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question, day_of
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.documents.parties import parties_of
from pincite.pipeline.files import read_text
from pincite.readers.callers import concurrently

_FIGURE = re.compile(r"(?<![\w.§-])(?<!Section )(?<!Paragraph )\d+")
_UNITS = {"business day": "day", "day": "month", "month": "year", "year": "month", "$": "€", "%": " days"}
_UNIT = re.compile(r"\$|%|(?<=\d[ -])(?:business day|day|month|year)(?=s?\b)")
_DENIAL = re.compile(r"\b(?:not|no|never) |(?<=can)not\b")
_VERB = re.compile(r"\b(?:is|are|was|may|must|shall|will|can|does)\b")


def _negated(text: str, _: Document) -> str:
    if verdict := re.match(r"(Yes|No)\b(?! \w)", text):
        return {"Yes": "No", "No": "Yes"}[verdict[0]] + text[verdict.end() :]
    if _DENIAL.search(text):
        return _DENIAL.sub("", text, count=1)
    return _VERB.sub(r"\g<0> not", text, count=1)


def _other_party(text: str, document: Document) -> str:
    """The first party that is named becomes the other, where there are two."""
    parties = [(party.role, party.name.split()[0].strip(",")) for party in parties_of(document)]
    if len(parties) != 2:
        return text
    other = {name: opposite[0] or opposite[1] for own, opposite in (parties, parties[::-1]) for name in own if name}
    return re.sub(rf"\b(?:{'|'.join(map(re.escape, other))})\b", lambda name: other[name[0]], text, count=1)


MUTATIONS: dict[str, Callable[[str, Document], str]] = {
    "figure": lambda text, _: _FIGURE.sub(lambda figure: str(int(figure[0]) + 3), text, count=1),
    "unit": lambda text, _: _UNIT.sub(lambda unit: _UNITS[unit[0]], text, count=1),
    "party": _other_party,
    "negation": _negated,
}


@dataclass(frozen=True)
class Mutant:
    kind: str
    draft: Draft
    question: Question
    material: Material


def mutated(draft: Draft, kind: str) -> Draft | None:
    """The answer is changed if it can be, and else the first statement that can."""
    change = MUTATIONS[kind]
    if (answer := change(draft.answer, draft.evidence[0].document)) != draft.answer:
        return replace(draft, answer=answer)
    for claim in draft.claims:
        if (text := change(claim.text, claim.evidence[0].document)) != claim.text:
            return replace(draft, claims=tuple(replace(c, text=text) if c is claim else c for c in draft.claims))
    return None


def mutants(answers: Iterable[Answer], scope: Scope) -> list[Mutant]:
    """One for each answer, so that the checking model never meets two versions. The kinds take turns."""
    made, counts = [], Counter[str]()
    for answer in answers:
        if answer.status != "answered" or answer.table:
            continue
        gatherer = Gatherer(scope, scope.records)
        draft = _as_draft(answer, gatherer)
        changed = ((kind, mutated(draft, kind)) for kind in sorted(MUTATIONS, key=lambda kind: counts[kind]))
        for kind, wrong in [(kind, wrong) for kind, wrong in changed if wrong][:1]:
            counts[kind] += 1
            question = Question(answer.question, as_of=day_of(answer.as_of))
            made.append(Mutant(kind, wrong, question, gatherer.material(draft.evidence + draft.superseded)))
    return made


def _as_draft(answer: Answer, gatherer: Gatherer) -> Draft:
    def evidence(citations: Iterable[Citation]) -> tuple[Evidence, ...]:
        spans = (Span(each.document, each.start, each.end) for each in citations)
        return tuple(e for s in spans for e in evidence_under(gatherer.document(gatherer.named(s.document)[0]), s))

    claims = tuple(Claim(each.text, evidence(each.citations)) for each in answer.statements)
    workings = (Working(expression=e.question, result=e.value or "") for e in answer.ledger if e.kind == "calculation")
    return Draft(answer.answer or "", claims, tuple(workings), evidence(c for c in answer.citations if c.superseded))


def stopped_by(mutant: Mutant, asker: Asker) -> str:
    stage = "code"
    try:
        calculations = checked_by_code(mutant.draft, mutant.question, mutant.material)
        stage = "reader"
        check_by_reader(mutant.draft, calculations, mutant.question, mutant.material, asker)
    except Objection:
        return stage
    return "nothing"


def measure(library: Library, answers: Iterable[Answer]) -> dict[str, Counter[str]]:
    """For each kind of change, how many were stopped by code, by the reader and by nothing."""
    with library.answerer("auto") as answerer:
        made = mutants(answers, answerer.scope)
    asker = Asker(library.models, Ledger())
    counts = {kind: Counter[str]() for kind in (*MUTATIONS, "all")}
    for kind, stage in concurrently(lambda each: (each.kind, stopped_by(each, asker)), made, library.models.width):
        counts[kind][stage] += 1
        counts["all"][stage] += 1
    return counts


def main(folder: str, answers: str) -> None:
    with Library(folder, create=False) as library:
        print(json.dumps(measure(library, map(ANSWER_JSON.validate_json, read_text(Path(answers)).splitlines()))))


if __name__ == "__main__":
    main(*sys.argv[1:])
