"""Score the cases of revision_cases.toml, each set inside an agreement of real length.

Usage: python -m pincite.evals.revisions FILLER_FOLDER [CASE_NUMBER...]

The folder holds .txt contracts. Their sentences pad each case.
"""

import json
import re
import sys
import tempfile
import tomllib
from collections import Counter
from importlib.resources import files
from pathlib import Path
from typing import Any

from pincite.pipeline import Answer, Document, Library, Models, Settings
from pincite.pipeline.documents.formats.plain import decode
from pincite.pipeline.documents.source_map import SourceMap
from pincite.readers.callers import concurrently

Case = dict[str, Any]
_FILLER_CHARACTERS = 30_000
_PARTIES = "between Harrowgate Mills Ltd and Quillon Bakeries Inc."


def load_cases() -> list[Case]:
    return list(tomllib.loads((files("pincite.evals") / "revision_cases.toml").read_text("utf-8"))["case"])


def write_case(case: Case, filler: list[str], folder: Path) -> None:
    kept, size = [], 0
    for sentence in filler:
        if size < _FILLER_CHARACTERS:
            kept.append(sentence)
            size += len(sentence)
    for place, clause in reversed(list(enumerate(case["base"]))):
        # The heading after it ends the clause, so that the filler is no part of it.
        kept.insert(len(kept) * (2 * place + 1) // (2 * len(case["base"])), f"{clause}\n\n{20 + place}. Other Terms")
    opening = f"Supply Agreement\n\nThis Supply Agreement is made on 8 January 2024 {_PARTIES}"
    (folder / "agreement.txt").write_text("\n\n".join([opening, *kept]), encoding="utf-8")
    for number, (title, date, text) in enumerate(case.get("later", ()), 1):
        dated = f" is dated {date} and" if date else ""
        preamble = f"This document{dated} relates to the Supply Agreement {_PARTIES}"
        (folder / f"later-{number}.txt").write_text(f"{title}\n\n{preamble}\n\n{text}\n", encoding="utf-8")


def judge(case: Case, answer: Answer) -> str:
    """ "right", "needs_review" or "wrong"."""
    if case["expect"] == "no answer":
        return "right" if answer.status in ("not_found", "needs_review") else "wrong"
    if answer.status == "needs_review":
        return "needs_review"
    if case["expect"] == "conflict":
        return "right" if answer.status == "conflict" and len(answer.citations) > 1 else "wrong"
    superseded = " ".join(citation.quote for citation in answer.citations if citation.superseded)
    marked = case["old"] in superseded if "old" in case else not superseded
    return "right" if marked and any(each in (answer.answer or "") for each in case["expect"].split("|")) else "wrong"


def main(filler_folder: str, *numbers: str) -> None:
    filler: list[str] = []
    for path in sorted(Path(filler_folder).glob("*.txt"))[:8]:
        document = Document(path.name, decode(path.read_bytes()), SourceMap())
        sentences = (document.words(each.start, each.end) for each in document.sentences[10:])
        filler += [sentence for sentence in sentences if re.fullmatch(r"[A-Z][a-z].{80,}\.", sentence)]
    models, tally = Models(Settings.load()), Counter[str]()
    cases = dict(enumerate(load_cases(), 1))

    def asked(number: int) -> tuple[int, Case, Answer]:
        with tempfile.TemporaryDirectory() as folder, Library(None, models=models) as library:
            write_case(cases[number], filler, Path(folder))
            return number, cases[number], library.ask(cases[number]["question"], folder)

    for number, case, answer in concurrently(asked, map(int, numbers) if numbers else cases, models.width):
        tally[verdict := judge(case, answer)] += 1
        print(number, case["kind"], verdict, answer.status, answer.answer, answer.reason, sep=" | ", flush=True)
    print(json.dumps(tally))


if __name__ == "__main__":
    main(*sys.argv[1:])
