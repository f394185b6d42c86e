"""Change a playbook's YAML, and keep its author's comments, order and quotation marks."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.emitter import RoundTripEmitter
from ruamel.yaml.error import CommentMark
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import FoldedScalarString, LiteralScalarString
from ruamel.yaml.tokens import CommentToken

from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.yaml_file import as_entry, key_as_read, parse

_ABOVE = 1  # Of the four places where ruamel keeps an entry's comments.
_Node = Any


class _AllText(VersionedResolver):
    """As in `parse`, "No" and "1.10" are text."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        return super().resolve(kind, value, (False, False))


class _Readable(RoundTripEmitter):
    """Between braces or brackets, the parser of `parse` takes a question mark only in quotes."""

    def analyze_scalar(self, scalar: Any) -> Any:
        analysis = super().analyze_scalar(scalar)
        analysis.allow_flow_plain &= "?" not in scalar
        return analysis


def with_taught(text: str, file_name: str) -> str:
    """The playbook, naming that file of scorers."""
    root = _load(text)
    _put_first(root, "taught", file_name)
    return _dump(root, text)


def without_taught(text: str) -> str:
    root = _load(text)
    key = _spelling(root, "taught")
    comments, position = _above(root, key), list(root).index(key)
    del root[key]
    _above(root, list(root)[min(position, len(root) - 1)])[:0] = comments
    return _dump(root, text)


def with_items(text: str, name: str | None, items: Sequence[Item]) -> str:
    """An item that keeps its title or its question keeps its comments, wherever it has moved."""
    contents, root = parse(text, "the playbook"), _load(text)
    if name and name != contents.name:
        _put_first(root, "name", name)
    nodes, left = root[_spelling(root, "items")], dict(enumerate(contents.items))
    origins: dict[int, int] = {}
    for said in (lambda item: item.key, lambda item: title_key(item.question)):
        places = {said(old): place for place, old in left.items()}
        for index, item in enumerate(items):
            if index not in origins and (place := places.pop(said(item), None)) is not None:
                origins[index] = place
                del left[place]
    for index, place in origins.items():
        _update(nodes[place], as_entry(contents.items[place]), as_entry(items[index]))
    _rearrange(nodes, [_as_text(as_entry(item)) for item in items], origins)
    return _dump(root, text)


def _put_first(root: CommentedMap, name: str, value: str) -> None:
    root.insert(list(root).index(key) if (key := _spelling(root, name)) in root else 0, key, value)


def _spelling(node: CommentedMap, name: str) -> str:
    return next((key for key in node if key_as_read(key) == key_as_read(name)), name)


def _update(node: CommentedMap, old: dict[str, Any], new: dict[str, Any]) -> None:
    """Only what differs is touched."""
    for name in old.keys() - new.keys():
        node.pop(_spelling(node, name), None)
    for name, value in new.items():
        if old.get(name) == value:
            continue
        key = _spelling(node, name)
        present = node.get(key)
        if isinstance(present, dict) and isinstance(value, dict) and isinstance(old.get(name), dict):
            _update(node[key], old[name], value)
        elif isinstance(present, list) and isinstance(value, list):
            places = {said.strip(): place for place, said in enumerate(present)}
            _rearrange(node[key], value, {i: places.pop(said) for i, said in enumerate(value) if said in places})
        else:
            node[key] = _as_text(value)


def _rearrange(nodes: CommentedSeq, values: Sequence[Any], origins: dict[int, int]) -> None:
    """`origins` says which of the values are among the nodes already, and where."""
    kept = [nodes[origins[index]] if index in origins else value for index, value in enumerate(values)]
    comments = {index: nodes.ca.items[place] for index, place in origins.items() if place in nodes.ca.items}
    nodes.ca.items.clear()
    nodes.clear()
    nodes.extend(kept)
    nodes.ca.items.update(comments)


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(each) for key, each in value.items()}
    return str(value).lower() if isinstance(value, bool) else value


def _yaml() -> YAML:
    yaml = YAML()
    yaml.Resolver, yaml.preserve_quotes, yaml.width = _AllText, True, 2**20
    yaml.Emitter = _Readable
    return yaml


def _load(text: str) -> CommentedMap:
    root = _yaml().load(text.replace("\r\n", "\n"))
    if isinstance(root, CommentedSeq):
        opening, root.ca.comment = root.ca.comment, None
        root = CommentedMap(items=root)
        root.ca.comment = opening
    _hang_comments_on_what_follows(root)
    return root  # type: ignore[no-any-return]


def _dump(root: CommentedMap, original: str) -> str:
    yaml, items = _yaml(), root[_spelling(root, "items")]
    offset = min(max(items.lc.col - (root.lc.col or 0), 0), 8)
    yaml.indent(mapping=2, sequence=offset + 2, offset=offset)
    yaml.dump(root, text := io.StringIO())
    return text.getvalue().replace("\n", "\r\n") if "\r\n" in original else text.getvalue()


def _hang_comments_on_what_follows(root: CommentedMap) -> None:
    """ruamel gives a comment's lines to the value before them. People write them about what comes next."""
    waiting: list[CommentToken] = []
    for node, key in _entries(root):
        _above(node, key)[:0], waiting = waiting, []
        value, comments = node[key], node.ca.items[key]
        after = comments[2 if isinstance(node, dict) else 0]
        if _is_block(value) and value.ca.comment and value.ca.comment[_ABOVE]:
            waiting, value.ca.comment[_ABOVE] = value.ca.comment[_ABOVE], None
            comments[3] = None
        if not after:
            continue
        beside, _, below = after.value.partition("\n")
        if isinstance(value, FoldedScalarString | LiteralScalarString):
            beside, below = "", " " * after.column + after.value
        waiting = [*map(_comment, below.splitlines()), *waiting]
        after.value = f"{beside}\n"
        if not beside:
            comments[2 if isinstance(node, dict) else 0] = None
            if hasattr(value, "ca") and value.ca.comment:
                value.ca.comment[0] = None
    if waiting:
        root.ca.comment = root.ca.comment or [None, []]
        root.ca.end.extend(waiting)


def _entries(node: _Node) -> Iterator[tuple[_Node, Any]]:
    """In the order of the file."""
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if _is_block(node[key]):
            yield from _entries(node[key])


def _is_block(value: _Node) -> bool:
    return isinstance(value, CommentedMap | CommentedSeq) and not value.fa.flow_style()


def _above(node: _Node, key: Any) -> list[CommentToken]:
    comments = node.ca.items.setdefault(key, [None] * 4)
    comments[_ABOVE] = comments[_ABOVE] or []
    return comments[_ABOVE]  # type: ignore[no-any-return]


def _comment(line: str) -> CommentToken:
    said = line.lstrip()
    return CommentToken(f"{said}\n", CommentMark(len(line) - len(said) if said else 0))
