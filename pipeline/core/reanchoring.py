"""Bring a stored answer's offsets up to date, after a newer extractor has changed its documents' text."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any

from pincite.pipeline.core.answer import Answer
from pincite.pipeline.documents.document import Citation, Document


def reanchored(answer: Answer, document: Callable[[str], Document]) -> Answer:
    """Every citation, however it is nested, is found again or left out: its offsets would point at other words."""
    changed: dict[Citation, Citation | None] = {}

    def again(part: Any) -> Any:
        if isinstance(part, Citation):
            found = document(part.document).cite_again(part)
            if found is None or (found.start, found.end) != (part.start, part.end):
                changed[part] = found
            return found
        if isinstance(part, tuple):
            return tuple(new for old in part if (new := again(old)) is not None or old is None)
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{each.name: again(getattr(part, each.name)) for each in fields(part)})
        return part

    moved: Answer = again(answer)
    # These spans have no words by which to find them again.
    reread = {each.document for each in changed}
    retrieved, shown = (
        tuple(s for s in spans if s.document not in reread) for spans in (answer.retrieved, answer.shown)
    )
    moved = replace(moved, retrieved=retrieved, shown=shown)
    if not (lost := [old for old, new in changed.items() if new is None and old not in answer.nearest]):
        return moved
    warnings = [f'{each.document} has been read again, and no longer has the words "{each.quote}"' for each in lost]
    moved = replace(moved, warnings=(*moved.warnings, *warnings))
    if answer.status != "answered":
        return moved
    reason = f'the answer was "{answer.answer}", but words that it rested on can no longer be found; ask again'
    return replace(moved, status="needs_review", answer=None, reason=reason)
