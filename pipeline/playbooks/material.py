"""What there is to teach from: a labelled set, or the reviewers' decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pydantic import ValidationError

from pincite.pipeline.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.labelled import Case, LabelledSet
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.items import FOUND, Item, title_key
from pincite.pipeline.playbooks.learning import Reviewed, Truth
from pincite.pipeline.playbooks.playbook import SHIPPED, Playbook
from pincite.pipeline.playbooks.scoring import Scorable
from pincite.pipeline.preparation import read_alone
from pincite.pipeline.question import Question
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.review.wordings import Wordings
from pincite.pipeline.source_map import SourceMap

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
    if len(by_key) > yaml_file.MOST_ITEMS:
        raise PinciteError(
            f"the labels have {len(by_key):,} different items; a playbook has {yaml_file.MOST_ITEMS} at most"
        )
    items = []
    for key, (first, *rest) in by_key.items():
        asked, own = Question(first.question, first.choices), shipped.get(key)
        answers = {title_key(answer) for case in (first, *rest) for answer in case.answers}
        if asked.looks_yes_or_no and answers and answers <= {"yes", "no", "true", "false"}:
            given: dict[str, object] = {"type": "yes/no"}
        else:
            given = {"type": "choice", "choices": first.choices} if first.choices and not asked.looks_yes_or_no else {}
        given = given or {"type": "text" if answers else "yes/no" if first.choices else "clause"}
        fits = own and (own.type == given["type"] or not (first.choices or own.type == "yes/no"))
        try:
            fresh = {"title": first.item or first.question, "question": first.question, **given}
            items.append(own if own and fits else Item.model_validate(fresh))
        except ValidationError as error:
            raise PinciteError(f"question {first.id}: {error.errors()[0]['msg']}") from None
    base = "commercial" if any(map(Playbook.load("commercial").find, by_key)) else None
    return Playbook(name, tuple(items), yaml_file.dump(name, items, _COMMENT, base), builds_on=base)


def from_labels(labelled: LabelledSet, playbook: Playbook, models: Models) -> list[Reviewed]:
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
        each = Reviewed(Scorable(document))
        for item, case in pairs:
            truth, earlier = _truth(item, case, document), each.truths.get(item.key, Truth())
            if truth:
                each.truths[item.key] = Truth(truth.label or earlier.label, (*earlier.spans, *truth.spans))
        _ = each.scorable.features
        reviewed.append(each)
        models.progress.advance("Reading documents", done, len(by_document))
    return reviewed


def from_decisions(
    decisions: Sequence[Decision], documents: Mapping[str, Document], playbook: Playbook
) -> list[Reviewed]:
    """The latest that still stands on each cell. `decisions` come oldest first."""
    latest: dict[tuple[str, str], tuple[Item, Decision]] = {}
    wordings = Wordings(playbook, {})
    for decision in decisions:
        item = wordings.item_for(decision)
        if item and decision.asks(item) and not decision.stale:
            latest[decision.document, item.key] = item, decision
    truths: defaultdict[str, dict[str, Truth]] = defaultdict(dict)
    for item, decision in latest.values():
        for name, truth in _decided(item, decision):
            truths[name][item.key] = truth
    return [Reviewed(Scorable(documents[name]), said) for name, said in truths.items()]


def _decided(item: Item, decision: Decision) -> Iterator[tuple[str, Truth]]:
    if decision.answer is None or (item.type == "clause" and decision.answer == "No"):
        yield decision.document, Truth()
    elif (label := item.label_for(decision.answer)) and not any(each.superseded for each in decision.citations):
        for name in dict.fromkeys(each.document for each in decision.citations):
            yield (
                name,
                Truth(label, tuple((each.start, each.end) for each in decision.citations if each.document == name)),
            )


def _truth(item: Item, case: Case, document: Document) -> Truth | None:
    """None where there is an answer, but no passage to learn it from."""
    case = replace(case, documents=(document.name,)).located([], lambda _: document.text)
    if case.quotes:
        raise PinciteError(f"question {case.id}: its evidence does not stand in {document.name}")
    if any(not 0 <= span.start <= span.end <= len(document.text) for span in case.evidence):
        raise PinciteError(f"question {case.id}: its evidence lies outside the text of {document.name}")
    if not case.evidence:
        return None if case.answers else Truth()
    said = next(iter(case.answers), FOUND)
    label = item.label_for(said) or item.label_for({"true": "yes", "false": "no"}.get(said.casefold(), said))
    if label is None:
        raise PinciteError(f'question {case.id}: "{said}" is not an answer to the item "{item.title}"')
    if item.type == "clause" and said.casefold() == "no":
        return Truth()
    return Truth(label, tuple((span.start, span.end) for span in case.evidence))
