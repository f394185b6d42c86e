"""A comparison from start to end: check the output, read the drafts, compare them, write the file."""

from collections.abc import Sequence
from pathlib import Path

from pincite.pipeline.documents.formats.extraction import ReadOptions
from pincite.pipeline.drafts import exports
from pincite.pipeline.drafts.comparing import compare
from pincite.pipeline.drafts.comparison import Comparison
from pincite.pipeline.drafts.explaining import explained
from pincite.pipeline.drafts.sources import Draft, from_file, from_library
from pincite.pipeline.review.exports.writing import check_destination, write
from pincite.pipeline.session import Session


def run_diff(
    session: Session,
    named: Sequence[str | Path],
    party: Sequence[str],
    explain: bool,
    output: str | Path | None,
    password: str | None,
    replace: bool,
) -> Comparison:
    outputs = session.outputs("diff", map(Path, named), replace)
    if output:
        check_destination(Path(output), "comparison", exports.FORMATS, outputs)
    comparison = compare(*(_draft(session, each, password) for each in named))
    if explain:
        with session.lock:
            comparison = explained(comparison, session.models, party)
    if output:
        write(Path(output), exports.rendered(comparison, Path(output).suffix.lower()), outputs)
    return comparison


def _draft(session: Session, name: str | Path, password: str | None) -> Draft:
    """A file comes before a document of the same name, which may be an earlier state of it."""
    if not Path(name).exists():
        with session.transaction():
            if session.store.records():
                return from_library(session.store, str(name))
    return from_file(Path(name), ReadOptions(password, session.models.settings.ocr_languages))
