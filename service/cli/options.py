"""The options that several commands share, and the library that they open."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from pincite.pipeline import Library
    from pincite.service.cli.terminal import Terminal

Command = TypeVar("Command", bound=Callable[..., Any])


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


library = click.option(
    "--library",
    type=click.Path(path_type=Path),
    default=".pincite",
    envvar="PINCITE_LIBRARY",
    metavar="DIR",
    help="The library's folder.  [default: .pincite, or PINCITE_LIBRARY]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
replace = click.option(
    "--replace", is_flag=True, help="Replace an output that Pincite did not write, or that was changed since."
)
force = click.option("--force", is_flag=True, help="Do not ask, even if decisions are deleted with it.")
password = click.option("--password", envvar="PINCITE_PASSWORD", help="Opens locked PDFs. It is not stored.")
ray = click.option("--ray", metavar="ADDRESS", help="Spread the work over this Ray cluster. Documents are sent there.")
separately = click.option("--separately", is_flag=True, help="Give each amendment a row of its own.")
party = click.option(
    "--party", multiple=True, metavar="NAME", help="Our side's name or role, to flag what is against us. Repeatable."
)
first_pass = click.option(
    "--first-pass", is_flag=True, help="Only run the playbook's quick scan. Its results are marked unconfirmed."
)
as_of = click.option("--as-of", metavar="DATE", help="Answer by the terms in force on this day.  [default: today]")
PATHS = click.Path(path_type=Path, readable=False)
OUTPUT = click.Path(path_type=Path, dir_okay=False)
FOLDER = click.Path(path_type=Path, file_okay=False)
seed = click.option("--seed", default=0, type=click.IntRange(0), show_default=True)
mode = click.option(
    "--mode",
    type=click.Choice(["auto", "rag", "window", "staged"]),
    default="auto",
    help="rag reads the best passages, window the whole documents, staged step by step; auto (the default) chooses.",
)
reader: Callable[[Any], Any] = _together(
    click.option("--profile", type=click.Choice(["cpu", "gpu", "multilingual"]), help="Which set of models to use."),
    click.option(
        "--server", metavar="URL", help="Read through Ollama, vLLM or another model server. Passages are sent there."
    ),
    click.option(
        "--server-window", type=int, metavar="TOKENS", help="The server's context length, if it reports none."
    ),
    click.option("--reader", metavar="MODEL", help="Another reader: a Hugging Face name, a folder or a served model."),
)
models: Callable[[Any], Any] = _together(
    reader,
    click.option("--scaling", type=click.Choice(["yarn", "linear", "ntk"]), help="How to extend the reader's window."),
    *(
        click.option(f"--{role}", metavar="MODEL", help=f"Another {role}: a Hugging Face name or a folder.")
        for role in ("embedder", "reranker", "checker")
    ),
)
scope: Callable[[Any], Any] = _together(
    click.option(
        "--document", "-d", "documents", multiple=True, metavar="NAME", help="Only this document. Repeatable."
    ),
    click.option("--folder", metavar="FOLDER", help="Only documents whose names lie below this folder."),
    click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only documents with this tag. Repeatable."),
)


def several(*names: str, kind: Any, about: str) -> Callable[[Any], Any]:
    """Repeatable, and also a list with commas."""

    def split(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[Any, ...]:
        return tuple(kind.convert(part.strip(), option, context) for each in given for part in each.split(","))

    return click.option(*names, multiple=True, callback=split, metavar="A,B,...", help=about)


def open_library(folder: Path | None, create: bool = False, **settings: Any) -> tuple["Library", "Terminal"]:
    """Both are closed when the command ends. With no folder, nothing is stored."""
    from pincite.pipeline import Library, Settings
    from pincite.service.cli.terminal import Terminal

    context, terminal = click.get_current_context(), Terminal()
    context.call_on_close(terminal.close)
    opened = Library(folder, Settings.load(**settings), progress=terminal, create=create)
    return context.with_resource(opened), terminal


def confirmed(remove: Callable[[bool], int], force: bool) -> int:
    """`remove` takes whether it is forced. If it would delete decisions, a person at a terminal is asked."""
    from pincite.pipeline import WouldLoseDecisions

    try:
        return remove(force)
    except WouldLoseDecisions as refusal:
        if not _is_interactive():
            raise
        click.confirm(f"{refusal.loss}. Remove it?", abort=True, err=True)
    return remove(True)


def report_removal(name: str, decisions: int, as_json: bool) -> None:
    if as_json:
        print_json({"removed": name, "decisions": decisions})
    elif decisions:
        click.echo(f"Removed {name}, with {decisions:,} decision{'' if decisions == 1 else 's'}.")
    else:
        click.echo(f"Removed {name}.")


def show_report(report: dict[str, Any], folder: Path, terminal: "Terminal", as_json: bool) -> None:
    if as_json:
        print_json(report)
    else:
        terminal.line(report["recommendation"], "bold")
        terminal.line(f"The report is {folder / 'report.html'}, and its figures are in report.json.")


def _is_interactive() -> bool:
    return sys.stdin.isatty()


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2).encode(errors="replace"))
