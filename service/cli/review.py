"""The commands of contract review: review, calendar, summarize, decide, decisions, teach and playbook."""

import getpass
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pincite.service.cli import options
from pincite.service.cli.options import open_library, print_json

if TYPE_CHECKING:
    from pincite.pipeline.review.decisions import Decision, Verdict


_drafts = click.option("--drafts", is_flag=True, help="Include drafts and superseded versions.")


@click.command()
@click.argument("playbook")
@click.argument("paths", nargs=-1, type=options.PATHS)
@click.option("--output", "-o", type=options.OUTPUT, help="The table (.xlsx, .csv, .jsonl) or the report (.docx).")
@click.option(
    "--highlights",
    type=click.Path(path_type=Path, file_okay=False),
    help="A folder for highlighted copies of the PDFs.",
)
@click.option("--markup", type=options.FOLDER, help="A folder for mark-ups to send: comments and tracked changes.")
@click.option("--item", "items", multiple=True, metavar="TITLE", help="Only this item. Repeatable.")
@click.option("--redo", is_flag=True, help="Read again for the cells that are stored. Decisions are kept.")
@click.option("--as-of", metavar="DATE", help="Review the terms in force on this day.  [default: today]")
@click.option("--matter", metavar="NAME", help="The matter's name in the report.  [default: the library's folder]")
@_drafts
@options.party
@options.first_pass
@options.replace
@options.separately
@options.scope
@options.password
@options.ray
@options.library
@options.models
@options.as_json
def review(
    playbook: str, paths: tuple[Path, ...], output: Path | None, library: Path, as_json: bool, **given: Any
) -> None:
    """Review the library, or PATHS without storing them, by a PLAYBOOK.

    PLAYBOOK is commercial, due-diligence, key-terms, nda, a YAML file, or a list of questions in CSV, XLSX or text.
    The exit status is 1 if any cell ended in an error.
    """
    if not (output or given["markup"]):
        raise click.UsageError("Missing option '--output' / '-o'.")
    own = """highlights markup items party first_pass separately documents folder tags password ray replace redo drafts
        as_of matter""".split()
    opened, terminal = open_library(None if paths else library, **{k: v for k, v in given.items() if k not in own})
    counts = opened.review(playbook, *paths, output=output, **{key: given[key] for key in own}).counts
    if as_json:
        print_json(counts)
    else:
        terminal.summary(counts, output or given["markup"])
    sys.exit(1 if counts["error"] else 0)


@click.command()
@click.option("--as-of", metavar="DATE", help="The day to count from, such as 2027-03-31.  [default: today]")
@click.option("--output", "-o", type=options.OUTPUT, help="The calendar: .ics, .xlsx or .csv.")
@click.option("--playbook", default="commercial", metavar="PLAYBOOK", help="Use this playbook's cells and decisions.")
@_drafts
@options.replace
@options.scope
@options.library
@options.models
@options.as_json
def calendar(as_of: str | None, output: Path | None, library: Path, as_json: bool, **given: Any) -> None:
    """List when each contract's present term ends, and the last day to give notice."""
    own = {key: given.pop(key) for key in ("playbook", "documents", "folder", "tags", "replace", "drafts")}
    opened, terminal = open_library(library, **given)
    made = opened.calendar(as_of, output=output, **own)
    if as_json:
        print_json(made.as_dict())
    elif output:
        counts = Counter[str](each.state for each in made.deadlines)
        counts.update("to check" for each in made.deadlines if each.doubts)
        terminal.summary(counts, output)
    else:
        terminal.calendar(made)


@click.command()
@click.argument("name")
@click.option("--output", "-o", type=options.OUTPUT, help="The page: .docx or .md.")
@click.option("--playbook", default="commercial", metavar="PLAYBOOK", help="List what this playbook flags.")
@options.party
@options.first_pass
@options.replace
@options.library
@options.models
@options.as_json
def summarize(name: str, output: Path | None, library: Path, as_json: bool, **given: Any) -> None:
    """Give a contract's key terms on a page, each with its pincite."""
    from pincite.pipeline.review.exports.summary import plain_text

    own = {key: given.pop(key) for key in ("playbook", "party", "first_pass", "replace")}
    opened, terminal = open_library(library, **given)
    summary = opened.summarize(name, output=output, **own)
    if as_json:
        print_json(summary.as_dict())
    else:
        terminal.line(f"Written to {output}." if output else plain_text(summary).rstrip())


