"""Keys. An admin sees and hands out only those that reach no further than their own."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, Field

from pincite.pipeline import PinciteError
from pincite.service.api.context import Caller, Page, Paging, TheBackend, require
from pincite.service.matters.job_requests import Strict, Text
from pincite.service.matters.keys import EVERY_MATTER, Grant, Role
from pincite.service.matters.matter import NotFound

router = APIRouter(tags=["keys"])


class Access(Strict):
    """`matters` may be ["*"], for all that there are or will be."""

    role: Role = "reviewer"
    matters: list[Text] = Field(min_length=1, max_length=1_000)


class NewKey(Access):
    name: Text


class MadeKey(BaseModel):
    """The key cannot be had again."""

    name: str
    key: str


def _admin(grant: Caller) -> Grant:
    require(grant, "admin")
    return grant


Admin = Annotated[Grant, Depends(_admin)]


def _managed(admin: Admin, backend: TheBackend, key: Annotated[str, Path(description="The key's name.")]) -> str:
    if not any(each.name == key and admin.includes(each.matters) for each in backend.keys.grants()):
        raise NotFound("there is no such key")
    if key == admin.name:
        raise PinciteError("you cannot change or revoke your own key; another admin can")
    return key


ManagedKey = Annotated[str, Depends(_managed)]


@router.get("/api/keys")
def list_keys(admin: Admin, backend: TheBackend, paging: Paging) -> Page[Grant]:
    return paging.of([each for each in backend.keys.grants() if admin.includes(each.matters)])


@router.post("/api/keys", status_code=201)
def create_key(admin: Admin, backend: TheBackend, body: NewKey) -> MadeKey:
    if admin.name is None and (body.role != "admin" or EVERY_MATTER not in body.matters):
        raise PinciteError("the first key closes the service to all others, so make it an admin's, for every matter")
    backend.registry.require(body.matters, admin)
    return MadeKey(name=body.name.strip(), key=backend.keys.add(body.name.strip(), body.role, body.matters))


@router.put("/api/keys/{key:path}")
def change_key(admin: Admin, backend: TheBackend, name: ManagedKey, body: Access) -> Grant:
    backend.registry.require(body.matters, admin)
    backend.keys.change(name, body.role, body.matters)
    return Grant(name, body.role, tuple(body.matters))


@router.delete("/api/keys/{key:path}", status_code=204)
def revoke_key(backend: TheBackend, name: ManagedKey) -> None:
    backend.keys.revoke(name)
