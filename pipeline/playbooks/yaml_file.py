"""The playbook's YAML. Every value is read as text, so "No" and "1.10" stay as they were typed."""

import difflib
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.items import FOUND, Item, Rule, Text, nearest, title_key

SHIPPED_FOLDER = Path(__file__).parent / "shipped"
MAX_ITEMS = 500
_DEEPEST = 8
_Path = tuple[str | int, ...]


class Contents(BaseModel):
    """`taught` names the file of scorers, which lies beside the playbook."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Text | None = None
    description: str = ""
    builds_on: Literal["commercial"] | None = None
    taught: Text | None = Field(None, pattern=r"^[^/\\]+$")
    items: tuple[Item, ...] = Field(min_length=1, max_length=MAX_ITEMS)


_KEYS = [*Contents.model_fields, *Item.model_fields, *Rule.model_fields]


def parse(text: str, source: str) -> Contents:
    lines: dict[_Path, int] = {}
    try:
        _refuse_excess(text)
        root = yaml.compose(text, yaml.BaseLoader)
        if not isinstance(root, yaml.MappingNode | yaml.SequenceNode):
            raise PinciteError(f'{source}, line 1: a playbook has "items:", with a list below it')
        given = _plain(root, () if isinstance(root, yaml.MappingNode) else ("items",), lines)
        contents = Contents.model_validate(given if isinstance(given, dict) else {"items": given})
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in (error.context or "") else error.problem_mark
        colon = '; text with ": " in it needs quotation marks' if "mapping values" in (error.problem or "") else ""
        problem = "indent with spaces, not tabs" if "'\\t'" in (error.problem or "") else error.problem
        raise PinciteError(f"{source}, line {mark.line + 1 if mark else 1}: {problem}{colon}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise PinciteError(f"{source}, line {line}: it holds a control character") from None
    except ValidationError as error:
        raise PinciteError(f"{source}, {_first_mistake(error, lines)}") from None
    seen: dict[str, int] = {}
    for index, item in enumerate(contents.items):
        if (first := seen.setdefault(item.key, index)) != index:
            line, earlier = lines["items", index], lines["items", first]
            raise PinciteError(f'{source}, line {line}: the title "{item.title}" is also on line {earlier}')
        if item.like and (problem := _unlike(item, item.like, contents)):
            raise PinciteError(f"{source}, line {lines['items', index, 'like']}: like: {problem}")
    return contents


def _unlike(item: Item, like: str, contents: Contents) -> str | None:
    if not contents.builds_on:
        return 'it needs the line "builds_on: commercial" at the top of the playbook'
    if len(item.labels) > 1:
        return f"it finds a kind of clause, and does not go with the type {item.type}"
    shipped = _shipped_items(contents.builds_on)
    if title_key(like) not in {each.key for each in shipped}:
        return f'{contents.builds_on} has no item titled "{like}"; {nearest(like, shipped)}'
    return None


@cache
def _shipped_items(name: str) -> tuple[Item, ...]:
    return parse((SHIPPED_FOLDER / f"{name}.yaml").read_text("utf-8"), name).items


def dump(name: str, items: Sequence[Item], comment: str = "", builds_on: str | None = None) -> str:
    top = {"name": name, "builds_on": builds_on} if builds_on else {"name": name}
    entries = [*map(as_entry, items)]
    return comment + yaml.safe_dump({**top, "items": entries}, sort_keys=False, allow_unicode=True, width=116)


def as_entry(item: Item) -> dict[str, Any]:
    entry = item.model_dump(mode="json", exclude_defaults=True)
    if list(entry.get("examples", ())) == [FOUND] and entry.get("type") != "choice":
        entry["examples"] = entry["examples"][FOUND]
    return entry


def key_as_read(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.casefold())


def _refuse_excess(text: str) -> None:
    depth = 0
    event: Any
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > _DEEPEST or isinstance(event, yaml.AliasEvent):
            problem = (
                "it is nested too deeply" if depth > _DEEPEST else 'text that starts with "*" needs quotation marks'
            )
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)


def _plain(node: yaml.Node, path: _Path, lines: dict[_Path, int]) -> Any:
    lines.setdefault(path, node.start_mark.line + 1)
    if isinstance(node, yaml.SequenceNode):
        return [_plain(child, (*path, index), lines) for index, child in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping = {}
    for key, value in node.value:
        as_typed = path[-1:] in (("examples",), ("fields",))
        name = str(key.value) if as_typed else key_as_read(str(key.value))
        if (*path, name) in lines:
            raise yaml.MarkedYAMLError(problem=f'"{key.value}" is given twice', problem_mark=key.start_mark)
        lines[*path, name] = key.start_mark.line + 1
        if value.value != "":
            mapping[name] = _plain(value, (*path, name), lines)
    return mapping


def _first_mistake(error: ValidationError, lines: dict[_Path, int]) -> str:
    # A misspelt key is also a missing one, and the misspelling says more.
    mistake = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path, kind = mistake["loc"], mistake["type"]
    if "examples" in path and path[:4] not in lines:
        path = path[:3] + path[4:]  # A plain list of examples has no label in the file.
    line = next((lines[path[:end]] for end in range(len(path), -1, -1) if path[:end] in lines), 1)
    key = next((part for part in reversed(path) if isinstance(part, str)), "items")
    if kind == "extra_forbidden":
        near = difflib.get_close_matches(key, _KEYS, 1)
        return f'line {line}: unknown key "{key}"' + (f'; did you mean "{near[0]}"?' if near else "")
    problem = {
        "missing": "it is missing",
        "string_type": 'it should be text; text with ": " in it needs quotation marks',
        "tuple_type": 'it should be a list, each entry on a line that starts with "- "',
        "dict_type": 'each line below it should have a name and a question, as in "notice: How much notice is due?"',
        "model_type": 'each should have a "title:" and a "question:"',
    }.get(kind, mistake["msg"].removeprefix("Value error, "))
    return f"line {line}: {key}: {problem}"
