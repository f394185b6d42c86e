"""A review, a calendar and a summary from start to end: check the output, fill the cells, write the file."""

from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from dataclasses import replace as changed
from datetime import date
from functools import partial
from pathlib import Path
from typing import Protocol

from pincite.pipeline.answering.scope import some
from pincite.pipeline.errors import ModelUnavailable
from pincite.pipeline.files import Outputs
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.review import particulars
from pincite.pipeline.review.calendar import Calendar, calendar_items, calendar_of
from pincite.pipeline.review.exports import calendar as calendar_files
from pincite.pipeline.review.exports import summary as summary_files
from pincite.pipeline.review.exports import table as table_files
from pincite.pipeline.review.exports.writing import check_destination, write
from pincite.pipeline.review.overview import require_no_errors
from pincite.pipeline.review.reviewer import Family, Reviewer, families, family_holding
from pincite.pipeline.review.summary import KEY_TERMS, Summary, items_with_rules, summary_of
from pincite.pipeline.review.table import Review
from pincite.pipeline.session import Session
from pincite.pipeline.storage.indexer import find_files
from pincite.pipeline.storage.scopes import as_list


@dataclass(frozen=True)
class Contracts:
    """Which contracts get a row: those of the library, or else of `paths`, that pass the filters."""

    documents: Iterable[str] = ()
    folder: str | None = None
    tags: Iterable[str] = ()
    separately: bool = False
    paths: Sequence[str | Path] = ()
    password: str | None = None
    drafts: bool = False

    @property
    def wanted_drafts(self) -> Container[str] | bool:
        """A draft gives findings if all were asked for, or it was named itself."""
        return self.drafts or {*as_list(self.documents), *(Path(path).name for path in self.paths)}

    def rows(self, session: Session) -> list[Family]:
        with session.transaction():
            return families(session.scope(self.documents, self.folder, self.tags), session.engine, self.separately)


class Copies(Protocol):
    """Files that are made of each reviewed document by a later layer, as mark-ups are."""

    def check(self, names: Iterable[str], outputs: Outputs) -> None: ...

    def save(self, review: Review, session: Session, outputs: Outputs) -> None: ...


def run_review(
    session: Session,
    playbook: Playbook,
    contracts: Contracts,
    *,
    items: Iterable[str],
    party: Iterable[str],
    first_pass: bool,
    ray: str | None,
    output: str | Path | None,
    highlights: str | Path | None,
    copies: Copies | None,
    replace: bool,
    redo: bool,
    as_of: date | None,
    matter: str | None,
) -> Review:
    files = dict(find_files(contracts.paths))
    outputs = session.outputs("review", [*playbook.files, *files.values()], replace)
    chosen = [*map(playbook.item, as_list(items))] or playbook.items
    if output:
        check_destination(Path(output), "review", table_files.FORMATS, outputs)
    if highlights:
        table_files.check_highlights(Path(highlights), files, outputs)
    if copies:
        copies.check(files, outputs)
    with session.or_temporary(contracts.paths, contracts.password, ray) as source:
        rows = contracts.rows(source)
        if highlights and not contracts.paths:
            table_files.check_highlights(Path(highlights), (record.name for row in rows for record in row), outputs)
        if copies and not contracts.paths:
            copies.check((record.name for row in rows for record in row), outputs)
        if not (first_pass or ray):
            _confirm_particulars(source, rows, redo)
            rows = contracts.rows(source)
        filling = _Filling(rows, as_list(party), contracts.wanted_drafts, first_pass, ray, redo, as_of)
        review = changed(filling.of(source, playbook, chosen), matter=matter or _matter_of(session, contracts))
        progress = session.models.progress
        for warning in review.warnings:
            progress.note(warning)
        for row in review.rows:
            if row.set_aside:
                progress.note(f"{row.document} is marked as {row.status}, and gives no findings without --drafts.")
            for warning in row.warnings:
                progress.note(f"{row.document}: {warning}")
        if output:
            write(Path(output), table_files.rendered(review, Path(output).suffix.lower()), outputs)
        if highlights:
            with source.transaction():
                folder = Path(highlights)
                table_files.save_highlighted(review, source.store, folder, outputs, contracts.password, progress)
        if copies:
            copies.save(review, source, outputs)
    return review


