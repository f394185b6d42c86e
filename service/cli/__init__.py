"""The `pincite` command. Heavy imports wait inside the commands, so that --help is instant."""

import io
import os
import sys
import warnings
from typing import Any

import click

from pincite.service.cli import adapt, doctor, documents, drafts, evals, questions, review, serve

_QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "TRANSFORMERS_VERBOSITY": "error",
    "TOKENIZERS_PARALLELISM": "false",
}


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for name, value in _QUIET_LIBRARIES.items():
            os.environ.setdefault(name, value)
        if isinstance(sys.stdout, io.TextIOWrapper):  # A console without "§" or "“" still gets its answer.
            sys.stdout.reconfigure(errors="backslashreplace")
        from pincite.pipeline import PinciteError
        from pincite.readers.memory import out_of_memory_as_overflow
        from pincite.readers.window import Overflow

        try:
            with warnings.catch_warnings(action="ignore"), out_of_memory_as_overflow():
                return super().invoke(ctx)
        except (PinciteError, Overflow) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pincite")
def main() -> None:
    """Answers about long documents, cited to the exact words, clause and page.

    \b
    pincite ask "Which law governs this agreement?" contract.pdf
    pincite add contracts/
    pincite ask "When does the Acme lease end?"
    """


for group in (documents, questions, review, drafts, evals, adapt, serve, doctor):
    for command in group.COMMANDS:
        command.short_help = command.get_short_help_str(limit=200)  # Click would cut the sentence at the line's end.
        main.add_command(command)
