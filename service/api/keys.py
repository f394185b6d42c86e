"""Keys. An admin sees and hands out only those that reach no further than their own."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, Field

from pincite.pipeline import PinciteError
from pincite.service.api.context import Caller, Page, Paging, TheOffice, require
from pincite.service.office.keys import EVERY_MATTER, Grant, Role
from pincite.service.office.matters import Missing
from pincite.service.office.orders import Strict, Text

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


def _managed(admin: Admin, office: TheOffice, key: Annotated[str, Path(description="The key's name.")]) -> str:
    if not any(each.name == key and admin.includes(each.matters) for each in office.keys.grants()):
        raise Missing("there is no such key")
    if key == admin.name:
        raise PinciteError("you cannot change or revoke your own key; another admin can")
    return key


ManagedKey = Annotated[str, Depends(_managed)]


@router.get("/api/keys")
def list_keys(admin: Admin, office: TheOffice, paging: Paging) -> Page[Grant]:
    return paging.of([each for each in office.keys.grants() if admin.includes(each.matters)])


@router.post("/api/keys", status_code=201)
def create_key(admin: Admin, office: TheOffice, body: NewKey) -> MadeKey:
    if admin.name is None and (body.role != "admin" or EVERY_MATTER not in body.matters):
        raise PinciteError("the first key closes the service to all others, so make it an admin's, for every matter")
    office.register.require(body.matters, admin)
    return MadeKey(name=body.name.strip(), key=office.keys.add(body.name.strip(), body.role, body.matters))


@router.put("/api/keys/{key:path}")
def change_key(admin: Admin, office: TheOffice, name: ManagedKey, body: Access) -> Grant:
    office.register.require(body.matters, admin)
    office.keys.change(name, body.role, body.matters)
    return Grant(name, body.role, tuple(body.matters))


@router.delete("/api/keys/{key:path}", status_code=204)
def revoke_key(office: TheOffice, name: ManagedKey) -> None:
    office.keys.revoke(name)
