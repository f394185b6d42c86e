"""What has changed in a matter, cheaply enough for every open page to ask each second or two."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from pincite.pipeline.core.digests import digest
from pincite.service.api.context import Readable, TheJobs, TheQuestions

router = APIRouter(tags=["service"])


class Changes(BaseModel):
    """`matter` is its id. Each of the next five differs whenever that list does, whichever program changed it.

    `touched` names the documents with new cells or decisions since the `cursor` that was given as `since`.
    """

    matter: str
    documents: str
    answers: str
    playbooks: str
    jobs: str
    questions: str
    cursor: str
    touched: list[str]


@router.get("/changes")
def changes(
    matter: Readable,
    jobs: TheJobs,
    questions: TheQuestions,
    since: Annotated[str | None, Query(pattern=r"^[0-9]{1,15}-[0-9]{1,15}$")] = None,
) -> Changes:
    asking = [(each.id, each.revision) for each in questions.of(matter)]  # First, lest an answer be in neither list.
    with matter.library("changes").in_store() as store:
        documents, answers, (decision, result) = store.stamp("documents"), store.stamp("answers"), store.last_writes()
        touched = store.written_since(*map(int, since.split("-"))) if since else []
    return Changes(
        matter=matter.identity,
        documents=digest(matter.identity, documents),
        answers=digest(documents, answers),
        playbooks=digest(matter.playbook_files()),
        jobs=digest([(job.id, job.state, job.done, job.error) for job in jobs.of(matter)]),
        questions=digest(asking),
        cursor=f"{decision}-{result}",
        touched=touched,
    )
