"""A question across many contracts: each is read whole for the plan's columns, and code tabulates the values.

A contract is held as its cells' answers, and not as its text, so that memory does not grow with the room.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker, UnreadableReply
from pincite.pipeline.answering.conclusion import conclude
from pincite.pipeline.answering.gathering import Gatherer
from pincite.pipeline.answering.loop import Loop
from pincite.pipeline.answering.material import opening_of
from pincite.pipeline.answering.reviewed import ReviewedColumn
from pincite.pipeline.answering.schema import Column, Plan
from pincite.pipeline.answering.scope import Scope, some, unread_pages
from pincite.pipeline.answering.stored import Stored
from pincite.pipeline.answering.tabulation import Row, faults_of, judged, result_of
from pincite.pipeline.core.answer import Answer, EntryKind, Statement, TableRow, Term
from pincite.pipeline.core.evidence import Finding, cite
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.errors import DoesNotFit
from pincite.pipeline.storage.records import Record
from pincite.readers.callers import concurrently

TASK = "Reading each contract"


@dataclass(frozen=True)
class Tabulated:
    """The `finding` has no evidence of its own: the statements and citations stand for it."""

    finding: Finding
    statements: tuple[Statement, ...] = ()
    citations: tuple[Citation, ...] = ()


@dataclass
class _Contract:
    """`papers` are the contract, then its later papers. `cells` are by their column's name."""

    papers: Sequence[Record]
    cells: dict[str, Answer] = field(default_factory=dict)
    reviewed: int = 0  # How many of the cells are a review's.
    ledger: Ledger = field(default_factory=Ledger)


def across(
    plan: Plan, focus: Sequence[Record], stored: Stored, reviewed: Sequence[ReviewedColumn], ledger: Ledger
) -> Tabulated:
    question, scope = stored.question, stored.scope
    if fault := faults_of(plan, scope):
        reason = f"The reader's plan for reading each contract cannot be carried out: {fault}."
        return Tabulated(ledger.record(question.text, Finding("needs_review", reason=reason)))
    heads, left_out = _with_a_row([head for head, *_ in scope.families(focus)], plan, scope)
    contracts = [_as_known(scope.with_papers([head]), plan, stored, reviewed) for head in heads]
    due = [each for each in contracts if any(column.name not in each.cells for column in plan.columns)]
    ledger.ran("staged", _forecast(contracts, plan))
    ledger.progress.advance(TASK, known := len(contracts) - len(due), len(contracts))
    for done, _ in enumerate(concurrently(partial(_read, plan=plan, stored=stored), due, stored.models.width), 1):
        ledger.progress.advance(TASK, known + done, len(contracts))
    read = (Row(each.papers[0].name, {c.name: each.cells[c.name] for c in plan.columns}) for each in contracts)
    rows, entries = _counted_once([judged(row, plan) for row in read]), list[int]()
    for contract, row in zip(contracts, rows, strict=True):
        cells = row.cells
        ledger.shown += (span for cell in cells.values() for span in cell.shown)
        ledger.readings += contract.ledger.readings
        kind: EntryKind = "open" if row.counts is None else "finding"
        entries.append(ledger.enter(kind, row.name, "; ".join(map(_said, cells.values())), _cited(row), (), row.reason))
    tabulated = _tabulated(rows, plan, sum(each.reviewed for each in contracts), stored)
    left_out += (f"{head.name}: {note}" for head in heads for note in scope.not_read_along([head]))
    finding = replace(tabulated.finding, warnings=(*tabulated.finding.warnings, *left_out))
    entry = ledger.note("calculation", question.text, finding.answer, (), entries, finding.reason)
    return replace(tabulated, finding=replace(finding, entry=entry, table=tuple(map(_table_row, rows))))


def why_no_row(record: Record, scope: Scope) -> str:
    """Beside the contract that it is a version, an amendment or a letter of, it would be counted twice."""
    if record.details.is_set_aside:
        return "Drafts and superseded versions are not counted"
    if scope.is_unplaced_amendment(record):
        return "Amendments are read with each contract that they may amend, and are not counted by themselves"
    if scope.is_loose_letter(record):
        return "Letters are read with the contracts of their parties, and are not counted by themselves"
    return ""


def _with_a_row(heads: Sequence[Record], plan: Plan, scope: Scope) -> tuple[Sequence[Record], list[str]]:
    """And warnings that name the rest. Any has one where the question names it, or there are no others."""
    kept, left_out, named = [], defaultdict[str, list[str]](list), set(plan.documents)
    for head in heads:
        if head.name not in named and (why := why_no_row(head, scope)):
            left_out[why].append(head.name)
        else:
            kept.append(head)
    return (kept, [f"{why}: {some(names)}" for why, names in left_out.items()]) if kept else (heads, [])


def _counted_once(rows: Sequence[Row]) -> list[Row]:
    """A short contract is also read along with a longer one of its parties, whose row may then rest on its words."""
    taken_by = {c.document: row.name for row in rows if row.counts for c in _cited(row) if c.document != row.name}
    reason = "Its words already count for {}, and it may be part of that contract."
    return [
        replace(row, counts=None, reason=reason.format(taken_by[row.name]))
        if row.counts and row.name in taken_by
        else row
        for row in rows
    ]


