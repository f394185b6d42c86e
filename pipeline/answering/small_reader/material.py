"""What the reader is shown: numbered sentences under their documents and headings."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from pincite.pipeline.core.evidence import Evidence
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.parties import parties_of
from pincite.pipeline.documents.spans import Span, merge

_LOOKS_LIKE_A_NUMBER = re.compile(r"\[(\d+)]")


@dataclass(frozen=True)
class Material:
    """Sentence n is `sentences[n - 1]`."""

    sentences: tuple[Evidence, ...]

    @classmethod
    def of(cls, evidence: Iterable[Evidence], documents: Sequence[Document] = ()) -> "Material":
        """In the order of the documents, or else as they first come, and within each in reading order."""
        distinct = dict.fromkeys(evidence)
        order = {each: i for i, each in enumerate(dict.fromkeys([*documents, *(each.document for each in distinct)]))}
        return cls(tuple(sorted(distinct, key=lambda each: (order[each.document], each.passage.start))))

    @property
    def documents(self) -> list[Document]:
        return list(dict.fromkeys(each.document for each in self.sentences))

    @property
    def is_whole(self) -> bool:
        return len(self.sentences) == sum(len(document.passages) for document in self.documents)

    @property
    def spans(self) -> list[Span]:
        """Neighbours are joined across the white space between them."""
        spans = []
        for each, following in zip(self.sentences, [*self.sentences[1:], None], strict=False):
            end = each.passage.end
            if following and following.document is each.document:
                between = each.document.text[end : following.passage.start]
                end = end if between.strip() else following.passage.start
            spans.append(Span(each.document.name, each.passage.start, end))
        return merge(spans)

    @property
    def text(self) -> str:
        lines = []
        for document, numbered in groupby(enumerate(self.sentences, 1), lambda pair: pair[1].document):
            lines += ["", f"Document: {self._caption(document)}", *filter(None, [roles(document)])]
            for topic, under in groupby(numbered, lambda pair: pair[1].passage.topic):
                lines += filter(None, [topic])
                lines += (f"[{number}] " + _LOOKS_LIKE_A_NUMBER.sub(r"(\1)", each.own_words) for number, each in under)
        return "\n".join(lines).strip()

    def _caption(self, document: Document) -> str:
        front = document.front_matter
        title = front.title.text if front.title else ""
        if len(self.documents) == 1:
            return title
        return f"{title} ({document.name})" + (f", dated {front.date.text}" if front.date else "")


def roles(document: Document) -> str:
    """Questions use the parties' names, and clauses their roles."""
    named = (party for party in parties_of(document) if party.role and party.role.lower() not in party.name.lower())
    return " ".join(f"{party.name} is the {party.role}." for party in named)


def in_context(evidence: Sequence[Evidence]) -> str:
    """Sentences as the checker reads them: after the parties' roles, and under their headings and lead-ins."""
    lines = [roles(document) for document in dict.fromkeys(each.document for each in evidence)]
    for each in evidence:
        lines += [each.passage.topic, *(each.document.words(*lead) for lead in each.passage.leads), each.own_words]
    return "\n".join(dict.fromkeys(filter(None, lines)))
