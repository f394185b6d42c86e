"""Effective lengths that `pincite eval grid --save` measured, by model and scaling."""

from pathlib import Path

from pydantic import BaseModel, Field, TypeAdapter

from pincite.pipeline.models.user_config import read_config, write_config


class Measured(BaseModel):
    """`length` is 0 where even the shortest of the `tested` lengths fell short."""

    length: int = Field(ge=0)
    tested: list[int] = []
    tasks: list[str] = []
    threshold: float | None = None
    revision: str | None = None


_FILE_NAME = "effective-lengths.json"
_FILE = TypeAdapter(dict[str, dict[str, Measured]])


def saved_length(model: str, scaling: str) -> int | None:
    measured = read_config(_FILE_NAME, _FILE).get(model, {}).get(scaling)
    if measured and measured.revision:
        from pincite.pipeline.models.hub import revision

        if revision(model) not in (None, measured.revision):
            return None
    return measured.length if measured else None


def save_length(model: str, scaling: str, measured: Measured) -> Path:
    saved = read_config(_FILE_NAME, _FILE)
    saved.setdefault(model, {})[scaling] = measured
    return write_config(_FILE_NAME, _FILE.dump_python(saved))
