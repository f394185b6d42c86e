"""A labelled set from what a library's reviewers decided, for a team that has no other."""

from pathlib import Path

from pincite.pipeline import Library, Models, PinciteError
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.teaching.labelled import Case, LabelledSet


def decided_cases(folder: Path, models: Models) -> LabelledSet:
    """The latest decision on each cell, unless its documents have changed. The library's text stands for its files."""
    labelled = LabelledSet()
    with Library(folder, models=models, create=False) as library:
        latest = {(each.playbook, each.document, each.item): each for each in library.decisions() if each.in_force}
        for decision in (each for each in latest.values() if not each.stale):
            scope = tuple(labelled.hold(name, library.text(name)) for name in decision.versions)
            labelled.cases.append(_case(decision, scope))
    if not labelled.cases:
        raise PinciteError(f"{folder} has no decisions that still stand; accept or correct some cells of a review")
    return labelled


def _case(decision: Decision, scope: tuple[str, ...]) -> Case:
    """A clause's cell says only where the clause is, and its "No" that the contract has none."""
    answer, is_clause = decision.answer, decision.type in ("clause", None) and decision.answer in ("Yes", "No")
    is_silent = answer is None or (is_clause and answer == "No")
    is_verdict = decision.type == "yes/no"
    return Case(
        decision.id,
        decision.question,
        scope,
        decision.item,
        ("Yes", "No") if is_verdict else (),
        decision.item,
        answers=() if not answer or is_clause or decision.as_worded else (answer,),
        quotes=() if is_silent else tuple(each.quote for each in decision.citations if not each.superseded),
    )
