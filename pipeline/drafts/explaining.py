"""A capable reader's sentence on each change. The changes themselves never depend on it."""

from collections.abc import Sequence
from dataclasses import replace

from pincite.pipeline.answering.asking import Asker
from pincite.pipeline.answering.material import Material, as_data, opening_of
from pincite.pipeline.answering.verify import Draft, Objection, checked_by_code
from pincite.pipeline.core.evidence import Claim, evidence_under
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.core.question import Question
from pincite.pipeline.documents.document import Document, find_quote
from pincite.pipeline.documents.spans import Span
from pincite.pipeline.drafts import prompts
from pincite.pipeline.drafts.checked import Request, ask_checked
from pincite.pipeline.drafts.comparison import Change, Comparison
from pincite.pipeline.drafts.prompts import Explanation
from pincite.pipeline.errors import DoesNotFit, ModelUnavailable, ServerError
from pincite.pipeline.models import Models

_QUESTION = "What does this change do?"
_KINDS = {
    "changed": "The clause was reworded.",
    "inserted": "The clause is new: the OLD draft lacks it.",
    "deleted": "The clause was deleted: the NEW draft lacks it.",
    "moved": "The clause was moved.",
}


def explained(comparison: Comparison, models: Models, party: Sequence[str]) -> Comparison:
    if not comparison.changes or not comparison.documents:
        return comparison
    if not models.has_capable_reader:
        return (
            _warned(comparison, "Whom a change favours takes a capable reader; give --server.") if party else comparison
        )
    old, new = comparison.documents
    ours = [name for name in party if find_quote(new.text, name) or find_quote(old.text, name)]
    if party and not ours:
        comparison = _warned(comparison, f"Neither draft names {'; '.join(party)}, so no side is said to be favoured.")
    requests = [_request(change, old, new, ours) for change in comparison.changes]
    try:
        asker = Asker(models, Ledger(models.progress))
        outcomes = ask_checked(asker, prompts.EXPLAINING, prompts.CHECKING_A_SENTENCE, Explanation, requests)
    except (DoesNotFit, ModelUnavailable, ServerError) as failure:
        return _warned(comparison, f"The changes have no summaries, because {failure}.")
    changes = (_with(change, outcome, bool(ours)) for change, outcome in zip(comparison.changes, outcomes, strict=True))
    return replace(comparison, changes=tuple(changes))


def _warned(comparison: Comparison, warning: str) -> Comparison:
    return replace(comparison, warnings=(*comparison.warnings, warning))


def _with(change: Change, outcome: Explanation | Objection, has_a_side: bool) -> Change:
    if isinstance(outcome, Objection):
        return replace(change, unverified=str(outcome))
    favours = None if outcome.favours == "unknown" or not has_a_side else outcome.favours
    return replace(change, effect=" ".join(outcome.sentence.split()), favours=favours)


def _request(change: Change, old: Document, new: Document, ours: Sequence[str]) -> Request[Explanation]:
    cited = [
        evidence
        for document, each in ((old, change.old), (new, change.new))
        if each.quote
        for evidence in evidence_under(document, Span(document.name, each.start, each.end))
    ]
    material = Material({new: "NEW draft", old: "OLD draft"}).showing([*opening_of(new), *cited])
    edits = [each.described for each in change.edits] if change.old.quote and change.new.quote else []
    lines = [
        material.text,
        "",
        f"{_KINDS[change.kind]} OLD: {as_data(change.old_pincite)}. NEW: {as_data(change.new_pincite)}.",
        f"The edits: {as_data('; '.join(edits))}." if edits else "",
        f"Our side is {as_data('; '.join(ours))}." if ours else "Our side is not named.",
    ]
    shown = "\n".join(lines)

    def to_check(reply: Explanation) -> str:
        draft = Draft(reply.sentence, (Claim(reply.sentence, material.sentences),))
        checked_by_code(draft, Question(_QUESTION), material)
        favours = f"\nIt is said to favour: {reply.favours}." if ours and reply.favours != "unknown" else ""
        return f"{shown}\nThe sentence: {as_data(reply.sentence)}{favours}"

    return Request(shown, to_check)
