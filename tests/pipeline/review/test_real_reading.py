import json
from pathlib import Path

from pincite.pipeline import Library, Models
from tests.samples import agreement


def test_a_real_model_that_counts_as_capable_gives_a_checked_cell_or_none(models):
    weak = Models(
        models.settings.model_copy(update={"reader_kind": "capable", "prompt_budget": 2_000, "answer_tokens": 100})
    )
    vars(weak).update(reader=models.reader, embedder=models.embedder)
    Path("q.jsonl").write_text(json.dumps({"id": 1, "item": "Governing Law", "document": "a.txt"}))
    with Library("weak", models=weak) as library:
        library.add_bytes("a.txt", agreement("Supply Agreement", "Harrow Ltd", "Quill Inc.", "Nevada").encode())
        library.batch("q.jsonl", "out.jsonl", playbook="commercial")
    row = json.loads(Path("out.jsonl").read_text())
    assert "checker" not in vars(weak)
    if row["status"] == "error":
        assert row["reason"].startswith("the reader")
    else:
        assert 1 <= row["usage"]["requests"] <= 5
        assert row["answer"] is None or row["citations"]
