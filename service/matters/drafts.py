"""A playbook as it is being edited, and what saving it would do to the decisions that were made under it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pydantic import ValidationError

from pincite.pipeline import Decision, Library, PinciteError, Playbook
from pincite.pipeline.engine import Engine
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.yaml_editing import with_items
from pincite.pipeline.review.decisions import history
from pincite.pipeline.review.item_history import ItemHistory
from pincite.pipeline.review.reviewer import documents_of

Outcome = Literal["follow", "to_confirm", "stale", "hidden"]
# What the page's form calls the file's keys.
_PARTS = {"fields": "terms", "counter_examples": "clauses that look alike", "type": "type of answer"}
_LABELS = {
    "at_least": "“At least”",
    "at_most": "“At most”",
    "one_of": "“Allowed answers”",
    "none_of": "“Barred answers”",
    "only_if": "“Whose clause counts”",
    'the field "who"': "the term “who”",
}
_KEY = re.compile("|".join(_LABELS))


@dataclass(frozen=True)
class Effect:
    """What becomes of the decisions on one item, in those documents."""

    item: str
    outcome: Outcome
    documents: tuple[str, ...]


def items_from(given: Sequence[Mapping[str, Any]]) -> list[Item]:
    """From a form, which has no lines for a mistake to be on."""
    items: dict[str, Item] = {}
    for number, fields in enumerate(given, 1):
        try:
            item = Item.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            problem = "it is empty" if first["type"] == "string_too_short" else first["msg"]
            where = (
                f"item {number}, {_PARTS.get(str(first['loc'][0]), first['loc'][0])}"
                if first["loc"]
                else f"item {number}"
            )
            problem = _KEY.sub(lambda key: _LABELS[key[0]], problem.removeprefix("Value error, "))
            raise PinciteError(f"{where}: {problem}") from None
        if items.setdefault(item.key, item) is not item:
            raise PinciteError(f'item {number}: the title "{item.title}" is given to an earlier item too')
    if not items:
        raise PinciteError("a playbook needs at least one item")
    return list(items.values())


def rewritten(text: str | None, title: str | None, items: Sequence[Item]) -> str:
    """With that title and those items. Its other keys and comments stay, or all of it if nothing changed."""
    if not text:
        return yaml_file.dump(title or "Untitled", items)
    contents = yaml_file.parse(text, "the playbook")
    if (title or contents.name, tuple(items)) == (contents.name, contents.items):
        return text
    return with_items(text, title or contents.name or "Untitled", items)


def effects_of(library: Library, present: Playbook, items: Sequence[Item]) -> list[Effect]:
    affected: defaultdict[tuple[str, Outcome], dict[str, None]] = defaultdict(dict)
    with library.in_engine() as engine:
        after = ItemHistory.of(replace(present, items=tuple(items)), engine.store)
        for decision, item in placed_decisions(engine, present):
            if decision.in_force and (outcome := _outcome(engine, decision, item, after.item_for(decision))):
                affected[item.title, outcome][decision.document] = None
    return [Effect(title, outcome, tuple(documents)) for (title, outcome), documents in affected.items()]


def placed_decisions(
    engine: Engine, playbook: Playbook, document: str | None = None
) -> Iterator[tuple[Decision, Item]]:
    """Oldest first, each with the item that it now belongs to."""
    item_history = ItemHistory.of(playbook, engine.store)
    return ((each, item) for each in history(engine.store.decisions(document)) if (item := item_history.item_for(each)))


def _outcome(engine: Engine, decision: Decision, old: Item, new: Item | None) -> Outcome | None:
    if new is None:
        return "hidden"
    documents = documents_of(tuple(filter(None, map(engine.store.named, decision.versions))), engine)
    before, after = (decision.as_it_stands(documents, item) for item in (old, new))
    if before.is_shown and not after.is_shown:
        return "stale"
    if after.to_confirm and not before.to_confirm:
        return "to_confirm"
    return "follow" if old.key != new.key else None
