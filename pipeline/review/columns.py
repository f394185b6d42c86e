"""A review's items as the columns of a question across contracts, and such columns as a playbook's items."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from pincite.pipeline.answering.reviewed import ReviewedColumn
from pincite.pipeline.answering.schema import Column
from pincite.pipeline.answering.scope import unread_pages
from pincite.pipeline.core.answer import Answer, Statement, TableColumn
from pincite.pipeline.core.question import Question
from pincite.pipeline.engine import Engine
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import replacing
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.items import Item, title_key
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.playbooks.values import Kind
from pincite.pipeline.review.reviewer import Reviewer, family_holding
from pincite.pipeline.storage.records import Record

_SAMPLED = 8  # Contracts, to learn which of a playbook's items were reviewed.
_COLUMN_TYPES = {"clause": "yes/no", "yes/no": "yes/no", "date": "date", "duration": "period", "money": "money"}
_ITEM_TYPES: dict[str, Kind] = {"yes/no": "yes/no", "date": "date", "period": "duration", "money": "money"}


def reviewed_columns(
    engine: Engine, playbooks: Iterable[str | Path | Playbook], records: Sequence[Record]
) -> list[ReviewedColumn]:
    """The items for which a review of these documents has cells. The playbooks are loaded only after a review."""
    with engine.store.transaction():
        reviewed, found = engine.store.wordings(), list[ReviewedColumn]()
        for playbook in map(Playbook.load, playbooks if reviewed else ()):
            if playbook.name not in reviewed:
                continue
            rows = [family_holding(record.name, engine) for record in records[:: max(len(records) // _SAMPLED, 1)]]
            reviewer = Reviewer(engine, playbook, playbook.items, rows)
            cells = (cell for number in range(len(rows)) for cell in reviewer.row(number).cells)
            filled = {cell.item for cell in cells if cell and not cell.scanned}
            found += (
                ReviewedColumn(_as_column(item), partial(_cell, engine, playbook, item))
                for item in playbook.items
                if item.title in filled
            )
    return found


def _as_column(item: Item) -> Column:
    given = {"name": item.title, "question": item.question, "type": _COLUMN_TYPES.get(item.type, "text")}
    return Column.model_validate(given)


def _cell(
    engine: Engine, playbook: Playbook, item: Item, papers: Sequence[Record], question: Question
) -> Answer | None:
    with engine.store.transaction():
        family = family_holding(papers[0].name, engine)
        reviewer = Reviewer(engine, playbook, [item], [family])
        (cell,), found = reviewer.row(0).cells, reviewer.found.get(0)
    if not cell or cell.scanned or cell.status not in ("answered", "not_found") or family[0] != papers[0]:
        return None
    # Which of its later papers are in force depends on the day.
    if len(family) > 1 and question.as_of and not (found and str(question.as_of) == found.answer.as_of):
        return None
    if not cell.is_decided:
        is_outdated = not found or found.due or not set(papers) <= set(family) or bool(cell.decision)
        if is_outdated or family[0].details.is_set_aside or (cell.status == "not_found" and unread_pages(family)):
            return None
    elif not set(family) <= set(papers) or (cell.decision and cell.decision.to_confirm):
        return None
    if cell.status == "not_found":
        return Answer(status="not_found", warnings=cell.warnings)
    said = cell.value.text if cell.value else cell.answer
    statement = Statement(cell.sentence or f"{item.title}: {said}", cell.citations)
    return Answer(
        status="answered", answer=said, statements=(statement,), citations=cell.citations, warnings=cell.warnings
    )


def check_playbook_file(path: Path) -> None:
    """What would fail `keep_columns` fails before the work."""
    if path.suffix.lower() not in (".yaml", ".yml") or not path.parent.is_dir():
        raise PinciteError(f"{path}: name a playbook's .yaml file, in a folder that exists")
    if path.exists():
        Playbook.load(path, with_scorers=False)


def keep_columns(columns: Sequence[TableColumn], path: Path) -> list[Item]:
    """Add them to the playbook, which is made if there is none. Returns the items that it lacked."""
    from pincite.pipeline.playbooks import yaml_editing  # Few commands need its parser, which is slow to import.

    check_playbook_file(path)
    present = Playbook.load(path, with_scorers=False) if path.exists() else None
    items = [*present.items] if present else []
    before = len(items)
    for column in columns:
        if title_key(column.question) not in (title_key(item.question) for item in items):
            title = column.name.replace("_", " ").strip()
            is_free = title and title_key(title) not in (item.key for item in items)
            title = title[0].upper() + title[1:] if is_free else column.question
            given = {"title": title, "question": column.question, "type": _ITEM_TYPES.get(column.type, "text")}
            items.append(Item.model_validate(given))
    if items[before:]:
        text = yaml_editing.with_items(present.text, None, items) if present else yaml_file.dump(path.stem, items)
        with replacing(path) as draft:
            draft.write_text(text, "utf-8")
    return items[before:]
