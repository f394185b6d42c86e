"""The size of a model that was published with quantized weights, from its `quantization_config`."""

import re
from typing import Any

_SCALE_BITS = 16
# Bits a weight, scales included, of methods that have no setting for it.
_FIXED_BITS = {"fp8": 8.0, "fbgemm_fp8": 8.0, "eetq": 8.0, "mxfp4": 4.25, "nvfp4": 4.5}
_KEPT_WHOLE = ("modules_to_not_convert", "llm_int8_skip_modules", "ignore", "ignored_layers", "exclude_modules")


def quantized_bytes(model: Any, quantization: dict[str, Any], value_bytes: int) -> int:
    """Embeddings, the output layer, vectors and the layers that the config lists keep their full precision."""
    bits = _bits(quantization)
    tables = model.get_input_embeddings().weight, model.get_output_embeddings().weight
    kept = [_pattern(each) for key in _KEPT_WHOLE for each in quantization.get(key) or ()]
    total = 0.0
    for name, weight in model.named_parameters():
        is_listed = any(each.search(name.removesuffix(".weight")) for each in kept)
        is_whole = is_listed or weight.ndim < 2 or any(weight is table for table in tables)
        total += weight.numel() * (value_bytes if is_whole else bits / 8)
    return round(total)


def _bits(quantization: dict[str, Any]) -> float:
    method = str(quantization.get("quant_algo") or quantization.get("quant_method")).lower()
    if method in _FIXED_BITS:
        return _FIXED_BITS[method]
    if quantization.get("load_in_4bit"):
        return 4.5
    if quantization.get("load_in_8bit"):
        return 8.0
    groups = [each["weights"] for each in (quantization.get("config_groups") or {}).values()] or [quantization]
    sizes = [(each.get("num_bits") or each.get("bits"), each.get("group_size") or 0) for each in groups]
    if not all(bits for bits, _ in sizes):
        raise ValueError(f"the size of weights that are quantized by {method} is not known")
    # Each group of weights has a scale and a zero point.
    return float(max(bits + ((_SCALE_BITS + bits) / group if group > 0 else 0) for bits, group in sizes))


def _pattern(listed: str) -> re.Pattern[str]:
    if listed.startswith("re:"):
        return re.compile(listed.removeprefix("re:"))
    return re.compile(r"(^|\.)" + re.escape(listed).replace(r"\*", ".*") + r"(\.|$)")
