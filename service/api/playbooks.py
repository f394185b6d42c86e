"""Playbooks: making, editing, copying and deleting them, undoing their teaching, and a row's history under one."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, Field

from pincite.pipeline import Decision
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.playbook import MAX_BYTES, SHIPPED
from pincite.pipeline.playbooks.question_list import pasted_questions
from pincite.pipeline.playbooks.values import Kind
from pincite.pipeline.review.item_history import ItemHistory
from pincite.service.api.context import Administered, DocumentName, Page, Paging, Readable, Reviewable, TheJobs
from pincite.service.matters.drafts import Effect, effects_of, items_from, placed_decisions, rewritten
from pincite.service.matters.job_requests import Name, Strict, Text

router = APIRouter(tags=["playbooks"])
Yaml = Annotated[str, Field(max_length=MAX_BYTES // 4)]


class PlaybookName(BaseModel):
    """`name` stands in addresses, and `title` is what people call it."""

    name: str
    title: str


class PlaybookDetail(PlaybookName):
    """`taught_on` counts documents. `warnings` name the decisions that none of its items shows any more.

    One that is `shipped` and also the matter's `own` has been edited or taught here.
    """

    shipped: bool
    own: bool
    taught_on: int
    can_undo_teaching: bool
    items: list[Item]
    yaml: str
    warnings: list[str]


class PlaybookText(Strict):
    """Give the text that it `replaces`, or null for a new playbook, and another's edit is never overwritten."""

    yaml: Yaml
    replaces: str | None = None


class NewPlaybook(Strict):
    """A copy keeps what its original was taught."""

    yaml: Yaml
    copy_of: Name | None = None


class Edit(Strict):
    """`title` and `items` replace those in `yaml`, and `questions`, one on each line, are added.

    `playbook` is the one that it would be saved over.
    """

    yaml: Yaml | None = None
    title: Text | None = None
    items: list[dict[str, Any]] | None = Field(None, max_length=yaml_file.MAX_ITEMS)
    questions: Yaml | None = None
    playbook: Name | None = None


class NewItem(Strict):
    """Without a `title` the question is its title. Without a `type` it is text, or yes or no."""

    question: Text
    title: Text | None = None
    type: Kind | None = None


class Draft(BaseModel):
    title: str | None
    items: list[Item]
    yaml: str
    effects: list[Effect]


class PlacedDecision(BaseModel):
    """`item` is the present title of the item that it was made on."""

    item: str
    decision: Decision


def _not_while_teaching(matter: Reviewable, jobs: TheJobs) -> None:
    if jobs.is_teaching(matter):
        raise HTTPException(409, "a playbook is being taught, which could undo this; do it when that has ended")


_UNLESS_TEACHING = [Depends(_not_while_teaching)]


@router.get("/playbooks")
def list_playbooks(matter: Readable, paging: Paging) -> Page[PlaybookName]:
    return paging.of([PlaybookName(name=name, title=matter.playbook_title(name)) for name in matter.playbook_names()])


@router.get("/playbooks/{playbook}")
def get_playbook(matter: Readable, playbook: str) -> PlaybookDetail:
    found = matter.playbook(playbook)
    with matter.library().in_store() as store:
        warnings = ItemHistory.of(found, store).unplaced(store)
    return PlaybookDetail(
        name=playbook,
        title=matter.playbook_title(playbook),
        shipped=playbook in SHIPPED,
        own=matter.playbook_path(playbook).exists(),
        taught_on=found.taught.documents if found.taught else 0,
        can_undo_teaching=matter.scorers_path(playbook).exists(),
        items=list(found.items),
        yaml=found.text,
        warnings=warnings,
    )


@router.post("/playbooks", status_code=201)
def create_playbook(matter: Reviewable, body: NewPlaybook) -> PlaybookDetail:
    """Its title is the `name:` in the YAML, which may be any words. Its name is made from that."""
    return get_playbook(matter, matter.add_playbook(body.yaml, body.copy_of))


@router.put("/playbooks/{playbook}", dependencies=_UNLESS_TEACHING)
def put_playbook(matter: Reviewable, playbook: str, body: PlaybookText) -> PlaybookDetail:
    with matter.editing:
        if body.replaces is not None and body.replaces != matter.playbook(playbook).text:
            raise HTTPException(409, "it has changed meanwhile; open it again")
        if body.replaces is None and "replaces" in body.model_fields_set and playbook in matter.playbook_names():
            raise HTTPException(409, "that name is taken")
        matter.save_playbook(playbook, body.yaml)
    return get_playbook(matter, playbook)


@router.delete("/playbooks/{playbook}", status_code=204, dependencies=_UNLESS_TEACHING)
def delete_playbook(matter: Administered, playbook: str) -> None:
    """With what it was taught. A shipped playbook of that name then applies again."""
    matter.remove_playbook(playbook)


@router.post("/playbooks/{playbook}/undo-teaching", dependencies=_UNLESS_TEACHING)
def undo_teaching(matter: Reviewable, playbook: str) -> PlaybookDetail:
    """Back to what it knew before its last teaching. A second undo leaves it untaught."""
    matter.undo_teaching(playbook)
    return get_playbook(matter, playbook)


@router.post("/playbooks/{playbook}/items", status_code=201, dependencies=_UNLESS_TEACHING)
def add_item(matter: Reviewable, playbook: str, body: NewItem) -> Item:
    """Add a column to its review. If it has that question already, that item is returned."""
    (typed_in,) = pasted_questions(" ".join(body.question.split()))
    with matter.editing:
        present = matter.playbook(playbook)
        if same := next((i for i in present.items if title_key(i.question) == title_key(typed_in.question)), None):
            return same
        new = typed_in.model_dump() | body.model_dump(exclude={"question"}, exclude_none=True)
        items = items_from([*(item.model_dump() for item in present.items), new])
        matter.save_playbook(playbook, rewritten(present.text, None, items))
    return items[-1]


@router.post("/drafts")
def draft_playbook(matter: Reviewable, body: Edit) -> Draft:
    """Check an edit, turn a form into YAML or back, and tell which decisions it affects. Nothing is saved."""
    given = [*(body.items or ())]
    if body.items is None and body.yaml:
        given = [item.model_dump() for item in yaml_file.parse(body.yaml, "the playbook").items]
    if body.questions:
        given += [item.model_dump() for item in pasted_questions(body.questions)]
    text = rewritten(body.yaml, body.title, items := items_from(given))
    effects = effects_of(matter.library(), matter.playbook(body.playbook), items) if body.playbook else []
    return Draft(title=yaml_file.parse(text, "the playbook").name, items=items, yaml=text, effects=effects)


@router.get("/reviews/{playbook}/history/{name:path}")
def row_history(matter: Readable, playbook: str, name: DocumentName) -> list[PlacedDecision]:
    """Every decision on a document's row, oldest first, also those that were overruled or undone."""
    with matter.library().in_engine() as engine:
        placed = placed_decisions(engine, matter.playbook(playbook), name)
        return [PlacedDecision(item=item.title, decision=decision) for decision, item in placed]
