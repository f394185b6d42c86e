"""JSON files in the user's configuration folder, where evals save what they measured of each model."""

import json
from pathlib import Path
from typing import TypeVar

from platformdirs import user_config_path
from pydantic import TypeAdapter, ValidationError

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_bytes, replacing

Value = TypeVar("Value")


def read_config(name: str, schema: TypeAdapter[dict[str, Value]]) -> dict[str, Value]:
    """Empty where there is no such file."""
    path = user_config_path("pincite") / name
    try:
        return schema.validate_json(read_bytes(path)) if path.exists() else {}
    except ValidationError as error:
        raise PinciteError(f"{path} is damaged ({error.errors()[0]['msg']}); fix or delete it") from None


def write_config(name: str, content: object) -> Path:
    path = user_config_path("pincite") / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PinciteError(f"{path.parent}: {error.strerror}") from None
    with replacing(path) as draft:
        draft.write_text(json.dumps(content, indent=2))
    return path
