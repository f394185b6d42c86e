"""`pincite adapt`: train a reader for a longer window, and report what that changed."""

import time
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from transformers import AutoConfig

from pincite.evals.adaptation.folder import ResultFolder
from pincite.evals.adaptation.summary import summarise
from pincite.evals.report import write_report
from pincite.evals.run import Run
from pincite.pipeline import Models, PinciteError
from pincite.pipeline.core.digests import digest
from pincite.pipeline.documents.formats import is_supported
from pincite.pipeline.files import Outputs
from pincite.pipeline.models.hub import model_folder
from pincite.pipeline.models.loading import loaded_as
from pincite.pipeline.storage.indexer import find_files
from pincite.pipeline.storage.preparation import read_alone
from pincite.readers.adaptation.recipe import Recipe
from pincite.readers.adaptation.samples import Text, TooLittleText, split
from pincite.readers.memory import out_of_memory_as_overflow
from pincite.readers.tokens import ChatTokens
from pincite.readers.window import Window

_BUCKETS = {"cpu": (512, 1_024), "cuda": (1_024, 4_096, 8_192)}
_BUDGETS = {"cpu": 300_000, "cuda": 10_000_000}
_EVALUATIONS = {"cpu": 2, "cuda": 4}  # Each reads a whole window.
_MIN_BUCKET, _MAX_BUCKET = 256, 32_768
_SAVED_EVERY = 60  # Seconds.


@out_of_memory_as_overflow()
def adapt(
    models: Models,
    target: int,
    texts: str | Path,
    folder: str | Path,
    *,
    budget: int | None = None,
    buckets: tuple[int, ...] = (),
    tolerance: float = 0.03,
    seed: int = 0,
    replace: bool = False,
) -> dict[str, Any]:
    """Adapt the reader to `target` tokens on the files in `texts`, write it to the folder, and return the report."""
    if not find_spec("peft"):
        raise PinciteError('adapting needs peft: install Pincite as pip install ".[adapt]"')
    from pincite.readers.adaptation.trainer import Trainer
    from pincite.readers.adaptation.training import begin, evaluate, train

    progress, name = models.progress, models.name("reader")
    with loaded_as(name, "reader"):
        base = model_folder(name, progress)
        window, tokens = Window.of(AutoConfig.from_pretrained(base)), ChatTokens(base)
    if not window.extendable or target <= window.native:
        why = "needs no adapting within" if target <= window.native else "cannot be scaled past"
        raise PinciteError(f"{name} {why} its {window.native:,} tokens")
    kind = "cuda" if models.device.startswith("cuda") else "cpu"
    if not all(_MIN_BUCKET <= each <= min(target, _MAX_BUCKET) for each in buckets):
        raise PinciteError(f"a bucket is from {_MIN_BUCKET} to {min(target, _MAX_BUCKET):,} tokens")
    files = [(each, path) for each, path in find_files([texts]) if is_supported(each)]
    outputs = Outputs("adapt", [*base.iterdir(), *(path for _, path in files)], replace)
    documents = _read(files, models)
    recipe = Recipe(
        base=name,
        revision=models.revision("reader"),
        tokenizer=digest(tokens.tokenizer.backend_tokenizer.to_str(), tokens.tokenizer.chat_template),
        texts=digest(sorted(map(list, documents))),
        native=window.native,
        target=target,
        scaling=window.choose(target, 0),
        buckets=tuple(sorted({min(each, target) for each in buckets or _BUCKETS[kind]})),
        budget=budget or _BUDGETS[kind],
        tolerance=tolerance,
        seed=seed,
        evaluations=_EVALUATIONS[kind],
    )
    try:
        material = split(documents, tokens, target)
    except TooLittleText as error:
        raise PinciteError(f"{texts} has too little text: {error}") from None
    result = ResultFolder(Path(folder), recipe, outputs)
    if report := result.finished_report():
        return report
    run, trainer = Run(Path(folder), models, seed, outputs), Trainer(base, models.device, recipe)
    if not (resumed := result.resume(trainer)):
        progress.note("Measuring the model as it is, before the first step.")
    history, best = resumed or (begin(trainer, material, recipe), {})
    saved = 0.0
    progress.advance("Adapting", len(history.losses), recipe.steps)
    for step in train(trainer, material, recipe, history, best):
        if recipe.is_evaluated(step) or time.monotonic() - saved > _SAVED_EVERY:
            result.save_checkpoint(trainer, history, best)
            saved = time.monotonic()
        progress.advance("Adapting", step, recipe.steps)
    progress.advance("Adapting", recipe.steps, recipe.steps)
    test = None
    if history.chosen:
        trainer.weights = best
        test = evaluate(trainer, material.test, recipe, history.chosen.step, recipe.scaling)
        result.save_model(trainer)
    about = {"recipe": asdict(recipe), "run": run.provenance(["reader"])}
    report = write_report("adapt", summarise(recipe, material, history, test) | about, run)
    result.finish()
    return report


def _read(files: list[tuple[str, Path]], models: Models) -> list[Text]:
    documents = list[Text]()
    for done, (name, path) in enumerate(files, 1):
        document = read_alone(name, path, models)
        documents.append([document.words(each.start, each.end) for each in document.sentences])
        models.progress.advance("Reading documents", done, len(files))
    return documents
