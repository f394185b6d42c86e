"""The `pincite` command. Heavy imports wait inside the commands, so that --help is instant."""

import io
import os
import sys
import warnings
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service import eval_commands, options, review_commands, serve_commands
from pincite.service.options import open_library, print_json

if TYPE_CHECKING:
    from pincite.pipeline import Added
    from pincite.pipeline.answer import Mode
    from pincite.service.terminal import Terminal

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


@main.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATHS)
@click.option("--replace", is_flag=True, help="Let a file take the name of a different one.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="A label to filter by. Repeatable.")
@options.password
@options.ray
@options.library
@options.models
@options.as_json
def add(
    paths: tuple[Path, ...],
    replace: bool,
    tags: tuple[str, ...],
    password: str | None,
    ray: str | None,
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Add files and folders to the library.

    The exit status is 1 if any file failed. The others are still added.
    """
    opened, terminal = open_library(library, create=True, **settings)
    results = opened.add(*paths, replace=replace, password=password, tags=tags, ray=ray)
    _report(results, terminal)
    counts = Counter(result.outcome for result in results)
    if as_json:
        print_json([asdict(result) for result in results])
    else:
        terminal.line(", ".join(f"{count} {outcome}" for outcome, count in counts.items()) + ".")
    sys.exit(1 if counts["failed"] else 0)


@main.command("list")
@options.library
@options.as_json
def list_documents(library: Path, as_json: bool) -> None:
    """List the library's documents."""
    opened, terminal = open_library(library)
    records = opened.list()
    if as_json:
        print_json([record.as_dict() for record in records])
    elif records:
        terminal.documents(records)
    else:
        terminal.line("The library is empty. Fill it with `pincite add PATH`.")


@main.command()
@click.argument("name")
@options.force
@options.library
@options.as_json
def remove(name: str, force: bool, library: Path, as_json: bool) -> None:
    """Remove a document, with its stored original, results and decisions."""
    opened, _ = open_library(library)
    options.report_removal(name, options.confirmed(lambda forced: opened.remove(name, force=forced), force), as_json)


@main.command()
@click.argument("name")
@options.library
@options.as_json
def text(name: str, library: Path, as_json: bool) -> None:
    """Print exactly the text that a document's offsets count in."""
    stored = open_library(library)[0].text(name)
    if as_json:
        print_json({"document": name, "text": stored})
    else:
        click.echo(stored.encode(), nl=False)


@main.command()
@click.argument("query")
@click.option("--limit", "-n", default=5, type=click.IntRange(1), show_default=True, help="How many passages.")
@options.scope
@options.library
@options.models
@options.as_json
def search(
    query: str,
    limit: int,
    documents: tuple[str, ...],
    folder: str | None,
    tags: tuple[str, ...],
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Show the passages that best match a query."""
    opened, terminal = open_library(library, **settings)
    passages = opened.search(query, limit=limit, documents=documents, folder=folder, tags=tags)
    if as_json:
        print_json([asdict(passage) for passage in passages])
    elif passages:
        terminal.quotes(passages)
    else:
        terminal.line("No passage matches.")


@main.command()
@click.argument("question")
@click.argument("paths", nargs=-1, type=options.PATHS)
@click.option("--explain", is_flag=True, help="Also print the ledger: each step, and what it rests on.")
@click.option("--choice", "choices", multiple=True, help="An allowed answer. Repeatable.")
@options.mode
@options.scope
@options.password
@options.library
@options.models
@options.as_json
def ask(
    question: str,
    paths: tuple[Path, ...],
    explain: bool,
    choices: tuple[str, ...],
    mode: "Mode",
    documents: tuple[str, ...],
    folder: str | None,
    tags: tuple[str, ...],
    password: str | None,
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Answer a question about the library, or about PATHS without storing them."""
    opened, terminal = open_library(None if paths else library, **settings)
    answer = opened.ask(
        question, *paths, mode=mode, choices=choices, documents=documents, folder=folder, tags=tags, password=password
    )
    if as_json:
        print_json(answer.as_dict())
    else:
        terminal.answer(answer, explain)


@main.command()
@click.argument("questions", type=options.PATHS)
@click.option("--output", "-o", required=True, type=options.OUTPUT, help="Answers, as JSON lines.")
@click.option("--retrieve-only", is_flag=True, help="Rank passages and answer nothing.")
@click.option("--playbook", metavar="PLAYBOOK", help="Answers the rows that name an item: a file, commercial or nda.")
@options.replace
@options.ray
@options.mode
@options.library
@options.models
@options.first_pass
@options.as_json
def batch(
    questions: Path,
    output: Path,
    retrieve_only: bool,
    playbook: str | None,
    first_pass: bool,
    replace: bool,
    ray: str | None,
    mode: "Mode",
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Answer a file of questions: JSON lines, CSV or XLSX.

    A row has "id" and "question", and may have "document", "choices" and "item".
    Run the same command again to go on after a stop.
    The exit status is 1 if any row ended in an error.
    """
    opened, terminal = open_library(library, **settings)
    counts = opened.batch(
        questions,
        output,
        mode=mode,
        retrieve_only=retrieve_only,
        playbook=playbook,
        first_pass=first_pass,
        ray=ray,
        replace=replace,
    )
    if as_json:
        print_json(counts)
    else:
        terminal.summary(counts, output)
    sys.exit(1 if counts["error"] else 0)


@main.command()
@options.library
@options.models
@options.as_json
def rebuild(library: Path, as_json: bool, **settings: Any) -> None:
    """Index the library again, as needed after changing the embedder."""
    opened, terminal = open_library(library, **settings)
    count = opened.rebuild()
    if as_json:
        print_json({"rebuilt": count})
    else:
        terminal.line(f"{count} rebuilt.")


@main.command()
@click.argument("model", required=False)
@click.option(
    "--tokens", "--length", default=8000, type=click.IntRange(1, 10**9), show_default=True, help="Prompt tokens."
)
@click.option("--output", type=click.IntRange(0, 10**9), help="The output allowance.  [default: answer_tokens]")
@click.option("--concurrency", default=1, type=click.IntRange(1, 10**6), show_default=True, help="Requests at once.")
@click.option(
    "--cache-type", type=click.Choice(["bfloat16", "float16", "float32", "fp8"]), help="[default: the weights' type]"
)
@click.option("--profile", type=click.Choice(["cpu", "gpu", "multilingual"]), help="Plan for this profile's reader.")
@click.option("--reader", metavar="MODEL", help="The same as MODEL.")
@click.option("--scaling", type=click.Choice(["yarn", "linear", "ntk"]), help="How to stretch the window.")
@options.as_json
def plan(
    model: str | None,
    reader: str | None,
    tokens: int,
    output: int | None,
    concurrency: int,
    cache_type: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Work out what a length needs on MODEL, whether it fits here, and how to serve it.

    Only the model's config.json is fetched.
    """
    opened, terminal = open_library(None, reader=model or reader, **settings)
    planned = opened.models.plan(tokens, output, concurrency, cache_type)
    if as_json:
        print_json(asdict(planned))
    else:
        terminal.plan(planned)


def _report(results: "list[Added]", terminal: "Terminal") -> None:
    for result in results:
        if result.notes:
            terminal.note(f"{result.path}: {'not added: ' * (result.outcome == 'failed')}{'; '.join(result.notes)}")


for command in (*review_commands.COMMANDS, eval_commands.evaluate, eval_commands.bench, *serve_commands.COMMANDS):
    main.add_command(command)
