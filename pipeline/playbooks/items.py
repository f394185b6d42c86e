"""One line of a playbook: what to ask, what such a clause looks like, and when to raise a flag."""

import hashlib
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationInfo, field_validator, model_validator

from pincite.pipeline.core.answer import Answer
from pincite.pipeline.core.question import Question
from pincite.pipeline.errors import PinciteError
from pincite.pipeline.playbooks.values import AS_WORDED, DIMENSIONS, SAMPLES, Kind, Value, typed
from pincite.retrievers.terms import terms, words

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]
Severity = Literal["high", "medium", "low"]
WHO = "who"  # The field that names the party whose clause it is.
CARVE_OUT = "carve-out"  # The term that a clause has where it makes an exception.
TO_SEND = {"fallback", "comment"}  # They have no bearing on what is read or learnt.
FOUND = "yes"  # The label of an item's clause where the item has no choices.
_KIND_SPELLINGS = {"yes no": "yes/no", "yesno": "yes/no", "y n": "yes/no", "parties": "party", "amount": "money"}


def title_key(title: str) -> str:
    """Titles match whatever their letter case and spacing."""
    return " ".join(title.casefold().split())


class Rule(BaseModel):
    """`only_if` says whose clause it must be to count against us: that of the party in the field `who`.

    With `required`, it says whom the clause must protect. `says` words the flag, with "{who}" for that party.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    required: bool = False
    forbidden: bool = False
    at_least: Text | None = None
    at_most: Text | None = None
    one_of: tuple[Text, ...] = ()
    none_of: tuple[Text, ...] = ()
    only_if: Literal["us", "them"] | None = None
    severity: Severity = "medium"
    says: Text | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_one_word(cls, given: Any) -> Any:
        if isinstance(given, str) and given.casefold() not in ("required", "forbidden"):
            raise ValueError("write required or forbidden, or give at_least, at_most, one_of or none_of below it")
        return {given.casefold(): True} if isinstance(given, str) else given

    @field_validator("one_of", "none_of", mode="before")
    @classmethod
    def _from_one_value(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.required and self.forbidden:
            raise ValueError("it cannot be both required and forbidden")
        if self.only_if and not (self.forbidden or self.required):
            raise ValueError("only_if goes with forbidden or required")
        return self


class Item(BaseModel):
    """`examples` are listed under the answer that they give: "yes", "no" or a choice.

    `fields` are the terms that its cell gives, each with the question that asks for it. `like` is the title of the
    shipped item whose scorers find it. `fallback` is the wording to propose where the rule is broken, and `comment`
    what to say with it. Only those two are ever sent to the other side.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    title: Annotated[Text, StringConstraints(max_length=2_000)]
    question: Text
    type: Kind = "clause"
    choices: tuple[Text, ...] = Field((), validate_default=True)
    like: Text | None = None
    fields: dict[Text, Text] = Field({}, max_length=8)
    rule: Rule = Rule()
    fallback: Text | None = None
    comment: Text | None = None
    examples: dict[str, tuple[Text, ...]] = {}
    counter_examples: tuple[Text, ...] = ()

    @property
    def key(self) -> str:
        return title_key(self.title)

    @property
    def labels(self) -> tuple[str, ...]:
        return _labels(self.type, self.choices)

    @property
    def has_a_value(self) -> bool:
        return self.type not in ("clause", "yes/no", "choice")

    @property
    def asked(self) -> Question:
        return Question(self.question, ("Yes", "No") if self.type in ("clause", "yes/no") else self.choices)

    @property
    def examples_digest(self) -> str:
        return hashlib.sha256(self.model_dump_json(include={"examples", "counter_examples"}).encode()).hexdigest()[:16]

    def value_of(self, answer: Answer) -> Value | None:
        return typed(self.type, answer.answer) if answer.answer and answer.reason != AS_WORDED else None

    def label_for(self, answer: str) -> str | None:
        """Which of the labels an answer is. Where there is only one, any answer is that."""
        return FOUND if len(self.labels) == 1 else _label_for(answer, self.labels)

    @field_validator("question")
    @classmethod
    def _can_be_asked(cls, question: str) -> str:
        _ask(question)
        return question

    @field_validator("type", mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        return _KIND_SPELLINGS.get(said := " ".join(words(given)), said) if isinstance(given, str) else given

    @field_validator("choices")
    @classmethod
    def _go_with_the_type(cls, choices: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if info.data.get("type") == "choice" and len(set(map(title_key, choices))) < max(len(choices), 2):
            raise ValueError("an item of type choice needs two or more, all different")
        if choices and info.data.get("type", "choice") != "choice":
            raise ValueError("only an item of type choice has them")
        _ask(info.data.get("question", "Which?"), choices)
        return choices

    @field_validator("fields")
    @classmethod
    def _can_each_be_asked(cls, fields: dict[str, str]) -> dict[str, str]:
        for question in fields.values():
            _ask(question)
        return {WHO if title_key(name) == WHO else name: question for name, question in fields.items()}

    @field_validator("rule")
    @classmethod
    def _fits_the_type(cls, rule: Rule, info: ValidationInfo) -> Rule:
        kind = info.data.get("type", "text")
        choices = info.data.get("choices", ())
        if rule.only_if and WHO not in info.data.get("fields", {WHO}):
            raise ValueError(f'only_if needs the field "{WHO}", which asks whose clause it is')
        bounds = [bound for bound in (rule.at_least, rule.at_most) if bound]
        if bounds and kind not in DIMENSIONS:
            raise ValueError("at_least and at_most go with the types date, duration and money")
        for said in (*bounds, *rule.one_of, *rule.none_of):
            if choices and not _label_for(said, choices):
                raise ValueError(f'"{said}" is not one of the choices')
            if not typed(kind, said):
                raise ValueError(f'"{said}" is not a {kind} with one reading; write it like "{SAMPLES[kind]}"')
        values = [value for bound in bounds if (value := typed(kind, bound))]
        if len(values) == 2 and values[0].compared_with(values[1]) == 1:
            raise ValueError("at_least is more than at_most")
        return rule

    @field_validator("examples", mode="before")
    @classmethod
    def _by_label(cls, given: Any, info: ValidationInfo) -> Any:
        labels = _labels(info.data.get("type", "clause"), info.data.get("choices", ()))
        if not isinstance(given, dict):
            if given and info.data.get("type") == "choice":
                raise ValueError("list them under the choice that each stands for")
            given = {FOUND: given} if given else {}
        if stray := next((key for key in given if not _label_for(key, labels)), None):
            raise ValueError(f'"{stray}" is not an answer to this item; its answers are {", ".join(labels)}')
        return {_label_for(key, labels): [texts] if isinstance(texts, str) else texts for key, texts in given.items()}

    @field_validator("counter_examples", mode="before")
    @classmethod
    def _from_one_example(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given


def nearest(title: str, items: Sequence[Item]) -> str:
    """Words that offer the titles which were most likely meant: by spelling, or by the words of title and question."""
    said = set(terms(title))

    def likeness(item: Item) -> float:
        shared = 2 * len(said & set(terms(item.title))) + len(said & set(terms(item.question)))
        return SequenceMatcher(None, title_key(title)[:200], item.key[:200]).ratio() + shared / (3 * len(said) or 1)

    return "the nearest are " + ", ".join(f'"{item.title}"' for item in sorted(items, key=likeness, reverse=True)[:3])


def _labels(kind: str, choices: tuple[str, ...]) -> tuple[str, ...]:
    return choices or ((FOUND, "no") if kind == "yes/no" else (FOUND,))


def _label_for(answer: str, labels: tuple[str, ...]) -> str | None:
    return next((label for label in labels if title_key(label) == title_key(answer)), None)


def _ask(question: str, choices: tuple[str, ...] = ()) -> None:
    try:
        Question(question, choices)
    except PinciteError as error:
        raise ValueError(str(error)) from None
