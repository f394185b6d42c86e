"""What routes are handed: the caller's grant, the matter, and a page of a list."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Header, HTTPException, Path, Query, Request
from pydantic import BaseModel

from pincite.service.matters.attempts import Attempt
from pincite.service.matters.backend import Backend
from pincite.service.matters.jobs import Jobs
from pincite.service.matters.keys import Grant, Role
from pincite.service.matters.matter import Matter, NotFound
from pincite.service.matters.open_questions import OpenQuestions
from pincite.service.matters.queues import Cancelled

Item = TypeVar("Item")


def _state(name: str) -> Any:
    async def held(request: Request) -> Any:
        return getattr(request.state if name == "grant" else request.app.state, name)

    return Depends(held)


TheBackend = Annotated[Backend, _state("backend")]
TheJobs = Annotated[Jobs, _state("jobs")]
TheQuestions = Annotated[OpenQuestions, _state("questions")]
Caller = Annotated[Grant, _state("grant")]
DocumentName = Annotated[str, Path(max_length=2_000)]
_MatterId = Annotated[str | None, Header(alias="Matter-Id", description="Refuses a later matter of the same name.")]


def require(grant: Grant, role: Role) -> None:
    if not grant.is_at_least(role):
        raise HTTPException(403, f"this needs a key with the role {role}")


def _matter_for(role: Role) -> Callable[..., Matter]:
    def opened(
        matter: Annotated[str, Path(examples=["default"])], grant: Caller, backend: TheBackend, meant: _MatterId = None
    ) -> Matter:
        if not grant.covers(matter):
            raise NotFound("there is no such matter")
        require(grant, role)
        if meant not in (None, (found := backend.matter(matter)).identity):
            raise NotFound("that matter has been removed, and another now has its name")
        return found

    return opened


Readable = Annotated[Matter, Depends(_matter_for("reader"))]
Reviewable = Annotated[Matter, Depends(_matter_for("reviewer"))]
Administered = Annotated[Matter, Depends(_matter_for("admin"))]


class Page(BaseModel, Generic[Item]):
    """`total` counts the items of all pages."""

    items: list[Item]
    total: int


@dataclass(frozen=True)
class _Paging:
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0
    limit: Annotated[int, Query(ge=1, le=500)] = 50

    def of(self, items: Sequence[Item]) -> Page[Item]:
        return Page(items=list(items[self.offset : self.offset + self.limit]), total=len(items))


Paging = Annotated[_Paging, Depends()]


def _attempt(
    request: Request,
    grant: Caller,
    given: Annotated[str | None, Header(alias="Idempotency-Key", max_length=200)] = None,
) -> Attempt | None:
    return Attempt(grant.name, given, f"{request.method} {request.scope['path']}") if given else None


TheAttempt = Annotated[Attempt | None, Depends(_attempt)]


async def result_of(future: Future[Item]) -> Item:
    """Waits without holding a thread."""
    await asyncio.wait([waited := asyncio.wrap_future(future)])
    if waited.cancelled():
        raise Cancelled
    return waited.result()


async def result_for(request: Request, future: Future[Item]) -> Item:
    """As `result_of`, but work that has not begun when the caller hangs up never begins."""

    async def cancel_on_hanging_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        future.cancel()

    watching = asyncio.create_task(cancel_on_hanging_up())
    try:
        return await result_of(future)
    finally:
        watching.cancel()


async def require_still_granted(request: Request, matter: Matter) -> None:
    """For a reply that took a while, in which the key or its matter may have been withdrawn."""
    if not (grant := await asyncio.to_thread(request.app.state.backend.grant_for, request.state.key)):
        raise HTTPException(401, "the key has been revoked", {"WWW-Authenticate": "Bearer"})
    if not grant.covers(matter.name):
        raise NotFound("there is no such matter")
