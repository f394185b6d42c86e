"""What routes are handed: the caller's grant, the matter, and a page of a list."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, HTTPException, Path, Query, Request
from pydantic import BaseModel

from pincite.service.matters.backend import Backend
from pincite.service.matters.jobs import Jobs
from pincite.service.matters.keys import Grant, Role
from pincite.service.matters.matter import Matter, NotFound

Item = TypeVar("Item")


def _state(name: str) -> Any:
    async def held(request: Request) -> Any:
        return getattr(request.state if name == "grant" else request.app.state, name)

    return Depends(held)


TheBackend = Annotated[Backend, _state("backend")]
TheJobs = Annotated[Jobs, _state("jobs")]
Caller = Annotated[Grant, _state("grant")]
DocumentName = Annotated[str, Path(max_length=2_000)]


def require(grant: Grant, role: Role) -> None:
    if not grant.is_at_least(role):
        raise HTTPException(403, f"this needs a key with the role {role}")


def _matter_for(role: Role) -> Callable[..., Matter]:
    def opened(matter: Annotated[str, Path(examples=["default"])], grant: Caller, backend: TheBackend) -> Matter:
        if not grant.covers(matter):
            raise NotFound("there is no such matter")
        require(grant, role)
        return backend.matter(matter)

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


async def result_of(future: Future[Item]) -> Item:
    """Waits without holding a thread."""
    return await asyncio.wrap_future(future)
