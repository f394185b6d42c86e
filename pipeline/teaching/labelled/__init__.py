"""Labelled sets: what `teach` learns from and `eval` measures against."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from pincite.pipeline.batches.rows import COLUMNS
from pincite.pipeline.documents.formats import is_supported
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_text
from pincite.pipeline.files.spreadsheets import SUFFIXES, listed, read_table
from pincite.pipeline.storage.indexer import find_files
from pincite.pipeline.teaching.labelled.cases import Case, LabelledSet, tolerance_for
from pincite.pipeline.teaching.labelled.published import read_published

__all__ = ["Case", "LabelledSet", "read_labelled"]

_MAX_BYTES = 2**30
_COLUMNS = {
    **COLUMNS,
    "answer": ("answers", "expected answer", "correct answer"),
    "points": ("key points",),
    "evidence": ("quote", "quotes", "evidence quote"),
}
_SILENT = ("not found", "not_found", "not stated", "not mentioned", "n/a", "-")


def read_labelled(path: str | Path) -> LabelledSet:
    """A folder of docs/, questions.jsonl and gold.jsonl; a spreadsheet beside its documents; or a public set."""
    path = Path(path)
    try:
        labelled = _read(path)
    except (KeyError, TypeError, IndexError, AttributeError, ValueError) as error:
        problem = f"it lacks the key {error}" if isinstance(error, KeyError) else str(error)
        raise PinciteError(f"{path} is not laid out as a labelled set should be: {problem}") from None
    if not labelled.cases:
        raise PinciteError(f"{path} holds no labelled question")
    (key, count), *_ = Counter(case.id for case in labelled.cases).most_common(1)
    if count > 1:
        raise PinciteError(f"{path} gives the id {key} to {count} questions")
    return labelled


def _read(path: Path) -> LabelledSet:
    if not path.is_dir():
        if path.suffix.lower() == ".zip":
            raise PinciteError(f"{path} is an archive; unpack it, and name the folder")
        return _spreadsheet(path) if path.suffix.lower() in SUFFIXES else read_published(_json(path), path)
    if (path / "gold.jsonl").exists():
        return _folder(path)
    if benchmarks := sorted(path.glob("benchmarks/*.json")):
        parts = [read_published(_json(file), file) for file in benchmarks]
        return LabelledSet({k: v for p in parts for k, v in p.documents.items()}, [c for p in parts for c in p.cases])
    files = [
        f
        for f in sorted(path.iterdir())
        if f.suffix.lower() in (".json", ".jsonl", *SUFFIXES) and f.name[0] not in ".~"
    ]
    files = [file for file in files if file.name.lower() in ("cuad_v1.json", "cuadv1.json")] or files
    if len(files) != 1:
        some = f"several files ({', '.join(file.name for file in files[:4])}); name one" if files else "no labels"
        raise PinciteError(f"{path} has no gold.jsonl, and holds {some}")
    return _read(files[0])


def _json(path: Path) -> Any:
    text = read_text(path, _MAX_BYTES)
    numbered = enumerate(text.split("\n"), 1) if path.suffix.lower() == ".jsonl" else [(1, text)]
    values = []
    for number, line in numbered:
        try:
            values += [json.loads(line)] if line.strip() else []
        except (json.JSONDecodeError, RecursionError) as error:
            where = number + getattr(error, "lineno", 1) - 1
            raise PinciteError(f"{path}, line {where}: not JSON ({getattr(error, 'msg', 'too deep')})") from None
    return values if path.suffix.lower() == ".jsonl" else values[0]


class _Documents:
    """The documents beside a file of labels. Labels may name one without its folder, or in another letter case."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "docs" if (folder / "docs").is_dir() else folder
        tables = SUFFIXES if self._folder == folder else ()  # Beside the labels, a table is labels or results.
        self.files: dict[str, Path | str] = {
            name: path
            for name, path in find_files([self._folder])
            if is_supported(name) and not name.lower().endswith(tables)
        }
        self._loosely: dict[str, list[str]] = {}
        for name in self.files:
            for spelling in {name, Path(name).name, Path(name).stem}:
                self._loosely.setdefault(spelling.casefold(), []).append(name)

    def named(self, name: str) -> str:
        found = [name] if name in self.files else self._loosely.get(name.replace("\\", "/").casefold(), [])
        if len(found) != 1:
            raise PinciteError(f"{self._folder} has {len(found) or 'no'} documents named {name}")
        return found[0]


def _folder(folder: Path) -> LabelledSet:
    documents = _Documents(folder)
    gold = {row["id"]: row for row in _json(folder / "gold.jsonl")}
    cases = []
    for row in _json(folder / "questions.jsonl"):
        if (known := gold.get(row["id"])) is None:
            raise PinciteError(f"{folder / 'gold.jsonl'} has no line for the question {row['id']}")
        spans = tuple(Span(documents.named(e["document"]), int(e["start"]), int(e["end"])) for e in known["evidence"])
        scope = tuple(map(documents.named, filter(None, [row.get("document"), *(row.get("documents") or ())])))
        case = Case(row["id"], row["question"], scope, row.get("item"), tuple(row.get("choices") or ()))
        pages = tuple(map(int, known.get("pages") or ()))
        answers = tuple(map(str, known.get("answers") or ())) if spans or pages else ()
        tolerance = known.get("tolerance", tolerance_for(answers[0]) if pages and answers else None)
        if pages and not scope:
            raise PinciteError(f"question {row['id']} is labelled by page, but names no document")
        case = replace(case, pages=pages, tolerance=None if tolerance is None else float(tolerance))
        points = tuple((each,) if isinstance(each, str) else tuple(each) for each in known.get("points") or ())
        case = replace(case, verdict=known.get("verdict") or "", points=points, wrong=tuple(known.get("wrong") or ()))
        cases.append(replace(case, group=known.get("group", ""), answers=answers, evidence=spans))
    return LabelledSet(documents.files, cases)


def _spreadsheet(path: Path) -> LabelledSet:
    documents, cases = _Documents(path.parent), list[Case]()
    lines = read_table(path, _COLUMNS, ["question"])
    if not any(line.cells.keys() & {"answer", "evidence", "points"} for line in lines):
        raise PinciteError(f'{path} needs a column named "answer" or "evidence"')
    for line in lines:
        cells = line.cells
        if line.fault or "question" not in cells:
            raise PinciteError(f"{path}, {line.place}: {line.fault or 'the question is empty'}")
        answer, quotes = cells.get("answer", "-"), cells.get("evidence", "-")
        cases.append(
            Case(
                cells.get("id", line.place),
                cells["question"],
                (documents.named(cells["document"]),) if "document" in cells else (),
                cells.get("item"),
                tuple(listed(cells.get("choices", ""))),
                cells.get("item", ""),
                answers=() if answer.casefold() in _SILENT else tuple(filter(None, map(str.strip, answer.split("|")))),
                quotes=() if quotes.casefold() in _SILENT else tuple(filter(None, map(str.strip, quotes.split("|")))),
                points=tuple((each.strip(),) for each in cells.get("points", "").split("|") if each.strip()),
            )
        )
    return LabelledSet(documents.files, cases)
