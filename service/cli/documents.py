"""The commands that manage a library's documents: add, list, set, remove, text and rebuild."""

import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import open_library, print_json

if TYPE_CHECKING:
    from pincite.pipeline import Added
    from pincite.service.cli.terminal import Terminal


@click.command()
@click.argument("paths", nargs=-1, required=True, type=options.PATHS)
@click.option("--replace", is_flag=True, help="Replace a document of the same name from another path.")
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


@click.command("list")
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


@click.command("set")
@click.argument("name")
@click.option("--title", help="Its title.")
@click.option("--party", "parties", multiple=True, metavar="NAME", help="A party. Give it once for each.")
@click.option("--date", metavar="DATE", help="Its own date, such as 2027-03-31.")
@click.option(
    "--status",
    type=click.Choice(["draft", "signed", "superseded"], case_sensitive=False),
    help="Whether it is in force.",
)
@click.option("--amends", metavar="NAME", help='The document that it changes, or "" for none.')
@click.option("--reset", is_flag=True, help="Drop earlier corrections.")
@options.library
@options.as_json
def set_details(name: str, library: Path, as_json: bool, **given: Any) -> None:
    """Correct what a document is. Drafts and superseded versions stay out of findings and the calendar."""
    opened, terminal = open_library(library)
    record = opened.set(name, **given)
    if as_json:
        print_json(record.as_dict())
    else:
        terminal.documents([record])


@click.command()
@click.argument("name")
@options.force
@options.library
@options.as_json
def remove(name: str, force: bool, library: Path, as_json: bool) -> None:
    """Remove a document, with its stored original, results and decisions."""
    opened, _ = open_library(library)
    options.report_removal(name, options.confirmed(lambda forced: opened.remove(name, force=forced), force), as_json)


@click.command()
@click.argument("name")
@options.library
@options.as_json
def text(name: str, library: Path, as_json: bool) -> None:
    """Print a document's extracted text, to which the offsets of citations refer."""
    stored = open_library(library)[0].text(name)
    if as_json:
        print_json({"document": name, "text": stored})
    else:
        click.echo(stored.encode(), nl=False)


@click.command()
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


def _report(results: "list[Added]", terminal: "Terminal") -> None:
    for result in results:
        if result.notes:
            failed = "not added: " if result.outcome == "failed" else ""
            terminal.note(f"{result.path}: {failed}{'; '.join(result.notes)}")


COMMANDS = (add, list_documents, set_details, remove, text, rebuild)
