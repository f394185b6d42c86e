"""A matter's questions and answers. They lie in its library, so that each goes when a document that it quotes goes."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from uuid import uuid4

from pydantic import TypeAdapter

from pincite.pipeline import Answer, Citation, Document, Library, LibraryError, Playbook, Record
from pincite.pipeline.answering.scope import Scope
from pincite.pipeline.core.reanchoring import reanchored
from pincite.pipeline.engine import Engine
from pincite.pipeline.errors import NotInLibrary
from pincite.pipeline.retrieval.routing import route
from pincite.pipeline.storage.scopes import named, scope_of
from pincite.service.matters.database import now
from pincite.service.matters.job_requests import Ask, Scoped
from pincite.service.matters.matter import NotFound

_SHOWN = 3
_EARLIER = 5  # The most answers that a follow-up is read with.


@dataclass(frozen=True)
class StoredAnswer:
    """The matter then had `among` documents, and its contracts had later papers of the versions in `papers`.

    `earlier_question` is looked up on reading, so that it goes with its own answer.
    Stored as JSON: a new field needs a default.
    """

    id: str
    by: str | None
    at: str
    asked: Ask
    answer: Answer
    among: int | None = None
    papers: tuple[str, ...] | None = None
    earlier_question: str | None = None


_STORED = TypeAdapter(StoredAnswer)


def new_id() -> str:
    return uuid4().hex[:16]


def ask_and_store(
    library: Library,
    key: str,
    asked: Ask,
    by: str | None,
    playbooks: Iterable[Playbook] = (),
    show: Callable[[list[Citation]], None] | None = None,
) -> StoredAnswer:
    """Its answer has an `id` unless it could not be stored, as on a full or read-only disk.

    `show` is handed the best passages before the reading, which takes far longer than finding them.
    """
    earlier = _thread(library, asked.follows) if asked.follows else []
    with library.in_engine() as engine:
        asked = _following(engine, asked, earlier[-1].asked) if earlier else asked
        known = set(engine.store.records())
    if show and not earlier:
        show(library.search(asked.question, limit=_SHOWN, **asked.model_dump(include=set(Scoped.model_fields))))
    given = asked.model_dump(exclude={"question", "follows"})
    answer = library.ask(asked.question, earlier=[each.answer for each in earlier], playbooks=playbooks, **given)
    # Without the spans that were merely looked at, which would tie it to documents that it does not quote.
    stored = StoredAnswer(key, by, now(), asked, replace(answer, id=key, retrieved=(), shown=()), len(known))
    kept = False
    with suppress(LibraryError):
        with library.in_engine() as engine:
            papers = (paper for paper in _later_papers(engine, stored) if paper in known)
            stored = replace(stored, papers=tuple(paper.origin.version for paper in papers))
        with library.in_store(write=True) as store:
            kept = store.put_answer(key, stored.answer.documents, _STORED.dump_json(stored).decode())
    return replace(stored, answer=replace(answer, id=key) if kept else answer)


def _thread(library: Library, key: str) -> list[StoredAnswer]:
    """That answer, after those that it followed and that are still there."""
    thread = list[StoredAnswer]()
    with library.in_store() as store:
        while len(thread) < _EARLIER and (body := store.answer(key)):
            thread.insert(0, _STORED.validate_json(body))
            key = thread[0].asked.follows or ""
    if not thread:
        raise NotFound("the answer that it follows has been deleted, by itself or with a document that it quoted")
    return thread


def _following(engine: Engine, asked: Ask, earlier: Ask) -> Ask:
    asked = asked.model_copy(update={"as_of": asked.as_of or earlier.as_of})
    if asked.is_limited or not earlier.is_limited:
        return asked
    everything = engine.store.records()
    mentioned = route(asked.question, engine.searcher.catalogue(everything))
    moved_to = [] if mentioned.warning else [record for group in mentioned.groups for record in group]
    scope = [*_left_of(engine, earlier), *Scope(engine.store, engine.searcher, everything).with_papers(moved_to)]
    if not scope:
        raise NotInLibrary("the documents that the earlier question was asked of have all been deleted")
    return asked.model_copy(update={"documents": list(dict.fromkeys(record.name for record in scope))})


def _left_of(engine: Engine, scope: Scoped) -> Sequence[Record]:
    documents = list(filter(engine.store.named, scope.documents))
    if documents or not scope.documents:
        with suppress(NotInLibrary):
            return scope_of(engine.store, documents, scope.folder, scope.tags)
    return []


def _later_papers(engine: Engine, stored: StoredAnswer) -> dict[Record, Record]:
    """Each with the document that it bears on, of those that the answer quotes or was limited to."""
    scope = Scope(engine.store, engine.searcher, engine.store.records())
    own = scope.named(sorted({*stored.answer.documents, *stored.asked.documents}))
    return {paper: each for each in own for paper in scope.with_papers([each]) if scope.is_later(paper)}


def stored_answer(library: Library, key: str) -> StoredAnswer:
    """Its first warnings say what has happened to its documents since."""
    with library.in_engine() as engine:
        if not (body := engine.store.answer(key)):
            raise NotFound("there is no such answer; it was stopped or deleted, or went with a document that it quoted")

        def document(name: str) -> Document:
            return engine.store.document(named(engine.store, name))

        stored = _STORED.validate_json(body)
        answer = stored.answer
        replaced = sorted({each.document for each in answer.quotes if each.version != document(each.document).version})
        warnings = [f"{name} has been replaced since, and this answer is from the earlier file" for name in replaced]
        warnings += (
            f"{paper.name}, a later paper to {contract.name}, has been added since, and may change this answer"
            for paper, contract in _later_papers(engine, stored).items()
            if stored.papers is not None and paper.origin.version not in stored.papers and paper.name not in replaced
        )
        answer = answer if replaced else reanchored(answer, document)
        if earlier := engine.store.answer(stored.asked.follows or ""):
            stored = replace(stored, earlier_question=_STORED.validate_json(earlier).asked.question)
    return replace(stored, answer=replace(answer, warnings=(*warnings, *answer.warnings)))


def stored_answers(library: Library, offset: int, limit: int) -> tuple[list[StoredAnswer], int]:
    """Newest first, and how many there are in all."""
    with library.in_store() as store:
        bodies, total = store.answers(offset, limit)
    return list(map(_STORED.validate_json, bodies)), total


def remove_answer(library: Library, key: str) -> None:
    with library.in_store(write=True) as store:
        if not store.drop_answer(key):
            raise NotFound("there is no such answer")
    library.forget()
