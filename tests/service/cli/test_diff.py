import json
from pathlib import Path

from click.testing import CliRunner

from pincite.service.cli import main
from tests.pipeline.drafts.drafts import CONTRACT


def test_diff_needs_no_library_and_no_model():
    Path("old.txt").write_text(CONTRACT)
    Path("new.md").write_text(CONTRACT.replace("$1,500", "$1,800").replace("2. Payment", "## 2. Payment"))

    def diff(*words):
        return CliRunner().invoke(main, ["diff", "old.txt", *words, "--profile", "cpu"])

    printed = diff("new.md").output
    assert printed.index("$1,500 → $1,800") < printed.index("$[-1,500-]{+1,800+}") < printed.index("“Fees” is used in")
    assert len(json.loads(diff("new.md", "--json").output)["changes"]) == 1
    assert "Written to changes.docx" in diff("new.md", "-o", "changes.docx").output
    assert "missing.txt: no such file" in diff("missing.txt").output
    assert not Path(".pincite").exists()
