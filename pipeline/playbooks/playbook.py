"""A playbook, from a shipped name or a file."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_bytes, read_text
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.question_list import LIST_SUFFIXES, read_question_list

if TYPE_CHECKING:
    from pincite.pipeline.playbooks.lessons import Lessons

SHIPPED_FOLDER = Path(__file__).parent / "shipped"
SHIPPED = ("commercial", "nda")
MOST_BYTES = 2 * 2**20


@dataclass(frozen=True, eq=False)
class Playbook:
    """`text` is its YAML. `taught` is what `teach` learnt, and `taught_digest` tells one teaching from another.

    `files` are those that it was read from.
    """

    name: str
    items: tuple[Item, ...]
    text: str
    taught: "Lessons | None" = None
    taught_digest: str = ""
    files: tuple[Path, ...] = ()

    @classmethod
    def load(cls, source: "str | Path | Playbook", with_lessons: bool = True) -> "Playbook":
        """A YAML file, a list of questions in CSV, XLSX or text, or the name `commercial` or `nda`."""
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
        text = read_text(path, MOST_BYTES)
        contents = yaml_file.parse(text, str(source))
        if not (contents.taught and with_lessons):
            return cls(contents.name or path.stem, contents.items, text, files=(path,))
        from pincite.pipeline.playbooks.lessons import load

        lessons_file = path.parent / contents.taught
        taught, digest = load(lessons_file), hashlib.sha256(read_bytes(lessons_file)).hexdigest()
        digest = digest if taught.by_item else ""  # Teaching that changed no item changes no cell.
        return cls(contents.name or path.stem, contents.items, text, taught, digest, (path, lessons_file))

    def find(self, title: str) -> Item | None:
        return self._by_key.get(title_key(title))

    def item(self, title: str) -> Item:
        if found := self.find(title):
            return found
        raise PinciteError(f'the playbook "{self.name}" has no item titled "{title}"')

    def lessons_for(self, item: Item) -> "Lessons | None":
        """Those taught, unless the item's answers have changed since; else what the written examples teach."""
        lesson = self.taught.by_item.get(item.key) if self.taught else None
        if lesson and set(lesson.weights) <= set(item.labels):
            return self.taught
        return self._from_examples if item.examples else None

    @cached_property
    def digest(self) -> str:
        """Of all that bears on an answer. Rules do not: they are applied afterwards."""
        said = "".join(item.model_dump_json(include={"examples", "counter_examples"}) for item in self.items)
        return hashlib.sha256((said + self.taught_digest).encode()).hexdigest()

    @cached_property
    def _by_key(self) -> dict[str, Item]:
        return {item.key: item for item in self.items}

    @cached_property
    def _from_examples(self) -> "Lessons":
        from pincite.pipeline.playbooks.learning import learn

        return learn(self.items, [])
