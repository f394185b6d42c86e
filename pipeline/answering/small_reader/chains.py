"""Read evidence that runs from one document to another."""

from collections.abc import Sequence

from pincite.pipeline.answering.small_reader.inquiry import Inquiry
from pincite.pipeline.answering.small_reader.linked import Hop
from pincite.pipeline.answering.small_reader.material import Material
from pincite.pipeline.answering.small_reader.proposal import parse_reply
from pincite.pipeline.answering.small_reader.reading import read
from pincite.pipeline.core.evidence import Evidence, Finding, spans_of
from pincite.pipeline.core.wording import agree, is_circular, locate, with_units
from pincite.retrievers.terms import terms

_ANSWERABLE = 0.35


def read_chain(inquiry: Inquiry, chain: Sequence[Hop]) -> Finding:
    """A reader that only picks sentences cannot put two together, so the checker then proposes the answer.

    It reads the chain twice, whole and backwards, and where the two readings differ the reader decides between them.
    """
    question = inquiry.question
    checker = inquiry.models.checker
    ledger = inquiry.ledger
    evidence = [each for hop in chain for each in hop.excerpt]
    entries = dict[str, int]()
    ledger.shown += spans_of(evidence)
    for hop in chain:
        source = [entries[hop.bridge.document.name]] if hop.bridge else []
        asked = "Which document does that one name?" if hop.bridge else "Which document bears on the question?"
        title = hop.record.details.title or hop.record.name
        entries[hop.record.name] = ledger.note(
            "link", asked, title, [hop.bridge or _fittest(inquiry, hop.excerpt)], source
        )
    material = Material.of(evidence)
    if inquiry.own_words:
        return read(inquiry, material, entries.values())
    whole = "\n".join(hop.text for hop in chain)
    first = checker.answer(whole, question.text)
    (second,) = checker.extract(["\n".join(hop.text for hop in chain[1::-1])], question.text)
    reply = first if first and second and _same(first, second) else None
    if reply is None and (second or checker.answerable([whole], question.text)[0] >= _ANSWERABLE):
        proposed = parse_reply(inquiry.ask(inquiry.prompt(material), inquiry.allowance), material).answer
        reply = next((each for each in (first, second) if each and _same(each, proposed)), None)
    return inquiry.record(_grounded(inquiry, reply, chain), entries.values())


def _same(one: str, other: str) -> bool:
    return one.casefold() == other.casefold() or agree(one, other)


def _fittest(inquiry: Inquiry, passages: Sequence[Evidence]) -> Evidence:
    wanted = set(inquiry.question.terms)
    return max(passages, key=lambda each: len(wanted.intersection(terms(each.words))))


def _grounded(inquiry: Inquiry, reply: str | None, chain: Sequence[Hop]) -> Finding:
    steps = [*(hop.bridge for hop in chain[:2] if hop.bridge), *(_fittest(inquiry, hop.excerpt) for hop in chain[:2])]
    question, cited = inquiry.question, tuple(dict.fromkeys(steps))
    if reply is None:
        return Finding("needs_review", cited, reason="The readings of these linked passages do not agree on an answer.")
    if inquiry.kind == "verdict" and reply.lower() in ("yes", "no"):
        return Finding("answered", cited, question.choice_for(reply.lower() == "yes"))
    holding = [each for hop in chain for each in hop.excerpt if locate(reply, each.words)]
    if question.choices or not holding or is_circular(reply, question.text):
        return Finding("needs_review", cited, reason="The answer read from these passages does not stand in them.")
    source = next((each for each in cited if each in holding), None) or _fittest(inquiry, holding)
    answer = with_units(locate(reply, source.words) or "", source.words)
    return Finding("answered", tuple(dict.fromkeys((source, *cited))), answer)
