"""Headings in the margin, as in standard forms of building contract and in statutes."""

from collections import Counter
from collections.abc import Iterator

from pincite.pipeline.documents.formats.pdf.lines import Run, find_lines
from pincite.pipeline.documents.formats.pdf.tables.cells import is_numbered, text_of
from pincite.pipeline.documents.structure.markers import MARKER, marker_at

_LONGEST = 14  # Words of a heading.
_MOST_RUNS = 120  # In one margin. More are a column of text.
_PROSE = 6  # Words of a line.


def with_margin_headings(runs: list[Run]) -> list[Run]:
    """Each becomes the `heading` of the line that it stands beside, and takes that line's number before its words."""
    prose = [run for run in runs if len(run.words) >= _PROSE]
    if not prose:
        return runs
    left, right = _edges(prose)
    for margin in ([run for run in runs if run.right < left], [run for run in runs if run.left > right]):
        if len(margin) > _MOST_RUNS:
            continue
        worded = [run for run in margin if any(map(str.isalpha, run.text)) and not MARKER.fullmatch(run.text)]
        worded += [run for run in margin if MARKER.fullmatch(run.text) and any(_is_over(run, each) for each in worded)]
        if worded and max(run.right for run in worded) - min(run.left for run in worded) < 0.55 * (right - left):
            runs = _attached(runs, worded)
    return runs


def _is_over(number: Run, heading: Run) -> bool:
    in_line = min(abs(number.left - heading.left), abs(number.right - heading.right)) < number.height / 2
    return in_line and heading.text[0].isalpha() and 0 < heading.middle - number.middle < 2 * number.height


def _edges(prose: list[Run]) -> tuple[float, float]:
    """Of the text, without a title or a footer that reaches into the margin."""
    starts = Counter(round(run.left) for run in prose)
    usual = starts.most_common(1)[0][0]
    own = [run for run in prose if -4 * run.height < run.left - usual < 6 * run.height]
    return min(run.left for run in own), max(run.right for run in own)


def _attached(runs: list[Run], margin: list[Run]) -> list[Run]:
    aside = set(margin)
    lines = find_lines([run for run in runs if run not in aside])
    pairs = []
    for heading in _headings(margin, lines):
        first = next((run for run in heading if not MARKER.fullmatch(run.text)), heading[0])
        top, bottom = heading[0].middle - 1.6 * first.height, first.middle + 1.6 * first.height
        near = [line for line in lines if top < line[-1].middle < bottom]
        near.sort(key=lambda line: (not _number_of(line), abs(line[-1].middle - heading[0].middle)))
        if near and _is_a_heading(heading) and _opens_a_clause(near[0]):
            pairs.append((heading, near[0]))
    numbered = sum(
        bool(_number_of(line)) or is_numbered(line[0].text) or _is_numbered(heading) for heading, line in pairs
    )
    # The first column of a table has short words too, but few of them beside a clause's number.
    if 2 * numbered <= len(pairs) or 2 * sum(len(heading) for heading, _ in pairs) <= len(margin):
        return runs
    replaced: dict[Run, Run | None] = {}
    for heading, line in pairs:
        if line[0] in replaced:
            continue
        words = [word for run in line for word in run.words]
        count = 0 if _is_numbered(heading) else _number_of(line)
        opening = line[-1].having(words[count:])
        opening.heading = [line[0].having(words[:count]), *heading] if count else heading
        replaced |= dict.fromkeys((*heading, *line)) | {line[-1]: opening}
    return [kept for run in runs if (kept := replaced.get(run, run))]


def _headings(margin: list[Run], lines: list[list[Run]]) -> Iterator[list[Run]]:
    heading: list[Run] = []
    for run in sorted(margin, key=lambda run: run.middle):
        beside_a_number = any(line[-1].level_with(run) and _number_of(line) for line in lines)
        apart = bool(heading) and (run.middle - heading[-1].middle > 1.6 * run.height or beside_a_number)
        if apart and not MARKER.fullmatch(heading[-1].text):
            yield heading
            heading = []
        heading.append(run)
    yield heading


def _is_numbered(heading: list[Run]) -> bool:
    return is_numbered(text_of(heading))


def _is_a_heading(heading: list[Run]) -> bool:
    text = text_of(heading)
    return not text[0].islower() and len(text.split()) <= _LONGEST and not any(sign in text for sign in '$€£:_“"')


def _opens_a_clause(line: list[Run]) -> bool:
    """It is prose, with nothing before it but a number."""
    *before, last = line
    hung = all(MARKER.fullmatch(run.text) for run in before)
    return hung and len(last.words) >= 4 and (not last.text[0].islower())


def _number_of(line: list[Run]) -> int:
    """How many words the clause number has that opens the line."""
    text = " ".join(run.text for run in line)
    marker = marker_at(text, 0)
    if not marker or marker.style not in ("decimal", "article") or not text[marker.end :].startswith(" "):
        return 0
    return 0 if marker.bare and len(line) == 1 else len(text[: marker.end].split())
