"""Staged reading: hop along links, sweep what retrieval passed over, and follow an answer to its definition."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from pincite.pipeline.answering.chains import find_chain, read_chain
from pincite.pipeline.answering.evidence import Evidence, Finding
from pincite.pipeline.answering.inquiry import CHECKED, Inquiry
from pincite.pipeline.quantities import find_quantities, sole_quantity
from pincite.pipeline.question import Question
from pincite.pipeline.records import Record
from pincite.pipeline.retrieval.search import Searcher
from pincite.pipeline.store import Store

_MOST_HOPS = 3
_ASKS_FOR_A_FIGURE = re.compile(r"(?i)^(?:\w+\s+)?(?:when|how\s+(?:much|long|many)|what\s+(?:date|amount))\b")
_SHARE_OF = re.compile(r"\)?\s+of\s+(?:the\s+)?([A-Z]\w+(?:\s[A-Z]\w+)*)")


@dataclass(frozen=True)
class Stages:
    store: Store
    searcher: Searcher
    scope: Sequence[Record]

    def by_chain(self, inquiry: Inquiry) -> Finding | None:
        """None unless the best passages lead from one document to another."""
        if (
            (inquiry.question.choices and not inquiry.question.is_polar)
            or len(self.scope) < 2
            or not inquiry.reads(inquiry.question.text)
        ):
            return None
        chain = find_chain(inquiry, self.searcher.catalogue(self.scope), self.store)
        return read_chain(inquiry, chain) if chain else None

    def by_sweep(self, inquiry: Inquiry, earlier: Finding, most_characters: float) -> Finding:
        """Score every passage, and read the best of those not yet read. Better documents go first."""
        order = {name: i for i, name in enumerate(dict.fromkeys(each.document.name for each in inquiry.ranked))}
        swept: list[Evidence] = []
        for record in sorted(self.scope, key=lambda record: order.get(record.name, len(order))):
            if (most_characters := most_characters - record.details.characters) < 0:
                break
            document = self.store.document(record)
            hits = self.searcher.ranker.sweep(inquiry.question, record)
            swept += [Evidence(document, document.passage_at(hit.span.start), hit.relevance) for hit in hits]
        if not swept:
            return earlier
        best = dict.fromkeys(sorted(swept, key=lambda each: -(each.relevance or 0)))
        unread = (e for e in best if e not in inquiry.ranked[:CHECKED] and not e.is_remote and inquiry.admits(e))
        fresh = list(islice(unread, CHECKED))
        remark = f"{len(best):,} passages were scored, and the best {len(fresh)} not yet read were taken."
        sweep = inquiry.trail.note("sweep", "Does any other passage answer it?", None, (), (earlier.entry,), remark)
        later = replace(inquiry, ranked=fresh).by_retrieval((sweep,)) if fresh else earlier
        improves = later.status in ("answered", "conflict") or earlier.status == "not_found"
        return later if improves else replace(earlier, entry=later.entry)


def follow_terms(inquiry: Inquiry, finding: Finding) -> Finding:
    """ "On the Delivery Date" and "10% of the Price" lead on to the definitions that hold the figures."""
    for _ in range(_MOST_HOPS):
        if finding.status != "answered" or not _ASKS_FOR_A_FIGURE.match(inquiry.question.main):
            break
        followed = _take_share(inquiry, finding) or _look_up(inquiry, finding)
        if followed is None:
            break
        finding = followed
    return finding


def _defined(inquiry: Inquiry, finding: Finding, term: str) -> Finding | None:
    document = finding.evidence[-1].document
    definition = document.definitions.get(term)
    evidence = Evidence(document, document.passage_at(definition.start)) if definition else None
    if evidence is None or evidence in finding.evidence or not find_quantities(evidence.words):
        return None
    found = replace(inquiry, question=Question(f"What is the {term}?"), ranked=[evidence]).by_retrieval(
        (finding.entry,)
    )
    return found if found.status == "answered" else None


def _look_up(inquiry: Inquiry, finding: Finding) -> Finding | None:
    term = re.fullmatch(
        r"(?:(?i:on|by|before|for|during)\s+)?(?:the\s+)?([A-Z]\w+(?:\s[A-Z]\w+)*)", finding.answer or ""
    )
    if not term or not (found := _defined(inquiry, finding, term[1])):
        return None
    answer = re.sub(rf"(?:the\s+)?{term[1]}", lambda _: found.answer or "", term[0])
    return inquiry.record(
        replace(finding, answer=answer, evidence=(*finding.evidence, *found.evidence)), (found.entry,)
    )


def _take_share(inquiry: Inquiry, finding: Finding) -> Finding | None:
    share, words = sole_quantity(finding.answer or ""), finding.evidence[-1].words
    if not share or share.unit != "%":
        return None
    of = next(
        (_SHARE_OF.match(words, each.end) for each in find_quantities(words) if each.quantity.equals(share)), None
    )
    whole = _defined(inquiry, finding, of[1]) if of and not re.search(r"(?i)\bper\b|\beach\b", words) else None
    amount = sole_quantity(whole.answer or "") if whole else None
    if not whole or not amount or not amount.is_money:
        return None
    result = amount.times(share.value / 100)
    worked = replace(
        finding,
        answer=str(result),
        evidence=(*finding.evidence, *whole.evidence),
        reason=f"{share} of {amount} = {result}",
    )
    return inquiry.record(worked, (finding.entry, whole.entry), "calculation")
