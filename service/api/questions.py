"""Search and ask."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from pincite.pipeline import Answer, Citation, Library, Progress
from pincite.pipeline.core.answer import Entry
from pincite.pipeline.core.question import Question
from pincite.service.api.answers import ShownAnswer
from pincite.service.api.context import (
    Caller,
    Readable,
    TheBackend,
    TheQuestions,
    require,
    require_still_granted,
    result_of,
)
from pincite.service.api.documents import Notes
from pincite.service.api.errors import described
from pincite.service.matters.answers import StoredAnswer, ask_and_store, new_id
from pincite.service.matters.backend import Backend
from pincite.service.matters.job_requests import Ask, Scoped, Text
from pincite.service.matters.matter import Matter, Playbooks
from pincite.service.matters.open_questions import Follower, OpenQuestion
from pincite.service.matters.queues import Work

router = APIRouter(tags=["questions"])
_HEARTBEAT = 10  # Seconds. Proxies close a stream that stays silent.


class Search(Scoped):
    query: Text
    limit: int = Field(10, ge=1, le=100)


class Found(BaseModel):
    passages: list[Citation]
    warnings: list[str]


@dataclass(frozen=True)
class ShownQuestion(OpenQuestion):
    unstored: ShownAnswer | None = None

    @classmethod
    def of(cls, question: OpenQuestion) -> "ShownQuestion":
        return replace(cls(**vars(question)), unstored=ShownAnswer.of(question.unstored) if question.unstored else None)


class _Events(Progress):
    """From the model's thread to the event loop."""

    def __init__(self) -> None:
        self.queue = asyncio.Queue[tuple[str, Any] | None]()
        self.abandoned = False
        self._loop = asyncio.get_running_loop()

    def send(self, event: tuple[str, Any] | None) -> None:
        if not self.abandoned:
            self._loop.call_soon_threadsafe(self.queue.put_nowait, event)

    def advance(self, task: str, done: int, total: int) -> None:
        self.send(("progress", {"task": task, "done": done, "total": total}))

    def stage(self, mode: str, why: str) -> None:
        self.send(("stage", {"mode": mode, "why": why}))

    def reading(self, passages: Sequence[Citation]) -> None:
        self.send(("reading", {"passages": list(map(asdict, passages))}))

    def entered(self, entry: Entry) -> None:
        self.send(("entry", asdict(entry)))


@router.post("/search")
async def search(matter: Readable, backend: TheBackend, body: Search) -> Found:
    heard, given = Notes(), body.model_dump()
    passages = await result_of(
        backend.submit(backend.searching, matter, lambda library: library.search(**given), heard)
    )
    return Found(passages=passages, warnings=heard.notes)


@router.post("/ask")
async def ask(request: Request, matter: Readable, body: Ask) -> Answer:
    """The answer is stored under its `id`."""
    stored = await result_of(_submitted(request, matter, body, new_id()))
    await require_still_granted(request, matter)
    return stored.answer


@router.post("/ask/stream", response_class=StreamingResponse, responses={200: {"content": {"text/event-stream": {}}}})
async def ask_streamed(request: Request, matter: Readable, backend: TheBackend, body: Ask) -> StreamingResponse:
    """Server-sent events: `queued`, then `stage`, `progress`, `reading` and `entry`, then `answer` or `error`."""
    events, ahead = _Events(), backend.reading.ahead
    work = _submitted(request, matter, body, new_id(), events)
    work.add_done_callback(lambda _: events.send(None))
    return StreamingResponse(_stream(request, matter, events, work, ahead), media_type="text/event-stream")


@router.post("/questions", status_code=202)
def start_question(
    request: Request, matter: Readable, backend: TheBackend, grant: Caller, questions: TheQuestions, body: Ask
) -> OpenQuestion:
    """It goes on without the caller. Once it has left `GET /questions`, its answer is at `/answers/ID`."""

    def explain(error: Exception) -> str:
        return str(described(error, backend)[1]["error"]["message"])

    return questions.start(
        matter,
        OpenQuestion(new_id(), grant.name, body, backend.reading.ahead),
        partial(_submitted, request, matter, body),
        explain,
    )


@router.get("/questions")
def list_questions(matter: Readable, questions: TheQuestions) -> list[ShownQuestion]:
    """Those that have no stored answer, newest first."""
    return list(map(ShownQuestion.of, questions.of(matter)))


@router.delete("/questions/{question}", status_code=204)
def stop_question(matter: Readable, grant: Caller, questions: TheQuestions, question: str) -> None:
    """Stop it, or dismiss one that has failed. Only an admin can do so for another's."""
    if questions.get(matter, question).key != grant.name:
        require(grant, "admin")
    questions.drop(question)


def _submitted(
    request: Request, matter: Matter, body: Ask, key: str, listener: _Events | Follower | None = None
) -> Work[StoredAnswer]:
    Question(body.question, tuple(body.choices))  # A bad one is refused without waiting its turn.
    backend: Backend = request.app.state.backend

    def answer(library: Library) -> StoredAnswer:
        backend.progress.advance("Searching", 0, 0)
        show = listener.reading if listener else None
        stored = ask_and_store(library, key, body, request.state.grant.person, Playbooks(matter), show)
        request.app.state.metrics.answers.labels(stored.answer.status, stored.answer.mode).inc()
        return stored

    return backend.submit(backend.reading, matter, answer, listener, interruptible=True)


async def _stream(
    request: Request, matter: Matter, events: _Events, work: Work[StoredAnswer], ahead: int
) -> AsyncIterator[str]:
    try:
        yield _event("queued", {"ahead": ahead})
        while True:
            try:
                event = await asyncio.wait_for(events.queue.get(), _HEARTBEAT)
            except TimeoutError:
                yield ":\n\n"
                continue
            await require_still_granted(request, matter)
            if not event:
                break
            yield _event(*event)
        yield _event("answer", work.result().answer.as_dict())
    except Exception as error:
        yield _event("error", described(error, request.app.state.backend)[1])
    finally:
        events.abandoned = True
        work.stop()


def _event(kind: str, data: object) -> str:
    return f"event: {kind}\ndata: {json.dumps(data)}\n\n"
