"""The commands that measure: eval compare, eval grid, eval scaling, eval cutoffs, and bench."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import open_library, print_json

if TYPE_CHECKING:
    from pincite.pipeline import Models
    from pincite.service.cli.terminal import Terminal

_EXAMPLE_READER = "HuggingFaceTB/SmolLM2-135M-Instruct"
_WHOLE_MEMORY = 2.0**20  # GiB of cache. An eval holds one document at a time, and must not read it twice.
_TASKS = ("needle", "similar-keys", "several-values", "chain", "sum", "override", "no-answer")
_ARMS = ("rag", "window", "staged", "auto", "plain", "no-documents", "evidence-only", "summary", "llamaindex")
_METHODS = ("none", "yarn", "linear", "ntk")
_PARTS = (
    "retrieval",
    "adding",
    "start",
    "scale",
    "pdf",
    "diff",
    "reader",
    "rag",
    "review",
    "window",
    "served",
    "slots",
    "across",
    "gpu",
)
_PRICE = click.FloatRange(0)
_filler = click.option(
    "--filler", multiple=True, type=options.PATHS, help="Your own files or folders, to hide the facts in. Repeatable."
)


def _output(name: str) -> Callable[[Any], Any]:
    folder = click.option(
        "--output", "-o", default=f"eval-{name}", type=options.FOLDER, show_default=True, help="The folder."
    )
    return lambda command: folder(options.replace(command))


@click.group("eval")
def evaluate() -> None:
    """Measure whether to retrieve or read whole, and up to what length.

    With no arguments each command runs a small example. Run it again to go on after a stop.
    """


@evaluate.command()
@click.argument("labelled", required=False, type=options.PATHS)
@_output("compare")
@options.several("--arms", "--mode", "arms", kind=click.Choice(_ARMS), about=f"Only these, of {', '.join(_ARMS)}.")
@click.option("--baseline", is_flag=True, help="Also run stock LlamaIndex.")
@click.option("--judge", is_flag=True, help="Have the reader grade free answers against their labels.")
@click.option("--judge-server", metavar="URL", help="Grade with the model on this server instead.")
@click.option("--judge-model", metavar="MODEL", help="Grade with this model instead.")
@click.option("--first", type=click.IntRange(1), help="Only the first so many questions.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), help="Seconds, after which an answer is wrong.")
@click.option("--price", default=1.0, type=_PRICE, show_default=True, help="The price of a million input tokens.")
@click.option(
    "--cached-price", type=_PRICE, help="The price of a million cached tokens.  [default: a tenth of --price]"
)
@click.option(
    "--output-price", type=_PRICE, help="The price of a million output tokens.  [default: four times --price]"
)
@options.seed
@options.models
@options.as_json
def compare(
    labelled: Path | None,
    output: Path,
    arms: tuple[str, ...],
    baseline: bool,
    judge: bool,
    judge_server: str | None,
    judge_model: str | None,
    first: int | None,
    timeout: float | None,
    price: float,
    cached_price: float | None,
    output_price: float | None,
    seed: int,
    replace: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run a LABELLED set through every mode and four controls, and say why answers were wrong.

    LABELLED may be a library's folder: its reviewers' decisions are then the labels.
    """
    from pincite.evals import compare as comparing

    models, terminal = _open(settings)
    if not labelled:
        terminal.note("No labelled set was named, so this runs the built-in example.")
    prices = comparing.Prices(
        price, price / 10 if cached_price is None else cached_price, 4 * price if output_price is None else output_price
    )
    arms = arms or (*comparing.MODES, *comparing.CONTROLS)
    if baseline:
        arms = (*arms, comparing.BASELINE)
    grading = models if judge else None
    if judge_server or judge_model:
        grading, _ = _open(settings | {"server": judge_server or settings["server"], "reader": judge_model})
    report = comparing.compare(
        labelled or comparing.EXAMPLE,
        output,
        models,
        arms=arms,
        first=first,
        prices=prices,
        timeout=timeout,
        seed=seed,
        replace=replace,
        judge=grading,
    )
    options.show_report(report, output, terminal, as_json)


