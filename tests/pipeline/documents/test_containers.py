import io
import warnings
import zipfile
from pathlib import Path

import pytest

from pincite.pipeline import Library
from pincite.pipeline.documents import containers
from pincite.pipeline.storage.scopes import scope_of
from tests.pipeline.documents.formats.test_mail import mail
from tests.standins import light_models

LEASE, NOTICE = b"1. The rent is $700 a week.", b"The lease ends in May."


def zipped(*entries):
    with (
        warnings.catch_warnings(action="ignore"),
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for entry in entries:
            archive.writestr(*entry)
    return file.getvalue()


def letter():
    message = mail()
    message.add_attachment(LEASE, "application", "octet-stream", filename="../lease.txt")
    message.add_attachment(mail("An earlier message."))
    return message.as_bytes()


def outcomes(results):
    return {each.name: each.outcome for each in results}


@pytest.fixture
def shelf():
    with Library(None, models=light_models()) as library:
        yield library


def test_an_archive_is_a_folder_and_its_names_are_no_paths(shelf):
    names = "a/lease.txt", "a/lease.txt", "../../up.txt", "/abs\\b.txt", "__MACOSX/a.txt", "a/.hidden.txt", "plan.dwg"
    Path("room.zip").write_bytes(zipped(*((name, LEASE) for name in names), ("in.zip", zipped(("notice.txt", NOTICE)))))
    assert outcomes(shelf.add("room.zip")) == {
        "room.zip/a/lease.txt": "added",
        "room.zip/a/lease (2).txt": "added",
        "room.zip/abs/b.txt": "added",
        "room.zip/in.zip/notice.txt": "added",
        "room.zip/plan.dwg": "failed",
        "room.zip/up.txt": "added",
    }
    assert shelf.text("room.zip/in.zip/notice.txt") == NOTICE.decode()
    assert [path.name for path in Path().iterdir()] == ["room.zip"]


def test_an_archive_that_is_added_again_or_moved_is_followed_entry_by_entry(shelf):
    Path("r.zip").write_bytes(zipped(("a.txt", LEASE), ("b.txt", NOTICE), ("c.txt", b"Old.")))
    shelf.add("r.zip")
    Path("r.zip").write_bytes(zipped(("a.txt", LEASE), ("b.txt", b"The lease ends in June.")))
    assert outcomes(shelf.add(".")) == {"r.zip/a.txt": "unchanged", "r.zip/b.txt": "replaced", "r.zip/c.txt": "gone"}
    Path("r.zip").rename("s.zip")
    assert outcomes(shelf.add("s.zip")) == {"s.zip/a.txt": "moved", "s.zip/b.txt": "moved"}


def test_attachments_are_documents_and_come_with_their_e_mail(shelf):
    Path("m.eml").write_bytes(letter())
    names = ["m.eml", "m.eml/lease.txt", "m.eml/Café lease.eml"]
    assert outcomes(shelf.add("m.eml")) == dict.fromkeys(names, "added")
    assert outcomes(shelf.add("m.eml")) == dict.fromkeys(names, "unchanged")
    with shelf.in_engine() as engine:
        assert {record.name for record in scope_of(engine.store, "m.eml")} == set(names)


def test_an_entry_that_is_renamed_in_its_archive_has_moved_but_not_one_of_a_damaged_archive(shelf):
    Path("r.zip").write_bytes(zipped(("a.txt", LEASE)))
    shelf.add("r.zip")
    Path("r.zip").write_bytes(zipped(("signed/a.txt", LEASE)))
    assert outcomes(shelf.add(".")) == {"r.zip/signed/a.txt": "moved"}
    Path("r.zip").write_bytes(b"PK")
    Path("copy.txt").write_bytes(LEASE)
    assert outcomes(shelf.add(".")) == {"copy.txt": "added", "r.zip": "failed"}


def test_an_attachment_of_an_unknown_kind_does_not_fail_its_e_mail(shelf):
    (message := mail()).add_attachment(b"a drawing", "application", "octet-stream", filename="plan.dwg")
    Path("m.eml").write_bytes(message.as_bytes())
    (added,) = shelf.add("m.eml")
    assert (added.outcome, "plan.dwg" in added.notes[0], shelf.list()[0].details.unread_pages) == ("added", True, (1,))


def test_an_upload_reports_on_all_that_was_inside_it(shelf):
    added = shelf.add_bytes("r.zip", zipped(("a.txt", LEASE), ("b.txt", b"")))
    assert (added.outcome, added.notes) == ("added", ("r.zip/b.txt: not added: the file is empty",))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(*((f"{n}.txt", LEASE) for n in range(6))), "more files than the limit"),
        (zipped(("a.txt", b" " * 2_000)), "unpacks to more than the limit"),
        (zipped(("1.zip", zipped(("2.zip", zipped(("3.zip", zipped(("a.txt", LEASE)))))))), "3 deep"),
        (zipped(("a.txt", LEASE, zipfile.ZIP_BZIP2)), "unpack the archive"),
        (zipped(("a.txt", LEASE, zipfile.ZIP_STORED)).replace(b"700", b"900"), "damaged in the archive"),
        (zipped(("a.txt", LEASE))[:-9], "not a ZIP archive"),
        (zipped(), "holds no files"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_archive_that_is_damaged_or_past_a_limit_is_refused(shelf, monkeypatch, data, cause):
    monkeypatch.setattr(containers, "MAX_FILES", 5)
    monkeypatch.setattr(containers, "MAX_UNPACKED_BYTES", 1_500)
    added = shelf.add_bytes("r.zip", data)
    assert (added.outcome, cause in added.notes[0], shelf.list()) == ("failed", True, [])
