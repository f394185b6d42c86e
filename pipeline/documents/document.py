"""A document's text with everything that can be worked out from it."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from pincite.pipeline.documents.places import place_of
from pincite.pipeline.documents.source_map import Box, SourceMap
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.documents.structure.clauses import Clause, enclosing
from pincite.pipeline.documents.structure.definitions import Definition, find_definitions
from pincite.pipeline.documents.structure.front_matter import FrontMatter, read_front_matter
from pincite.pipeline.documents.structure.parts import clauses_of, sentences_of, tables_of
from pincite.pipeline.documents.structure.passages import Passage, find_passages
from pincite.pipeline.documents.structure.references import number_clauses, number_within
from pincite.pipeline.documents.structure.sentences import Sentence
from pincite.pipeline.documents.structure.tables import Table, table_at
from pincite.pipeline.quantities import DecimalMark, decimal_mark_of
from pincite.retrievers.terms import words

_LEAD_FOR_RANKING = 240
_STRUCK_OUT = re.compile(r"\[struck out: [^]]*]")  # In quotes that were stored up to 0.2.0.


@dataclass(frozen=True)
class Citation:
    """`quote` is always the document's text from `start` to `end`."""

    document: str
    start: int
    end: int
    quote: str
    page: int | None = None
    last_page: int | None = None
    page_label: str | None = None
    line: int | None = None
    clause: str | None = None
    heading: str | None = None
    boxes: tuple[Box, ...] = ()
    version: str = ""
    superseded: bool = False
    place: str | None = None  # Where neither page nor line would help: "sheet Fees, row 4".

    @property
    def pincite(self) -> str:
        """As a lawyer writes it: "§8.1(a), p. 14"."""
        parts = []
        if self.clause:
            parts.append(f"§{self.clause}" if self.clause[0].isdigit() else self.clause)
        if self.page is None:
            parts.append(f"line {self.line}" if self.place is None else self.place)
        else:
            pages = f"p. {self.page}" if self.last_page == self.page else f"pp. {self.page}-{self.last_page}"
            differs = self.page_label not in (None, str(self.page))
            parts.append(f"{pages} (printed {self.page_label})" if differs else pages)
        return ", ".join(filter(None, parts))


