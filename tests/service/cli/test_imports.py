import subprocess
import sys
from pathlib import Path

from pincite.evals.bench.stand_in import standing_in
from tests.contracts import lease


def test_a_served_question_imports_no_torch(models):
    _ = models.embedder, models.reranker  # So that they are on disk.
    rules = (f"The Tenant shall keep room {number} of the Δelta building clean and dry." for number in range(250))
    Path("lease.txt").write_text(lease("Ash", *rules), "utf-8")
    with standing_in(0) as server:
        Path("pincite.toml").write_text(f'device = "cpu"\nserver = "{server.url}"\n')
        command = [sys.executable, "-X", "importtime", "-m", "pincite.service", "ask", "Must it be clean?", "lease.txt"]
        run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.stdout.startswith("Yes") and "pincite.retrievers.reranker" in imported
    assert not imported & {"torch", "transformers", "sentence_transformers", "sklearn", "openpyxl"}
