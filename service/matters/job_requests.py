"""The requests that ask a question, or start a job."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter

from pincite.pipeline.core.answer import Mode
from pincite.service.matters.matter import NAME

MAX_ROWS = 10_000
Name = Annotated[str, StringConstraints(pattern=NAME)]
Text = Annotated[str, StringConstraints(max_length=2_000)]
Steps = Iterator[tuple[int, int]]  # Done, and in all.


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Scoped(Strict):
    documents: list[Text] = Field([], max_length=MAX_ROWS)
    folder: Text | None = None
    tags: list[Text] = Field([], max_length=50)

    @property
    def is_limited(self) -> bool:
        return bool(self.documents or self.folder or self.tags)


class Ask(Scoped):
    """`as_of` is today by default. `follows` is the id of a stored answer, with which the question is then read.

    A follow-up without a scope or a date of its own keeps that answer's, and gains any contract that it names.
    """

    question: Text
    mode: Mode = "auto"
    choices: list[Text] = Field([], max_length=100)
    as_of: date | None = None
    follows: Text | None = None


class AskRequest(Ask):
    """A question that goes on after a restart. Its answer is stored under the job's id. The service sets `by`."""

    kind: Literal["ask"]
    by: Text | None = None

    @property
    def playbook(self) -> None:
        return None

    @property
    def asked(self) -> Ask:
        return Ask(**self.model_dump(exclude={"kind", "by"}))


class ReviewRequest(Strict):
    """With no documents or items, all of them. After a `first_pass` alone, cells stay unconfirmed.

    Stored cells are worked out again only with `redo`.
    """

    kind: Literal["review"]
    playbook: Name
    documents: list[Text] = Field([], max_length=MAX_ROWS)
    items: list[Text] = Field([], max_length=500)
    first_pass: bool = False
    redo: bool = False


class QuestionRow(BaseModel):
    id: Text | int
    question: Text = ""
    document: Text | None = None
    documents: list[Text] | None = Field(None, max_length=MAX_ROWS)
    choices: list[Text] | None = Field(None, max_length=100)
    item: Text | None = None


class BatchRequest(Strict):
    kind: Literal["batch"]
    questions: list[QuestionRow] = Field(min_length=1, max_length=MAX_ROWS)
    mode: Mode = "auto"
    playbook: Name | None = None
    first_pass: bool = False


class TeachRequest(Strict):
    """From the matter's decisions. The result takes the playbook's name in this matter, or `save_as`.

    `then` is a review to start once it has been taught.
    """

    kind: Literal["teach"]
    playbook: Name
    save_as: Name | None = None
    replace: bool = False
    then: ReviewRequest | None = None


JobRequest = Annotated[ReviewRequest | BatchRequest | TeachRequest | AskRequest, Field(discriminator="kind")]
JOB_REQUEST_JSON = TypeAdapter[ReviewRequest | BatchRequest | TeachRequest | AskRequest](JobRequest)
