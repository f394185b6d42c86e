"""Passages: the units that are indexed, ranked and cited. Most are one sentence or one row."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from pincite.pipeline.documents.source_map import SourceMap
from pincite.pipeline.documents.structure.clauses import Clause, enclosing
from pincite.pipeline.documents.structure.front_matter import FrontMatter
from pincite.pipeline.documents.structure.sentences import LONGEST_SENTENCE, Sentence
from pincite.pipeline.documents.structure.tables import Extent, Table, is_row, table_at

_MIN_ENTRIES = 8
_LONGEST_TOPIC = 120  # Characters.
_SHORTEST = 60  # Characters. A shorter sentence says little without its neighbour.


@dataclass(frozen=True)
class Passage:
    """Headings stand in [start, body) and the sentences in [body, end).

    `leads` are the spans that govern it from further up: a list's lead-in, or a table's caption and header.
    `topic` is the headings above it.
    """

    start: int
    body: int
    end: int
    topic: str
    leads: tuple[tuple[int, int], ...]


def find_passages(
    text: str,
    sentences: list[Sentence],
    clauses: list[Clause],
    tables: list[Table],
    front: FrontMatter,
    source_map: SourceMap,
) -> list[Passage]:
    """Passages in order. Together they hold every sentence once, and none crosses into another part."""
    clause_starts = {clause.start for clause in clauses}
    by_part = groupby(sentences, lambda sentence: source_map.part(sentence.start).start)
    groups = (
        (at, group)
        for at, own in by_part
        for group in (
            ([row] for row in own) if source_map.part(at).unit == "row" else _blocks(text, own, tables, clause_starts)
        )
    )
    passages, latest_heading, label, opened = [], "", "", None
    for at, group in groups:
        if at != opened:
            part, opened = source_map.part(at), at
            latest_heading = part.name if part.unit == "row" else ""
        first = next((sentence for sentence in group if not sentence.heading), group[0])
        start, end = group[0].start, group[-1].end
        table = table_at(tables, end - 1)
        if not table or start <= table.start:
            label = ""
        elif not is_row(line := text[slice(*table.line_at(start))]):
            label = line.strip("#*.: ")[:_LONGEST_TOPIC]
        for sentence in () if table else group:
            words = text[sentence.start : sentence.end].strip("#*.: ")
            if sentence.start in clause_starts and not sentence.heading and sentence.lead is None:
                latest_heading = ""
            elif sentence.heading and sum(map(str.isalpha, words)) > 3:
                latest_heading = "" if sentence.start in clause_starts else " ".join(words.split())
        above = [clause.heading for clause in enclosing(clauses, first.start) if clause.heading]
        topic = ". ".join(dict.fromkeys(filter(None, [*[*above, latest_heading][-2:], label])))
        body = first.start
        if roles := _roles(front, start, end):
            topic, body = roles, start
        leads = _leads(sentences, first, start)
        passages.append(Passage(start, body, end, topic, _under(table, leads, body) if table else leads))
    return passages


def _blocks(
    text: str, sentences: Iterable[Sentence], tables: list[Table], clause_starts: set[int]
) -> Iterator[list[Sentence]]:
    """A row is a passage, and so is a header, unless it is long or holds several clauses."""

    def line_of(sentence: Sentence) -> Extent | None:
        table = table_at(tables, sentence.start)
        return table.line_at(sentence.start) if table else None

    for line, grouped in groupby(sentences, line_of):
        own = list(grouped)
        if line and line[1] - line[0] <= LONGEST_SENTENCE and not any(each.start in clause_starts for each in own[1:]):
            yield [replace(each, heading=False) for each in own]
        else:
            yield from _groups(text, own, clause_starts)


def _under(table: Table, leads: tuple[Extent, ...], start: int) -> tuple[Extent, ...]:
    """A row's leads, with its table's caption and header."""
    above = [span for span in table.leads if span[1] <= start]
    apart = (lead for lead in leads if not any(lead[0] < end and first < lead[1] for first, end in above))
    return tuple(sorted((*apart, *above)))


def _groups(text: str, sentences: list[Sentence], clause_starts: set[int]) -> Iterator[list[Sentence]]:
    group: list[Sentence] = []
    for sentence in sentences:
        said = sum(s.end - s.start for s in group if not s.heading)
        dense = bool(group) and text[group[-1].end - 1] in "。！？"  # Chinese needs a third of the characters.
        new_item = sentence.heading or sentence.start in clause_starts or sentence.lead is not None
        too_long = bool(group) and sentence.end - group[0].start > LONGEST_SENTENCE + 200
        long_enough = _SHORTEST // 3 if said and _stands_alone(text, group[-1], sentence) else _SHORTEST
        past_contents = not said and _ends_contents(text, group, sentence)
        if too_long or past_contents or (said and (new_item or said * (3 if dense else 1) >= long_enough)):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def _ends_contents(text: str, headings: list[Sentence], following: Sentence) -> bool:
    """So long a run of headings is a table of contents, and no part of the title or the sentence after it."""
    if len(headings) < _MIN_ENTRIES:
        return False
    return not following.heading or "\n\n" in text[headings[-1].end : following.start]


def _stands_alone(text: str, sentence: Sentence, following: Sentence) -> bool:
    """A whole sentence that ends its paragraph or states a figure is cited by itself, even if short."""
    words = text[sentence.start : sentence.end]
    complete = words.endswith((".", "。"))
    return complete and ("\n\n" in text[sentence.end : following.start] or any(map(str.isdigit, words)))


def _leads(sentences: list[Sentence], sentence: Sentence, start: int) -> tuple[tuple[int, int], ...]:
    leads: list[tuple[int, int]] = []
    while sentence.lead is not None and len(leads) < 3:
        sentence = sentences[sentence.lead]
        if sentence.start < start:
            leads.append((sentence.start, sentence.end))
    return tuple(reversed(leads))


def _roles(front: FrontMatter, start: int, end: int) -> str:
    """A heading for the opening words, which state these things without naming them."""
    if not front.is_instrument:
        return ""
    facts = {"title and name": [front.title], "parties who sign": front.parties, "date": [front.date]}
    roles = [role for role, stated in facts.items() if any(fact and start <= fact.start < end for fact in stated)]
    return f"The {', '.join(roles)} of this agreement" if roles else ""
