"""`Library`: documents on this machine, and everything that can be asked of them."""

import builtins
import difflib
import json
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Self, get_args

from pincite.pipeline.answer import Answer, Mode
from pincite.pipeline.answering.answerer import Answerer
from pincite.pipeline.batch import Row, in_groups, open_output, read_rows
from pincite.pipeline.document import Citation, Document
from pincite.pipeline.errors import LibraryError, ModelUnavailable, PinciteError, UnreadableFile
from pincite.pipeline.indexer import Added, Indexer, find_files
from pincite.pipeline.models import Models
from pincite.pipeline.progress import Progress
from pincite.pipeline.question import Question
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.search import Searcher
from pincite.pipeline.settings import Settings
from pincite.pipeline.spans import Span
from pincite.pipeline.store import FILE_NAME, Store

_READ_TOGETHER = 16  # Questions on one window.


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
        self._searcher = Searcher(self._store, self.models)
        self._turn = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def add(
        self, *paths: str | Path, replace: bool = False, password: str | None = None, tags: Iterable[str] = ()
    ) -> builtins.list[Added]:
        """Add files and folders. A file that cannot be added is reported in the result, not raised."""
        files = find_files(paths)
        if not files:
            raise UnreadableFile(f"there are no files in {', '.join(map(str, paths)) or 'the paths given'}")
        with self._turn:
            return [*self._indexer.add(files, replace, password, _several(tags))]

    def list(self) -> builtins.list[Record]:
        with self._turn:
            return self._store.records()

    def remove(self, name: str) -> None:
        with self._turn:
            self._store.remove(self._named(name).name)

    def rebuild(self) -> int:
        """Index every document again with the present embedder. Returns how many there are."""
        with self._turn:
            return self._indexer.rebuild()

    def document(self, name: str) -> Document:
        """A document's text with its source map, clauses and front matter."""
        with self._reading():
            return self._store.document(self._named(name))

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
            ranking = self._searcher.search(Question(query), self._scope(documents, folder, tags))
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
        if paths:
            with self._turn, Library(None, models=self.models) as passing:
                # An answer from fewer files than were named could be a false "not found".
                if failed := [each for each in passing.add(*paths, password=password) if each.outcome == "failed"]:
                    raise UnreadableFile("\n".join(f"{each.path}: {each.notes[0]}" for each in failed))
                return passing.ask(question, mode=mode, choices=choices, documents=documents, folder=folder, tags=tags)
        with self._reading():
            return self._answerer(self._scope(documents, folder, tags), mode).answer(asked)

    def batch(
        self, questions: str | Path, output: str | Path, *, mode: Mode = "auto", retrieve_only: bool = False
    ) -> Counter[str]:
        """Write one JSON line for each question, as it is answered. Returns a count of each status."""
        rows = read_rows(Path(questions))
        with self._reading():
            self._answerer(self._scope(), mode)  # What would fail every row fails now, before the output is touched.
        counts: Counter[str] = Counter()
        with open_output(Path(output), Path(questions)) as out:
            self.models.progress.advance("Answering", 0, len(rows))
            for group in in_groups(rows, _READ_TOGETHER if mode == "window" else 1):
                for result in self._answer_rows(group, mode, retrieve_only):
                    counts[result.get("status", "retrieved")] += 1
                    print(json.dumps(result, ensure_ascii=False), file=out, flush=True)
                    self.models.progress.advance("Answering", counts.total(), len(rows))
        return counts

    def _answer_rows(self, rows: Sequence[Row | Answer], mode: Mode, retrieve_only: bool) -> Iterator[dict[str, Any]]:
        """The rows have one `document`."""
        answerer = None
        with self._reading():
            for row in rows:
                if isinstance(row, Answer):
                    yield row.as_dict()
                    continue
                try:
                    scope = self._scope([row.document] if row.document else [])
                    if retrieve_only:
                        retrieved = self._searcher.search(row.asked, scope).retrieved
                        yield {"id": row.id, "retrieved": [asdict(span) for span in retrieved]}
                        continue
                    if answerer is None:
                        answerer = self._answerer(scope, mode)
                        if len(rows) > 1:
                            answerer.read_ahead([each.asked for each in rows if isinstance(each, Row)])
                    answer = answerer.answer(row.asked)
                except ModelUnavailable:
                    raise
                except PinciteError as error:
                    answer = Answer(question=row.question, reason=str(error))
                yield replace(answer, id=row.id).as_dict()

    def _answerer(self, scope: Sequence[Record], mode: Mode) -> Answerer:
        if mode not in get_args(Mode):
            raise PinciteError(f"unknown mode {mode!r}; the modes are {', '.join(get_args(Mode))}")
        return Answerer(self._store, self._searcher, self.models, scope, mode)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        with self._turn:
            self._indexer.refresh()
            with self._store.transaction():
                yield

    def _cite(self, chunk: Span) -> Citation:
        """Without the headings that open the chunk, which the citation names anyway."""
        document = self._store.document(self._named(chunk.document))
        return document.cite(max(chunk.start, document.passage_at(chunk.start).body), chunk.end)

    def _named(self, name: str) -> Record:
        if record := self._store.named(name):
            return record
        names = [record.name for record in self._store.records()]
        near = [n for n in names if n.endswith(f"/{name}")] or difflib.get_close_matches(name, names, 1)
        raise LibraryError(f"the library has no document named {name}" + (f"; did you mean {near[0]}?" if near else ""))

    def _scope(
        self, documents: Iterable[str] = (), folder: str | None = None, tags: Iterable[str] = ()
    ) -> builtins.list[Record]:
        self._indexer.require_same_embedder()
        records = [self._named(name) for name in _several(documents)] or self._store.records()
        below, wanted = f"{Path(folder).as_posix()}/" if folder else "", set(_several(tags))
        scope = [r for r in records if r.name.startswith(below) and wanted <= set(r.details.tags)]
        if not scope:
            raise LibraryError("no document matches those filters" if records else "the library is empty")
        return scope


def _several(names: Iterable[str]) -> list[str]:
    """A lone string is one name, not a sequence of letters."""
    return [names] if isinstance(names, str) else list(dict.fromkeys(names))
