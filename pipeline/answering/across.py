"""A question across many contracts: each is read whole for the plan's columns, and code tabulates the values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker, UnreadableReply
from pincite.pipeline.answering.gathering import Gatherer
from pincite.pipeline.answering.loop import Loop
from pincite.pipeline.answering.material import opening_of
from pincite.pipeline.answering.schema import Plan
from pincite.pipeline.answering.scope import Scope, unread_pages
from pincite.pipeline.answering.tabulation import Row, faults_of, judged, result_of
from pincite.pipeline.core.answer import TableRow, Term
from pincite.pipeline.core.evidence import Claim, Evidence, Finding, cite
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import DoesNotFit
from pincite.pipeline.storage.records import Record
from pincite.readers.callers import concurrently

_TASK = "Reading each contract"


@dataclass(frozen=True)
class _Read:
    row: Row
    opening: tuple[Evidence, ...]
    ledger: Ledger


def across(question: Question, plan: Plan, scope: Scope, focus: Sequence[Record], asker: Asker) -> Finding:
    ledger = asker.ledger
    if fault := faults_of(plan):
        reason = f"The reader's plan for reading each contract cannot be carried out: {fault}."
        return ledger.record(question.text, Finding("needs_review", reason=reason))
    families = scope.families(focus)
    ledger.ran("staged", f"Each of {len(families):,} contracts is read whole.")
    ledger.progress.advance(_TASK, 0, len(families))
    reads, entries = list[_Read](), list[int]()
    for read in _each_read(question, plan, scope, families, asker):
        reads.append(read)
        ledger.shown += read.ledger.shown
        ledger.readings += read.ledger.readings
        said = "; ".join(cell.answer or cell.status.replace("_", " ") for cell in read.row.cells.values())
        kind = "open" if read.row.counts is None else "finding"
        entries.append(ledger.note(kind, read.row.name, said, _evidence(read.row), (), read.row.reason))
        ledger.progress.advance(_TASK, len(reads), len(families))
    reads.sort(key=lambda read: read.row.name)
    finding = _finding(reads, plan)
    entry = ledger.note("calculation", question.text, finding.answer, (), entries, finding.reason)
    return replace(finding, entry=entry, table=tuple(_table_row(read.row) for read in reads))


def _each_read(
    question: Question, plan: Plan, scope: Scope, families: Sequence[Sequence[Record]], asker: Asker
) -> Iterator[_Read]:
    def read(family: Sequence[Record]) -> _Read:
        return _read(question, plan, family[0], Gatherer(scope, scope.with_papers(family[:1])), asker)

    return concurrently(read, families, asker.models.width)


def _read(question: Question, plan: Plan, contract: Record, gatherer: Gatherer, asker: Asker) -> _Read:
    ledger, cells = Ledger(), dict[str, Finding]()
    for column in plan.columns:
        asked = Question(f"In {contract.name}: {column.question}", as_of=question.as_of)
        instruction = prompts.VALUE_FORMS[column.type]
        loop = Loop(asked, gatherer, Asker(asker.models, ledger), "auto", whole_first=True, instruction=instruction)
        try:
            cell = loop.run()
        except (UnreadableReply, DoesNotFit) as failure:
            cell = Finding("error", reason=f"It could not be read: {failure}.")
        if cell.status == "not_found" and (unread := unread_pages(gatherer.focus)):
            cell = cell.unsettled(unread)
        cells[column.name] = cell
    opening = tuple(opening_of(gatherer.document(contract))[:1])
    return _Read(judged(Row(contract.name, cells), plan), opening, ledger)


def _finding(reads: Sequence[_Read], plan: Plan) -> Finding:
    counted = [read for read in reads if read.row.counts]
    unsettled = [read.row for read in reads if read.row.counts is None]
    warnings = [f"It could not be settled for {row.name}. {row.reason}" for row in unsettled]
    warnings += (f"{r.row.name}: {note}" for r in reads for cell in r.row.cells.values() for note in cell.warnings)
    if unsettled and not counted:
        reason = f"No contract was shown to count, but {len(unsettled):,} of {len(reads):,} could not be settled."
        evidence = tuple(each for row in unsettled for each in _evidence(row))
        return Finding("needs_review", evidence, reason=reason, warnings=tuple(warnings))
    if not counted and not any(cell.answer for read in reads for cell in read.row.cells.values()):
        return Finding("not_found")
    answer = result_of([read.row for read in counted], plan)
    if unsettled and plan.result != "list":
        answer += ", among the contracts that could be settled"
    names = f": {', '.join(read.row.name for read in counted)}" if counted and plan.result != "list" else ""
    claims = tuple(claim for read in counted or reads for claim in _claims(read, plan))
    cells = [cell for read in counted for cell in read.row.cells.values()]
    return Finding(
        "answered",
        tuple(each for read in counted or reads for each in _evidence(read.row)),
        answer,
        f"{len(reads):,} contracts were read whole, and {len(counted):,} of them count{names}.",
        superseded=tuple(each for cell in cells for each in cell.superseded),
        claims=claims,
        warnings=tuple(warnings),
    )


def _claims(read: _Read, plan: Plan) -> Iterator[Claim]:
    """Silence has no sentence of its own, so it cites the opening of the contract that was read."""
    name = read.row.name
    for column in plan.columns:
        cell = read.row.cells[column.name]
        yield from (Claim(f"{name}: {claim.text}", claim.evidence) for claim in cell.claims)
        if cell.status == "not_found" and read.row.counts:
            yield Claim(f"{name} was read whole, and is silent on this: {column.question}", read.opening)


def _evidence(row: Row) -> tuple[Evidence, ...]:
    return tuple(each for cell in row.cells.values() if cell.status != "not_found" for each in cell.evidence)


def _table_row(row: Row) -> TableRow:
    fields = tuple(
        Term(
            name,
            cell.answer or cell.status.replace("_", " "),
            () if cell.status == "not_found" else cite(cell.evidence),
        )
        for name, cell in row.cells.items()
    )
    return TableRow(row.name, fields, row.counts, row.reason)
