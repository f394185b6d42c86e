"""Teach from a library's decisions, and remove a document together with what was learnt from it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pincite.pipeline.errors import LibraryError, PinciteError, WouldLoseDecisions
from pincite.pipeline.playbooks.playbook import Playbook
from pincite.pipeline.review.decisions import history
from pincite.pipeline.review.reviewer import decisions_in
from pincite.pipeline.session import Session
from pincite.pipeline.storage.scopes import named
from pincite.pipeline.teaching.unlearning import Untaught, withdraw

if TYPE_CHECKING:
    from pincite.pipeline.teaching.training import Teaching


def run_teaching(
    session: Session,
    output: Path,
    labels: Path | None = None,
    playbook: str | Path | Playbook | None = None,
    with_decisions: bool = False,
    replace: bool = False,
) -> "Teaching":
    from pincite.pipeline.teaching.training import teach

    with session.transaction():
        made = decisions_in(session.engine) if with_decisions or not labels else []
        decided = [each for each in made if each.in_force]
        read = {name: session.document(name) for each in decided if not each.stale for name in each.versions}
    outputs = session.outputs("teach", (), replace)
    saving = partial(_blocking_removal, session, read)
    return teach(labels, decided, read, playbook, output, outputs, session.models, saving)


def remove_document(session: Session, name: str, force: bool) -> int:
    """Returns how many decisions were deleted with it."""
    store = session.store
    with session.lock:
        with store.transaction(write=True):
            record = named(store, name)
            count = store.count_decisions(name)
            if count and not force:
                raise WouldLoseDecisions(name, count)
            decided = history(store.decisions())
            untaught = withdraw(store.folder, store.document(record), decided) if store.folder else []
            store.remove(name)
        session.models.forget()
        if not session.forget(wait=30):
            session.models.progress.note(
                "The library is being read. Until the next removal or restart, the text stays in its -wal file."
            )
        for each in untaught:
            _teach_again(session, each, name)
    return count


def _teach_again(session: Session, untaught: Untaught, removed: str) -> None:
    note, labels = session.models.progress.note, untaught.labelled_set
    withdrawn = f"The playbook {untaught.playbook.stem} had learnt from {removed}, and"
    left = f"now has only what {labels.name} taught it" if labels else "is now untaught"
    try:
        count = run_teaching(session, untaught.playbook, labels, with_decisions=True).documents
    except PinciteError as error:
        note(f"{withdrawn} {left}, since it could not be taught again: {error}")
    else:
        sources = f"{labels.name} and the decisions" if labels else "the decisions"
        note(f"{withdrawn} was taught again from {sources} that are left, on {count:,} documents.")


@contextmanager
def _blocking_removal(session: Session, names: Iterable[str]) -> Iterator[None]:
    """So that nothing learnt from a document is written after it has been removed."""
    with session.lock, session.store.transaction(write=not session.store.read_only):
        if gone := next((name for name in names if not session.store.named(name)), None):
            raise LibraryError(f"{gone} was removed meanwhile; run this again")
        yield
