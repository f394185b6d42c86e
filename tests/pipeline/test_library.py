import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from pincite.pipeline import Library, LibraryError, Models, PinciteError, Settings
from pincite.pipeline.documents.formats import FORMATS
from pincite.pipeline.documents.formats.extraction import Extraction
from pincite.pipeline.models.hub import model_folder
from pincite.pipeline.storage import migrations
from pincite.pipeline.storage.store import FILE_NAME

RENT, PETS = "The rent is $900 a month.", "No pets are allowed on the premises."


def quotes(library, query, **filters):
    return [citation.quote for citation in library.search(query, **filters)]


def test_an_unchanged_file_loads_no_model(shelve, tmp_path):
    shelve({"lease.txt": RENT})
    idle = Models(Settings(profile="cpu"))
    with Library(tmp_path / "library", models=idle) as again:
        assert [added.outcome for added in again.add(tmp_path / "files")] == ["unchanged"]
    assert "embedder" not in vars(idle)


def test_a_changed_file_replaces_the_old_and_a_removed_one_is_gone(shelve, library, tmp_path, models):
    shelve({"lease.txt": RENT, "rules.txt": PETS})
    assert quotes(library, "rent")[0] == RENT
    assert shelve({"lease.txt": "The rent is $950."})[0].outcome == "replaced"
    assert quotes(library, "rent") == ["The rent is $950.", PETS]
    with Library(tmp_path / "library", models=models) as other:
        other.remove("lease.txt")
    assert quotes(library, "rent") == [PETS]


def test_a_failed_replacement_leaves_the_old_whole(shelve, library, monkeypatch):
    def full(text):
        raise sqlite3.OperationalError("database or disk is full")

    shelve({"lease.txt": RENT})
    with monkeypatch.context() as patch, pytest.raises(LibraryError, match="disk is full"):
        patch.setattr("pincite.pipeline.storage.term_tables.terms", full)
        shelve({"lease.txt": PETS})
    assert quotes(library, "rent") == [RENT]


def test_another_file_takes_a_name_only_when_told_to(shelve, library, tmp_path):
    shelve({"lease.txt": RENT})
    (tmp_path / "lease.txt").write_text(PETS)
    (refused,) = library.add("lease.txt")
    assert (refused.outcome, library.text("lease.txt")) == ("failed", RENT)
    assert "--replace" in refused.notes[0]
    library.add("lease.txt", replace=True)
    assert library.text("lease.txt") == PETS


def test_bad_files_do_not_stop_the_others(shelve):
    results = shelve({"a.pdf": "no PDF", "b.txt": "", "c.xyz": "?", "d.txt": RENT})
    assert [added.outcome for added in results] == ["failed", "failed", "failed", "added"]


def test_filters_are_exact(shelve, library):
    shelve({"flats/lease.txt": RENT}, tags=["live"])
    library.add(
        *[added.path for added in shelve({"flats-old/lease.txt": "The rent was $700."}) if added.outcome == "added"]
    )
    for filters in ({"documents": ["flats/lease.txt"]}, {"folder": "flats"}, {"tags": ["live"]}):
        assert quotes(library, "rent", **filters) == [RENT]
    with pytest.raises(LibraryError, match=r"did you mean flats/lease\.txt"):
        library.search("rent", documents=["flats/leese.txt"])


def test_a_new_extractor_reads_the_stored_original(shelve, library, tmp_path, monkeypatch):
    shelve({"lease.txt": RENT})
    (tmp_path / "files" / "lease.txt").unlink()
    newer = replace(FORMATS["text"], version=99, read=lambda data, options: Extraction(data.decode().upper()))
    monkeypatch.setitem(FORMATS, "text", newer)
    assert quotes(library, "rent") == [RENT.upper()]


def test_another_embedder_is_refused_until_the_rebuild(shelve, tmp_path, models):
    shelve({"lease.txt": RENT})
    other = Settings(profile="cpu", embedder=str(model_folder(models.name("embedder"), models.progress)))
    with Library(tmp_path / "library", other) as library:
        with pytest.raises(LibraryError, match="pincite rebuild"):
            library.search("rent")
        assert library.rebuild() == 1
        assert quotes(library, "rent") == [RENT]


def test_a_later_migration_keeps_the_documents_and_an_earlier_release_then_refuses(
    shelve, tmp_path, models, monkeypatch
):
    shelve({"lease.txt": RENT})
    with monkeypatch.context() as patch:
        patch.setitem(migrations.MIGRATIONS, "later", ["CREATE TABLE later (x)"])
        with Library(tmp_path / "library", models=models) as migrated:
            assert migrated.text("lease.txt") == RENT
    with pytest.raises(LibraryError, match="upgrade Pincite"):
        Library(tmp_path / "library", models=models)


def test_someone_elses_database_is_left_alone(tmp_path, models):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        connection.execute("CREATE TABLE theirs (x)")
    with pytest.raises(LibraryError, match="not a Pincite library"):
        Library(tmp_path, models=models)


def test_settings_come_from_the_file_and_an_unknown_key_is_an_error(tmp_path):
    (tmp_path / "pincite.toml").write_text('scaling = "ntk"\nanswer_tokens = 9')
    assert Settings.load(answer_tokens=7) == Settings(scaling="ntk", answer_tokens=7)
    (tmp_path / "pincite.toml").write_text('scalling = "ntk"')
    with pytest.raises(PinciteError, match="scalling: unknown setting"):
        Settings.load()
