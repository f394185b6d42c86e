"""Routes outside any matter: health, metrics, and the matters themselves."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Path, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest
from pydantic import BaseModel

from pincite.service.api.context import (
    Administered,
    Caller,
    Page,
    Paging,
    TheAttempt,
    TheBackend,
    TheJobs,
    require,
    result_for,
)
from pincite.service.matters.keys import Role
from pincite.service.matters.matter import NAME

public, keyed = APIRouter(tags=["service"]), APIRouter(tags=["service"])


class Healthy(BaseModel):
    status: Literal["ok"] = "ok"


class Identity(BaseModel):
    """`name` is that of the `key`, or null for the key that the service made at its first start."""

    key: str
    name: str | None
    role: Role
    matters: list[str]


class MatterName(BaseModel):
    name: str


class RemovedMatter(BaseModel):
    name: str
    decisions: int


class Cancelling(BaseModel):
    """A request that has not `arrived` is refused when it does."""

    arrived: bool


@public.get("/health")
async def health() -> Healthy:
    return Healthy()


@public.get("/ready")
async def ready(backend: TheBackend) -> Healthy:
    """503 until every model is loaded, and while a worker is stuck."""
    if why := backend.unready():
        raise HTTPException(503, why, {"Retry-After": "5"})
    return Healthy()


@keyed.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request, grant: Caller) -> bytes:
    require(grant, "admin")
    return generate_latest(request.app.state.metrics.registry)


@keyed.get("/api/me")
async def identity(grant: Caller) -> Identity:
    return Identity(key=grant.name, name=grant.person, role=grant.role, matters=list(grant.matters))


@keyed.get("/api/matters")
def list_matters(backend: TheBackend, grant: Caller, paging: Paging) -> Page[MatterName]:
    return paging.of([MatterName(name=name) for name in backend.matter_names() if grant.covers(name)])


@keyed.put("/api/matters/{matter}")
def create_matter(matter: Annotated[str, Path(pattern=NAME)], backend: TheBackend, grant: Caller) -> MatterName:
    """A name that is taken is refused."""
    require(grant, "admin")
    return MatterName(name=backend.matter(matter, create=True).name)


@keyed.delete("/api/matters/{matter}")
async def delete_matter(
    request: Request, matter: Administered, backend: TheBackend, jobs: TheJobs, attempt: TheAttempt, force: bool = False
) -> RemovedMatter:
    """With its documents, playbooks, jobs and grants. If it has decisions, it takes `force` to delete them too."""
    if await asyncio.to_thread(jobs.is_teaching, matter):
        raise HTTPException(409, "a playbook is being taught there; do it when that has ended")
    removing = backend.attempts.submit(attempt, lambda: backend.remove_matter(matter.name, force))
    return RemovedMatter(name=matter.name, decisions=await result_for(request, removing))


@keyed.post("/api/attempts/{name}/cancel")
def cancel_attempt(name: str, backend: TheBackend, grant: Caller) -> Cancelling:
    """Cancel your upload or deletion that bears this Idempotency-Key. Its own reply says how far it came."""
    return Cancelling(arrived=backend.attempts.cancel(grant.name, name[:200]))
