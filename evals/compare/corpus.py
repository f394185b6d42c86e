"""A labelled set in a library, with its evidence found in the extracted text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pincite.pipeline import Library, PinciteError, Span
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.formats.extraction import MAX_BYTES
from pincite.pipeline.engine.tasks import scope_digest
from pincite.pipeline.files import read_bytes
from pincite.pipeline.teaching.labelled import Case, LabelledSet


class Corpus:
    """`cases` are grouped by scope. A case keeps as `quotes` the evidence that extraction did not yield."""

    def __init__(self, labelled: LabelledSet, library: Library, first: int | None) -> None:
        self.library = library
        self.unreadable = dict[str, str]()
        cases = labelled.cases[:first]
        for case in cases:
            try:
                Question(case.question, case.choices)
            except PinciteError as error:
                raise PinciteError(f"question {case.id}: {error}") from None
        scoped = all(case.documents for case in cases)
        self._fill(labelled, {name for case in cases for name in case.documents} if scoped else set(labelled.documents))
        self._records = {record.name: record for record in library.list()}
        self.names = list(self._records)
        if not self.names:
            raise PinciteError("none of the labelled set's documents could be read")
        self._whole_state = scope_digest(self._records.values())
        by_scope = defaultdict[tuple[str, ...], list[Case]](list)
        for case in cases:
            by_scope[case.documents].append(case if self.fault(case) else case.located(self.names, library.text))
        self.cases = [case for group in by_scope.values() for case in group]
        if lost := [str(case.id) for case in self.cases if case.quotes]:
            library.models.progress.note(
                f"The quoted evidence of {len(lost):,} questions ({', '.join(lost[:5])}) is not in the extracted text."
                " Unless it is mistyped, it was not extracted."
            )

    def _fill(self, labelled: LabelledSet, wanted: set[str]) -> None:
        progress = self.library.models.progress
        for done, name in enumerate(sorted(wanted)):
            progress.advance("Indexing", done, len(wanted))
            source = labelled.documents[name]
            data = read_bytes(source, MAX_BYTES) if isinstance(source, Path) else source.encode()
            if (added := self.library.add_bytes(name, data, replace=True)).outcome == "failed":
                self.unreadable[name] = added.notes[0]
                progress.note(f"{name} could not be read: {added.notes[0]}")
        progress.advance("Indexing", len(wanted), len(wanted))
        for record in self.library.list():
            if record.name not in wanted or record.name in self.unreadable:
                self.library.remove(record.name)

    def fault(self, case: Case) -> str | None:
        """Why a document that the question needs could not be read."""
        names = (*case.documents, *(span.document for span in case.evidence))
        return next((f"{name}: {self.unreadable[name]}" for name in names if name in self.unreadable), None)

    def state(self, case: Case) -> object:
        if not case.documents or self.fault(case):
            return self._whole_state, case.documents
        return scope_digest(self._records[name] for name in case.documents)

    def whole(self, case: Case) -> list[Span]:
        names = (name for name in case.documents or self.names if name in self._records)
        return [Span(name, 0, self._records[name].details.characters) for name in names]

    def needed(self, case: Case) -> list[Span]:
        """The labelled evidence or pages. Failing that, where an answer's words first stand, or the whole scope."""
        if case.pages and not self.fault(case):
            return self.library.document(case.documents[0]).on_pages(case.pages)
        if case.evidence or case.quotes or not case.answers:
            return list(case.evidence)
        worded = () if case.choices or Question(case.question).looks_yes_or_no else case.answers
        found = (replace(case, quotes=(answer,)).located(self.names, self.library.text).evidence for answer in worded)
        return list(next(filter(None, found), self.whole(case)))

    def share_of_pages(self, case: Case, spans: Sequence[Span]) -> float:
        """The share of the labelled pages that the spans reach."""
        if self.fault(case):
            return 0
        source_map = self.library.document(case.documents[0]).source_map
        runs = filter(None, (source_map.pages(s.start, s.end) for s in spans if s.document == case.documents[0]))
        reached = {page for first, last in runs for page in range(first, last + 1)}
        return len(reached.intersection(case.pages)) / len(set(case.pages))

    def quote(self, span: Span) -> str:
        return self.library.text(span.document)[span.start : span.end] if span.document in self._records else ""
