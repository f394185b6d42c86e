"""Which documents are contracts, and which are their later papers."""

from datetime import date

from fastapi import APIRouter
from pydantic import BaseModel

from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.playbooks.values import typed
from pincite.service.api.context import Readable

router = APIRouter(tags=["documents"])


class Contract(BaseModel):
    """`later` are the papers that change it, earliest first."""

    document: str
    day: date | None
    later: list[str]


@router.get("/contracts")
def list_contracts(matter: Readable) -> list[Contract]:
    """Every document that is not just another's later paper."""
    with matter.library("contracts").in_engine() as engine:
        scope = Scope(engine.store, engine.searcher, engine.store.records())
        grouped = [scope.in_order(family) for family in scope.families(scope.records)]
    return [
        Contract(document=first.name, day=_day(first.details.date), later=[each.name for each in later])
        for first, *later in grouped
    ]


def _day(stated: str | None) -> date | None:
    return date.fromisoformat(value.text) if (value := typed("date", stated or "")) else None
