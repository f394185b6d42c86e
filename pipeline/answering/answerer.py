"""Choose a mode, run it, and hold its finding to the rules that every answer obeys."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answer import Answer, Coverage, Mode
from pincite.pipeline.answering.evidence import Evidence, Finding
from pincite.pipeline.answering.modes import CHECKED, Inquiry, whole
from pincite.pipeline.document import Citation, Document
from pincite.pipeline.errors import DoesNotFit
from pincite.pipeline.models import Models, Role
from pincite.pipeline.question import Question
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.ranker import Hit
from pincite.pipeline.retrieval.search import Ranking, Searcher
from pincite.pipeline.spans import merge
from pincite.pipeline.store import Store
from pincite.readers.reading import Usage
from pincite.readers.window import Overflow

_CANDIDATES = 40
_MOST_CHARACTERS_A_TOKEN = 8  # Past this a scope is known not to fit, without loading all of it.


class Answerer:
    def __init__(self, store: Store, searcher: Searcher, models: Models) -> None:
        self._store, self._searcher, self._models = store, searcher, models

    def answer(self, question: Question, scope: Sequence[Record], mode: Mode) -> Answer:
        started = time.perf_counter()
        ranking = self._searcher.search(question, scope)
        ranked = self._evidence(ranking.hits[:_CANDIDATES], ranking.scope)
        legible = [each for each in ranked if self._legible(each.words)]
        if ranking.doubt:
            finding, ran, why = Finding("needs_review", tuple(ranked[:3]), reason=ranking.doubt), "rag", ""
        elif not ranked:
            finding, ran, why = Finding("not_found"), "rag", ""
        elif ranked[0] not in legible or not self._legible(ranking.question.text):
            reason = "These models cannot read this language; the cited sentence is the best match."
            finding, ran, why = Finding("needs_review", (ranked[0],), reason=reason), "rag", ""
        else:
            finding, ran, why = self._run(Inquiry(ranking.question, legible, self._models), ranking.scope, mode)
        if finding.status == "not_found" and (gap := self._gap(ranking, ranked)):
            finding = replace(finding, status="needs_review", evidence=tuple(ranked[:3]), reason=gap)
        if finding.status == "answered" and ranking.strangers:
            reason = f"The question names {ranking.strangers[0]}, which the document never does."
            finding = replace(finding, status="needs_review", answer=None, reason=reason)
        shown = merge(finding.shown)
        coverage = Coverage(len(ranking.scope), _size(ranking.scope), sum(span.length for span in shown))
        absent = finding.status == "not_found"
        roles: tuple[Role, ...] = ("embedder", "reranker", "reader", "checker")
        return Answer(
            question=question.text,
            status=finding.status,
            answer=finding.answer,
            reason="All of the scope was searched, and no passage came close." if absent else finding.reason,
            mode=ran,
            mode_reason=why or "Nothing was read: the passages are offered for review.",
            citations=_cite(finding.evidence),
            nearest=_cite(ranked[:2] if absent else ()),
            retrieved=ranking.retrieved,
            shown=tuple(shown),
            coverage=coverage,
            warnings=tuple(_warnings(ranking.scope, finding)),
            scaling=finding.reading.scaling if finding.reading else None,
            usage=finding.reading.usage if finding.reading else Usage(),
            seconds=round(time.perf_counter() - started, 2),
            models={role: self._models.name(role) for role in roles},
        )

    def _run(self, inquiry: Inquiry, scope: Sequence[Record], mode: Mode) -> tuple[Finding, str, str]:
        """The finding, the mode that made it, and why that mode ran."""
        try:
            if mode == "window":
                return inquiry.by_window(self._load_for_window(scope)), mode, "It was asked for."
            finding = inquiry.by_retrieval()
        except Overflow as overflow:
            way_out = "use --mode rag, fewer documents, or a reader with a longer window"
            raise DoesNotFit(
                f"{overflow}; {way_out if mode == 'window' else 'shorten the question or raise that limit'}"
            ) from None
        if mode == "rag":
            return finding, mode, "It was asked for."
        if finding.status != "needs_review" or inquiry.question.is_polar:
            return finding, "rag", "Reading the best passages is cheapest, and more would not change the outcome."
        budget = self._models.prompt_budget
        if _size(scope) < _MOST_CHARACTERS_A_TOKEN * budget:
            documents = self._load(scope)
            if self._models.reader.count(inquiry.prompt(whole(documents), documents)) <= budget:
                return (
                    inquiry.by_window(documents),
                    "window",
                    "The best passages did not settle it, and the whole scope fits the budget.",
                )
        return finding, "rag", f"The whole scope is past the budget of {budget:,} prompt tokens."

    def _load(self, scope: Sequence[Record]) -> dict[str, Document]:
        return {record.name: self._store.document(record) for record in scope}

    def _load_for_window(self, scope: Sequence[Record]) -> dict[str, Document]:
        longest = self._models.reader.window.longest
        if _size(scope) > 10 * _MOST_CHARACTERS_A_TOKEN * longest:
            raise Overflow(f"the scope has {_size(scope):,} characters, but the reader holds {longest:,} tokens")
        return self._load(scope)

    def _evidence(self, hits: Sequence[Hit], scope: Sequence[Record]) -> list[Evidence]:
        records = {record.name: record for record in scope}
        found = []
        for hit in hits:
            document = self._store.document(records[hit.span.document])
            found.append(Evidence(document, document.passage_at(hit.span.start), hit.relevance))
        return list(dict.fromkeys(found))

    def _legible(self, text: str) -> bool:
        return self._models.reads("checker", text) and self._models.reads("reader", text)

    def _gap(self, ranking: Ranking, ranked: Sequence[Evidence]) -> str:
        """Why "not found" would claim too much, if it would."""
        if unread := [record.name for record in ranking.scope if record.details.unread_pages]:
            return f"Nothing was found, but parts of {_some(unread)} could not be read."
        foreign = [r.name for r in ranking.scope if not self._legible(r.details.opening)]
        foreign += [each.document.name for each in ranked[:CHECKED] if not self._legible(each.words)]
        if foreign:
            return f"Nothing was found, but these models cannot read the language of {_some(foreign)}."
        return ""


def _size(scope: Sequence[Record]) -> int:
    return sum(record.details.characters for record in scope)


def _some(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:3]) + f" and {len(distinct) - 3:,} more" * (len(distinct) > 3)


def _cite(evidence: Sequence[Evidence]) -> tuple[Citation, ...]:
    citations = dict.fromkeys(citation for each in evidence for citation in each.citations())
    return tuple(
        inner
        for inner in citations
        if not any(
            outer is not inner
            and outer.document == inner.document
            and outer.start <= inner.start
            and inner.end <= outer.end
            for outer in citations
        )
    )


def _warnings(scope: Sequence[Record], finding: Finding) -> list[str]:
    cited = {each.document.name for each in finding.evidence}
    noted = [r for r in scope if r.name in cited or r.details.unread_pages]
    return [f"{record.name}: {note}" for record in noted for note in record.details.notes]
