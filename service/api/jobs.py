"""Jobs: reviews, batches, teaching, and questions across contracts."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response

from pincite.pipeline import Library, PinciteError
from pincite.pipeline.review.table import ReviewRow
from pincite.service.api.context import Caller, Page, Paging, Readable, Reviewable, TheBackend, TheJobs, result_of
from pincite.service.api.reviews import FILE, attachment, exported
from pincite.service.matters.job_requests import AskRequest, BatchRequest, JobRequest, ReviewRequest
from pincite.service.matters.jobs import Job
from pincite.service.matters.stored_batch import ITEM_ANSWER_JSON, ItemAnswer, StoredBatch

router = APIRouter(tags=["jobs"])
_NO_ROWS = "this job has no rows; a teaching's report is in the job itself, and a question's answer is at /answers/ID"


def _job(matter: Readable, jobs: TheJobs, job: str) -> Job:
    return jobs.get(matter, job)


TheJob = Annotated[Job, Depends(_job)]


@router.post("/jobs", status_code=202)
def start_job(matter: Reviewable, jobs: TheJobs, grant: Caller, request: JobRequest) -> Job:
    if isinstance(request, AskRequest):
        request = request.model_copy(update={"by": grant.person})
    return jobs.add(matter, request)


@router.get("/jobs")
def list_jobs(matter: Readable, jobs: TheJobs, paging: Paging) -> Page[Job]:
    """Newest first."""
    return paging.of(jobs.of(matter))


@router.get("/jobs/{job}")
def get_job(found: TheJob) -> Job:
    return found


@router.post("/jobs/{job}/cancel")
def cancel_job(matter: Reviewable, jobs: TheJobs, found: TheJob) -> Job:
    jobs.cancel(found)
    return jobs.get(matter, found.id)


@router.delete("/jobs/{job}", status_code=204)
def delete_job(matter: Reviewable, jobs: TheJobs, found: TheJob) -> None:
    """With a batch's questions and answers. A review's cells stay in the table."""
    jobs.delete(matter, found)


@router.get("/jobs/{job}/results")
def job_results(matter: Readable, jobs: TheJobs, found: TheJob, paging: Paging) -> Page[ReviewRow] | Page[ItemAnswer]:
    """A review's rows as they now stand, or a batch's answers in the order asked."""
    request = jobs.request(found)
    if isinstance(request, ReviewRequest):
        review, total = jobs.table(matter, request).page(paging.offset, paging.limit)
        return Page[ReviewRow](items=list(review.rows), total=total)
    if not isinstance(request, BatchRequest):
        raise PinciteError(_NO_ROWS)
    batch = StoredBatch(found.id, request, matter.library("tables"))
    answers, total = batch.page(paging.offset, paging.limit, found.state == "done")
    return Page[ItemAnswer](items=answers, total=total)


@router.get("/jobs/{job}/export", **FILE)
async def export_job(
    matter: Readable,
    backend: TheBackend,
    jobs: TheJobs,
    found: TheJob,
    kind: Annotated[Literal["xlsx", "csv", "jsonl"] | None, Query(alias="format")] = None,
) -> Response:
    """A review as XLSX, CSV or JSON lines; a batch as JSON lines."""

    def write(library: Library) -> Response:
        request = jobs.request(found)
        if isinstance(request, ReviewRequest):
            return exported(jobs.table(matter, request, backend.exporting.name), kind or "xlsx")
        if not isinstance(request, BatchRequest) or kind not in (None, "jsonl"):
            raise PinciteError("a batch is exported as jsonl" if isinstance(request, BatchRequest) else _NO_ROWS)
        answers, _ = StoredBatch(found.id, request, library).page(0, None, found.state == "done")
        return attachment(
            b"".join(ITEM_ANSWER_JSON.dump_json(answer) + b"\n" for answer in answers), "answers", "jsonl"
        )

    return await result_of(backend.submit(backend.exporting, matter, write))
