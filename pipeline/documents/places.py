"""Where a person finds a quote in a file whose lines cannot be counted: Word, HTML, a sheet, an attachment."""

from bisect import bisect_right

from pincite.pipeline.documents.source_map import Part, SourceMap
from pincite.pipeline.documents.structure.clauses import Clause

_PLURALS = {"row": "rows", "p.": "pp."}
_LONGEST_HEADING = 120


def place_of(text: str, source_map: SourceMap, around: list[Clause], start: int, end: int) -> str | None:
    """None where the file's own pages or lines say it. `around` are the clauses that hold the span."""
    part = source_map.part(start)
    if part.unit == "line":
        return part.name or None
    within = (
        _paragraph(text, source_map, part, around, start) if part.unit == "paragraph" else _marked(part, start, end)
    )
    return ", ".join(filter(None, (part.name, within)))


def _marked(part: Part, start: int, end: int) -> str:
    if not part.marks:
        return ""
    first, last = (part.marks[max(bisect_right(part.marks, (at, 2**63)) - 1, 0)][1] for at in (start, end - 1))
    return f"{part.unit} {first}" if first >= last else f"{_PLURALS[part.unit]} {first}-{last}"


def _paragraph(text: str, source_map: SourceMap, part: Part, around: list[Clause], start: int) -> str:
    """Counted from the clause's number or the heading above, whichever is nearer. A table counts as one."""
    sections = [(at, title) for at, title in source_map.outline if part.start <= at <= start]
    headings = [*sections, *((clause.start, clause.heading) for clause in around if clause.heading)]
    at, heading = max(headings, key=lambda each: (each[0], -len(each[1])), default=(part.start, ""))
    origin = max(at, around[-1].start if around else 0)
    before = [paragraph for paragraph in text[origin:start].split("\n\n")[:-1] if paragraph.strip()]
    if heading and origin == at:
        before = before[next((i + 1 for i, each in enumerate(before[:2]) if _ends_with(each, heading)), 0) :]
    counted = bool(before) or not (around or part.name)
    return ", ".join(
        filter(None, (f"“{heading}”" if heading else "", f"paragraph {len(before) + 1}" if counted else ""))
    )


def _ends_with(paragraph: str, heading: str) -> bool:
    return len(paragraph) < _LONGEST_HEADING and " ".join(paragraph.split()).rstrip(".:").endswith(heading.rstrip(".:"))
