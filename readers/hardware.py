"""What this machine can run, and in which precision."""

from pathlib import Path

import psutil
import torch

_CGROUP = Path("/sys/fs/cgroup")


def best_dtype(device: str) -> torch.dtype:
    """bfloat16 on a GPU that has it. Every CPU takes float32, so that a result does not depend on the processor."""
    native = torch.cuda.get_device_capability(device) >= (8, 0) if device.startswith("cuda") else device == "mps"
    return torch.bfloat16 if native else torch.float32


def is_present(device: str) -> bool:
    if device.startswith("cuda"):
        return int(device.partition(":")[2] or 0) < torch.cuda.device_count() and torch.cuda.is_available()
    return device == "cpu" or torch.backends.mps.is_available()


def cuda_memory(device: str) -> int:
    """The card's whole memory in bytes, or 0 for any other device."""
    return torch.cuda.get_device_properties(device).total_memory if device.startswith("cuda") else 0


def free_memory(device: str) -> int:
    if device.startswith("cuda"):
        idle = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
        return torch.cuda.mem_get_info(device)[0] + idle
    if device == "mps":
        return torch.mps.recommended_max_memory() - torch.mps.current_allocated_memory()
    free = int(psutil.virtual_memory().available)
    limit = _CGROUP / "memory.max"  # A container is killed at its own limit, not the host's.
    if limit.exists() and (most := limit.read_text().strip()).isdigit():
        return min(free, int(most) - int(psutil.Process().memory_info().rss))
    return free
