"""From the pages' words to the document's text: what is furniture, what is a table, and in which order it is read."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pincite.pipeline.documents.formats.pdf.direction import is_leftward, mirrored
from pincite.pipeline.documents.formats.pdf.flow import Region, flow
from pincite.pipeline.documents.formats.pdf.footnotes import without_footnotes
from pincite.pipeline.documents.formats.pdf.furniture import Furniture, find_furniture
from pincite.pipeline.documents.formats.pdf.layout import reading_order
from pincite.pipeline.documents.formats.pdf.line_numbers import without_line_numbers
from pincite.pipeline.documents.formats.pdf.lines import Run, filled_in, find_lines, find_runs
from pincite.pipeline.documents.formats.pdf.margins import with_margin_headings
from pincite.pipeline.documents.formats.pdf.page import Page
from pincite.pipeline.documents.formats.pdf.parallel import side_by_side
from pincite.pipeline.documents.formats.pdf.rulings import Ruling
from pincite.pipeline.documents.formats.pdf.tables.aligned import find_aligned
from pincite.pipeline.documents.formats.pdf.tables.cells import Grid
from pincite.pipeline.documents.formats.pdf.tables.printed import printed_lines
from pincite.pipeline.documents.formats.pdf.tables.ruled import find_ruled
from pincite.pipeline.documents.formats.pdf.words import Word
from pincite.pipeline.documents.source_map import Part, SourceMap

_Text = tuple[str, NDArray[np.void]]


def laid_out(pages: list[Page]) -> tuple[str, SourceMap]:
    """Its page labels are the numbers that are printed on the pages."""
    directions = [_by_direction(page.words) for page in pages]
    upright = without_line_numbers([groups[0] for groups in directions])
    runs, rulings = [], []
    for number, (page, words) in enumerate(zip(pages, upright, strict=True), 1):
        leftward = is_leftward(words)
        own = find_runs(mirrored(words) if leftward else words, number)
        runs.append(filled_in(own))
        rulings.append(Ruling.of(page.strokes, words[0].turns if words else 0, leftward))
    furniture = find_furniture(runs)
    bodies, footnotes = without_footnotes([[run for run in own if run not in furniture.runs] for own in runs], rulings)
    first, second = side_by_side(bodies)
    first = [[with_margin_headings(block) for block in blocks] for blocks in first]
    texts = [(Part(), _read(first, list(_asides(pages, directions, runs, furniture)), rulings))]
    if any(second):
        texts.append((Part(), _read([[own] for own in second], [[]] * len(pages), rulings)))
    if footnotes:
        texts.append((Part(name="footnotes", has_clauses=False), flow(footnotes)))
    labels = tuple(furniture.page_numbers.get(index, "") for index in range(len(pages)))
    text, source_map = _in_parts(texts)
    return text, replace(source_map, page_labels=labels)


def _in_parts(texts: list[tuple[Part, _Text]]) -> tuple[str, SourceMap]:
    parts, start = [], 0
    for part, (text, words) in texts:
        parts.append(part._replace(start=start))
        words["start"] += start
        words["end"] += start
        start += len(text) + 1
    table = np.concatenate([words for _, (_, words) in texts])
    return "\n".join(text for _, (text, _) in texts), SourceMap(table, parts=tuple(parts))


def _read(pages: list[list[list[Run]]], asides: list[list[Region]], rulings: Sequence[Ruling]) -> _Text:
    """Each page is given as its blocks. Ruled tables are found before columns, and aligned ones within a column."""
    ruled = find_ruled([[run for block in blocks for run in block] for blocks in pages], rulings)
    framed = {run: grid for grid in ruled for run in grid.runs}
    regions, stand_ins = list[Region](), set[Run]()
    for blocks, aside in zip(pages, asides, strict=True):
        for block in blocks:
            own = list(_stand_ins(block, framed))
            stand_ins.update(own)
            regions += map(Region, reading_order([run for run in block if run not in framed] + own))
        regions += aside
    lines = list(printed_lines((region.runs for region in regions if not region.aside), rulings, stand_ins))
    return flow(regions, [*ruled, *find_aligned(lines)])


def _stand_ins(runs: list[Run], framed: dict[Run, Grid]) -> Iterator[Run]:
    """For each ruled table a run as wide as it is, which holds its place among the page's columns."""
    own: dict[Grid, list[Run]] = {}
    for run in runs:
        if grid := framed.get(run):
            own.setdefault(grid, []).append(run)
    for grid, inside in own.items():
        top = min(inside, key=lambda run: run.middle)
        across = replace(top.words[0], left=min(run.left for run in inside), right=max(run.right for run in inside))
        grid.runs.append(top.having([across]))
        yield grid.runs[-1]


def _by_direction(words: list[Word]) -> list[list[Word]]:
    """The commonest first."""
    directions = Counter([word.turns for word in words]).most_common()
    return [[word for word in words if word.turns == turns] for turns, _ in directions] or [[]]


def _asides(
    pages: list[Page], directions: list[list[list[Word]]], runs: list[list[Run]], furniture: Furniture
) -> Iterator[list[Region]]:
    """For each page, its sideways text and the first printing of each running line and each stamp."""
    stamped: set[str] = set()
    for number, (page, groups, own) in enumerate(zip(pages, directions, runs, strict=True), 1):
        asides = [[run for run in own if run in furniture.kept], *(find_runs(words, number) for words in groups[1:])]
        for stamp in (Run(words, 0, number) for words in page.stamps):
            if stamp.text not in stamped:
                stamped.add(stamp.text)
                asides.append([stamp])
        yield [Region([run for line in find_lines(aside) for run in line], aside=True) for aside in asides if aside]
