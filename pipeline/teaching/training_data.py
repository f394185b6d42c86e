"""Training data for the scorers, from a labelled set or from the reviewers' decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import ValidationError

from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.source_map import SourceMap
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.fitting import GroundTruth, LabelledDocument
from pincite.pipeline.playbooks.items import FOUND, Item, title_key
from pincite.pipeline.playbooks.playbook import SHIPPED, Playbook
from pincite.pipeline.playbooks.scoring import Scorable
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.review.item_history import ItemHistory
from pincite.pipeline.storage.preparation import read_alone
from pincite.pipeline.teaching.labelled import Case, LabelledSet

_COMMENT = (
    "# Made by `pincite teach`. Items titled like a shipped playbook's have its model-written question and examples.\n"
)


def playbook_for(name: str, cases: Sequence[Case], decisions: Sequence[Decision]) -> Playbook:
    """An item for each title. One that a shipped playbook has starts from that, with its type and examples."""
    if not cases:
        fitting = (book for book in map(Playbook.load, SHIPPED) if all(book.find(each.item) for each in decisions))
        if playbook := next(fitting, None):
            return playbook
        raise PinciteError("name the playbook that the decisions were made under, with --playbook")
    shipped = {item.key: item for each in reversed(SHIPPED) for item in Playbook.load(each).items}
    by_key: defaultdict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_key[title_key(case.item or case.question)].append(case)
    if len(by_key) > yaml_file.MAX_ITEMS:
        raise PinciteError(
            f"the labels have {len(by_key):,} different items; a playbook has {yaml_file.MAX_ITEMS} at most"
        )
    items = []
    for key, (first, *rest) in by_key.items():
        asked, own = Question(first.question, first.choices), shipped.get(key)
        answers = {title_key(answer) for case in (first, *rest) for answer in case.answers}
        if asked.looks_yes_or_no and answers and answers <= {"yes", "no", "true", "false"}:
            given: dict[str, object] = {"type": "yes/no"}
        elif first.choices and not asked.looks_yes_or_no:
            given = {"type": "choice", "choices": first.choices}
        elif answers:
            given = {"type": "text"}
        else:
            given = {"type": "yes/no" if first.choices else "clause"}
        fits = own and (own.type == given["type"] or not (first.choices or own.type == "yes/no"))
        try:
            fresh = {"title": first.item or first.question, "question": first.question, **given}
            items.append(own if own and fits else Item.model_validate(fresh))
        except ValidationError as error:
            raise PinciteError(f"question {first.id}: {error.errors()[0]['msg']}") from None
    base = "commercial" if any(map(Playbook.load("commercial").find, by_key)) else None
    return Playbook(name, tuple(items), yaml_file.dump(name, items, _COMMENT, base), builds_on=base)


def from_labels(labelled: LabelledSet, playbook: Playbook, models: Models) -> list[LabelledDocument]:
    by_document: defaultdict[str, list[tuple[Item, Case]]] = defaultdict(list)
    for case in labelled.cases:
        names = {*case.documents, *(span.document for span in case.evidence)}
        if (item := playbook.find(case.item or case.question)) and len(names) == 1:
            by_document[names.pop()].append((item, case))
    if unused := len(labelled.cases) - sum(map(len, by_document.values())):
        models.progress.note(
            f"{unused:,} questions are left out: they name no item of the playbook, or no one document."
        )
    reviewed = []
    for done, (name, pairs) in enumerate(by_document.items(), 1):
        source = labelled.documents[name]
        document = Document(name, source, SourceMap()) if isinstance(source, str) else read_alone(name, source, models)
        each = LabelledDocument(Scorable(document))
        for item, case in pairs:
            truth = _truth(item, case, document)
            earlier = each.truths.get(item.key, GroundTruth())
            if truth:
                each.truths[item.key] = GroundTruth(truth.label or earlier.label, (*earlier.spans, *truth.spans))
        _ = each.scorable.features
        reviewed.append(each)
        models.progress.advance("Reading documents", done, len(by_document))
    return reviewed


def from_decisions(
    decisions: Sequence[Decision], documents: Mapping[str, Document], playbook: Playbook
) -> list[LabelledDocument]:
    """The latest that still stands on each cell. `decisions` come oldest first."""
    latest: dict[tuple[str, str], tuple[Item, Decision]] = {}
    item_history = ItemHistory(playbook, {})
    for decision in decisions:
        item = item_history.item_for(decision)
        if item and decision.asks(item) and not decision.stale:
            latest[decision.document, item.key] = item, decision
    truths: defaultdict[str, dict[str, GroundTruth]] = defaultdict(dict)
    for item, decision in latest.values():
        for name, truth in _decided(item, decision):
            truths[name][item.key] = truth
    return [LabelledDocument(Scorable(documents[name]), said) for name, said in truths.items()]


def _decided(item: Item, decision: Decision) -> Iterator[tuple[str, GroundTruth]]:
    if decision.answer is None or (item.type == "clause" and decision.answer == "No"):
        yield decision.document, GroundTruth()
    elif (label := item.label_for(decision.answer)) and not any(each.superseded for each in decision.citations):
        for name in dict.fromkeys(each.document for each in decision.citations):
            yield (
                name,
                GroundTruth(
                    label, tuple((each.start, each.end) for each in decision.citations if each.document == name)
                ),
            )


def _truth(item: Item, case: Case, document: Document) -> GroundTruth | None:
    """None where there is an answer, but no passage to learn it from."""
    case = replace(case, documents=(document.name,)).located([], lambda _: document.text)
    if case.quotes:
        raise PinciteError(f"question {case.id}: its evidence does not stand in {document.name}")
    if any(not 0 <= span.start <= span.end <= len(document.text) for span in case.evidence):
        raise PinciteError(f"question {case.id}: its evidence lies outside the text of {document.name}")
    if not case.evidence:
        return None if case.answers else GroundTruth()
    said = next(iter(case.answers), FOUND)
    label = item.label_for(said) or item.label_for({"true": "yes", "false": "no"}.get(said.casefold(), said))
    if label is None:
        raise PinciteError(f'question {case.id}: "{said}" is not an answer to the item "{item.title}"')
    if item.type == "clause" and said.casefold() == "no":
        return GroundTruth()
    return GroundTruth(label, tuple((span.start, span.end) for span in case.evidence))