def _as_known(papers: Sequence[Record], plan: Plan, stored: Stored, reviewed: Sequence[ReviewedColumn]) -> _Contract:
    """A review's cell goes first, since a person may have decided it."""
    contract = _Contract(papers)
    for column in plan.columns:
        cells = (each.cell(papers, stored.question) for each in reviewed if each.asks(column))
        if cell := next(filter(None, cells), None):
            contract.reviewed += 1
        if cell := cell or stored.reading(column, papers):
            contract.cells[column.name] = cell
    return contract


def _forecast(contracts: Sequence[_Contract], plan: Plan) -> str:
    known = sum(len(contract.cells) for contract in contracts)
    due = len(contracts) * len({column.name for column in plan.columns}) - known
    readings = f"{due:,} reading{'' if due == 1 else 's'}"
    if not known:
        return f"Each of {len(contracts):,} contracts is read whole. That takes {readings}."
    return f"For {len(contracts):,} contracts, {known:,} values are stored already. The rest take {readings}."


def _read(contract: _Contract, plan: Plan, stored: Stored) -> None:
    gatherer = Gatherer(stored.scope, contract.papers)
    for column in plan.columns:
        if column.name not in contract.cells:
            contract.cells[column.name] = cell = _cell(column, gatherer, stored, ledger := Ledger())
            contract.ledger.readings += ledger.readings
            stored.keep_reading(column, contract.papers, cell)


def _cell(column: Column, gatherer: Gatherer, stored: Stored, ledger: Ledger) -> Answer:
    papers, models = gatherer.focus, stored.models
    asked = Question(f"In {papers[0].name}: {column.question}", as_of=stored.question.day)
    instruction = prompts.VALUE_FORMS[column.type]
    try:
        found = Loop(asked, gatherer, Asker(models, ledger), "auto", whole_first=True, instruction=instruction).run()
    except (UnreadableReply, DoesNotFit) as failure:
        # The reason goes into exported tables, and a server's own words are only for the operator.
        models.progress.note(f"{papers[0].name} could not be read: {failure}")
        found = Finding("error", reason="It could not be read.")
    if found.status == "not_found" and (unread := unread_pages(papers)):
        found = found.unsettled(unread)
    opening = opening_of(gatherer.document(papers[0]))[:1]
    return replace(conclude(found, asked, ledger, papers, models, opening), ledger=())


def _tabulated(rows: Sequence[Row], plan: Plan, reviewed: int, stored: Stored) -> Tabulated:
    counted = [row for row in rows if row.counts]
    unsettled = [row for row in rows if row.counts is None]
    notes = [f"It could not be settled for {row.name}. {row.reason}" for row in unsettled]
    notes += (
        f"{row.name}: {note.removeprefix(f'{row.name}: ')}"
        for row in rows
        for cell in row.cells.values()
        for note in cell.warnings
    )
    warnings = tuple(dict.fromkeys(notes))
    if unsettled and not counted:
        reason = f"No contract was shown to count, but {len(unsettled):,} of {len(rows):,} could not be settled."
        citations = tuple(each for row in unsettled for each in _cited(row))
        return Tabulated(Finding("needs_review", reason=reason, warnings=warnings), (), citations)
    if not counted and not any(cell.answer for row in rows for cell in row.cells.values()):
        return Tabulated(Finding("not_found"))
    answer = result_of(counted, plan)
    if unsettled and plan.result != "list":
        answer += ", among the contracts that could be settled"
    names = f": {', '.join(row.name for row in counted)}" if counted and plan.result != "list" else ""
    reason = f"{len(rows):,} contracts were read whole, and {len(counted):,} of them count{names}."
    if reviewed:
        reason += f" {reviewed:,} of the values are a review's cells, with the reviewers' decisions."
    statements = tuple(each for row in counted or rows for each in _statements(row, plan, stored))
    cited = [each for row in counted or rows for cell in row.cells.values() for each in cell.citations]
    cited += (each for statement in statements for each in statement.citations)
    in_force_first = sorted(dict.fromkeys(cited), key=lambda each: each.superseded)
    return Tabulated(Finding("answered", (), answer, reason, warnings=warnings), statements, tuple(in_force_first))


def _statements(row: Row, plan: Plan, stored: Stored) -> Iterator[Statement]:
    """Silence has no sentence of its own, so it cites the opening of the contract that was read."""
    for column in plan.columns:
        cell = row.cells[column.name]
        if cell.status != "not_found":
            yield from (Statement(f"{row.name}: {each.text}", each.citations) for each in cell.statements)
        elif row.counts:
            (contract,) = stored.scope.named([row.name])
            opening = cell.nearest or cite(opening_of(stored.scope.store.document(contract))[:1])
            yield Statement(f"{row.name} was read whole, and is silent on this: {column.question}", opening)


def _said(cell: Answer) -> str:
    return cell.answer or cell.status.replace("_", " ")


def _in_force(cell: Answer) -> tuple[Citation, ...]:
    return tuple(each for each in cell.citations if not each.superseded)


def _cited(row: Row) -> tuple[Citation, ...]:
    return tuple(dict.fromkeys(each for cell in row.cells.values() for each in _in_force(cell)))


def _table_row(row: Row) -> TableRow:
    fields = tuple(Term(name, _said(cell), _in_force(cell)) for name, cell in row.cells.items())
    return TableRow(row.name, fields, row.counts, row.reason)
