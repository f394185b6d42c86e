"""How much reading a document once saves over reading it again for each question.

Usage: python -m pincite.evals.window_reuse DOCUMENT QUESTIONS.jsonl
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from pincite.pipeline import Library


def main(document: str, questions: str) -> None:
    with Library(None) as library:
        library.add(document)
        cold = library.ask("Which law governs this agreement?", mode="window").usage
    # Another library has its own models, so nothing is cached.
    with Library(None) as library, tempfile.TemporaryDirectory() as folder:
        library.add(document)
        _ = library.models.reader, library.models.checker, library.models.reranker
        started = time.perf_counter()
        counts = library.batch(questions, Path(folder, "answers.jsonl"), mode="window")
        seconds = time.perf_counter() - started
    each_alone = counts.total() * (cold.seconds_to_first_token or 0)
    figures = {"prompt_tokens": cold.prompt_tokens, "one_prefill_seconds": cold.seconds_to_first_token}
    print(json.dumps(figures | {"batch_seconds": round(seconds), "ratio": round(seconds / each_alone, 3)} | counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
