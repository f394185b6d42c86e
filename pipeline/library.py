"""`Library`: documents on this machine, and everything that can be asked of them."""

import builtins
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.batches.journal import Journal
from pincite.pipeline.batches.rows import read_rows
from pincite.pipeline.core.answer import Answer, Mode
from pincite.pipeline.core.progress import Progress
from pincite.pipeline.core.question import Question, day_of
from pincite.pipeline.documents.document import Citation, Document
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.drafts.comparison import Comparison
from pincite.pipeline.engine import Engine
from pincite.pipeline.engine.tasks import Answers, JobOptions, Task
from pincite.pipeline.errors import LibraryError
from pincite.pipeline.files import Outputs
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks.playbook import SHIPPED, Playbook
from pincite.pipeline.review.calendar import Calendar
from pincite.pipeline.review.columns import reviewed_columns
from pincite.pipeline.review.decision_input import DecisionInput
from pincite.pipeline.review.decisions import Decision, Verdict
from pincite.pipeline.review.reviewer import Reviewer, decisions_in, family_holding
from pincite.pipeline.review.summary import Summary
from pincite.pipeline.review.table import Cell, Review
from pincite.pipeline.review.workflows import Contracts, run_calendar, run_review, run_summary
from pincite.pipeline.session import Session
from pincite.pipeline.settings import Settings
from pincite.pipeline.storage.corrections import correct
from pincite.pipeline.storage.indexer import Added, as_one
from pincite.pipeline.storage.records import DocumentStatus, Record
from pincite.pipeline.storage.scopes import as_list, named
from pincite.pipeline.storage.store import FILE_NAME, Store

if TYPE_CHECKING:
    from pincite.pipeline.teaching.training import Teaching

PlaybookSource = str | Path | Playbook


