"""A sound copy of a library that is in use. Copying its files would miss what the write-ahead log holds."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from pincite.pipeline import LibraryError
from pincite.pipeline.files import KEY_FILE, MATTER_FILE, PLAYBOOKS, make_private_file, make_private_folder
from pincite.pipeline.storage import store
from pincite.pipeline.storage.migrations import open_as_it_is
from pincite.service.matters import database as database


def back_up(folder: Path, destination: Path) -> None:
    """The destination appears whole or not at all."""
    if not any((folder / name).exists() for name in (store.FILE_NAME, database.FILE_NAME)):
        raise LibraryError(f"there is no library in {folder}")
    if destination.exists():
        raise LibraryError(f"{destination} exists; name a new folder")
    homes = [folder, *(path for path in folder.glob("matters/*") if path.is_dir())]
    try:
        with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
            # Jobs first: one that is copied as finished must have its results in the copy.
            for home in homes:
                make_private_folder(copy := Path(scratch, "copy", home.relative_to(folder)))
                for name in (each for each in (database.FILE_NAME, store.FILE_NAME) if (home / each).exists()):
                    make_private_file(copy / name)
                    with closing(open_as_it_is(home / name)) as live, closing(sqlite3.connect(copy / name)) as kept:
                        live.backup(kept)
                # Contents only: the copy of a read-only library must be one that can be written.
                for file in (home / MATTER_FILE, home / KEY_FILE, *home.glob(f"{PLAYBOOKS}/**/[!.]*")):
                    if file.is_file():
                        make_private_folder((target := copy / file.relative_to(home)).parent)
                        make_private_file(target)
                        shutil.copyfile(file, target)
            Path(scratch, "copy").rename(destination)
    except (OSError, sqlite3.Error) as error:
        raise LibraryError(f"{destination}: {getattr(error, 'strerror', None) or error}") from None
