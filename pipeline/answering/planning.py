"""Among many documents, the reader first says which a question is about, or what to read each one for."""

from collections.abc import Sequence

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.material import as_data
from pincite.pipeline.answering.schema import Column, Plan
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.answering.stored import Stored
from pincite.pipeline.answering.tabulation import faults_of
from pincite.pipeline.core.question import Question
from pincite.pipeline.storage.records import Record

_LISTED = 30  # Documents. Of more, those that match the question best are listed.
_SEARCHES = 4


def plan_for(stored: Stored, offered: Sequence[Column], asker: Asker) -> Plan:
    """`offered` are the columns that reviews have filled."""
    question = stored.question
    if not (plan := stored.plan(offered)):
        plan = _asked_for(question, stored.scope, offered, asker)
        if plan.columns and not faults_of(plan, stored.scope):
            stored.keep_plan(plan, offered)
    said = "; ".join(column.question for column in plan.columns) or "; ".join(plan.searches)
    asked = "What is each contract read for?" if plan.columns else "What is searched for?"
    asker.ledger.note("search", asked, said or question.text, remark=", ".join(plan.documents))
    return plan


def _asked_for(question: Question, scope: Scope, offered: Sequence[Column], asker: Asker) -> Plan:
    columns = [as_data(column.model_dump_json()) for column in offered]
    if sum(map(len, columns)) > 2 * asker.budget:  # Characters, so about half of the budget.
        columns = []
    listed = list(scope.records) if len(scope.records) <= _LISTED else _best_matching(question, scope)
    while True:
        heading = f"The library has {len(scope.records):,} documents"
        heading += ":" if len(listed) == len(scope.records) else ". These match best:"
        lines = [heading, *(f"- {_described(record, scope)}" for record in scope.in_order(listed))]
        lines += ["", prompts.STORED_COLUMNS, *columns] if columns else []
        request = prompts.asking("\n".join(lines), question)
        if len(listed) < 2 or asker.tokens(prompts.PLANNING, request) <= asker.budget:
            break
        listed = listed[: len(listed) // 2]
    plan = asker.ask(prompts.PLANNING, request, Plan)
    if plan.columns and (fault := faults_of(plan, scope)):
        asker.ledger.note("objection", question.text, None, remark=f"The plan cannot be carried out: {fault}.")
        again = prompts.repair(plan.model_dump_json(exclude={"notes"}), f"Code cannot carry this out: {fault}.")
        plan = asker.ask(prompts.PLANNING, f"{request}\n{again}", Plan)
    # To read only those whose names are right would leave the others out. The search finds them.
    documents = plan.documents if plan.columns or not scope.unknown(plan.documents) else []
    return plan.model_copy(update={"documents": documents, "searches": plan.searches[:_SEARCHES]})


def _best_matching(question: Question, scope: Scope) -> list[Record]:
    ranking = scope.search(Question(question.in_context))
    matching = scope.named([hit.span.document for hit in ranking.hits])
    return list(dict.fromkeys([*(ranking.scope if ranking.named else ()), *matching]))[:_LISTED]


def _described(record: Record, scope: Scope) -> str:
    parties = "; ".join(record.details.parties)
    return as_data(f"{scope.caption(record)}, between {parties}" if parties else scope.caption(record))
