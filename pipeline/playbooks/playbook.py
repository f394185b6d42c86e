"""A playbook, from a shipped name or a file."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_bytes, read_text
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.items import Item, nearest, title_key
from pincite.pipeline.playbooks.question_list import LIST_SUFFIXES, read_question_list

if TYPE_CHECKING:
    from pincite.pipeline.playbooks.scorers import Scorers

SHIPPED_FOLDER = yaml_file.SHIPPED_FOLDER
SHIPPED = ("commercial", "due-diligence", "key-terms", "nda")
COMMERCIAL_SCORERS = SHIPPED_FOLDER / "commercial.taught.npz"
MAX_BYTES = 2 * 2**20
ENOUGH_EXAMPLES = 3


@dataclass(frozen=True, eq=False)
class Playbook:
    """`text` is its YAML. `taught` is what `teach` learnt, and `taught_digest` tells one teaching from another.

    `files` are those that it was read from. With `builds_on`, its items start from the shipped scorers.
    """

    name: str
    items: tuple[Item, ...]
    text: str
    taught: "Scorers | None" = None
    taught_digest: str = ""
    files: tuple[Path, ...] = ()
    builds_on: str | None = None

    @classmethod
    def load(cls, source: "str | Path | Playbook", with_scorers: bool = True) -> "Playbook":
        """A YAML file, a list of questions in CSV, XLSX or text, or the name of a shipped one."""
        if isinstance(source, Playbook):
            return source
        path = Path(source)
        if not path.is_file() and str(source).casefold() in SHIPPED:
            path = SHIPPED_FOLDER / f"{str(source).casefold()}.yaml"
        if not path.exists():
            raise PinciteError(f"there is no playbook {source}; name a file, or one of {', '.join(SHIPPED)}")
        if path.suffix.lower() in LIST_SUFFIXES:
            items = read_question_list(path)
            return cls(path.stem, items, yaml_file.dump(path.stem, items), files=(path,))
        text = read_text(path, MAX_BYTES)
        contents = yaml_file.parse(text, str(source))
        untaught = cls(contents.name or path.stem, contents.items, text, files=(path,), builds_on=contents.builds_on)
        if not (contents.taught and with_scorers):
            return untaught
        from pincite.pipeline.playbooks.scorers import load

        scorers_path = path.parent / contents.taught
        taught = load(scorers_path)
        digest = hashlib.sha256(read_bytes(scorers_path)).hexdigest()
        digest = digest if taught.by_item else ""  # Teaching that changed no item changes no cell.
        return replace(untaught, taught=taught, taught_digest=digest, files=(path, scorers_path))

    def find(self, title: str) -> Item | None:
        return self._by_key.get(title_key(title))

    def item(self, title: str) -> Item:
        if found := self.find(title):
            return found
        raise PinciteError(f'the playbook "{self.name}" has no item titled "{title}"; {nearest(title, self.items)}')

    def scorers_for(self, item: Item) -> "Scorers | None":
        """Those taught, unless the item's answers have changed since; else the shipped ones, or the examples'."""
        scorer = self.taught.by_item.get(item.key) if self.taught else None
        if scorer and set(scorer.weights) <= set(item.labels):
            return self.taught
        if self.inherited and (scorer := self.inherited.by_item.get(item.key)):
            return self.inherited if scorer.examples == item.examples_digest else self._adjusted
        return self._from_examples if item.examples else None

    def is_scored(self, item: Item) -> bool:
        """Whether a scorer alone finds it. With few examples, it only gives a second opinion."""
        scorers = self.scorers_for(item)
        if not (scorers and (scorer := scorers.by_item.get(item.key))):
            return False
        knows_each_choice = all(choice in scorer.weights for choice in item.choices)
        return knows_each_choice and bool(scorers.documents or sum(map(len, item.examples.values())) >= ENOUGH_EXAMPLES)

    @cached_property
    def inherited(self) -> "Scorers | None":
        """The shipped scorers, under the keys of the items that have their titles or are `like` them."""
        if not self.builds_on:
            return None
        shipped, by_item = _shipped_scorers(), {}
        for item in self.items:
            if len(item.labels) == 1 and (scorer := shipped.by_item.get(title_key(item.like or item.title))):
                written = item.examples or item.counter_examples
                by_item[item.key] = scorer if written else replace(scorer, examples=item.examples_digest)
        return replace(shipped, by_item=by_item) if by_item else None

    @cached_property
    def digest(self) -> str:
        """Of all that bears on an answer. Rules do not: they are applied afterwards."""
        said = "".join(item.model_dump_json(include={"examples", "counter_examples"}) for item in self.items)
        return hashlib.sha256((said + self.taught_digest + (self.builds_on or "")).encode()).hexdigest()

    @cached_property
    def _by_key(self) -> dict[str, Item]:
        return {item.key: item for item in self.items}

    @cached_property
    def _from_examples(self) -> "Scorers":
        from pincite.pipeline.playbooks.fitting import learn

        return learn(self.items, [])

    @cached_property
    def _adjusted(self) -> "Scorers":
        """The shipped scorers, refitted to the examples that were written since."""
        from pincite.pipeline.playbooks.fitting import learn

        return replace(learn(self.items, [], self.inherited), documents=_shipped_scorers().documents)


@cache
def commercial() -> Playbook:
    """The shipped one, whatever files lie in the working folder."""
    return Playbook.load(SHIPPED_FOLDER / "commercial.yaml")


@cache
def _shipped_scorers() -> "Scorers":
    from pincite.pipeline.playbooks.scorers import load

    return load(COMMERCIAL_SCORERS)
