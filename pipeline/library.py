"""`Library`: documents on this machine, and everything that can be asked of them."""

import builtins
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pincite.pipeline.answer import Answer, Mode
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.document import Citation, Document
from pincite.pipeline.errors import LibraryError, PinciteError, UnreadableFile, WouldLoseDecisions
from pincite.pipeline.files import Outputs
from pincite.pipeline.indexer import Added, Indexer, as_one, find_files
from pincite.pipeline.jobs.batch import Batch, run_batch
from pincite.pipeline.jobs.cluster import Cluster
from pincite.pipeline.jobs.journal import Journal
from pincite.pipeline.jobs.rows import read_rows
from pincite.pipeline.jobs.work import Answers, Desk, Manner, Task
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.progress import Progress
from pincite.pipeline.question import Question
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval import vector_file
from pincite.pipeline.retrieval.vector_file import VectorFile
from pincite.pipeline.review.calendar import Calendar, calendar_items, calendar_of, day_from
from pincite.pipeline.review.decisions import Decision, Verdict, history
from pincite.pipeline.review.exports import calendar as calendar_files
from pincite.pipeline.review.exports import summary as summary_files
from pincite.pipeline.review.exports import table as table_files
from pincite.pipeline.review.exports.writing import check_destination, write
from pincite.pipeline.review.reviewer import Family, Reviewer, decisions_in, families, family_holding
from pincite.pipeline.review.rulings import Ruling
from pincite.pipeline.review.summary import KEY_TERMS, Summary, items_with_rules, summary_of
from pincite.pipeline.review.table import Cell, Review
from pincite.pipeline.scopes import named, scope_of, scope_of_row, several
from pincite.pipeline.settings import SETTINGS_FILE, Settings
from pincite.pipeline.spans import Span
from pincite.pipeline.store import FILE_NAME, Store

if TYPE_CHECKING:
    from pincite.pipeline.playbooks.teaching import Teaching

PlaybookSource = str | Path | Playbook


