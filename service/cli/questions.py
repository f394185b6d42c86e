"""The commands that ask: search, ask, batch, and plan for what a length needs."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import open_library, print_json
from pincite.service.cli.prompt import converse

if TYPE_CHECKING:
    from pincite.pipeline.core.answer import Mode


@click.command()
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


@click.command()
@click.argument("question", required=False)
@click.argument("paths", nargs=-1, type=options.PATHS)
@click.option("--explain", is_flag=True, help="Also print the ledger: each step, and what it rests on.")
@click.option("--choice", "choices", multiple=True, help="An allowed answer. Repeatable.")
@click.option("--output", "-o", type=options.OUTPUT, help="The table of an answer across contracts: .xlsx or .csv.")
@click.option(
    "--playbook", "playbooks", multiple=True, metavar="PLAYBOOK", help="Reuse this playbook's stored cells. Repeatable."
)
@click.option("--keep-in", type=options.OUTPUT, metavar="PLAYBOOK", help="Add the table's columns to this .yaml file.")
@options.replace
@options.as_of
@options.mode
@options.scope
@options.password
@options.library
@options.models
@options.as_json
def ask(
    question: str | None,
    paths: tuple[Path, ...],
    explain: bool,
    choices: tuple[str, ...],
    output: Path | None,
    playbooks: tuple[str, ...],
    keep_in: Path | None,
    replace: bool,
    as_of: str | None,
    mode: "Mode",
    documents: tuple[str, ...],
    folder: str | None,
    tags: tuple[str, ...],
    password: str | None,
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Answer a question about the library, or about PATHS without storing them.

    With no question, it opens a prompt. The models then stay loaded from one question to the next.
    """
    from pincite.pipeline.playbooks.playbook import SHIPPED, Playbook
    from pincite.pipeline.storage.indexer import require_all_added

    if question and os.path.exists(question):  # noqa: PTH110  Path.exists fails on a long question.
        paths, question = (Path(question), *paths), None
    opened, terminal = open_library(None if paths else library, **settings)
    terminal.shows_turns = not as_json
    own = [*map(Playbook.load, playbooks)]
    if paths:
        require_all_added(opened.add(*paths, password=password))
    files = None
    if output or keep_in:
        from pincite.service.cli.tables import TableFiles

        files = TableFiles.checked(output, keep_in, opened, own, replace)

    def answer(asked: str) -> None:
        found = opened.ask(
            asked,
            mode=mode,
            choices=choices,
            documents=documents,
            folder=folder,
            tags=tags,
            as_of=as_of,
            playbooks=[*own, *SHIPPED],
        )
        if as_json:
            print_json(found.as_dict())
        else:
            terminal.answer(found, explain)
        if files:
            files.write(found, terminal)

    if question is None:
        converse(answer, terminal)
    else:
        answer(question)


@click.command()
@click.argument("questions", type=options.PATHS)
@click.option("--output", "-o", required=True, type=options.OUTPUT, help="Answers, as JSON lines.")
@click.option("--retrieve-only", is_flag=True, help="Rank passages and answer nothing.")
@click.option("--playbook", metavar="PLAYBOOK", help="For rows that name an item: a file, or a shipped playbook.")
@options.replace
@options.ray
@options.as_of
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
    as_of: str | None,
    mode: "Mode",
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Answer a file of questions: JSON lines, CSV or XLSX.

    A row has "id" and "question", and may have "document", "choices", "as_of" and "item".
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
        as_of=as_of,
    )
    if as_json:
        print_json(counts)
    else:
        terminal.summary(counts, output)
    sys.exit(1 if counts["error"] else 0)


@click.command()
@click.argument("model", required=False)
@click.option(
    "--tokens", "--length", default=8000, type=click.IntRange(1, 10**9), show_default=True, help="Prompt tokens."
)
@click.option("--output", type=click.IntRange(0, 10**9), help="Tokens of the reply.  [default: answer_tokens]")
@click.option("--concurrency", default=1, type=click.IntRange(1, 10**6), show_default=True, help="Requests at once.")
@click.option(
    "--cache-type",
    type=click.Choice(["bfloat16", "float16", "float32", "int8", "fp8"]),
    help="The KV cache's type.  [default: the weights' type]",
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


COMMANDS = (search, ask, batch, plan)
