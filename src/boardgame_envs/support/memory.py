"""Refuses what cannot fit in memory, which the system would accept and then kill."""

import contextlib
from pathlib import Path

import psutil

from boardgame_envs.support.errors import OptionError

_ALWAYS_FITS = 2**26
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def available_memory() -> int:
    """In bytes. Inside a container, psutil reports the host's."""
    limits = [psutil.virtual_memory().available]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))


def require_memory(what: str, size: int) -> None:
    if size > _ALWAYS_FITS and size > (available := available_memory()):
        raise OptionError(
            f"{what} would need {size / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available"
        )
