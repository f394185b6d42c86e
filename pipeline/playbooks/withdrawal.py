"""Take what was learnt from a document out of a library's own playbooks."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pincite.pipeline.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import PLAYBOOKS, read_text, replacing
from pincite.pipeline.playbooks import lessons as lesson_file
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.review.decisions import Decision


def withdraw(library: Path, document: Document, decisions: Sequence[Decision]) -> list[Path]:
    """Delete the lessons that learnt from it, in any version. Returns the playbooks that had them."""
    versions = {each.versions[document.name] for each in decisions if document.name in each.versions}
    marks, folder, untaught = lesson_file.marks_of(document) | versions, library / PLAYBOOKS, []
    try:
        for draft in folder.glob(".*.part"):  # Left by a kill.
            draft.unlink(missing_ok=True)
        for path in sorted(folder.glob("*.taught.npz")):
            learnt_from = _learnt_from(path)
            # Lessons that do not list their documents may have learnt from any that was decided on.
            if versions if learnt_from is None else marks & learnt_from:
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
        return lesson_file.load(path).learnt_from
    except PinciteError:
        return None


def _naming(lessons: Path) -> Iterator[tuple[Path, str]]:
    for path in sorted(lessons.parent.glob("*.yaml")):
        try:
            taught = yaml_file.parse(text := read_text(path), path.name).taught
        except PinciteError:
            continue  # Whoever mends it is told that its lessons are missing.
        if taught == lessons.name:
            yield path, text
