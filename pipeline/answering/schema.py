"""The forms of the reader's replies. They are flat, so that a model of 8B can keep to them."""

import json
from functools import cache
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Form(BaseModel):
    """A default serves only a server that applies no schema. The schema itself requires every field."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Request(Form):
    kind: Literal["search", "clause", "page", "document"]
    document: str = ""
    text: str = ""


class Working(Form):
    expression: str
    result: str


class Said(Form):
    text: str
    sentences: list[int] = []


class Reply(Form):
    """The order of the fields is that in which the reader works."""

    notes: str = ""
    status: Literal["answered", "not_found", "conflict", "more"]
    requests: list[Request] = []
    statements: list[Said] = []
    superseded: list[int] = []
    calculations: list[Working] = []
    silent: list[str] = []
    answer: str = ""


class Check(Form):
    notes: str = ""
    supported: bool
    objection: str = ""


class Column(Form):
    name: str
    question: str
    type: Literal["yes/no", "number", "money", "percent", "period", "date", "text"]


class Condition(Form):
    column: str
    test: Literal["yes", "no", "stated", "not stated", "=", "<", "<=", ">", ">="]
    value: str = ""


class Plan(Form):
    """With `columns`, each contract is read for them. Without, `documents` are read together."""

    notes: str = ""
    documents: list[str] = []
    searches: list[str] = []
    columns: list[Column] = []
    conditions: list[Condition] = []
    result: Literal["list", "count", "sum", "average", "highest", "lowest", "rank", "group"] = "list"
    result_column: str = ""


@cache
def schema_of(form: type[BaseModel]) -> str:
    """As OpenAI's strict mode takes it: every property required, no others, and no references."""
    schema = form.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            return strict(schema["$defs"][node["$ref"].rpartition("/")[2]])
        if "anyOf" in node:
            return {"anyOf": [strict(each) for each in node["anyOf"]]}
        kept: dict[str, Any] = {key: node[key] for key in ("type", "enum") if key in node}
        if "items" in node:
            kept["items"] = strict(node["items"])
        if "properties" in node:
            properties = {name: strict(each) for name, each in node["properties"].items()}
            kept |= {"properties": properties, "required": list(properties), "additionalProperties": False}
        return kept

    return json.dumps(strict(schema))
