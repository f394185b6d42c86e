"""Requests to a capable reader, and its replies as typed values."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from pincite.pipeline.answering.material import Material
from pincite.pipeline.answering.schema import schema_of
from pincite.pipeline.core.ledger import Ledger
from pincite.pipeline.errors import DoesNotFit, ServerError
from pincite.pipeline.models import Models
from pincite.readers.connection import ServerFailed
from pincite.readers.reading import Prompt, Reading
from pincite.readers.window import Overflow

Form = TypeVar("Form", bound=BaseModel)
MOST_CHARACTERS_A_TOKEN = 8  # Past this, material is known not to fit without counting its tokens.


class UnreadableReply(ServerError):
    """The reply is cut off, or does not have the form that was asked for."""


@dataclass(frozen=True)
class Asker:
    """Each reading's cost goes into the ledger."""

    models: Models
    ledger: Ledger
    ceiling: int | None = None  # Tokens, where the reader turned out to hold less than its budget.

    @property
    def budget(self) -> int:
        return self.ceiling or self.models.prompt_budget

    def ask(self, instructions: str, request: str, form: type[Form], allowance: int | None = None) -> Form:
        return self.ask_each(instructions, [request], form, allowance)[0]

    def ask_each(
        self, instructions: str, requests: Sequence[str], form: type[Form], allowance: int | None = None
    ) -> list[Form]:
        """The requests go to the reader together."""
        forms = []
        for reply in self.try_each(instructions, requests, form, allowance):
            if isinstance(reply, UnreadableReply):
                raise reply
            forms.append(reply)
        return forms

    def try_each(
        self, instructions: str, requests: Sequence[str], form: type[Form], allowance: int | None = None
    ) -> list[Form | UnreadableReply]:
        """As `ask_each`, but a reply that cannot be read costs none of the others."""
        if not requests:
            return []
        prompts = [Prompt(instructions, request, schema=schema_of(form)) for request in requests]
        allowance, progress = allowance or self.models.allowance, self.ledger.progress
        with self._explained():
            readings = self.models.reader.read(prompts, allowance, lambda *done: progress.advance("Reading", *done))
        self.ledger.readings += readings
        return [_parsed(reading, form, allowance) for reading in readings]

    def tokens(self, instructions: str, request: str) -> int:
        with self._explained():
            return self.models.reader.count(Prompt(instructions, request))

    def fits(self, instructions: str, material: Material, rest: str) -> bool:
        """Whether the material and the `rest` of a request stay within the budget."""
        budget = self.budget
        if material.characters > MOST_CHARACTERS_A_TOKEN * budget:
            return False
        request = f"{material.text}\n{rest}"
        # No token is shorter than a byte, which saves asking a server to count.
        return len(f"{instructions}{request}".encode()) < budget or self.tokens(instructions, request) <= budget

    def slices(self, instructions: str, material: Material, rest: str) -> list[Material]:
        """The material itself if it fits, or else consecutive slices of it that do."""
        if self.fits(instructions, material, rest):
            return [material]
        count = max(2, -(-material.characters // (3 * self.budget)))
        if len(halves := material.split(count)) < 2 or any(len(h.sentences) == len(material.sentences) for h in halves):
            raise DoesNotFit(
                f"one passage with the instructions takes more than the {self.budget:,} tokens"
                " that the reader may be given; raise prompt_budget, or use a reader with a longer window"
            )
        return [each for half in halves for each in self.slices(instructions, half, rest)]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Overflow as overflow:
            raise DoesNotFit(f"{overflow}; use --mode auto, a lower prompt_budget, or a longer window") from None
        except ServerFailed as failure:
            raise ServerError(f"the server at {self.models.settings.server} failed: {failure}") from failure


def _parsed(reading: Reading, form: type[Form], allowance: int) -> Form | UnreadableReply:
    # Where a server applies no schema, models put a code fence round the object.
    text = reading.text[reading.text.find("{") : reading.text.rfind("}") + 1]
    try:
        return form.model_validate_json(text)
    except ValidationError:
        if not reading.finished:
            return UnreadableReply(f"the reader's reply ran past {allowance:,} tokens; raise answer_tokens")
        return UnreadableReply(f"the reader's reply does not have the form asked for: {reading.text[:80]!r}")
