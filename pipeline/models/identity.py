"""All of this machine's setup that bears on an answer. Stored answers are reused only under the same."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from pincite.pipeline.models.cutoffs import Cutoffs
from pincite.pipeline.models.loading import Role
from pincite.pipeline.settings import Settings

_APART = {"server_seconds", "server_window", "server_concurrency", "cache_gib", "profile", "without"}


def identity_of(
    settings: Settings,
    names: Mapping[Role, str],
    cutoffs: Mapping[Role, Cutoffs],
    effective_length: int | None,
    served_window: int | None,
) -> str:
    """A served reader counts by its model, not its address."""
    given = settings.model_dump(mode="json", exclude=_APART) | {"server": bool(settings.server)}
    edited = [max((f.stat().st_mtime for f in Path(n).rglob("*") if f.is_file()), default=0) for n in names.values()]
    budgets, limits = (effective_length, served_window), [each.model_dump() for each in cutoffs.values()]
    return json.dumps([version("pincite"), {**given, **names}, sorted(settings.without), budgets, edited, limits])
