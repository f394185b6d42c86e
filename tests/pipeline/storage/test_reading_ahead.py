from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import pytest

from pincite.pipeline.storage import reading_ahead
from tests.samples import lines, pdf


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(reading_ahead, "_LONG", 100)
    monkeypatch.setattr(reading_ahead.loky, "cpu_count", lambda: 2)
    (folder := tmp_path / "room").mkdir()
    for name in "ade":
        (folder / f"{name}.pdf").write_bytes(pdf(lines(f"The rent of flat {name} is due monthly.")))
    (folder / "b.pdf").write_bytes(b"no PDF" * 50)
    (folder / "c.txt").write_text("The deposit is $900.")
    return folder


def check(library, folder):
    added = library.add(folder)
    assert [(each.name, each.notes) for each in added if each.outcome != "added"] == [
        ("b.pdf", ("damaged, or not a PDF",))
    ]
    assert [each.name[0] for each in added] == list("abcde")
    assert [library.document(f"{name}.pdf").text for name in "ade"] == [
        f"The rent of flat {name} is due monthly.\n" for name in "ade"
    ]


def test_long_pdfs_are_read_in_other_processes_and_stored_in_order(library, folder, monkeypatch):
    def only_text(kind, data, options):
        assert kind.name == "text"
        return kind.read(data, options)

    monkeypatch.setattr("pincite.pipeline.storage.preparation.extract", only_text)
    check(library, folder)


def test_when_a_worker_dies_the_files_are_read_here(library, folder, monkeypatch):
    def die():
        raise BrokenExecutor

    class Dying(ThreadPoolExecutor):
        def submit(self, *_):
            return super().submit(die)

    monkeypatch.setattr(reading_ahead, "_pool", Dying)
    check(library, folder)
