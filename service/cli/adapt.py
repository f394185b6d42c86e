"""The command that trains a reader for a longer window."""

import sys
from pathlib import Path
from typing import Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import open_library


@click.command()
@click.argument("model")
@click.option(
    "--to", "target", required=True, type=click.IntRange(1), metavar="TOKENS", help="The context length wanted."
)
@click.option("--texts", required=True, type=options.PATHS, metavar="FOLDER", help="Documents to train on.")
@click.option(
    "--tokens",
    "budget",
    type=click.IntRange(1),
    metavar="BUDGET",
    help="Input tokens to train on.  [default: 300,000 on a CPU, 10 million on CUDA]",
)
@options.several(
    "--buckets", kind=click.INT, about="Training sequence lengths.  [default: 512,1024; on CUDA 1024,4096,8192]"
)
@click.option(
    "--tolerance",
    default=0.03,
    type=click.FloatRange(0),
    show_default=True,
    help="How much worse short prompts may get.",
)
@click.option("--output", "-o", required=True, type=options.FOLDER, help="For the adapted model and its report.")
@options.seed
@options.replace
@options.as_json
def adapt(model: str, target: int, texts: Path, output: Path, as_json: bool, **choices: Any) -> None:
    """Train MODEL, by LoRA, to use a longer window. Then name the output as --reader.

    Run the same command again to go on after a stop.
    """
    from pincite.evals import adaptation
    from pincite.pipeline import Models

    opened, terminal = open_library(None, reader=model)
    models = Models(opened.models.settings.model_copy(update={"server": None}), terminal)
    report = adaptation.adapt(models, target, texts, output, **choices)
    options.show_report(report, output, terminal, as_json)
    sys.exit(0 if report["chosen_step"] else 1)


COMMANDS = (adapt,)
