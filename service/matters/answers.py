"""A matter's questions and answers. They lie in its library, so that each goes when a document that it quotes goes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self
from uuid import uuid4

from pydantic import Field, TypeAdapter

from pincite.pipeline import Answer, Citation, Document, Library, LibraryError
from pincite.pipeline.core.answer import Mode
from pincite.pipeline.core.reanchoring import reanchored
from pincite.pipeline.storage.scopes import named
from pincite.service.matters.database import now
from pincite.service.matters.follow_ups import standing_alone
from pincite.service.matters.job_requests import MAX_ROWS, Strict, Text
from pincite.service.matters.matter import NotFound


class Scoped(Strict):
    documents: list[Text] = Field([], max_length=MAX_ROWS)
    folder: Text | None = None
    tags: list[Text] = Field([], max_length=50)


class Ask(Scoped):
    """`follows` is the id of a stored answer. The question then builds on that one's, and keeps its scope."""

    question: Text
    mode: Mode = "auto"
    choices: list[Text] = Field([], max_length=100)
    follows: Text | None = None

    def within_scope_of(self, earlier: Scoped) -> Self:
        if self.documents or self.folder or self.tags:
            return self
        return self.model_copy(update=earlier.model_dump(include=set(Scoped.model_fields)))


@dataclass(frozen=True)
class StoredAnswer:
    """`asked.question` is as it was typed, and `answer.question` as it was answered."""

    id: str
    by: str | None
    at: str
    asked: Ask
    answer: Answer


_SHOWN = 3
_STORED = TypeAdapter(StoredAnswer)


def ask_and_store(
    library: Library, asked: Ask, by: str | None, show: Callable[[list[Citation]], None] | None = None
) -> Answer:
    """The answer has an `id` unless it could not be stored, as on a full or read-only disk.

    `show` is handed the best passages before the reading, which takes far longer than finding them.
    """
    question = asked.question
    if asked.follows:
        earlier = stored_answer(library, asked.follows)
        quoted = [library.document(name) for name in sorted(earlier.answer.documents)]
        asked = asked.within_scope_of(earlier.asked)
        question = standing_alone(question, earlier.answer.question, quoted)
    if show:
        show(library.search(question, limit=_SHOWN, **asked.model_dump(include=set(Scoped.model_fields))))
    answer = library.ask(question, **asked.model_dump(exclude={"question", "follows"}))
    key = uuid4().hex[:16]
    # Without the spans that were merely looked at, which would tie it to documents that it does not quote.
    stored = StoredAnswer(key, by, now(), asked, replace(answer, id=key, retrieved=(), shown=()))
    try:
        with library.in_store(write=True) as store:
            kept = store.put_answer(key, stored.answer.documents, _STORED.dump_json(stored).decode())
    except LibraryError:
        kept = False
    return replace(answer, id=key) if kept else answer


def stored_answer(library: Library, key: str) -> StoredAnswer:
    with library.in_engine() as engine:
        if not (body := engine.store.answer(key)):
            raise NotFound("there is no such answer; it may have gone with a document that it quoted")

        def document(name: str) -> Document:
            return engine.store.document(named(engine.store, name))

        stored = _STORED.validate_json(body)
        answer, old = stored.answer, stored.answer.quotes
        replaced = sorted({each.document for each in old if each.version != document(each.document).version})
        if not replaced:
            return replace(stored, answer=reanchored(answer, document))
    warnings = (f"{name} has been replaced since, and this answer is from the earlier file" for name in replaced)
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
