"""`eval compare`: the same labelled questions through every mode, beside controls."""

import dataclasses
import json
import time
from collections.abc import Iterator, Sequence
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
from pincite.pipeline.teaching.labelled import Case, read_labelled
from pincite.readers.callers import calling_as, concurrently, current_caller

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
        run.announce(len(waiting), len(keys), "answers")
        run.models.progress.advance("Comparing", len(keys) - len(waiting), len(keys))
        for done, (arm, case, attempt) in enumerate(_attempts(waiting, corpus, run, timeout), len(keys) - len(waiting)):
            run.put(keys[arm, case.id], ATTEMPT_JSON.dump_python(attempt, mode="json"))
            run.models.progress.advance("Comparing", done + 1, len(keys))
    return {place: ATTEMPT_JSON.validate_python(run.get(key)) for place, key in keys.items()}


def _attempts(
    waiting: Sequence[tuple[str, Case]], corpus: Corpus, run: Run, timeout: float | None
) -> Iterator[tuple[str, Case, Attempt]]:
    """With a capable reader on a server, the arms that share no state run side by side."""
    models, ways, begun = run.models, Arms(corpus, run), time.time()
    measure = timed if models.has_capable_reader else Meter(models).timed
    _ = models.embedder, models.reranker  # Loading is no part of an answer's time.

    def attempted(turn: tuple[str, Case]) -> tuple[str, Case, Attempt]:
        arm, case = turn
        if fault := corpus.fault(case):
            return arm, case, Attempt(Answer(question=case.question, reason=fault), failure="not_extracted")
        owner = f"{arm} {case.documents} {begun}"
        if not models.settings.server:
            models.reader.cache_for(owner)
        with calling_as(dataclasses.replace(current_caller(), owner=owner)):
            frame = ways.prepare(arm, case)
            attempt = measure(case.question, partial(ways.attempt, arm, case, frame), timeout)
        return arm, case, dataclasses.replace(attempt, candidates=attempt.candidates or frame.candidates)

    # No wider than the server's slots, so that an answer's time holds no wait for one.
    width = models.settings.server_concurrency if models.settings.server and models.has_capable_reader else 1
    alone = {"summary", BASELINE} if width > 1 else set()
    yield from concurrently(attempted, (turn for turn in waiting if turn[0] not in alone), width)
    yield from map(attempted, (turn for turn in waiting if turn[0] in alone))