class Library:
    """Open the library in `folder`, or with None one that lives in memory.

    Threads may share a library, and with a model server their questions run side by side. Processes may open the
    same one.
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
        self._session = Session(None if folder is None else Path(folder), self.models)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    def add(
        self,
        *paths: str | Path,
        replace: bool = False,
        password: str | None = None,
        tags: Iterable[str] = (),
        ray: str | None = None,
    ) -> builtins.list[Added]:
        """Add files and folders. A file that cannot be added is reported in the result, not raised."""
        return self._session.add(paths, replace, password, tags, ray)

    def add_bytes(
        self, name: str, data: bytes, *, replace: bool = False, password: str | None = None, tags: Iterable[str] = ()
    ) -> Added:
        """Add a file that is not on disk. The name's suffix gives its format. The notes cover files inside it."""
        return as_one(name, [*self.adding_bytes(name, data, replace=replace, password=password, tags=tags)])

    def adding_bytes(
        self, name: str, data: bytes, *, replace: bool = False, password: str | None = None, tags: Iterable[str] = ()
    ) -> Iterator[Added]:
        """As `add_bytes`, with a result for each file of an archive or an e-mail, as soon as it is stored."""
        return self._session.adding_bytes(name, data, replace, password, tags)

    def list(self) -> builtins.list[Record]:
        with self._session.lock:
            return self._session.store.records()

    def set(
        self,
        name: str,
        *,
        title: str | None = None,
        parties: Iterable[str] = (),
        date: date | str | None = None,
        status: DocumentStatus | None = None,
        amends: str | None = None,
        reset: bool = False,
    ) -> Record:
        """Correct what a document is. That overrules what was read, and stays when it is indexed again.

        An empty `amends` says that it amends nothing, and `reset` drops earlier corrections.
        """
        with self.in_store(write=True) as store:
            return correct(store, name, title, parties, date, status, amends, reset)

    @property
    def embedder(self) -> str | None:
        """The one that the library was built with."""
        with self._session.lock:
            return self._session.store.fact("embedder")

    def remove(self, name: str, *, force: bool = False) -> int:
        """Its words leave the index, stored results, taught playbooks, the reader's cache and the file's free pages.

        If any decisions quote it, that takes `force`. Returns how many were deleted.
        """
        from pincite.pipeline.teaching.workflows import remove_document

        return remove_document(self._session, name, force)

    def forget(self, wait: float = 0) -> bool:
        """Clear this object's caches. Returns whether SQLite's log was emptied too, within `wait` seconds."""
        return self._session.forget(wait)

    def rebuild(self) -> int:
        """Index every document again with the present embedder. Returns how many there are."""
        return self._session.rebuild()

    def document(self, name: str) -> Document:
        """A document's text with its source map, clauses and front matter."""
        return self._session.document(name)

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
        with self._session.transaction():
            return self._session.engine.search(Question(query), self._session.scope(documents, folder, tags), limit)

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
        as_of: date | str | None = None,
        earlier: Sequence[Answer] = (),
        playbooks: Iterable[PlaybookSource] = SHIPPED,
    ) -> Answer:
        """Answer from the library, or from `paths`, which are read but not stored.

        It answers for the day `as_of`, or today. A follow-up is given the `earlier` answers, oldest first.
        A question across contracts uses the cells that reviews with these `playbooks` have stored.
        """
        turns = tuple((each.question, each.answer or each.status.replace("_", " ")) for each in earlier)
        asked = Question(question, tuple(choices), day_of(as_of), turns)
        with self._session.or_temporary(paths, password) as session:
            scope = partial(session.scope, as_list(documents), folder, as_list(tags))
            return session.ask(asked, mode, scope, partial(reviewed_columns, session.engine, playbooks))

    def answerer(
        self, mode: Mode, documents: Iterable[str] = (), folder: str | None = None, tags: Iterable[str] = ()
    ) -> AbstractContextManager[Answerer]:
        """The steps of `ask` one by one."""
        return self._session.answerer(mode, partial(self._session.scope, documents, folder, tags))

    @contextmanager
    def in_engine(self, write: bool = False) -> Iterator[Engine]:
        """The engine on one consistent state of the library, for a caller that runs jobs step by step."""
        with self._session.transaction(write):
            self._session.indexer.require_same_embedder()
            yield self._session.engine

    def work_through(self, tasks: Iterable[Task], options: JobOptions) -> Answers:
        """For a caller that runs jobs step by step. Tasks are taken as there is room, and answers come as they end."""
        return self._session.engine.work_through(tasks, options)

    @contextmanager
    def in_store(self, write: bool = False) -> Iterator[Store]:
        """One state of the library, for work that needs no index and no model."""
        with self._session.lock, self._session.store.transaction(write):
            yield self._session.store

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
        as_of: date | str | None = None,
    ) -> Counter[str]:
        """Write one JSON line for each question. Rows that `output` already holds, and that are still current, stay.

        `as_of` is for the rows that have none of their own. Returns a count of each status.
        """
        rows = read_rows(Path(questions))
        options = JobOptions(
            mode, retrieve_only, Playbook.load(playbook) if playbook else None, first_pass, day_of(as_of)
        )
        inputs = [Path(questions), *(options.playbook.files if options.playbook else ())]
        journal = Journal(Path(output), Path(questions), self.outputs("batch", inputs, replace), retrieve_only)
        return self._session.batch(rows, options, journal, ray)

    def review(
        self,
        playbook: PlaybookSource,
        *paths: str | Path,
        output: str | Path | None = None,
        highlights: str | Path | None = None,
        markup: str | Path | None = None,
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
        redo: bool = False,
        drafts: bool = False,
        as_of: date | str | None = None,
        matter: str | None = None,
    ) -> Review:
        """Review the library, or `paths`, which are read but not stored.

        `output` is an XLSX, DOCX, CSV or JSONL file, and `highlights` a folder for highlighted copies of the PDFs.
        `markup` is a folder for the files that go to the other side, with our comments and tracked changes.
        `party` names our side. After a `first_pass` alone, the cells that the scorer filled stay unconfirmed.
        Stored cells stay, whichever reader or version made them, unless `redo` is given.
        A draft gives findings only with `drafts`, or if it is named. `matter` is the name for the report's title.
        """
        from pincite.pipeline.drafts.markup_folder import MarkupFolder

        return run_review(
            self._session,
            Playbook.load(playbook),
            Contracts(documents, folder, tags, separately, paths, password, drafts),
            items=items,
            party=party,
            first_pass=first_pass,
            ray=ray,
            output=output,
            highlights=highlights,
            copies=MarkupFolder(Path(markup)) if markup else None,
            redo=redo,
            as_of=day_of(as_of),
            matter=matter,
            replace=replace,
        )

    def diff(
        self,
        old: str | Path,
        new: str | Path | None = None,
        *,
        output: str | Path | None = None,
        party: Iterable[str] = (),
        explain: bool = True,
        password: str | None = None,
        replace: bool = False,
    ) -> Comparison:
        """Compare two files or documents of the library, or one Word file before and after its tracked changes.

        With `explain`, a capable reader adds a sentence on each change, and whom it favours if `party` names our side.
        `output` is a DOCX, XLSX, Markdown or JSON file.
        """
        from pincite.pipeline.drafts.workflows import run_diff

        drafts = [old] if new is None else [old, new]
        return run_diff(self._session, drafts, as_list(party), explain, output, password, replace)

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
        drafts: bool = False,
    ) -> Calendar:
        """For each contract, the end of the term that runs on `as_of`, or today, and the last day to give notice.

        It is made from the playbook's cells on the term, with their decisions. `output` is an ICS, XLSX or CSV file.
        """
        contracts = Contracts(documents, folder, tags, drafts=drafts)
        return run_calendar(
            self._session, day_of(as_of) or date.today(), Playbook.load(playbook), contracts, output, replace
        )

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
        return run_summary(self._session, name, Playbook.load(playbook), as_list(party), first_pass, output, replace)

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
        fields: Mapping[str, str] | None = None,
        note: str = "",
        over: int | None = None,
        separately: bool = False,
    ) -> Cell:
        """Record a decision on a cell of a review, and return the cell as it then stands.

        `over` is the id of the decision that the reviewer saw there, or 0. It is needed to overrule a colleague.
        `fields` correct the cell's terms by their names, and an empty one is taken out.
        """
        playbook = Playbook.load(playbook)
        decision_input = DecisionInput(
            verdict, by, value, [passages] if isinstance(passages, str) else passages, note, over, fields or {}
        )
        with self.in_store(write=True):
            rows = [family_holding(document, self._session.engine, separately)]
            return Reviewer(self._session.engine, playbook, [playbook.item(item)], rows).decide(decision_input)

    def decisions(self, document: str | None = None) -> builtins.list[Decision]:
        """Every decision, oldest first, also those that later ones overruled or undid."""
        with self._session.transaction():
            return decisions_in(self._session.engine, named(self._session.store, document).name if document else None)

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
        from pincite.pipeline.teaching.workflows import run_teaching

        labels = Path(labelled) if labelled else None
        return run_teaching(self._session, Path(output), labels, playbook, decisions, replace)

    def outputs(self, job: str, inputs: Iterable[Path] = (), replace: bool = False) -> Outputs:
        """The rule for a job's files. The settings, and the files that the documents came from, are inputs too."""
        return self._session.outputs(job, inputs, replace)