def run_calendar(
    session: Session, as_of: date, playbook: Playbook, contracts: Contracts, output: str | Path | None, replace: bool
) -> Calendar:
    items = calendar_items(playbook)
    outputs = session.outputs("calendar", playbook.files, replace)
    if output:
        check_destination(Path(output), "calendar", calendar_files.FORMATS, outputs)
    _confirm_particulars(session, contracts.rows(session))
    rows, wanted = contracts.rows(session), contracts.wanted_drafts
    drafts = [row[0].name for row in rows if row[0].details.is_set_aside]
    set_aside = tuple(name for name in drafts if not (wanted if isinstance(wanted, bool) else name in wanted))
    rows = [row for row in rows if row[0].name not in set_aside]
    review = _Filling(rows, drafts=True, as_of=None if as_of == date.today() else as_of).of(session, playbook, items)
    require_no_errors(review)
    calendar = changed(calendar_of(review, as_of), set_aside=set_aside)
    if calendar.set_aside:
        session.models.progress.note(f"Left out as drafts or superseded, without --drafts: {some(calendar.set_aside)}.")
    if output:
        write(Path(output), calendar_files.rendered(calendar, Path(output).suffix.lower()), outputs)
    return calendar


def run_summary(
    session: Session,
    name: str,
    playbook: Playbook,
    party: Sequence[str],
    first_pass: bool,
    output: str | Path | None,
    replace: bool,
) -> Summary:
    key_terms = Playbook.load(KEY_TERMS)
    outputs = session.outputs("summarize", [*playbook.files, *key_terms.files], replace)
    if output:
        check_destination(Path(output), "summary", summary_files.FORMATS, outputs)

    def rows() -> list[Family]:
        with session.transaction():
            session.indexer.require_same_embedder()
            return [family_holding(name, session.engine)]

    if not first_pass:
        _confirm_particulars(session, rows())
    filling, ruled = _Filling(rows(), party, True, first_pass), items_with_rules(playbook)
    reviews = filling.of(session, key_terms, key_terms.items), filling.of(session, playbook, ruled) if ruled else None
    require_no_errors(*reviews)
    summary = summary_of(*reviews)
    if output:
        write(Path(output), summary_files.rendered(summary, Path(output).suffix.lower()), outputs)
    return summary


@dataclass(frozen=True)
class _Filling:
    rows: Sequence[Family]
    party: Sequence[str] = ()
    drafts: Container[str] | bool = False
    first_pass: bool = False
    ray: str | None = None
    redo: bool = False
    as_of: date | None = None

    def of(self, session: Session, playbook: Playbook, items: Sequence[Item]) -> Review:
        with session.transaction():
            reviewer = Reviewer(session.engine, playbook, items, self.rows, self.as_of)
        with session.lock:
            reviewer.item_history.remember(session.store)
            if self.redo:
                reviewer.redo()
        reviewer.run(partial(session.work, ray=self.ray), self.first_pass)
        _note_kept_cells(reviewer, session.models, self.first_pass)
        with session.transaction():
            return reviewer.review(self.party, self.drafts)


def _confirm_particulars(session: Session, rows: Sequence[Family], redo: bool = False) -> None:
    """It may change which papers make a row, so the rows are formed again afterwards."""
    with session.lock:
        records = list(dict.fromkeys(record for row in rows for record in row))
        for done, total in particulars.confirm(session.engine, records, redo):
            session.models.progress.advance("Confirming titles and parties", done, total)


def _matter_of(session: Session, contracts: Contracts) -> str:
    """The name of the library's folder, or of the one that holds a hidden library."""
    if contracts.paths or not session.store.folder:
        return ""
    folder = session.store.folder.resolve()
    return folder.parent.name if folder.name.startswith(".") else folder.name


def _note_kept_cells(reviewer: Reviewer, models: Models, first_pass: bool) -> None:
    note, reader = models.progress.note, None
    if failures := reviewer.failures:
        note(f"{len(failures):,} cells could not be redone, and keep their earlier answers. The first: {failures[0]}")
    with suppress(ModelUnavailable):  # Stored cells need no server.
        reader = None if first_pass else models.name("reader")
    for maker, count in reviewer.made_by_others(reader).items():
        note(f"{count:,} stored cells were made by {maker}. They stay until `pincite review --redo`.")