@dataclass(frozen=True, eq=False)
class Document:
    """`version` is the start of the original file's SHA-256."""

    name: str
    text: str
    source_map: SourceMap
    version: str = ""

    @cached_property
    def tables(self) -> list[Table]:
        return tables_of(self.text, self.source_map.parts)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences_of(self.text, self.source_map.parts, self.tables)

    @cached_property
    def clauses(self) -> list[Clause]:
        return clauses_of(self.text, self.source_map.parts, self.sentences)

    @cached_property
    def numbered(self) -> dict[str, Clause]:
        """A number that the file's first paper lacks is a later one's, as under a covering letter."""
        later = (each for own in reversed(self._by_instrument.values()) for each in own.items())
        return dict(later) | number_clauses(self.clauses)

    @cached_property
    def _by_instrument(self) -> dict[Clause, dict[str, Clause]]:
        return {clause: number_within(self.clauses, clause) for clause in self.clauses if clause.is_instrument}

    def numbered_at(self, offset: int) -> dict[str, Clause]:
        """What a reference at this place means: in a file of several agreements, a clause of the same one."""
        own = (numbered for each, numbered in self._by_instrument.items() if each.start <= offset < each.end)
        return next(own, self.numbered)

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        return find_definitions(self.text, self.sentences)

    @cached_property
    def front_matter(self) -> FrontMatter:
        front = read_front_matter(self.text, self.sentences)
        # An e-mail that speaks of an amendment is not one.
        return FrontMatter(None, (), front.date) if self.source_map.parts[0].name == "header" else front

    @cached_property
    def passages(self) -> list[Passage]:
        return find_passages(self.text, self.sentences, self.clauses, self.tables, self.front_matter, self.source_map)

    @cached_property
    def decimal_mark(self) -> DecimalMark | None:
        """For `find_quantities` on any part of the text: it tells whether "EUR 250.000" is a quarter of a million."""
        return decimal_mark_of(self.text)

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        return frozenset(words(self.text))

    def passage_at(self, offset: int) -> Passage:
        return self.passages[max(bisect_right(self.passages, offset, key=lambda p: p.start) - 1, 0)]

    def table_of(self, passage: Passage) -> Table | None:
        """The table whose header or row the passage is."""
        return table_at(self.tables, passage.end - 1)

    def on_pages(self, pages: Container[int]) -> list[Span]:
        """The text that stands on these pages."""
        starts = self.source_map.page_starts()
        ends = [*(at for _, at in starts[1:]), len(self.text)]
        return [Span(self.name, at, end) for (page, at), end in zip(starts, ends, strict=False) if page in pages]

    def words(self, start: int, end: int) -> str:
        """The text of a span with its white space made plain, for a model to read."""
        return " ".join(self.text[start:end].split())

    def context(self, passage: Passage) -> str:
        """What to put before a passage when ranking it: its headings and the gist of its lead-in."""
        lead = " ".join(self.words(*span) for span in passage.leads)
        if len(lead) > _LEAD_FOR_RANKING:
            lead = f"{lead[: _LEAD_FOR_RANKING // 2]} ... {lead[-_LEAD_FOR_RANKING // 2 :]}"
        heading = f"{passage.topic}: " if passage.topic else ""
        return f"{heading}{lead} " if lead else heading

    def cite(self, start: int, end: int) -> Citation:
        """The only place where a quote is made."""
        around = [clause for clause in enclosing(self.clauses, start) if end <= clause.end]
        heading = next((clause.heading for clause in reversed(around) if clause.heading), None)
        page, last_page = self.source_map.pages(start, end) or (None, None)
        return Citation(
            document=self.name,
            start=start,
            end=end,
            quote=self.text[start:end],
            page=page,
            last_page=last_page,
            page_label=(self.source_map.page_labels[page - 1] or None) if page else None,
            line=None if page else self.text.count("\n", 0, start) + 1,
            clause=around[-1].number if around else None,
            heading=heading or self.source_map.section(start),
            boxes=tuple(self._boxes(start, end)),
            version=self.version,
            place=None if page else place_of(self.text, self.source_map, around, start, end),
        )

    def _boxes(self, start: int, end: int) -> Iterator[Box]:
        """One for each printed line. A table's row has one box, however little of it the span takes."""
        for table in self.tables[bisect_right(self.tables, start, key=lambda table: table.end) :]:
            if end <= table.start:
                break
            yield from self.source_map.boxes(start, table.start) if start < table.start else ()
            for first, last in filter(None, (table.header, *table.rows)):
                if first < end and start < last:
                    yield from self.source_map.areas(first, last)
            start = table.end
        yield from self.source_map.boxes(start, end) if start < end else ()

    def cite_again(self, stored: Citation) -> Citation | None:
        """Find a stored quote again. A newer extractor may give the same file other offsets or clause numbers."""
        if self.text[stored.start : stored.end] == stored.quote:
            return replace(self.cite(stored.start, stored.end), superseded=stored.superseded)
        place = find_quote(self.text, _STRUCK_OUT.sub("", stored.quote), near=stored.start)
        return replace(self.cite(*place), superseded=stored.superseded) if place else None


def find_quote(text: str, quote: str, near: int = 0) -> tuple[int, int] | None:
    """Where words stand, whatever their spacing, letter case and punctuation. Of several places, the nearest."""
    pieces = re.findall(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+", quote)
    if not pieces:
        return None
    # Whole words first, or "30 days" would be found in "130 days".
    spellings = re.escape(quote), "(?i:{})".format(r"\W*".join(map(re.escape, pieces)))
    edge = r"(?!(?<=[A-Za-z0-9])[A-Za-z0-9])"
    patterns = (*(edge + each + edge for each in spellings), *spellings)
    places = ([found.span() for found in re.finditer(pattern, text)] for pattern in patterns)
    return min(next(filter(None, places), []), key=lambda place: abs(place[0] - near), default=None)
