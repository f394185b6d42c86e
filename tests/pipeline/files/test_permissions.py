import os
from pathlib import Path

from pincite.pipeline import Library
from pincite.service.matters.backup import back_up
from tests.samples import lines, pdf
from tests.standins import light_models

BOOK = "- {title: Law, question: Which law governs it, examples: [Ohio law governs., Utah law applies., Iowa law.]}"


def test_new_libraries_and_outputs_are_for_their_owner_only(tmp_path):
    Path("book.yaml").write_text(BOOK)
    Path("questions.jsonl").write_text('{"id": 1, "question": "Which law governs?"}\n')
    (shared := tmp_path / "shared").mkdir()
    (kept := tmp_path / "kept.csv").touch()
    kept.chmod(0o644)
    usual = os.umask(0o022)
    try:
        with Library(shared, models=light_models()) as library, Library(shared / "a" / "b", models=library.models):
            library.add_bytes("deal/a.pdf", pdf(lines("The laws of Ohio govern.")))
            library.batch("questions.jsonl", shared / "answers.jsonl", retrieve_only=True)
            library.review("book.yaml", output=shared / "table.xlsx", highlights=shared / "marked", first_pass=True)
            library.review("book.yaml", output=kept, first_pass=True)
            back_up(shared, shared / "copy")
            modes = {path.relative_to(shared).as_posix(): path.stat().st_mode for path in shared.rglob("*")}
    finally:
        os.umask(usual)
    assert {"library.sqlite3-wal", "answers.jsonl", "table.xlsx", "marked/deal", "copy/library.sqlite3"} <= set(modes)
    assert [name for name, mode in modes.items() if mode & 0o077] == []
    assert kept.stat().st_mode & 0o777 == 0o644
