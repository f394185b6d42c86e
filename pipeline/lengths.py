"""Effective lengths that `pincite eval grid --save` measured, by model and scaling."""

import json
from pathlib import Path

from platformdirs import user_config_path
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from pincite.pipeline.errors import PinciteError
from pincite.pipeline.files import read_bytes, replacing


class Measured(BaseModel):
    """`length` is 0 where even the shortest of the `tested` lengths fell short."""

    length: int = Field(ge=0)
    tested: list[int] = []
    tasks: list[str] = []
    threshold: float | None = None
    revision: str | None = None


_FILE = TypeAdapter(dict[str, dict[str, Measured]])


def saved_length(model: str, scaling: str) -> int | None:
    measured = _read().get(model, {}).get(scaling)
    if measured and measured.revision:
        from pincite.pipeline.hub import revision

        if revision(model) not in (None, measured.revision):
            return None
    return measured.length if measured else None


def save_length(model: str, scaling: str, measured: Measured) -> Path:
    saved, path = _read(), _path()
    saved.setdefault(model, {})[scaling] = measured
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PinciteError(f"{path.parent}: {error.strerror}") from None
    with replacing(path) as draft:
        draft.write_text(json.dumps(_FILE.dump_python(saved), indent=2))
    return path


def _path() -> Path:
    return user_config_path("pincite") / "effective-lengths.json"


def _read() -> dict[str, dict[str, Measured]]:
    try:
        return _FILE.validate_json(read_bytes(_path())) if _path().exists() else {}
    except ValidationError as error:
        raise PinciteError(f"{_path()} is damaged ({error.errors()[0]['msg']}); fix or delete it") from None
