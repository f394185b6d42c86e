"""Keys. An admin sees and hands out only those that reach no further than their own."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query
from pydantic import BaseModel, Field

from pincite.pipeline import PinciteError
from pincite.service.api.context import Caller, Page, Paging, TheBackend, require
from pincite.service.matters.job_requests import Strict, Text
from pincite.service.matters.keys import Grant, Role
from pincite.service.matters.matter import Conflict, NotFound

router = APIRouter(tags=["keys"])


class SeenAccess(Strict):
    role: Role
    matters: list[Text] = Field(max_length=1_000)


class Access(Strict):
    """`matters` may be ["*"], for all that there are or will be."""

    role: Role = "reviewer"
    matters: list[Text] = Field(min_length=1, max_length=1_000)


class ChangedAccess(Access):
    """Give the access that it `replaces`, and another admin's change is never overwritten."""

    replaces: SeenAccess | None = None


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


def _managed(
    admin: Admin,
    backend: TheBackend,
    key: Annotated[str, Path(description="The key's name.")],
    name: Annotated[str, Query(description='In its place, since a path cannot hold a name such as "..".')] = "",
) -> str:
    key = key or name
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
    backend.registry.require(body.matters, admin)
    return MadeKey(name=body.name.strip(), key=backend.keys.add(body.name.strip(), body.role, body.matters))


@router.put("/api/keys/{key:path}")
def change_key(admin: Admin, backend: TheBackend, name: ManagedKey, body: ChangedAccess) -> Grant:
    backend.registry.require(body.matters, admin)
    with backend.database.transaction():
        if (seen := body.replaces) and Grant(name, seen.role, tuple(seen.matters)) not in backend.keys.grants():
            raise Conflict("this key has been changed meanwhile")
        backend.keys.change(name, body.role, body.matters)
    return Grant(name, body.role, tuple(body.matters))


@router.delete("/api/keys/{key:path}", status_code=204)
def revoke_key(backend: TheBackend, name: ManagedKey) -> None:
    backend.keys.revoke(name)