@click.command()
@click.argument("playbook")
@click.argument("document")
@click.argument("item")
@click.argument("verdict", type=click.Choice(["accept", "correct", "reject", "missed", "undo"], case_sensitive=False))
@click.option("--value", help='The right answer. For a clause, "Yes:" and its terms.')
@click.option("--field", "fields", multiple=True, metavar="NAME=TEXT", help="A term, such as who=Buyer. Repeatable.")
@click.option("--quote", "quotes", multiple=True, help="The words of the passage that shows it. Repeatable.")
@click.option("--note", default="", help="A remark to keep with the decision.")
@click.option("--by", help="Who decides.  [default: your login name]")
@click.option("--over", type=click.IntRange(0), metavar="ID", help="The id of the decision to overrule, or 0 for none.")
@options.separately
@options.library
@options.models
@options.as_json
def decide(
    playbook: str,
    document: str,
    item: str,
    verdict: "Verdict",
    value: str | None,
    fields: tuple[str, ...],
    quotes: tuple[str, ...],
    note: str,
    by: str | None,
    over: int | None,
    separately: bool,
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Record your decision on one cell of a review.

    \b
    accept   the cell is right
    correct  it needs another --value, --field or --quote
    reject   the contract has no such clause
    missed   the passage in --quote was overlooked
    undo     bring back what stood before the last decision
    """
    if stray := next((each for each in fields if "=" not in each), None):
        raise click.BadParameter(f'"{stray}" needs a name and its text, as in who=Buyer', param_hint="--field")
    opened, terminal = open_library(library, **settings)
    by = by or getpass.getuser()
    cell = opened.decide(
        playbook,
        document,
        item,
        verdict,
        by=by,
        value=value,
        passages=quotes,
        fields={name: text for name, _, text in (each.partition("=") for each in fields)},
        note=note,
        over=over,
        separately=separately,
    )
    if as_json:
        print_json(cell.as_dict())
    else:
        shown = "Not run" if cell.status == "error" and verdict == "undo" else cell.shown
        terminal.line(f"{cell.item}: {shown.rstrip('.')}.")
        for term in cell.terms:
            terminal.line(f"  {term.name}: {term.text}")
        if cell.flag:
            terminal.line(cell.flag.text, "yellow")
        for line in (cell.decided or "Undecided").splitlines():
            terminal.line(line)
        terminal.quotes(cell.citations)


@click.command()
@click.argument("document", required=False)
@options.library
@options.as_json
def decisions(document: str | None, library: Path, as_json: bool) -> None:
    """List the reviewers' decisions, oldest first."""
    opened, terminal = open_library(library)
    made = opened.decisions(document)
    if as_json:
        print_json([asdict(each) for each in made])
        return
    for each in made:
        terminal.line(f"{each.id}  {each.at}  {each.by}  {each.document}  {each.item}  {_outcome(each)}")
    if not made:
        terminal.line("No decisions yet. Make one with `pincite decide`.")


def _outcome(decision: "Decision") -> str:
    said = f"undo of {decision.over}"
    if decision.verdict != "undo":
        said = f"{decision.verdict}: {decision.answer or 'not in the contract'}"
        if decision.undone:
            said += " (undone)"
        elif decision.stale:
            said += " (stale)"
    return f"{said}  Note: {decision.note}" if decision.note else said


@click.command()
@click.argument("labelled", required=False, type=options.PATHS)
@click.option("--output", "-o", required=True, type=options.OUTPUT, help="The playbook to write, or to teach again.")
@click.option("--playbook", metavar="PLAYBOOK", help="Start from this playbook's items.")
@click.option("--decisions", is_flag=True, help="Learn from the library's decisions as well as from LABELLED.")
@click.option("--replace", is_flag=True, help="Replace the output even if that loses edits, items or teaching.")
@options.library
@options.models
@options.as_json
def teach(
    labelled: Path | None,
    output: Path,
    playbook: str | None,
    decisions: bool,
    replace: bool,
    library: Path,
    as_json: bool,
    **settings: Any,
) -> None:
    """Teach a playbook from the library's decisions, or from a LABELLED set such as CUAD."""
    opened, terminal = open_library(library if decisions or not labelled else None, **settings)
    teaching = opened.teach(labelled, output=output, playbook=playbook, decisions=decisions, replace=replace)
    if as_json:
        print_json(asdict(teaching))
    else:
        terminal.teaching(teaching)
        terminal.line(
            f"\nEach figure is from documents held out of teaching. Written to {output}; keep its .npz beside it."
        )


@click.command()
@click.argument("playbook")
def playbook(playbook: str) -> None:
    """Check a PLAYBOOK and print it as YAML, to start your own from."""
    from pincite.pipeline import Playbook

    click.echo(Playbook.load(playbook).text.encode(), nl=False)


COMMANDS = (review, calendar, summarize, decide, decisions, teach, playbook)
