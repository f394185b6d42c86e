"""Turn a finding into the `Answer` that callers get."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.scope import characters
from pincite.pipeline.core.answer import Answer, Coverage, Statement
from pincite.pipeline.core.evidence import Evidence, Finding, cite
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.documents.spans import merge
from pincite.pipeline.models import Models
from pincite.pipeline.storage.records import Record
from pincite.readers.reading import Usage


def conclude(
    finding: Finding,
    question: Question,
    ledger: Ledger,
    scope: Sequence[Record],
    models: Models,
    nearest: Sequence[Evidence] = (),
) -> Answer:
    """What is in force is cited before what it replaced."""
    absent = finding.status == "not_found"
    cited = [] if absent else [*finding.evidence, *(each for claim in finding.statements for each in claim.evidence)]
    old = set(finding.superseded).difference(finding.evidence)
    names, shown = {each.document.name for each in cited}, merge(ledger.shown)
    noted = (record for record in scope if record.name in names or record.details.unread_pages)

    def citations(evidence: Sequence[Evidence]) -> tuple[Citation, ...]:
        in_force = cite([each for each in evidence if each not in old])
        replaced = (each for each in cite([each for each in evidence if each in old]) if each not in in_force)
        return (*in_force, *(replace(each, superseded=True) for each in replaced))

    return Answer(
        question=question.text,
        status=finding.status,
        answer=finding.answer,
        reason=finding.reason,
        as_of=question.day.isoformat(),
        mode=ledger.mode or "rag",
        mode_reason=ledger.why or "No model needed to read.",
        statements=tuple(Statement(claim.text, citations(claim.evidence)) for claim in finding.statements),
        citations=citations([*cited, *finding.superseded]),
        nearest=cite(nearest if absent else ()),
        table=finding.table,
        ledger=tuple(ledger.entries),
        shown=tuple(shown),
        coverage=Coverage(len(scope), characters(scope), sum(span.length for span in shown)),
        warnings=(*(f"{r.name}: {note}" for r in noted for note in r.details.notes), *finding.warnings),
        scaling=max((reading.scaling for reading in ledger.readings), key=lambda each: each.window, default=None),
        usage=sum((reading.usage for reading in ledger.readings), Usage()),
        models=models.names,
    )
