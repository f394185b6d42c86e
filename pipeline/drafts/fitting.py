"""A capable reader fits a playbook's fallback to a contract's own words."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.material import as_data, opening_of
from pincite.pipeline.answering.verify import Objection
from pincite.pipeline.documents.document import Document
from pincite.pipeline.documents.structure.clauses import enclosing
from pincite.pipeline.documents.structure.passages import Passage
from pincite.pipeline.drafts import prompts
from pincite.pipeline.drafts.checked import Request, ask_checked
from pincite.pipeline.drafts.prompts import Insertion, Revisions
from pincite.pipeline.drafts.proposals import Proposal, first_word, passages_under
from pincite.pipeline.drafts.word.marking import Rewording
from pincite.pipeline.quantities import find_numbers, find_quantities, plain_figures

_LONGEST_CLAUSE = 3_000  # Characters. Of a longer one, only the cited sentences are shown.
_MOST_TERMS = 200


def fitted(proposals: Sequence[Proposal], document: Document, party: Sequence[str], asker: Asker) -> list[Proposal]:
    """One that fails its checks keeps the playbook's wording, which then goes into the comment."""
    about, done = _about(document, party), list(proposals)
    revising = {i: _sentences(each, document) for i, each in enumerate(proposals) if each.fallback and each.cited}
    requests = [_to_revise(about, proposals[index], document, sentences) for index, sentences in revising.items()]
    revised = ask_checked(asker, prompts.REVISING, prompts.CHECKING_A_WORDING, Revisions, requests)
    for (index, sentences), reply in zip(revising.items(), revised, strict=True):
        if isinstance(reply, Objection):
            done[index] = _unfitted(done[index], reply)
        else:
            done[index] = replace(done[index], rewordings=_rewordings(reply, document, sentences))
    missing = [index for index, each in enumerate(proposals) if each.fallback and not each.cited]
    asked = [_to_insert(about, proposals[index]) for index in missing]
    inserted = ask_checked(asker, prompts.INSERTING, prompts.CHECKING_A_WORDING, Insertion, asked)
    for index, clause in zip(missing, inserted, strict=True):
        if isinstance(clause, Objection):
            done[index] = _unfitted(done[index], clause)
        else:
            done[index] = replace(done[index], insertion=" ".join(clause.wording.split()))
    return done


def _unfitted(proposal: Proposal, objection: Objection) -> Proposal:
    return proposal.noting(
        f"the fallback is as the playbook words it, since no fitting passed the checks ({objection})"
    )


def _about(document: Document, party: Sequence[str]) -> str:
    opening = " ".join(each.own_words for each in opening_of(document))
    terms = "; ".join(list(document.definitions)[:_MOST_TERMS]) or "none"
    side = f"Our side is {as_data('; '.join(party))}." if party else "Our side is not named."
    return f"The contract opens: {as_data(opening)}\nIts defined terms: {as_data(terms)}\n{side}"


def _sentences(proposal: Proposal, document: Document) -> list[Passage]:
    """The cited ones, with their lead-ins and the rest of their clauses."""
    found = set[Passage]()
    for cited in proposal.cited:
        short = (
            each for each in enclosing(document.clauses, cited.end - 1)[-1:] if each.end - each.start < _LONGEST_CLAUSE
        )
        for each in (cited, *(document.cite(clause.start, clause.end) for clause in short)):
            found.update(passages_under(document, each))
    found.update(document.passage_at(start) for passage in list(found) for start, _ in passage.leads)
    return sorted((each for each in found if first_word(document, each) < each.end), key=lambda each: each.start)


def _listed(document: Document, sentences: Sequence[Passage], new: Sequence[Rewording] = ()) -> str:
    lines, place, words = [], "", {each.start: each.words for each in new}
    for number, passage in enumerate(sentences, 1):
        start = first_word(document, passage)
        cited = document.cite(start, passage.end)
        if (here := " ".join(filter(None, (cited.clause, cited.heading)))) != place:
            lines.append(f"-- {as_data(place := here)}")
        lines.append(f"[{number}] {as_data(words.get(start, cited.quote)) or '(deleted)'}")
    return "\n".join(lines)


def _rewordings(reply: Revisions, document: Document, sentences: Sequence[Passage]) -> tuple[Rewording, ...]:
    if stray := [each.sentence for each in reply.revisions if not 0 < each.sentence <= len(sentences)]:
        raise Objection(f"There is no sentence {stray[0]}.")
    wordings = {sentences[each.sentence - 1]: " ".join(each.wording.split()) for each in reply.revisions}
    found = (Rewording(first_word(document, passage), passage.end, words) for passage, words in wordings.items())
    return tuple(sorted(each for each in found if each.words != document.words(each.start, each.end)))


def _to_revise(about: str, proposal: Proposal, document: Document, sentences: Sequence[Passage]) -> Request[Revisions]:
    present, fallback = _listed(document, sentences), f"Our fallback: {as_data(proposal.fallback or '')}"

    def to_check(reply: Revisions) -> str:
        if not (rewordings := _rewordings(reply, document, sentences)):
            raise Objection("No sentence was changed.")
        after = _listed(document, sentences, rewordings)
        mark = document.decimal_mark
        _check_figures(plain_figures(after, mark), plain_figures(present, mark), proposal)
        return f"{about}\n\nThe contract says:\n{present}\n\n{fallback}\n\nOur proposal:\n{after}"

    return Request(f"{about}\n\n{present}\n\n{fallback}", to_check)


def _to_insert(about: str, proposal: Proposal) -> Request[Insertion]:
    shown = f"{about}\n\nOur fallback: {as_data(proposal.fallback or '')}"

    def to_check(reply: Insertion) -> str:
        if not reply.wording.strip():
            raise Objection("The wording is empty.")
        _check_figures(reply.wording, about, proposal)
        return f"{shown}\n\nOur proposal, a new clause: {as_data(reply.wording)}"

    return Request(shown, to_check)


def _check_figures(proposed: str, present: str, proposal: Proposal) -> None:
    fallback = proposal.fallback or ""
    said, wanted, known = ([each.quantity for each in find_quantities(text)] for text in (proposed, fallback, present))
    if lost := [str(each) for each in wanted if not any(map(each.equals, said))]:
        raise Objection(f"The fallback's {', '.join(lost)} is missing.")
    invented = [str(each) for each in said if not any(map(each.equals, (*wanted, *known)))]
    rest = find_numbers(proposed) - find_numbers(f"one; {fallback}; {present}")
    rest -= {number for each in said for number in (each.value, each.value / each.scale)}
    if invented := invented or [f"{each:f}" for each in sorted(rest)]:
        raise Objection(f"Neither the contract's sentences nor the fallback have {', '.join(invented)}.")
