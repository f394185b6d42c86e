"""Which item a decision belongs to, as a playbook is edited.

Items have no ids. The library remembers every title and question that each has had, and an item stays the same one
while either of the two is kept.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from pydantic import TypeAdapter

from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.storage.store import Store

Wording = tuple[str, str]  # A title and a question, whatever their letter case and spacing.
Line = list[Wording]  # One item's, oldest first.
_LINES = TypeAdapter(list[Line])
_LIKENESSES: tuple[Callable[[Wording, Line], bool], ...] = (
    lambda now, line: now in line,
    lambda now, line: now[1] == line[-1][1],
    lambda now, line: now[0] == line[-1][0],
)


class ItemHistory:
    """`known` holds, by playbook, the lines that the library remembers."""

    def __init__(self, playbook: Playbook, known: Mapping[str, Sequence[Line]]) -> None:
        self._playbook, self._known = playbook, known.get(playbook.name)
        self._lines = _followed(self._known or (), [_wording(item.title, item.question) for item in playbook.items])
        self._present = list(zip(playbook.items, self._lines, strict=False))
        self._owners: dict[Wording, Item | None] = dict.fromkeys(each for line in self._lines for each in line)
        self._owners |= {each: item for item, line in self._present for each in line}
        self._in_any_playbook = {each for lines in known.values() for line in lines for each in line}

    @classmethod
    def of(cls, playbook: Playbook, store: Store) -> "ItemHistory":
        return cls(playbook, {name: _LINES.validate_json(lines) for name, lines in store.wordings().items()})

    def remember(self, store: Store) -> None:
        if self._lines != self._known:
            store.put_wordings(self._playbook.name, _LINES.dump_json(self._lines).decode())

    def item_for(self, decision: Decision) -> Item | None:
        """Another playbook's decision holds only for the same question, with the same type of answer."""
        item = self._worded_like(decision)
        foreign = decision.playbook not in (None, self._playbook.name)
        return None if item and foreign and decision.type != item.type else item

    def unplaced(self, store: Store) -> list[str]:
        """A warning for each item that was decided under this playbook, and is no longer in it."""
        decided = store.decided_items(self._playbook.name)
        return [
            f'The decisions on "{title}" are kept, but not shown: no item has its title or its question.'
            " Put back one of the two, and they follow it again."
            for title in dict.fromkeys(each[0] for each in decided if not self._owners.get(_wording(*each)))
        ]

    def _worded_like(self, decision: Decision) -> Item | None:
        title, question = wording = _wording(decision.item, decision.question)
        if wording in self._owners:
            return self._owners[wording]
        asking = [item for item, line in self._present if any(question == each[1] for each in line)]
        if len(asking) == 1:
            return asking[0]
        if decision.playbook or wording in self._in_any_playbook:
            return None
        # Made before decisions named their playbook, so it may be this one's.
        return next((item for item, line in self._present if any(title == each[0] for each in line)), None)


def _wording(title: str, question: str) -> Wording:
    return title_key(title), title_key(question)


def _followed(known: Iterable[Line], present: Sequence[Wording]) -> list[Line]:
    """A line for each present item, in their order, then those of the items that were taken out."""
    left, found = list(known), dict[Wording, Line]()
    for alike in _LIKENESSES:
        for wording in present:
            if wording not in found and (line := next((each for each in left if alike(wording, each)), None)):
                found[wording] = line
                left.remove(line)
    now = set(present)
    return [*([*(old for old in found.get(each, ()) if old not in now), each] for each in present), *left]
