"""Teach a playbook from reviewed documents, report how well it learnt, and save it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from pincite.pipeline.core.progress import Progress
from pincite.pipeline.documents.document import Document
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import Outputs, read_text, replacing
from pincite.pipeline.models import Models
from pincite.pipeline.playbooks import scorers as scorer_file
from pincite.pipeline.playbooks import yaml_file
from pincite.pipeline.playbooks.fitting import LabelledDocument, learn
from pincite.pipeline.playbooks.items import Item
from pincite.pipeline.playbooks.playbook import MAX_BYTES, Playbook
from pincite.pipeline.playbooks.question_list import LIST_SUFFIXES
from pincite.pipeline.playbooks.scorers import Scorers, Thresholds
from pincite.pipeline.playbooks.yaml_editing import with_taught
from pincite.pipeline.review.decisions import Decision
from pincite.pipeline.teaching.calibration import Trial, calibrate, cross_validate
from pincite.pipeline.teaching.improvement import is_improved
from pincite.pipeline.teaching.labelled import read_labelled
from pincite.pipeline.teaching.training_data import from_decisions, from_labels, playbook_for


@dataclass(frozen=True)
class ItemReport:
    """Cross-validated shares, or None where there was nothing to count. An item that is not `taught` is as before.

    `missed` is the share of present clauses called "not found", and `to_review` the share of all cells left open.
    """

    item: str
    taught: bool
    documents: int
    present: int
    precision: float | None
    recall: float | None
    missed: float | None
    to_review: float | None


@dataclass(frozen=True)
class Teaching:
    documents: int
    items: tuple[ItemReport, ...]
    overall: ItemReport


class _NothingToLearn(PinciteError):
    pass


def teach(
    labels: Path | None,
    decisions: Sequence[Decision],
    decided_on: Mapping[str, Document],
    source: str | Path | Playbook | None,
    output: Path,
    outputs: Outputs,
    models: Models,
    saving: Callable[[], AbstractContextManager[None]],
) -> Teaching:
    """The result is written within `saving`, which may refuse it."""
    if not labels and not decisions:
        raise PinciteError("the library holds no decisions to teach from; make some with `pincite decide`")
    labelled = read_labelled(labels) if labels else None
    if labels and labelled:
        outputs.protect([labels, *labels.glob("**/*.json*"), *labelled.files])
    outputs.check_place(output)
    playbook = _starting_point(output, source, outputs)
    playbook = playbook or playbook_for(output.stem, labelled.cases if labelled else (), decisions)
    _check_output(playbook, output, outputs)
    from_set = from_labels(labelled, playbook, models) if labelled else []
    decided = from_decisions(decisions, decided_on, playbook)
    if not outputs.replace:
        _refuse_loss(playbook, output, scorer_file.beside(output), len(from_set) + len(decided))
    scorers, teaching = _teach(playbook, [*from_set, *decided], models.progress)
    if labels and from_set and decided:
        with suppress(_NothingToLearn):
            alone = _teach(playbook, from_set, models.progress)[0]
            scorers = replace(scorers, labelled_set=str(labels.resolve()), without_decisions=alone)
    with saving():
        _save(playbook, scorers, output, outputs)
    return teaching


def _starting_point(output: Path, given: str | Path | Playbook | None, outputs: Outputs) -> Playbook | None:
    """The playbook named, or else the one that is being taught again."""
    if output.suffix.lower() in LIST_SUFFIXES:
        raise PinciteError(f"{output}: a taught playbook is YAML; give a name that ends in .yaml")
    if not output.parent.is_dir():
        raise PinciteError(f"{output}: there is no folder {output.parent}")
    if given:
        return replace(Playbook.load(given, with_scorers=False), taught=None)
    if not _has_content(output):
        return None
    try:
        return Playbook.load(output, with_scorers=False)
    except PinciteError as error:
        outputs.require_replace(output, f"is not a playbook that can be taught again ({error})")
        return None


def _check_output(playbook: Playbook, output: Path, outputs: Outputs) -> None:
    """A playbook may be taught where it lies, whoever wrote it: it only gains the line that names its scorers."""
    scorers_path, named = scorer_file.beside(output), None
    outputs.check_place(scorers_path)
    try:
        present = read_text(output, MAX_BYTES)
        named = yaml_file.parse(present, output.name).taught
        in_place = len({with_taught(text, scorers_path.name) for text in (present, playbook.text)}) == 1
    except PinciteError:
        in_place = False
    if not in_place:
        if any(output.exists() and output.samefile(each) for each in playbook.files):
            raise PinciteError(f"{output} was edited while it was being taught; teach it again")
        outputs.check(output)
    if named != scorers_path.name:
        outputs.check(scorers_path)


def _teach(playbook: Playbook, reviewed: Sequence[LabelledDocument], progress: Progress) -> tuple[Scorers, Teaching]:
    items = playbook.items
    seen = {item.key: [each.truths[item.key] for each in reviewed if item.key in each.truths] for item in items}
    base = _base_for(playbook, reviewed)
    # Silence alone shows nothing to look for.
    sought = {i.key for i in items if i.examples or any(truth.label for truth in seen[i.key])}
    teachable = {key for key in (*sought, *(base.by_item if base else ())) if seen[key]}
    if not teachable:
        raise _NothingToLearn(f'nothing was reviewed that "{playbook.name}" could learn from')
    trials = {k: v for k, v in cross_validate(items, reviewed, progress, base).items() if k in teachable}
    thresholds = calibrate(items, trials, base)
    learnt = learn(items, reviewed, base)
    improved = {
        item.key
        for item in items
        if item.key in teachable
        and is_improved(item, trials[item.key], thresholds[item.key], playbook.scorers_for(item), reviewed)
    }
    by_item = {k: replace(v, thresholds=thresholds[k]) for k, v in learnt.by_item.items() if k in improved}
    marks = frozenset(mark for each in reviewed for mark in scorer_file.marks_of(each.scorable.document))
    judged = {key: [(trial, thresholds[key]) for trial in each] for key, each in trials.items()}
    counted = {key: (len(truths), sum(bool(truth.label) for truth in truths)) for key, truths in seen.items()}
    reports = tuple(_report(i.title, i.key in by_item, *counted[i.key], judged.get(i.key, [])) for i in items)
    everything = [pair for pairs in judged.values() for pair in pairs]
    overall = _report("All items", True, len(reviewed), sum(report.present for report in reports), everything)
    return replace(learnt, by_item=by_item, learnt_from=marks), Teaching(len(reviewed), reports, overall)


def _base_for(playbook: Playbook, reviewed: Sequence[LabelledDocument]) -> Scorers | None:
    """The shipped scorers, unless most of their own contracts are here: these then teach all that they did."""
    base = playbook.inherited
    return base if base and 2 * sum(base.knows(each.scorable.document) for each in reviewed) <= base.documents else None


def _save(playbook: Playbook, scorers: Scorers, output: Path, outputs: Outputs) -> None:
    _check_output(playbook, output, outputs)
    scorers_path = scorer_file.beside(output)
    with replacing(scorers_path) as draft:
        scorer_file.save(scorers, draft)
        outputs.record(scorers_path, draft)
    own_text = _has_content(output) and not outputs.wrote(output)
    with replacing(output) as draft:
        draft.write_text(with_taught(playbook.text, scorers_path.name), "utf-8")
        if not own_text:  # One more line does not make an author's file Pincite's to replace.
            outputs.record(output, draft)


def _refuse_loss(playbook: Playbook, output: Path, scorers_path: Path, documents: int) -> None:
    present = Playbook.load(output, with_scorers=False).items if _has_content(output) else ()
    if not set(_dumps(present)) <= set(_dumps(playbook.items)):
        raise PinciteError(f"{output} has other items than that playbook; leave out --playbook, or give --replace")
    try:
        earlier = scorer_file.load(scorers_path).documents if output.is_file() else 0
    except PinciteError:
        return
    if earlier > documents:
        raise PinciteError(
            f"{output} was taught on {earlier:,} documents, and this would teach it anew on {documents:,};"
            " name the earlier folder too, with --decisions, or give --replace"
        )


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _dumps(items: Iterable[Item]) -> Iterator[str]:
    return (item.model_dump_json() for item in items)


def _report(
    title: str, taught: bool, documents: int, present: int, judged: Sequence[tuple[Trial, Thresholds]]
) -> ItemReport:
    def share(flags: Sequence[bool]) -> float | None:
        return round(sum(flags) / len(flags), 3) if flags else None

    there = [(trial, limits) for trial, limits in judged if trial.present]
    return ItemReport(
        title,
        taught,
        documents,
        present,
        precision=share([trial.right for trial, limits in judged if trial.score >= limits.answer]),
        recall=share([trial.right and trial.score >= limits.answer for trial, limits in there]),
        missed=share([trial.score < limits.review for trial, limits in there]),
        to_review=share([limits.review <= trial.score < limits.answer for trial, limits in judged]),
    )
