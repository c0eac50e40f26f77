"""Keeps compiled code on disk. Whatever is missing or damaged there is simply compiled again.

Numba's own cache has no checksum, misses edits to the functions that a function calls, and does
not read a folder that it cannot write to.
"""

import contextlib
import hashlib
import os
import pickle
import sys
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.registry import cpu_target

from boardgame_envs.support.files import write_whole

_CHECKSUM_BYTES = 32
_VERSIONS_KEPT = 16


def folders() -> list[Path]:
    """All are read, and the first that can be is written to."""
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    first = Path(chosen, "boardgame_envs") if chosen else Path(__file__).with_name("__pycache__")
    return [first, platformdirs.user_cache_path("boardgame_envs")]


def _file_name(label: str, digest: str) -> str:
    machine = cpu_target.target_context.codegen().magic_tuple()
    key = repr((digest, machine, numba.__version__, np.__version__, sys.implementation.cache_tag))
    return f"{label}.{hashlib.sha256(key.encode()).hexdigest()[:20]}.nbc"


def has(label: str, digest: str) -> bool:
    return any(os.path.exists(folder / _file_name(label, digest)) for folder in folders())


def load(label: str, digest: str) -> Any:
    """What `save` kept, or None."""
    for folder in folders():
        with contextlib.suppress(OSError):
            data = (folder / _file_name(label, digest)).read_bytes()
            checksum, code = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
            if hashlib.sha256(code).digest() == checksum:
                return pickle.loads(code)
    return None


def save(label: str, digest: str, compiled: Any) -> None:
    """With nowhere to write, or no room, each process compiles for itself."""
    code = pickle.dumps(compiled)
    for folder in folders():
        with contextlib.suppress(OSError):
            write_whole(folder / _file_name(label, digest), hashlib.sha256(code).digest() + code)
            versions = sorted(folder.glob(f"{label}.*.nbc"), key=lambda old: old.stat().st_mtime)
            for old in versions[:-_VERSIONS_KEPT]:
                old.unlink()
            return
