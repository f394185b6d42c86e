"""`eval compare`: the same labelled questions through every mode, beside controls."""

import dataclasses
import json
import time
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, get_args

from pincite.evals.compare.arms import BASELINE, CONTROLS, MODES, Arms
from pincite.evals.compare.attempt import ATTEMPT_JSON, Attempt, Meter, timed
from pincite.evals.compare.corpus import Corpus
from pincite.evals.compare.decided import decided_cases
from pincite.evals.compare.figures import Prices
from pincite.evals.compare.judge import Judge
from pincite.evals.compare.outcomes import outcome_of
from pincite.evals.compare.summary import summarise
from pincite.evals.report import write_report
from pincite.evals.run import JOURNAL, Run, server_errors
from pincite.pipeline import Answer, Library, Models, PinciteError
from pincite.pipeline.files import LIBRARY_FILE, Outputs
from pincite.pipeline.models import Role
from pincite.pipeline.teaching.labelled import read_labelled

__all__ = ["BASELINE", "CONTROLS", "EXAMPLE", "MODES", "Prices", "compare"]

EXAMPLE = Path(__file__).parent / "example"
_ANSWERS = "answers-{}.jsonl"
_UNTRIED = {"failure": "overflow"}  # An overflow is tried again too: it is quick, and memory may be free by now.


@server_errors()
def compare(
    labelled: str | Path,
    folder: str | Path,
    models: Models,
    *,
    arms: Sequence[str] = (*MODES, *CONTROLS),
    first: int | None = None,
    prices: Prices | None = None,
    timeout: float | None = None,
    seed: int = 0,
    replace: bool = False,
    judge: Models | None = None,
) -> dict[str, Any]:
    """Write report.json, report.html and each arm's answers to the folder, and return the report.

    The reader of `judge` grades free answers.
    """
    known = (*MODES, *CONTROLS, BASELINE)
    if not arms or not set(arms) <= set(known):
        raise PinciteError(f"the arms are {', '.join(known)}")
    if BASELINE in arms:
        import pincite.evals.baseline  # noqa: F401  Without its extra, fail now and not an hour in.
    arms = [arm for arm in known if arm in arms]
    is_library = Path(labelled, LIBRARY_FILE).exists()
    cases = decided_cases(Path(labelled), models) if is_library else read_labelled(labelled)
    indexed = Path(folder, "indexed")
    outputs = Outputs("eval compare", [Path(labelled), *cases.files], replace)
    if (indexed / LIBRARY_FILE).exists() and not Path(folder, JOURNAL).exists():
        raise PinciteError(f"{indexed} is a library that no eval made; name another folder")
    run = Run(Path(folder), models, seed, outputs, [_ANSWERS.format(arm) for arm in arms])
    with Library(indexed, models=models) as library:
        if library.list() and library.embedder != models.name("embedder"):
            library.rebuild()
        corpus = Corpus(cases, library, first)
        attempts = _attempt_all(arms, corpus, run, timeout)
        grades = Judge(judge, run).grades(attempts, corpus.cases) if judge else {}
        outcomes = {
            arm: [outcome_of(case, attempts[arm, case.id], corpus, grades.get((arm, case.id))) for case in corpus.cases]
            for arm in arms
        }
        report = summarise(outcomes, corpus, prices or Prices(), seed)
    for arm in arms:
        rows = (dataclasses.replace(each.attempt.answer, id=each.case.id).as_dict() for each in outcomes[arm])
        with outputs.writing(run.folder / _ANSWERS.format(arm)) as draft:
            draft.write_text("".join(json.dumps(row) + "\n" for row in rows))
    roles = [role for role in get_args(Role) if role in models.names]
    about = {"set": Path(labelled).resolve().name, "timeout": timeout, "run": run.provenance(roles)}
    return write_report("compare", report | about, run)


def _attempt_all(
    arms: Sequence[str], corpus: Corpus, run: Run, timeout: float | None
) -> dict[tuple[str, str | int], Attempt]:
    """Scope by scope, so that a stopped run has whole pairs. Each arm meets a scope with nothing cached."""
    keys = {
        (arm, case.id): run.key(run.models.identity, arm, dataclasses.asdict(case), corpus.state(case), timeout)
        for arm in arms
        for case in corpus.cases
    }
    waiting = [
        (arm, case)
        for cases in (list(group) for _, group in groupby(corpus.cases, lambda case: case.documents))
        for arm in arms
        for case in cases
        if (run.get(keys[arm, case.id]) or _UNTRIED)["failure"] == "overflow"
    ]
    if waiting:
        models, ways = run.models, Arms(corpus, run)
        measure, turn = timed if models.has_capable_reader else Meter(models).timed, None
        run.announce(len(waiting), len(keys), "answers")
        _ = models.embedder, models.reranker  # Loading is no part of an answer's time.
        for done, (arm, case) in enumerate(waiting, len(keys) - len(waiting)):
            models.progress.advance("Comparing", done, len(keys))
            if turn != (turn := (arm, case.documents)):
                models.reader.cache_for(f"{arm} {time.time()}")
            if fault := corpus.fault(case):
                attempt = Attempt(Answer(question=case.question, reason=fault), failure="not_extracted")
            else:
                frame = ways.prepare(arm, case)
                attempt = measure(case.question, partial(ways.attempt, arm, case, frame), timeout)
                attempt = dataclasses.replace(attempt, candidates=attempt.candidates or frame.candidates)
            run.put(keys[arm, case.id], ATTEMPT_JSON.dump_python(attempt, mode="json"))
        models.progress.advance("Comparing", len(keys), len(keys))
    return {place: ATTEMPT_JSON.validate_python(run.get(key)) for place, key in keys.items()}
