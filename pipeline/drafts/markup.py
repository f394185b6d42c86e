"""The files that go to the other side: a marked-up copy of a Word contract, or a table of proposals."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import docx
from docx.shared import Pt

from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.formats import FORMATS
from pincite.pipeline.documents.formats.extraction import ReadOptions
from pincite.pipeline.drafts.fitting import fitted
from pincite.pipeline.drafts.placing import place_for_a_clause
from pincite.pipeline.drafts.proposals import Proposal, as_worded, proposals_in
from pincite.pipeline.drafts.word.marking import MarkedCopy
from pincite.pipeline.drafts.word.rejecting import Revision, rejected, revisions_in
from pincite.pipeline.drafts.words import Range
from pincite.pipeline.errors import UnreadableFile
from pincite.pipeline.models import Models
from pincite.pipeline.review.exports.writing import printable
from pincite.pipeline.review.table import Review
from pincite.pipeline.storage.records import Record
from pincite.pipeline.storage.store import Store

_AS_WORDED = "the fallback is as the playbook words it, since fitting it to the contract takes a capable reader"


@dataclass(frozen=True)
class Markup:
    """`copy` is the marked-up Word file. `table` holds the proposals that are not in it. `notes` are for our side."""

    copy: bytes | None
    table: bytes | None
    notes: tuple[str, ...]

    def files(self, name: str) -> dict[str, bytes]:
        made = zip(file_names(name), (self.copy, self.table), strict=True)
        return {file: content for file, content in made if content}


def file_names(name: str) -> tuple[str, str]:
    """Of a document's copy and of its table. Both keep its name, so that no two documents share a file."""
    return name, f"{name}.proposals.docx"


def word_file_of(store: Store, record: Record) -> bytes | None:
    return store.original(record) if record.name.lower().endswith(".docx") else None


def markup_of(review: Review, document: Document, word_file: bytes | None, models: Models) -> Markup:
    own = [each for each in proposals_in(review) if each.document == document.name]
    notes = [
        f"{each.item}: it is missing, but has no fallback to propose" for each in own if not each.has_something_to_say
    ]
    proposals = _worded([each for each in own if each.has_something_to_say], document, review.party, models)
    copy, unplaced = None, proposals
    if word_file:
        try:
            copy, proposals, unplaced = _marked(word_file, document, proposals, next(iter(review.party), "Pincite"))
        except UnreadableFile as cause:
            notes.append(f"its proposals are in a table, because {cause}")
    notes += (f"{each.item}: {each.note}" for each in proposals if each.note)
    return Markup(copy, _table(document, unplaced) if unplaced or not copy else None, tuple(notes))


def _worded(proposals: list[Proposal], document: Document, party: Sequence[str], models: Models) -> list[Proposal]:
    if not any(each.fallback for each in proposals):
        return proposals
    if models.has_capable_reader:
        return fitted(proposals, document, party, Asker(models, Ledger(models.progress)))
    worded = []
    for each in proposals:
        rewordings = as_worded(each, document) if each.cited else ()
        insertion = None if each.cited or not each.fallback else " ".join(each.fallback.split())
        worded.append(
            replace(each.noting(_AS_WORDED) if each.fallback else each, rewordings=rewordings, insertion=insertion)
        )
    return worded


def _marked(
    original: bytes, document: Document, proposals: Sequence[Proposal], author: str
) -> tuple[bytes, list[Proposal], list[Proposal]]:
    """The copy, the proposals with any notes on how they went in, and those that have no place in it."""
    if not proposals:
        return original, [], []
    copy = MarkedCopy(original, document.text, author)
    reworded: list[Range] = []
    done, unplaced = [], []
    for proposal in proposals:
        if not proposal.cited:
            after, like = place_for_a_clause(document)
            is_tracked, remark = bool(proposal.insertion), proposal.remark(bool(proposal.insertion))
            is_placed = (
                copy.add_paragraph(after, like, proposal.insertion, remark)
                if proposal.insertion
                else copy.comment(document.sentences[0].start, document.sentences[0].end, remark)
            )
        else:
            spans = [(each.start, each.end) for each in proposal.rewordings]
            is_free = not any(start < b and a < end for start, end in spans for a, b in reworded)
            is_tracked = bool(spans) and is_free and copy.can_reword(proposal.rewordings)
            anchor = spans[0] if spans else (proposal.cited[0].start, proposal.cited[0].end)
            is_placed = copy.comment(*anchor, proposal.remark(is_tracked))
            if is_tracked:
                reworded += spans
                for rewording in proposal.rewordings:
                    copy.reword(rewording)
        if not is_placed:
            unplaced.append(proposal)
            proposal = proposal.noting("it is in the table, as its words are not in the body of the file")
        elif not is_tracked and proposal.fallback:
            proposal = proposal.noting("the wording is in a comment, not a tracked change")
        done.append(proposal)
    content = copy.saved()
    _require_reversible(content, original, copy.revision)
    return content, done, unplaced


def _require_reversible(copy: bytes, original: bytes, ours: Revision) -> None:
    """No file goes out with a change of ours that is not tracked."""
    read = FORMATS["docx"].read
    if read(rejected(copy, revisions_in(copy) - {ours}), ReadOptions()).text != read(original, ReadOptions()).text:
        raise UnreadableFile("rejecting them in a copy would not have restored its text")


def _table(document: Document, proposals: Sequence[Proposal]) -> bytes:
    file = docx.Document()
    file.core_properties.author = file.core_properties.comments = ""
    style = file.styles["Normal"]
    style.font.name, style.font.size = "Calibri", Pt(10)
    title = document.front_matter.title
    file.add_heading(printable(f"Proposed changes: {title.text}" if title else "Proposed changes"), 1)
    table = file.add_table(0, 4, style="Light Grid Accent 1")
    for row in [("Clause", "Present wording", "Proposed wording", "Comment"), *_rows(document, proposals)]:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = printable(text)
    if not proposals:
        file.add_paragraph("None.")
    file.save(content := io.BytesIO())
    return content.getvalue()


def _rows(document: Document, proposals: Sequence[Proposal]) -> Iterator[tuple[str, str, str, str]]:
    for proposal in sorted(proposals, key=lambda each: each.cited[0].start if each.cited else len(document.text)):
        comment = proposal.remark(bool(proposal.fallback))
        for start, end, words in proposal.rewordings:
            yield document.cite(start, end).pincite, document.words(start, end), words or "(Deleted)", comment
        if proposal.cited and not proposal.rewordings:
            cited = proposal.cited[0]
            yield cited.pincite, document.words(cited.start, cited.end), proposal.fallback or "", comment
        elif not proposal.cited:
            yield "New clause", "", proposal.insertion or proposal.fallback or "", comment
