import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from pincite.pipeline import Library, LibraryError
from pincite.pipeline.documents.formats import FORMATS
from pincite.service.matters.backup import back_up
from tests.standins import light_models

RENT = "The rent is $900 a month."


def files():
    return {path.name: path.read_bytes() for path in Path("mount").iterdir() if not path.name.endswith("-shm")}


@pytest.fixture
def mount(monkeypatch):
    """Root may write anywhere, so the library is told that it may not, and the tests see that it did not."""

    def make_read_only():
        access = os.access
        monkeypatch.setattr(
            os, "access", lambda path, mode, **more: access(path, mode, **more) and "mount" not in Path(path).parts
        )
        return files()

    return make_read_only


@pytest.mark.parametrize("left_behind", [(), ("-wal",), ("-wal", "-shm")])
def test_it_is_read_and_backed_up_with_what_its_log_holds(mount, monkeypatch, left_behind):
    Path("mount").mkdir()
    with Library("live", models=light_models()) as live:
        live.add_bytes("a.txt", RENT.encode())
        if not left_behind:
            live.forget()
        for ending in ("", *left_behind):
            shutil.copy(f"live/library.sqlite3{ending}", "mount")
    before = mount()
    monkeypatch.setitem(FORMATS, "text", replace(FORMATS["text"], version=99))
    with Library("mount", models=light_models()) as library:
        assert library.search("rent")[0].quote == RENT
        assert library.review("commercial", items=["Insurance"]).counts["not_found"] == 1
        with pytest.raises(LibraryError, match="mount is read-only"):
            library.remove("a.txt")
    back_up(Path("mount"), Path("copy"))
    with Library("copy", models=light_models()) as library:
        assert (library.text("a.txt"), files()) == (RENT, before)


def test_one_of_an_earlier_format_is_read_too(mount):
    Path("mount").mkdir()
    shutil.copy(Path(__file__).parents[2] / "released" / "0.2.0" / "library.sqlite3", "mount")
    before = mount()
    with Library("mount", models=light_models()) as library:
        assert (len(library.decisions()), files()) == (2, before)
