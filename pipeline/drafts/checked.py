"""Ask the reader for many things at once. Each is checked by code, then by a fresh request, and repaired once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from pincite.pipeline.answering import prompts
from pincite.pipeline.answering.asking import Asker, UnreadableReply
from pincite.pipeline.answering.material import Material
from pincite.pipeline.answering.schema import Check
from pincite.pipeline.answering.verify import Objection

Form = TypeVar("Form", bound=BaseModel)


@dataclass(frozen=True)
class Request(Generic[Form]):
    """`to_check` gives the fresh request's text for a reply, or raises Objection where code finds a fault in it."""

    text: str
    to_check: Callable[[Form], str]


def ask_checked(
    asker: Asker, instructions: str, checking: str, form: type[Form], requests: Sequence[Request[Form]]
) -> list[Form | Objection]:
    """For each request, the reply that passed, or the last objection."""
    outcomes: dict[int, Form | Objection] = {}
    waiting = {index: request.text for index, request in enumerate(requests)}
    for _ in ("draft", "repair"):
        replies = _ask_all(asker, instructions, waiting, form)
        outcomes |= replies
        drafts = {index: reply for index, reply in replies.items() if not isinstance(reply, Objection)}
        to_check = {}
        for index, draft in drafts.items():
            try:
                to_check[index] = requests[index].to_check(draft)
            except Objection as objection:
                outcomes[index] = objection
        for index, check in _ask_all(asker, checking, to_check, Check).items():
            if isinstance(check, Objection):
                outcomes[index] = check
            elif not check.supported:
                outcomes[index] = Objection(check.objection or check.notes or "The text does not bear it out.")
        waiting = {
            index: f"{requests[index].text}\n{prompts.repair(draft.model_dump_json(), str(outcomes[index]))}"
            for index, draft in drafts.items()
            if isinstance(outcomes[index], Objection)
        }
    return [outcomes[index] for index in range(len(requests))]


def _ask_all(asker: Asker, instructions: str, texts: dict[int, str], form: type[Form]) -> dict[int, Form | Objection]:
    """One request that is too long, or one reply that is junk, costs only its own result."""
    fitting = {index: text for index, text in texts.items() if asker.fits(instructions, Material({}), text)}
    replies = zip(fitting, asker.try_each(instructions, list(fitting.values()), form), strict=True)
    too_long = Objection("The clause is longer than the reader may be given.")
    return dict.fromkeys(texts, too_long) | {
        index: Objection(f"{str(reply)[:1].upper()}{str(reply)[1:]}.") if isinstance(reply, UnreadableReply) else reply
        for index, reply in replies
    }
