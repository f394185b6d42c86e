"""The changes as a list, in Markdown or Excel."""

from collections.abc import Iterator, Sequence

from pincite.pipeline.drafts.comparison import UNTRACKED, Change, Comparison, Segment
from pincite.pipeline.drafts.values import Stated
from pincite.pipeline.review.exports.sheets import Sheet, new_book, saved, tint
from pincite.pipeline.review.exports.writing import in_markdown, printable


def markdown(comparison: Comparison) -> str:
    blocks = [f"# {in_markdown(comparison.new)} compared with {in_markdown(comparison.old)}", comparison.summary]
    blocks += (f"> {in_markdown(warning)}" for warning in comparison.warnings)
    if values := [
        f"| {change.number} | {in_markdown(change.new_pincite)} | {value.type} "
        f"| {in_markdown(_text(value.old))} | {in_markdown(_text(value.new))} |"
        for change, value in comparison.values
    ]:
        blocks += ["## Values", "\n".join(["| change | where | type | old | new |", "| --- " * 5 + "|", *values])]
    for change in comparison.changes:
        blocks.append(f"## {change.number}. {in_markdown(change.title)}")
        blocks.append(f"Old: {in_markdown(change.old_pincite)}. New: {in_markdown(change.new_pincite)}.")
        blocks += [f"**{UNTRACKED}.**"] if change.untracked else []
        blocks.append("> " + "".join(part for segment in change.segments for part in _marked(segment)))
        blocks += map(in_markdown, change.remarks)
    return printable("\n\n".join(blocks) + "\n")


def _marked(segment: Segment) -> Iterator[str]:
    if segment.state != "edited":
        yield in_markdown(segment.new.replace("\n", " ") or segment.old.replace("\n", " "))
        return
    for tag, words in (("del", segment.old), ("ins", segment.new)):
        if words:
            yield f"<{tag}>{in_markdown(words)}</{tag}>"


def workbook(comparison: Comparison) -> bytes:
    book = new_book(f"{comparison.new} compared with {comparison.old}")
    if values := list(comparison.values):
        columns = [("Change", 9), ("Clause", 26), ("Old place", 22), ("New place", 22), ("Type", 12)]
        sheet = Sheet(book, "Values", [*columns, ("Old", 30), ("New", 30), (UNTRACKED, 14)], kept=1)
        for change, value in values:
            places = change.old_pincite, change.new_pincite
            row = [change.number, change.heading, *places, value.type, _text(value.old), _text(value.new)]
            _add(sheet, row, change)
    columns = [("Change", 9), ("Kind", 12), ("Clause", 20), ("Old place", 16), ("New place", 16), ("Edits", 40)]
    columns += [("Old wording", 52), ("New wording", 52), ("Remarks", 38), (UNTRACKED, 14)]
    sheet = Sheet(book, "Changes", columns, kept=1)
    for change in comparison.changes:
        edits = "\n".join(each.described for each in change.edits) if change.old.quote and change.new.quote else ""
        wordings = (" ".join(each.quote.split()) for each in (change.old, change.new))
        row = [change.number, change.label, change.heading, change.old_pincite, change.new_pincite, edits, *wordings]
        _add(sheet, [*row, "\n".join(change.remarks)], change)
    about = Sheet(book, "About", [("", 12), ("This comparison", 110)])
    for name, text in (("Old", comparison.old), ("New", comparison.new), ("Summary", comparison.summary)):
        about.add([name, text])
    for warning in comparison.warnings:
        tint(about.add(["Warning", warning])[1], "check")
    return saved(book)


def _add(sheet: Sheet, row: Sequence[object], change: Change) -> None:
    cells = sheet.add([*row, "Yes" if change.untracked else ""])
    tint(cells[-1], "breach" if change.untracked else "")


def _text(stated: Stated | None) -> str:
    return stated.text if stated else ""
