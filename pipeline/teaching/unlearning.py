"""Take what was learnt from a document out of a library's own playbooks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pincite.pipeline.documents.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import PLAYBOOKS, read_text, replacing
from pincite.pipeline.playbooks import scorers as scorer_file
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.yaml_editing import without_taught
from pincite.pipeline.review.decisions import Decision


@dataclass(frozen=True)
class Untaught:
    """A playbook that had learnt from the document. It keeps what `labelled_set` taught it, if that never held it."""

    playbook: Path
    labelled_set: Path | None


def withdraw(library: Path, document: Document, decisions: Sequence[Decision]) -> list[Untaught]:
    """Delete the scorers that learnt from it, in any version."""
    versions = {each.versions[document.name] for each in decisions if document.name in each.versions}
    marks = scorer_file.marks_of(document) | versions
    folder = library / PLAYBOOKS
    untaught = []
    try:
        for draft in folder.glob(".*.part"):  # Left by a kill.
            draft.unlink(missing_ok=True)
        for path in sorted(folder.glob("*.taught.npz")):
            scorers = _loaded(path)
            learnt_from = scorers.learnt_from if scorers else None
            # Scorers that do not list their documents may have learnt from any that was decided on.
            if not (versions if learnt_from is None else marks & learnt_from):
                continue
            alone = scorers.without_decisions if scorers else None
            if scorers and alone and marks.isdisjoint(alone.learnt_from or ()):
                with replacing(path) as draft:
                    scorer_file.save(alone, draft)
                untaught += [Untaught(playbook, Path(scorers.labelled_set or "")) for playbook, _ in _naming(path)]
                continue
            for playbook, text in _naming(path):
                with replacing(playbook) as draft:
                    draft.write_text(without_taught(text), "utf-8")
                untaught.append(Untaught(playbook, None))
            path.unlink()
    except OSError as error:
        raise PinciteError(f"{folder}: {error.strerror}") from None
    return untaught


def _loaded(path: Path) -> scorer_file.Scorers | None:
    try:
        return scorer_file.load(path)
    except PinciteError:
        return None


def _naming(scorers: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(scorers.parent.glob("*.yaml")):
        try:
            taught = yaml_file.parse(text := read_text(path), path.name).taught
        except PinciteError:
            continue  # Whoever fixes it is told that its scorers are missing.
        if taught == scorers.name:
            yield path, text
