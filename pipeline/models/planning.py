"""What a reader would need on this machine. No weights are loaded."""

from transformers import AutoConfig

from pincite.pipeline.models.gpu_memory import retrieval_bytes, server_share
from pincite.pipeline.models.hub import config_folder
from pincite.pipeline.models.loading import loaded_as
from pincite.pipeline.settings import Settings
from pincite.readers.hardware import best_dtype, cuda_memory, free_memory
from pincite.readers.plan import Load, Plan, Serving, make_plan
from pincite.readers.weights import weight_bytes


def load_of(
    settings: Settings, device: str, tokens: int, output: int | None, concurrency: int, cache_type: str | None
) -> Load:
    cache_type = cache_type or settings.cache_type or str(best_dtype(device)).removeprefix("torch.")
    allowance = settings.answer_tokens + (settings.thinking_tokens if settings.thinking != "off" else 0)
    return Load(tokens, allowance if output is None else output, concurrency, cache_type)


def plan_for(name: str, load: Load, settings: Settings, device: str, effective_length: int | None) -> Plan:
    card, dtype, free = cuda_memory(device), best_dtype(device), free_memory(device)
    serving = Serving(settings.server_concurrency, server_share(card, dtype.itemsize))
    if card:
        free = max(min(free, card - retrieval_bytes(dtype.itemsize)), 0)
    with loaded_as(name, "reader"):
        config = AutoConfig.from_pretrained(config_folder(name))
        weights = weight_bytes(config, device, dtype)
        return make_plan(name, config, load, settings.scaling, weights, free, effective_length, serving)
