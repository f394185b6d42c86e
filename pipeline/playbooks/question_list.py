"""A plain list of questions as a playbook: a spreadsheet, or text with one on each line."""

import re
from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_text
from pincite.pipeline.files.spreadsheets import SUFFIXES, Line, listed, read_table
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.values import Kind
from pincite.pipeline.playbooks.yaml_file import MAX_ITEMS

LIST_SUFFIXES = (*SUFFIXES, ".txt", ".text")
_COLUMNS = {"question": ("questions",), "title": ("item", "topic"), "type": (), "choices": ("options",), "rule": ()}
_BULLET = re.compile(r"^(?:[-*•]|\(?\d{1,3}[.)])\s+")


def read_question_list(path: Path) -> tuple[Item, ...]:
    is_table = path.suffix.lower() in SUFFIXES
    return _items(read_table(path, _COLUMNS, ["question"]) if is_table else _text_lines(read_text(path)), str(path))


def pasted_questions(text: str) -> tuple[Item, ...]:
    return _items(_text_lines(text), "the list")


def _items(lines: Sequence[Line], source: str) -> tuple[Item, ...]:
    if not 0 < len(lines) <= MAX_ITEMS:
        raise PinciteError(f"{source} holds {len(lines):,} questions; a playbook has from 1 to {MAX_ITEMS}")
    items: dict[str, Item] = {}
    for line in lines:
        try:
            item = _item(line)
            if items.setdefault(item.key, item) != item:
                raise PinciteError(f'the title "{item.title}" is given to two different questions')
        except PinciteError as error:
            raise PinciteError(f"{source}, {line.place}: {error}") from None
    return tuple(items.values())


def kind_of(question: Question) -> Kind:
    if question.looks_yes_or_no:
        return "yes/no"
    return "choice" if question.choices else "text"


def _text_lines(whole: str) -> list[Line]:
    said = [(number, _BULLET.sub("", text.strip())) for number, text in enumerate(whole.split("\n"), 1)]
    header = next((number for number, text in said[:10] if text.casefold().strip(":") in ("question", "questions")), 0)
    kept = (each for each in said if each[0] > header or each[1].endswith(("?", "？")))
    return [Line(number, "", {"question": text}) for number, text in kept if text and text[0] != "#"]


def _item(line: Line) -> Item:
    if line.fault:
        raise PinciteError(line.fault)
    question = Question(" ".join(line.cells.get("question", "").split()), tuple(listed(line.cells.get("choices", ""))))
    given = {"title": question.text, "type": kind_of(question), **line.cells, "question": question.text}
    try:
        return Item.model_validate({**given, "choices": () if question.looks_yes_or_no else question.choices})
    except ValidationError as error:
        first = error.errors()[0]
        raise PinciteError(f"{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None
