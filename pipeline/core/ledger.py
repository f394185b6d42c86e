"""What is gathered on the way to one answer: the ledger, all that was shown, and what it cost."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pincite.pipeline.core.answer import Entry, EntryKind
from pincite.pipeline.core.evidence import Evidence, Finding, cite
from pincite.pipeline.core.progress import Progress
from pincite.pipeline.documents.document import Citation
from pincite.pipeline.documents.spans import Span
from pincite.readers.reading import Reading

_WIDTHS = ("", "rag", "window", "staged")
_KINDS: dict[str, EntryKind] = {"answered": "finding", "conflict": "conflict"}


@dataclass
class Ledger:
    """`mode` is the widest that ran, and `why` its reason."""

    progress: Progress = field(default_factory=Progress)
    entries: list[Entry] = field(default_factory=list)
    shown: list[Span] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    mode: str = ""
    why: str = ""

    def ran(self, mode: str, why: str) -> None:
        if _WIDTHS.index(mode) >= _WIDTHS.index(self.mode):
            self.mode, self.why = mode, why
            self.progress.stage(mode, why)

    def note(
        self,
        kind: EntryKind,
        question: str,
        value: str | None,
        evidence: Iterable[Evidence] = (),
        sources: Iterable[int | None] = (),
        remark: str = "",
    ) -> int:
        return self.enter(kind, question, value, cite(list(evidence)), sources, remark)

    def enter(
        self,
        kind: EntryKind,
        question: str,
        value: str | None,
        citations: tuple[Citation, ...],
        sources: Iterable[int | None] = (),
        remark: str = "",
    ) -> int:
        earlier = tuple(dict.fromkeys(source for source in sources if source))
        self.entries.append(Entry(len(self.entries) + 1, kind, question, value, citations, earlier, remark))
        self.progress.entered(self.entries[-1])
        return len(self.entries)

    def record(
        self, question: str, finding: Finding, sources: Iterable[int | None] = (), kind: EntryKind | None = None
    ) -> Finding:
        """Enter a finding in the ledger, and give it back with its entry's number."""
        self.shown += finding.shown
        kind = kind or _KINDS.get(finding.status, "open")
        remark = finding.reason or ("No passage came close." if finding.status == "not_found" else "")
        return replace(finding, entry=self.note(kind, question, finding.answer, finding.evidence, sources, remark))
