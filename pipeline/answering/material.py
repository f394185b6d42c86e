"""What a capable reader is shown: numbered sentences under their documents, clauses and pages."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby

from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.spans import Span, merge
from pincite.pipeline.documents.structure.clauses import enclosing

_SENTENCE_NUMBER = re.compile(r"\[(\d+)]")
_OUTLINE_CHARACTERS = 2_000


@dataclass(frozen=True, eq=False)
class Material:
    """`captions` introduce the documents, and give their order. Sentence n is `sentences[n - 1]`."""

    captions: Mapping[Document, str]
    sentences: tuple[Evidence, ...] = ()
    outlined: bool = False  # Whether a document that is shown in part comes with its outline.

    def showing(self, evidence: Iterable[Evidence], outlined: bool = False) -> "Material":
        """Just these sentences, in reading order, each with its lead-in or its table's header."""
        wanted = dict.fromkeys(evidence)
        leads = [Evidence(e.document, e.document.passage_at(start)) for e in wanted for start, _ in e.passage.leads]
        order = {document: place for place, document in enumerate(self.captions)}
        ordered = sorted({*wanted, *leads}, key=lambda each: (order[each.document], each.passage.start))
        return replace(self, sentences=tuple(ordered), outlined=outlined)

    def numbered(self, numbers: Iterable[int]) -> tuple[Evidence, ...]:
        """Numbers that no sentence has are passed over."""
        return tuple(self.sentences[n - 1] for n in dict.fromkeys(numbers) if 0 < n <= len(self.sentences))

    def numbers(self, evidence: Iterable[Evidence]) -> list[int]:
        return [self._numbers[each] for each in evidence]

    @cached_property
    def _numbers(self) -> dict[Evidence, int]:
        return {each: number for number, each in enumerate(self.sentences, 1)}

    @property
    def characters(self) -> int:
        return sum(each.length for each in self.sentences)

    @cached_property
    def whole_documents(self) -> set[Document]:
        runs = groupby(self.sentences, lambda each: each.document)
        return {document for document, own in runs if len(list(own)) == len(document.passages)}

    @property
    def spans(self) -> list[Span]:
        """Neighbours are joined across the white space between them."""
        spans = []
        for each, following in zip(self.sentences, [*self.sentences[1:], None], strict=False):
            end = following.passage.start if following and _adjoins(each, following) else each.passage.end
            spans.append(Span(each.document.name, each.passage.start, end))
        return merge(spans)

    def split(self, count: int) -> list["Material"]:
        """Consecutive slices of about equal length."""
        size = math.ceil(self.characters / count)
        starts = accumulate((each.length for each in self.sentences), initial=0)
        slices = groupby(zip(starts, self.sentences, strict=False), lambda pair: pair[0] // size)
        return [self.showing(each for _, each in pairs) for _, pairs in slices]

    @cached_property
    def text(self) -> str:
        lines = []
        for document, own in groupby(self.sentences, lambda each: each.document):
            is_whole = document in self.whole_documents
            lines += ["", f"# {as_data(self.captions[document])} ({'whole' if is_whole else 'extracts'})"]
            if self.outlined and not is_whole and (outline := _outline(document)):
                lines.append(f"Outline: {as_data(outline)}")
            lines += self._lines(document, list(own))
        return "\n".join(lines).strip()

    def _lines(self, document: Document, sentences: Sequence[Evidence]) -> Iterator[str]:
        """The place is given after each gap, on each new page, and where a clause lacks its full number."""
        previous, last_clause, last_page = None, "", None
        for each in sentences:
            passage = each.passage
            words = document.words(passage.start, passage.end)
            clauses = enclosing(document.clauses, passage.body)
            clause = clauses[-1].number if clauses else ""
            page, _ = document.source_map.pages(passage.start, passage.end) or (None, None)
            after_gap = not _adjoins(previous, each) if previous else passage is not document.passages[0]
            is_unnumbered = clause != last_clause and clause not in words[:80]
            place = [
                (f"§{clause}" if clause[:1].isdigit() else clause) if after_gap or is_unnumbered else "",
                passage.topic if after_gap and passage.topic not in words else "",
                f"p. {page}" if page != last_page and page else "",
            ]
            if after_gap or any(place):
                yield f"{'...' if after_gap else '--'} {as_data(', '.join(filter(None, place)))}".strip()
            yield f"[{self._numbers[each]}] {as_data(words)}"
            previous, last_clause, last_page = each, clause, page


def as_data(text: str) -> str:
    """On one line and with no sentence number in it, a user's text cannot pass for a part of the prompt."""
    return _SENTENCE_NUMBER.sub(r"(\1)", " ".join(text.split()))


def all_of(document: Document) -> list[Evidence]:
    return [Evidence(document, passage) for passage in document.passages]


def opening_of(document: Document) -> list[Evidence]:
    """The sentences that say what the document is, and what it calls its parties."""
    front = document.front_matter
    stated = [document.passage_at(fact.start) for fact in (front.title, front.date, *front.parties) if fact]
    return [Evidence(document, passage) for passage in dict.fromkeys([*document.passages[:1], *stated])]


def _adjoins(one: Evidence, following: Evidence) -> bool:
    return (
        one.document is following.document and not one.document.text[one.passage.end : following.passage.start].strip()
    )


def _outline(document: Document) -> str:
    """Clause headings or else bookmarks, down to the deepest level that is short enough."""
    own = (c for c in document.clauses if c.heading and document.numbered[c.number] is c)  # Not the contents page's.
    headed = [(len(enclosing(document.clauses, c.start)), c.start, f"{c.number} {c.heading}") for c in own]
    entries = headed or [(1, at, title) for at, title in document.source_map.outline]
    outline = ""
    for depth in sorted({level for level, _, _ in entries}, reverse=True):
        listed = (_with_page(document, at, title) for level, at, title in entries if level <= depth)
        if len(outline := "; ".join(listed)) <= _OUTLINE_CHARACTERS:
            return outline
    return outline and f"{outline[:_OUTLINE_CHARACTERS].rpartition('; ')[0]}; and more"


def _with_page(document: Document, offset: int, title: str) -> str:
    pages = document.source_map.pages(offset, offset + len(title))
    return f"{title} (p. {pages[0]})" if pages else title