@evaluate.command()
@_output("grid")
@options.several("--lengths", kind=click.INT, about="Prompt tokens.  [default: 2000,4000]")
@options.several("--positions", kind=click.FLOAT, about="Where facts are hidden, from 0 to 1.  [default: 0.1,0.5,0.9]")
@options.several("--distractors", kind=click.INT, about="Look-alike statements for each fact.  [default: 0,2]")
@options.several("--tasks", kind=click.Choice(_TASKS), about=f"Only these, of {', '.join(_TASKS)}.")
@options.several(
    "--scaling", "methods", kind=click.Choice(_METHODS), about=f"Of {', '.join(_METHODS)}.  [default: yarn]"
)
@click.option("--samples", default=1, type=click.IntRange(1), show_default=True, help="Facts per task and position.")
@click.option("--threshold", default=0.8, type=click.FloatRange(0, 1), show_default=True, help="The accuracy needed.")
@click.option("--save", is_flag=True, help="Keep the effective length, for auto and plan to use.")
@_filler
@options.seed
@options.reader
@options.as_json
def grid(
    output: Path,
    methods: tuple[str, ...],
    threshold: float,
    save: bool,
    seed: int,
    replace: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Find the reader's effective length, over positions, distraction and seven tasks."""
    from pincite.evals import grid as measuring

    own = {key: given.pop(key) for key in ("lengths", "positions", "distractors", "tasks", "samples", "filler")}
    design = measuring.GridConfig(**{key: value for key, value in own.items() if value})
    models, terminal = _open(given, as_example=design == measuring.GridConfig() and not save)
    report = measuring.grid(
        output, models, design, methods=methods, threshold=threshold, seed=seed, save=save, replace=replace
    )
    options.show_report(report, output, terminal, as_json)


@evaluate.command()
@_output("scaling")
@click.option("--factor", default=2.0, type=click.FloatRange(1.1, 64), show_default=True, help="How far to stretch.")
@click.option("--short", type=click.INT, help="Tokens of the short tasks.  [default: 1500]")
@click.option("--long", type=click.INT, help="Tokens of the long tasks.  [default: a quarter past the native window]")
@click.option("--samples", default=2, type=click.IntRange(1), show_default=True, help="Facts per task and position.")
@_filler
@options.seed
@options.reader
@options.as_json
def scaling(output: Path, as_json: bool, **given: Any) -> None:
    """Compare no scaling, linear, NTK and YaRN, on short and long prompts."""
    from pincite.evals.scaling import compare_scalings

    own = {key: given.pop(key) for key in ("factor", "short", "long", "samples", "filler", "seed", "replace")}
    models, terminal = _open(given, as_example=not (own["short"] or own["long"] or own["filler"]))
    options.show_report(compare_scalings(output, models, **own), output, terminal, as_json)


@evaluate.command()
@click.argument("labelled", type=options.PATHS)
@click.option("--first", type=click.IntRange(1), help="Only the first so many questions.")
@click.option("--save", is_flag=True, help="Keep them, and use them whenever these models are used.")
@options.models
@options.as_json
def cutoffs(labelled: Path, first: int | None, save: bool, as_json: bool, **settings: Any) -> None:
    """Measure the models' cut-offs on a LABELLED set that has evidence."""
    from pincite.evals.cutoffs import MIN_SAMPLES, measure_cutoffs
    from pincite.evals.run import server_errors
    from pincite.pipeline import PinciteError
    from pincite.pipeline.models.cutoffs import save_cutoffs

    library, terminal = open_library(None, **settings)
    with server_errors():
        measured = measure_cutoffs(labelled, library.models, first)
    if not measured:
        raise PinciteError(f"no cut-off could be measured; each needs {MIN_SAMPLES} or more questions with evidence")
    if save:
        terminal.note(f"Saved in {save_cutoffs(measured)}.")
    if as_json:
        print_json(measured)
        return
    for model, values in measured.items():
        terminal.line(f"{model}: " + ", ".join(f"{name} {value}" for name, value in values.items()))


@click.command()
@click.argument("labelled", required=False, type=options.PATHS)
@options.several("--parts", kind=click.Choice(_PARTS), about=f"Only these, of {', '.join(_PARTS)}.")
@click.option("--questions", type=click.IntRange(1), help="How many to ask in each part.")
@click.option("--shrink", default=1, type=click.IntRange(1), help="Divide the sizes of made-up material by this.")
@options.models
@options.as_json
def bench(
    labelled: Path | None, parts: tuple[str, ...], questions: int | None, shrink: int, as_json: bool, **settings: Any
) -> None:
    """Time Pincite beside its peers, on a LABELLED set's documents and on made-up ones."""
    from pincite.evals import bench as timing
    from pincite.evals.run import server_errors

    (models, terminal), lines = _open(settings), []
    with server_errors():
        for line in timing.bench(models, labelled, parts, questions, shrink):
            lines.append(asdict(line) | {"ratio": line.ratio})
            beside = f"; {line.beside}: {line.theirs:.4g}; ratio {line.ratio:.3g}" if line.ratio else ""
            say = terminal.note if as_json else terminal.line
            say(f"{line.measure}: {line.ours:.4g} {line.unit}".strip() + beside)
    if as_json:
        print_json(lines)


def _open(settings: dict[str, Any], as_example: bool = False) -> tuple["Models", "Terminal"]:
    from pincite.pipeline import Settings

    named = Settings.load(**settings)
    small = as_example and not (named.reader or named.profile or named.server)
    settings = settings | ({"reader": _EXAMPLE_READER} if small else {})
    opened, terminal = open_library(None, **settings, cache_gib=_WHOLE_MEMORY)
    if small:
        terminal.note(f"This is a small example on {_EXAMPLE_READER}. Measure your own with --reader or --profile.")
    return opened.models, terminal


COMMANDS = (evaluate, bench)
