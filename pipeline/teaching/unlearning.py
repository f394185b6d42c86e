"""Take what was learnt from a document out of a library's own playbooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pincite.pipeline.documents.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import PLAYBOOKS, read_text, replacing
from pincite.pipeline.playbooks import scorers as scorer_file
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.review.decisions import Decision


def withdraw(library: Path, document: Document, decisions: Sequence[Decision]) -> list[Path]:
    """Delete the scorers that learnt from it, in any version. Returns the playbooks that had them."""
    versions = {each.versions[document.name] for each in decisions if document.name in each.versions}
    marks = scorer_file.marks_of(document) | versions
    folder = library / PLAYBOOKS
    untaught = []
    try:
        for draft in folder.glob(".*.part"):  # Left by a kill.
            draft.unlink(missing_ok=True)
        for path in sorted(folder.glob("*.taught.npz")):
            learnt_from = _learnt_from(path)
            # Scorers that do not list their documents may have learnt from any that was decided on.
            affected = bool(versions) if learnt_from is None else bool(marks & learnt_from)
            if affected:
                for playbook, text in _naming(path):
                    with replacing(playbook) as draft:
                        draft.write_text(yaml_file.without_taught(text), "utf-8")
                    untaught.append(playbook)
                path.unlink()
    except OSError as error:
        raise PinciteError(f"{folder}: {error.strerror}") from None
    return untaught


def _learnt_from(path: Path) -> frozenset[str] | None:
    try:
        return scorer_file.load(path).learnt_from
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
