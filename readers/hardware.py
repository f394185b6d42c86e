"""What this machine can run, and in which precision."""

from pathlib import Path

import psutil
import torch

_CGROUP = Path("/sys/fs/cgroup")


def best_dtype(device: str) -> torch.dtype:
    """bfloat16 where the processor has it. Emulated, it is many times slower than float32."""
    if device.startswith("cuda"):
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def cuda_memory() -> int:
    """The first GPU's whole memory in bytes, or 0 without one."""
    return torch.cuda.get_device_properties(0).total_memory if torch.cuda.is_available() else 0


def free_memory(device: str) -> int:
    if device.startswith("cuda"):
        idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + idle
    free = int(psutil.virtual_memory().available)
    limit = _CGROUP / "memory.max"  # A container is killed at its own limit, not the host's.
    if limit.exists() and (most := limit.read_text().strip()).isdigit():
        return min(free, int(most) - int(psutil.Process().memory_info().rss))
    return free
