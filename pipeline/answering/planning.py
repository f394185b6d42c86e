"""Among many documents, the reader first says which a question is about, or what to read each one for."""

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.material import as_data
from pincite.pipeline.answering.schema import Plan
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.answering.tabulation import faults_of
from pincite.pipeline.core.question import Question
from pincite.pipeline.storage.records import Record

_LISTED = 30  # Documents. Of more, those that match the question best are listed.
_SEARCHES = 4


def plan_for(question: Question, scope: Scope, asker: Asker) -> Plan:
    listed = list(scope.records) if len(scope.records) <= _LISTED else _best_matching(question, scope)
    while True:
        heading = f"The library has {len(scope.records):,} documents"
        heading += ":" if len(listed) == len(scope.records) else ". These match best:"
        lines = [heading, *(f"- {_described(record, scope)}" for record in scope.in_order(listed))]
        request = prompts.asking("\n".join(lines), question)
        if len(listed) < 2 or asker.tokens(prompts.PLANNING, request) <= asker.budget:
            break
        listed = listed[: len(listed) // 2]
    plan = asker.ask(prompts.PLANNING, request, Plan)
    if plan.columns and (fault := faults_of(plan)):
        asker.ledger.note("objection", question.text, None, remark=f"The plan cannot be carried out: {fault}.")
        again = prompts.repair(plan.model_dump_json(exclude={"notes"}), f"Code cannot carry this out: {fault}.")
        plan = asker.ask(prompts.PLANNING, f"{request}\n{again}", Plan)
    plan = plan.model_copy(update={"searches": plan.searches[:_SEARCHES]})
    said = "; ".join(column.question for column in plan.columns) or "; ".join(plan.searches)
    asked = "What is each contract read for?" if plan.columns else "What is searched for?"
    asker.ledger.note("search", asked, said or question.text, remark=", ".join(plan.documents))
    return plan


def _best_matching(question: Question, scope: Scope) -> list[Record]:
    ranking = scope.search(Question(question.in_context))
    matching = scope.named([hit.span.document for hit in ranking.hits])
    return list(dict.fromkeys([*(ranking.scope if ranking.named else ()), *matching]))[:_LISTED]


def _described(record: Record, scope: Scope) -> str:
    parties = "; ".join(record.details.parties)
    return as_data(f"{scope.caption(record)}, between {parties}" if parties else scope.caption(record))