class Library:
    """Open the library in `folder`, or with None one that lives in memory.

    Threads may share a library and take turns; processes may open the same one.
    """

    def __init__(
        self,
        folder: str | Path | None = ".pincite",
        settings: Settings | None = None,
        *,
        progress: Progress | None = None,
        models: Models | None = None,
        create: bool = True,
    ) -> None:
        if folder is not None and not create and not Path(folder, FILE_NAME).exists():
            raise LibraryError(f"there is no library in {folder}; make one with `pincite add PATH`")
        self.models = models or Models(settings or Settings.load(), progress)
        self._store = Store(None if folder is None else Path(folder))
        self._indexer = Indexer(self._store, self.models)
        self._desk = Desk(self._store, self.models)
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._store.close()

    def add(
        self,
        *paths: str | Path,
        replace: bool = False,
        password: str | None = None,
        tags: Iterable[str] = (),
        ray: str | None = None,
    ) -> builtins.list[Added]:
        """Add files and folders. A file that cannot be added is reported in the result, not raised."""
        files = find_files(paths)
        with self._turn, Cluster(ray, self.models) if ray else nullcontext() as cluster:
            added = [*self._indexer.add(files, replace, password, several(tags), cluster)]
            added += self._indexer.gone_from(paths, added)
            self._index_vectors()
        if not added:
            raise UnreadableFile(f"there are no files in {', '.join(map(str, paths)) or 'the paths given'}")
        return added

    def add_bytes(
        self, name: str, data: bytes, *, replace: bool = False, password: str | None = None, tags: Iterable[str] = ()
    ) -> Added:
        """Add a file that is not on disk. The name's suffix gives its format. The notes cover files inside it."""
        with self._turn:
            added = as_one(name, [*self._indexer.add([(name, data)], replace, password, several(tags))])
            self._index_vectors()
        return added

    def list(self) -> builtins.list[Record]:
        with self._turn:
            return self._store.records()

    @property
    def embedder(self) -> str | None:
        """The one that the library was built with."""
        with self._turn:
            return self._store.fact("embedder")

    def remove(self, name: str, *, force: bool = False) -> int:
        """Its words leave the index, stored results, taught playbooks, the reader's cache and the file's free pages.

        If any decisions quote it, that takes `force`. Returns how many were deleted.
        """
        from pincite.pipeline.playbooks.withdrawal import withdraw

        with self._turn:
            with self._store.transaction(write=True):
                record, folder = named(self._store, name), self._store.folder
                if (count := self._store.count_decisions(name)) and not force:
                    raise WouldLoseDecisions(name, count)
                decided = history(self._store.decisions())
                untaught = withdraw(folder, self._store.document(record), decided) if folder else []
                VectorFile(self._store).drop(record)
                self._store.remove(name)
            self.models.forget()
            if not self.forget(wait=30):
                self.models.progress.note(
                    "The library is being read. Until the next removal or restart, the text stays in its -wal file."
                )
            for playbook in untaught:
                self._teach_again(playbook, name)
        return count

    def forget(self, wait: float = 0) -> bool:
        """Drop all that this object holds of the documents. Says whether the log, too, was emptied within `wait` s."""
        with self._turn:
            self._store.document.cache_clear()
            self._store.records()
            self._desk = Desk(self._store, self.models)
            return self._store.empty_log(wait)

    def rebuild(self) -> int:
        """Index every document again with the present embedder. Returns how many there are."""
        with self._turn:
            count = self._indexer.rebuild()
            self._index_vectors()
        return count

    def document(self, name: str) -> Document:
        """A document's text with its source map, clauses and front matter."""
        with self._reading():
            return self._store.document(named(self._store, name))

    def text(self, name: str) -> str:
        """The text that all offsets into this document count in."""
        return self.document(name).text

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        documents: Iterable[str] = (),
        folder: str | None = None,
        tags: Iterable[str] = (),
    ) -> builtins.list[Citation]:
        """The best passages, best first."""
        with self._reading():
            ranking = self._desk.searcher.search(Question(query), self._scope(documents, folder, tags))
            if ranking.doubt:
                self.models.progress.note(ranking.doubt)
            return [self._cite(hit.span) for hit in ranking.hits[:limit]]

    def ask(
        self,
        question: str,
        *paths: str | Path,
        mode: Mode = "auto",
        choices: Sequence[str] = (),
        documents: Iterable[str] = (),
        folder: str | None = None,
        tags: Iterable[str] = (),
        password: str | None = None,
    ) -> Answer:
        """Answer from the library, or from `paths`, which are read but not stored."""
        asked = Question(question, tuple(choices))
        with self._or_only(paths, password) as library, library.answerer(mode, documents, folder, tags) as answerer:
            return self._desk.with_revisions(answerer.answer(asked))

    @contextmanager
    def answerer(
        self, mode: Mode, documents: Iterable[str] = (), folder: str | None = None, tags: Iterable[str] = ()
    ) -> Iterator[Answerer]:
        """The steps of `ask` one by one, on one state of the library."""
        with self._reading():
            yield self._desk.answerer(self._scope(documents, folder, tags), Manner(mode).mode)

    @contextmanager
    def at_desk(self, write: bool = False) -> Iterator[Desk]:
        """One state of the library, for a door that runs jobs in its own steps."""
        with self._reading(write):
            self._indexer.require_same_embedder()
            yield self._desk

    @contextmanager
    def in_store(self, write: bool = False) -> Iterator[Store]:
        """One state of the library, for work that needs no index and no model."""
        with self._turn, self._store.transaction(write):
            yield self._store

    def batch(
        self,
        questions: str | Path,
        output: str | Path,
        *,
        mode: Mode = "auto",
        retrieve_only: bool = False,
        playbook: PlaybookSource | None = None,
        first_pass: bool = False,
        ray: str | None = None,
        replace: bool = False,
    ) -> Counter[str]:
        """Write one JSON line for each question. Rows that `output` already holds, and that are still current, stay.

        Returns a count of each status.
        """
        rows, manner = (
            read_rows(Path(questions)),
            Manner(mode, retrieve_only, Playbook.load(playbook) if playbook else None, first_pass),
        )
        inputs = [Path(questions), *(manner.playbook.files if manner.playbook else ())]
        journal = Journal(Path(output), self.outputs("batch", inputs, replace), retrieve_only)
        with self._reading():
            self._scope()  # What would fail every row fails now, before the output is touched.
            planned = Batch(rows, manner, self._desk, partial(scope_of_row, self._store))
        return run_batch(planned, journal, lambda tasks: self._work(tasks, manner, ray), self.models.progress)

    def review(
        self,
        playbook: PlaybookSource,
        *paths: str | Path,
        output: str | Path | None = None,
        highlights: str | Path | None = None,
        documents: Iterable[str] = (),
        folder: str | None = None,
        tags: Iterable[str] = (),
        items: Iterable[str] = (),
        party: Iterable[str] = (),
        first_pass: bool = False,
        separately: bool = False,
        password: str | None = None,
        ray: str | None = None,
        replace: bool = False,
    ) -> Review:
        """Review the library, or `paths`, which are read but not stored.

        `output` is an XLSX, CSV or JSONL file, and `highlights` a folder for highlighted copies of the PDFs.
        `party` names our side. After a `first_pass` alone, the cells that the scorer filled stay unconfirmed.
        """
        playbook, files = Playbook.load(playbook), dict(find_files(paths))
        outputs = self.outputs("review", [*playbook.files, *files.values()], replace)
        chosen = [*map(playbook.item, several(items))] or playbook.items
        if output:
            check_destination(Path(output), "review", table_files.FORMATS, outputs)
        if highlights:
            table_files.check_highlights(Path(highlights), files, outputs)
        with self._or_only(paths, password, ray) as library:
            with library._reading():
                rows = families(library._scope(documents, folder, tags), library._desk, separately)
            if highlights and not paths:
                table_files.check_highlights(Path(highlights), (record.name for row in rows for record in row), outputs)
            review, progress = library._review(playbook, chosen, rows, party, first_pass, ray), self.models.progress
            for warning in review.warnings:
                progress.note(warning)
            for row in review.rows:
                for warning in row.warnings:
                    progress.note(f"{row.document}: {warning}")
            if output:
                write(Path(output), table_files.rendered(review, Path(output).suffix.lower()), outputs)
            if highlights:
                with library._reading():
                    table_files.save_highlighted(review, library._store, Path(highlights), outputs, password, progress)
        return review

    def calendar(
        self,
        as_of: date | str | None = None,
        *,
        output: str | Path | None = None,
        playbook: PlaybookSource = "commercial",
        documents: Iterable[str] = (),
        folder: str | None = None,
        tags: Iterable[str] = (),
        replace: bool = False,
    ) -> Calendar:
        """For each contract, the end of the term that runs on `as_of`, or today, and the last day to give notice.

        It is made from the playbook's cells on the term, with their decisions. `output` is an ICS, XLSX or CSV file.
        """
        day, playbook = day_from(as_of), Playbook.load(playbook)
        items, outputs = calendar_items(playbook), self.outputs("calendar", playbook.files, replace)
        if output:
            check_destination(Path(output), "calendar", calendar_files.FORMATS, outputs)
        with self._reading():
            rows = families(self._scope(documents, folder, tags), self._desk, separately=False)
        calendar = calendar_of(self._review(playbook, items, rows), day, self.document)
        if output:
            write(Path(output), calendar_files.rendered(calendar, Path(output).suffix.lower()), outputs)
        return calendar

    def summarize(
        self,
        name: str,
        *,
        output: str | Path | None = None,
        playbook: PlaybookSource = "commercial",
        party: Iterable[str] = (),
        first_pass: bool = False,
        replace: bool = False,
    ) -> Summary:
        """A contract's key terms as amended, and what the playbook flags. `output` is a DOCX or Markdown file."""
        playbook, key_terms, party = Playbook.load(playbook), Playbook.load(KEY_TERMS), several(party)
        outputs = self.outputs("summarize", [*playbook.files, *key_terms.files], replace)
        if output:
            check_destination(Path(output), "summary", summary_files.FORMATS, outputs)
        with self.at_desk() as desk:
            rows, ruled = [family_holding(name, desk)], items_with_rules(playbook)
        summary = summary_of(
            self._review(key_terms, key_terms.items, rows, party, first_pass),
            self._review(playbook, ruled, rows, party, first_pass) if ruled else None,
        )
        if output:
            write(Path(output), summary_files.rendered(summary, Path(output).suffix.lower()), outputs)
        return summary

    def decide(
        self,
        playbook: PlaybookSource,
        document: str,
        item: str,
        verdict: Verdict,
        *,
        by: str,
        value: str | None = None,
        passages: Sequence[Span | str] = (),
        note: str = "",
        over: int | None = None,
        separately: bool = False,
    ) -> Cell:
        """Record a decision on a cell of a review, and return the cell as it then stands.

        `over` is the id of the decision that the reviewer saw there, or 0. It is needed to overrule a colleague.
        """
        playbook = Playbook.load(playbook)
        ruling = Ruling(verdict, by, value, [passages] if isinstance(passages, str) else passages, note, over)
        with self._turn, self._store.transaction(write=True):
            rows = [family_holding(document, self._desk, separately)]
            return Reviewer(self._desk, playbook, [playbook.item(item)], rows).decide(ruling)

    def decisions(self, document: str | None = None) -> builtins.list[Decision]:
        """Every decision, oldest first, also those that later ones overruled or undid."""
        with self._reading():
            return decisions_in(self._desk, named(self._store, document).name if document else None)

    def teach(
        self,
        labelled: str | Path | None = None,
        *,
        output: str | Path,
        playbook: PlaybookSource | None = None,
        decisions: bool = False,
        replace: bool = False,
    ) -> "Teaching":
        """Teach from a labelled set, or else from this library's decisions; with `decisions`, from both."""
        from pincite.pipeline.playbooks.teaching import teach

        with self._reading():
            decided = [each for each in decisions_in(self._desk) if each.in_force] if decisions or not labelled else []
            read = {name: self.document(name) for each in decided if not each.stale for name in each.versions}
        labels = Path(labelled) if labelled else None
        outputs, saving = self.outputs("teach", (), replace), partial(self._still_holding, read)
        return teach(labels, decided, read, playbook, Path(output), outputs, self.models, saving)

    def outputs(self, job: str, inputs: Iterable[Path] = (), replace: bool = False) -> Outputs:
        """The rule for a job's files. The settings, and the files that the documents came from, are inputs too."""
        own = self._store.folder.glob("*.sqlite3*") if self._store.folder else ()  # Links to them are found so.
        sources = (Path(record.origin.source) for record in self.list())
        return Outputs(job, [*inputs, *own, *sources, Path(SETTINGS_FILE)], replace)

    def _review(
        self,
        playbook: Playbook,
        items: Sequence[Item],
        rows: Sequence[Family],
        party: Iterable[str] = (),
        first_pass: bool = False,
        ray: str | None = None,
    ) -> Review:
        with self._reading():
            reviewer = Reviewer(self._desk, playbook, items, rows)
        with self._turn:
            reviewer.wordings.remember(self._store)
        reviewer.run(partial(self._work, ray=ray), first_pass)
        with self._reading():
            return reviewer.review(several(party))

    def _teach_again(self, playbook: Path, removed: str) -> None:
        withdrawn = f"The playbook {playbook.stem} had learnt from {removed}, and"
        try:
            count = self.teach(output=playbook).documents
        except PinciteError as error:
            self.models.progress.note(f"{withdrawn} is now untaught, since it could not be taught again: {error}")
        else:
            self.models.progress.note(
                f"{withdrawn} was taught again from the decisions that are left, on {count:,} documents."
            )

    @contextmanager
    def _still_holding(self, names: Iterable[str]) -> Iterator[None]:
        """Holds off removals, so that nothing of a removed document is written after it has gone."""
        with self._turn, self._store.transaction(write=not self._store.read_only):
            if gone := next((name for name in names if not self._store.named(name)), None):
                raise LibraryError(f"{gone} was removed meanwhile; run this again")
            yield

    def _index_vectors(self) -> None:
        """Now, so that no search has to wait for it."""
        with self._store.transaction():
            if self._store.folder and self._store.chunks_ever() > vector_file.EXACT:
                VectorFile(self._store).bring_up_to_date(self.models.progress, load=False)

    def _work(self, tasks: Iterator[Task], manner: Manner, ray: str | None) -> Answers:
        if ray:
            with Cluster(ray, self.models) as cluster, self._turn:
                yield from cluster.answer(tasks, manner, self._store.snapshot())
        elif self.models.settings.server:
            with self._turn:
                yield from self._desk.work_through(tasks, manner)
        else:
            for task in tasks:
                with self._turn:
                    yield from self._desk.work(task, manner)

    @contextmanager
    def _or_only(
        self, paths: Sequence[str | Path], password: str | None, ray: str | None = None
    ) -> Iterator["Library"]:
        """This library, or a passing one of just those files."""
        if not paths:
            yield self
            return
        with self._turn, Library(None, models=self.models) as passing:
            # An answer from fewer files than were named could be a false "not found".
            if failed := [each for each in passing.add(*paths, password=password, ray=ray) if each.outcome == "failed"]:
                raise UnreadableFile("\n".join(f"{each.path}: {each.notes[0]}" for each in failed))
            yield passing

    @contextmanager
    def _reading(self, write: bool = False) -> Iterator[None]:
        with self._turn:
            self._indexer.refresh()
            with self._store.transaction(write):
                yield

    def _cite(self, chunk: Span) -> Citation:
        """Without the headings that open the chunk, which the citation names anyway."""
        document = self._store.document(named(self._store, chunk.document))
        return document.cite(max(chunk.start, document.passage_at(chunk.start).body), chunk.end)

    def _scope(
        self, documents: Iterable[str] = (), folder: str | None = None, tags: Iterable[str] = ()
    ) -> builtins.list[Record]:
        self._indexer.require_same_embedder()
        return scope_of(self._store, documents, folder, tags)
