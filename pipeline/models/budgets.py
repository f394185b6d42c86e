"""How many tokens a prompt and a reply may take."""

from collections.abc import Callable

from pincite.pipeline.models.loading import loaded_as
from pincite.pipeline.settings import MIN_BUDGET, Profile, Settings
from pincite.readers.window import Window

_SERVER_MARGIN = 64  # Tokens, for the JSON around a reply.
_LEAST_FOR_A_CAPABLE_READER = 2_000  # Tokens: its instructions and a few clauses.


def embedded_window(name: str) -> int:
    """With its scaling. No weights are loaded for this."""
    from transformers import AutoConfig

    from pincite.pipeline.models.hub import config_folder

    with loaded_as(name, "reader"):
        return Window.of(AutoConfig.from_pretrained(config_folder(name))).longest


def allowance_of(settings: Settings, window: int) -> int:
    return min(settings.answer_tokens, window // 4)


def prompt_budget_of(
    settings: Settings, profile: Profile, is_capable: bool, window: Callable[[], int], effective_length: int | None
) -> int:
    """`window` is asked only where it is needed."""
    budget = settings.prompt_budget or (None if is_capable else profile.prompt_budget)
    if settings.server or not budget:
        room = window() - allowance_of(settings, window()) - _SERVER_MARGIN
        budget = min(budget or room, room)
    least = _LEAST_FOR_A_CAPABLE_READER if is_capable else MIN_BUDGET
    return budget if effective_length is None else min(budget, max(effective_length, least))
