"""Make the shipped scorers of `commercial` again, from CUAD's own file.

    python scripts/teach_commercial.py CUAD_v1.json

It takes the contracts that the present scorers were taught on, which they know by hashes of their titles. The others
stay unseen, to measure on. CUAD is by The Atticus Project (Hendrycks et al., 2021), under CC BY 4.0.
"""

import hashlib
from dataclasses import replace
from pathlib import Path

import click

from pincite.pipeline import Models, Playbook, Settings
from pincite.pipeline.files import replacing
from pincite.pipeline.playbooks import scorers as scorer_file
from pincite.pipeline.playbooks.fitting import learn
from pincite.pipeline.playbooks.playbook import COMMERCIAL_SCORERS
from pincite.pipeline.teaching.calibration import calibrate, cross_validate
from pincite.pipeline.teaching.labelled import LabelledSet, read_labelled
from pincite.pipeline.teaching.training_data import from_labels


def title_mark(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


@click.command(help=__doc__)
@click.argument("cuad", type=click.Path(exists=True, path_type=Path))
@click.option("--all", "everything", is_flag=True, help="Teach on every contract in the file.")
@click.option("--output", "-o", type=click.Path(path_type=Path), default=COMMERCIAL_SCORERS)
def main(cuad: Path, everything: bool, output: Path) -> None:
    labelled, playbook, models = read_labelled(cuad), Playbook.load("commercial"), Models(Settings(profile="cpu"))
    names = set(labelled.documents)
    if not everything:
        present = scorer_file.load(COMMERCIAL_SCORERS)
        names = {name for name in names if title_mark(name) in (present.learnt_from or ())}
        if len(names) < present.documents:
            raise click.ClickException(f"{cuad} has only {len(names)} of the {present.documents} contracts")
    cases = sorted((case for case in labelled.cases if case.documents[0] in names), key=lambda case: case.documents)
    reviewed = from_labels(LabelledSet(labelled.documents, cases), playbook, models)
    thresholds = calibrate(playbook.items, cross_validate(playbook.items, reviewed, models.progress))
    scorers = learn(playbook.items, reviewed)
    by_item = {key: replace(scorer, thresholds=thresholds[key]) for key, scorer in scorers.by_item.items()}
    marks = frozenset(map(title_mark, names)).union(*(scorer_file.marks_of(r.scorable.document) for r in reviewed))
    with replacing(output) as draft:
        scorer_file.save(replace(scorers, by_item=by_item, learnt_from=marks), draft)
    click.echo(f"{len(by_item)} items were taught on {len(reviewed)} contracts, and written to {output}.")


if __name__ == "__main__":
    main()
