"""Public sets, in the shapes in which their authors publish them."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pincite.pipeline.documents.spans import Span, trim
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_bytes
from pincite.pipeline.teaching.labelled.cases import Case, LabelledSet, tolerance_for

_CUAD_QUESTION = re.compile(r'related to "(.+?)" that should be reviewed.*?Details:\s*(.*)', re.DOTALL)


def read_published(data: Any, path: Path) -> LabelledSet:
    """Tell the format by its keys."""
    first = data[0] if isinstance(data, list) and data else {}
    if isinstance(data, dict):
        if "data" in data:
            return _squad(data["data"])
        if {"documents", "labels"} <= data.keys():
            return _contract_nli(data)
        if "tests" in data:
            return _legalbench_rag(data["tests"], path)
    elif "supporting_facts" in first:
        return _hotpot(data)
    elif "context" in first and ("input" in first or "choice_A" in first):
        return _longbench(data)
    elif "financebench_id" in first:
        return _financebench(data, path)
    elif "evidence_pages" in first:
        return _mmlongbench(data, path)
    known = "CUAD, SQuAD, ContractNLI, LegalBench-RAG, HotpotQA, LongBench, FinanceBench and MMLongBench-Doc"
    raise PinciteError(f"{path} is none of {known}")


def _folder_near(path: Path, name: str, whose: str) -> Path:
    folder = next((each for each in (path.parent / name, path.parent.parent / name) if each.is_dir()), None)
    if folder is None:
        raise PinciteError(f"{path} needs {whose} {name} folder, beside it or beside its own folder")
    return folder


def _financebench(entries: Sequence[Any], path: Path) -> LabelledSet:
    labelled, pdfs = LabelledSet(), _folder_near(path, "pdfs", "FinanceBench's")
    for entry in entries:
        name, answer = Path(f"{entry['doc_name']}.pdf").name, str(entry["answer"])
        labelled.documents[name] = pdfs / name
        pages = tuple(dict.fromkeys(each["evidence_page_num"] + 1 for each in entry["evidence"]))  # It counts from 0.
        case = Case(entry["financebench_id"], entry["question"], (name,), group=entry.get("question_type") or "")
        labelled.cases.append(replace(case, answers=(answer,), pages=pages, tolerance=tolerance_for(answer)))
    return labelled


def _mmlongbench(entries: Sequence[Any], path: Path) -> LabelledSet:
    labelled, pdfs = LabelledSet(), _folder_near(path, "documents", "MMLongBench-Doc's")
    for number, entry in enumerate(entries, 1):
        name, answer = Path(entry["doc_id"]).name, str(entry["answer"])
        labelled.documents[name] = pdfs / name
        case = Case(number, entry["question"], (name,), group=entry.get("doc_type") or "")
        if answer != "Not answerable":
            exactly = 0.0 if entry.get("answer_format") == "Int" and tolerance_for(answer) else tolerance_for(answer)
            case = replace(case, answers=(answer,), pages=tuple(json.loads(entry["evidence_pages"])), tolerance=exactly)
        labelled.cases.append(case)
    return labelled


def _squad(articles: Sequence[Any]) -> LabelledSet:
    labelled = LabelledSet()
    for article in articles:
        for paragraph in article["paragraphs"]:
            name = labelled.hold(article.get("title") or "document", paragraph["context"])
            for entry in paragraph["qas"]:
                said = [] if entry.get("is_impossible") else entry["answers"]
                spans = dict.fromkeys(Span(name, a["answer_start"], a["answer_start"] + len(a["text"])) for a in said)
                if cuad := _CUAD_QUESTION.search(entry["question"]):  # Its answers are whole clauses.
                    item, question = cuad[1], f"{cuad[1]}: {cuad[2].strip()}"
                    case = Case(entry["id"], question, (name,), item, group=item, evidence=tuple(spans))
                else:  # Its several answers are alternatives.
                    answers = tuple(dict.fromkeys(a["text"] for a in said))
                    case = Case(entry["id"], entry["question"], (name,), answers=answers, evidence=tuple(spans)[:1])
                labelled.cases.append(case)
    return labelled


def _contract_nli(data: Any) -> LabelledSet:
    labelled = LabelledSet()
    for document in data["documents"]:
        name = labelled.hold(document.get("file_name") or str(document["id"]), document["text"])
        for key, verdict in document["annotation_sets"][0]["annotations"].items():
            claim = data["labels"][key]
            answer = {"Entailment": "yes", "Contradiction": "no"}.get(verdict["choice"])
            title = claim["short_description"]
            question = f"Does the agreement say this? {claim['hypothesis']}"
            spans = tuple(Span(name, *document["spans"][index]) for index in verdict["spans"]) if answer else ()
            answers = (answer,) if answer else ()
            labelled.cases.append(
                Case(f"{document['id']}-{key}", question, (name,), title, ("yes", "no"), title, answers, spans)
            )
    return labelled


def _legalbench_rag(tests: Sequence[Any], path: Path) -> LabelledSet:
    labelled, names = LabelledSet(), dict[str, str]()
    corpus = _folder_near(path, "corpus", "LegalBench-RAG's")
    for number, test in enumerate(tests, 1):
        for file in (snippet["file_path"] for snippet in test["snippets"]):
            if file not in names:
                if not (corpus / file).resolve().is_relative_to(corpus.resolve()):
                    raise PinciteError(f"{path} names {file}, which is outside {corpus}")
                # Its offsets count in the text as Python reads it, with plain line ends.
                text = read_bytes(corpus / file).decode(errors="replace").replace("\r\n", "\n")
                names[file] = labelled.hold(Path(file).name, text)
        spans = tuple(Span(names[snippet["file_path"]], *snippet["span"]) for snippet in test["snippets"])
        labelled.cases.append(Case(f"{path.stem}-{number}", test["query"], group=path.stem, evidence=spans))
    return labelled


def _hotpot(entries: Sequence[Any]) -> LabelledSet:
    labelled = LabelledSet()
    for entry in entries:
        context, facts = entry["context"], entry["supporting_facts"]
        if isinstance(context, dict):  # As on the Hugging Face hub.
            context = zip(context["title"], context["sentences"], strict=True)
            facts = zip(*facts.values(), strict=True)
        pages = {title: [f"{title}\n\n", *sentences] for title, sentences in context}
        names = {title: labelled.hold(title, "".join(parts)) for title, parts in pages.items()}
        spans = [
            Span(
                names[title], *trim("".join(parts), len("".join(parts[: index + 1])), len("".join(parts[: index + 2])))
            )
            for title, index in facts
            if index + 1 < len(parts := pages.get(title, []))
        ]
        key = entry.get("_id") or entry["id"]
        group = entry.get("type", "")
        scope = tuple(names.values())
        labelled.cases.append(Case(key, entry["question"], scope, None, (), group, (entry["answer"],), tuple(spans)))
    return labelled


def _longbench(entries: Sequence[Any]) -> LabelledSet:
    labelled = LabelledSet()
    for entry in entries:
        scope = (labelled.hold(entry["_id"], entry["context"]),)
        group = entry.get("dataset") or entry.get("domain", "")
        if "choice_A" in entry:
            choices = tuple(entry[f"choice_{letter}"] for letter in "ABCD")
            answer = entry[f"choice_{entry['answer']}"]
            labelled.cases.append(Case(entry["_id"], entry["question"], scope, None, choices, group, (answer,)))
        else:
            answers = tuple(answer for answer in entry["answers"] if answer.casefold() != "unanswerable")
            labelled.cases.append(Case(entry["_id"], entry["input"], scope, group=group, answers=answers))
    return labelled
