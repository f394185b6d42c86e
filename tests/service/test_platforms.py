"""What differs on other people's machines."""

import mimetypes
import sqlite3

import pytest

from pincite.pipeline import Library, LibraryError
from tests.standins import light_models


def test_an_old_sqlite_is_refused_before_a_file_is_made(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    with pytest.raises(LibraryError, match=r"has SQLite 3\.34\.1, and Pincite needs 3\.35"):
        Library(tmp_path, models=light_models())
    assert not list(tmp_path.glob("*.sqlite3"))


def test_scripts_are_served_as_scripts_whatever_the_registry_says(serve):
    mimetypes.add_type("text/plain", ".js")
    api = serve(light_models())
    assert api.get(f"{api.root}/page/main.js").headers["content-type"].startswith("text/javascript")
