"""A review's mark-ups, written into a folder under the rule for output files."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pincite.pipeline.drafts.markup import file_names, markup_of, word_file_of
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs, make_private_folder
from pincite.pipeline.review.exports.writing import write
from pincite.pipeline.review.table import Review
from pincite.pipeline.session import Session
from pincite.pipeline.storage.scopes import named


@dataclass(frozen=True)
class MarkupFolder:
    folder: Path

    def check(self, names: Iterable[str], outputs: Outputs) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise PinciteError(f"{self.folder} is not a folder")
        for name in names:
            copy, table = file_names(name)
            for file in (copy, table) if name.lower().endswith(".docx") else (table,):
                outputs.check(self._path(file))

    def save(self, review: Review, session: Session, outputs: Outputs) -> None:
        for name in dict.fromkeys(name for row in review.rows for name in (row.document, *row.amendments)):
            with session.transaction():
                record = named(session.store, name)
                document, word_file = session.store.document(record), word_file_of(session.store, record)
            with session.lock:
                markup = markup_of(review, document, word_file, session.models)
            for note in markup.notes:
                session.models.progress.note(f"{name}: {note}.")
            files = markup.files(name)
            for file in file_names(name):
                path = self._path(file)
                if file in files:
                    self._make_folder(path.parent)
                    write(path, files[file], outputs)
                elif path.is_file() and outputs.wrote(path):  # An earlier run's proposals must not go out with these.
                    outputs.check_place(path)
                    path.unlink()

    def _path(self, file: str) -> Path:
        return self.folder.joinpath(*(part for part in Path(file).parts if part not in ("/", "..")))

    def _make_folder(self, path: Path) -> None:
        try:
            make_private_folder(path)
        except OSError as error:
            raise PinciteError(f"{self.folder}: {error.strerror}") from None
