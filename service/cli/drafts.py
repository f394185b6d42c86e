"""The command that compares two drafts."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import open_library, print_json

if TYPE_CHECKING:
    from rich.text import Text

    from pincite.pipeline.drafts.comparison import Change, Comparison

_CONTEXT = 12  # Words shown on each side of an edit.


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@click.option("--output", "-o", type=options.OUTPUT, help="The changes: .docx (tracked), .xlsx, .md or .json.")
@click.option("--party", multiple=True, metavar="NAME", help="Our side, so that the reader says whom a change favours.")
@click.option("--no-reader", is_flag=True, help="List the changes without the reader's sentence on each.")
@options.replace
@options.password
@options.library
@options.reader
@options.as_json
def diff(old: str, new: str | None, output: Path | None, library: Path, as_json: bool, **given: Any) -> None:
    """Compare two drafts, clause by clause. Each is a file, or a document of the library.

    One Word file alone is compared before and after its tracked changes. Finding the changes needs no model.
    """
    from rich.console import Console

    from pincite.pipeline.files import LIBRARY_FILE

    own = {key: given.pop(key) for key in ("party", "password", "replace")}
    own["explain"] = not given.pop("no_reader")
    opened, terminal = open_library(library if (library / LIBRARY_FILE).exists() else None, **given)
    comparison = opened.diff(old, new, output=output, **own)
    if as_json:
        print_json(comparison.as_dict())
        return
    for warning in comparison.warnings:
        terminal.note(warning)
    if output:
        terminal.line(f"{comparison.summary} Written to {output}.")
        return
    console = Console(highlight=False)
    for line in _lines(comparison):
        console.print(line)


def _lines(comparison: "Comparison") -> Iterator[Any]:
    from rich.padding import Padding

    from pincite.pipeline.drafts.comparison import UNTRACKED
    from pincite.service.cli.terminal import plain

    yield plain(comparison.summary, "bold")
    for index, (change, value) in enumerate(comparison.values):
        if not index:
            yield plain("\nValues", "bold")
        old, new = (each.text if each else "nothing" for each in (value.old, value.new))
        yield plain(f"  {old} → {new}") + plain(f"  {value.type}, change {change.number}, {change.new_pincite}", "dim")
    for change in comparison.changes:
        untracked = plain(f"  {UNTRACKED}" if change.untracked else "", "bold red")
        yield plain(f"\n{change.number}. {change.title}", "bold") + untracked
        places = plain(f"old {change.old_pincite}; new {change.new_pincite}", "cyan")
        for line in (places, _marked(change), *map(plain, change.remarks)):
            yield Padding(line, (0, 0, 0, 3), expand=False)


def _marked(change: "Change") -> "Text":
    """With brackets as well as colour, so that it can be read in a file too."""
    from pincite.service.cli.terminal import plain

    text, kept = plain(""), ""
    for segment in change.segments:
        if segment.state != "edited":
            kept += segment.new or segment.old
            continue
        text += plain(_shortened(kept, _CONTEXT if text else 0, _CONTEXT))
        text += plain(f"[-{segment.old}-]" if segment.old else "", "red")
        text += plain(f"{{+{segment.new}+}}" if segment.new else "", "green")
        kept = ""
    return text + plain(_shortened(kept, _CONTEXT, 0))


def _shortened(kept: str, first: int, last: int) -> str:
    words = kept.split(" ")
    if len(words) <= first + last + _CONTEXT // 2:
        return kept
    return " ".join([*words[:first], "…", *words[len(words) - last :]])


COMMANDS = (diff,)
