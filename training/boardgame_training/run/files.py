"""How to recognise each file that a run writes. Old runs have no list of them."""

import csv
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from boardgame_envs.players.run_pointer import AGENT, MAX_JSON_BYTES
from boardgame_envs.support import overwriting
from boardgame_envs.support.errors import FormatError
from boardgame_envs.support.untrusted import parse_json
from boardgame_training.run.checkpoint import MOST_SELVES, OPTIMISER, PROGRESS, pool_file, self_file

_COLUMN = re.compile(
    r"steps|seconds|rating|(win_rate|mean_return|train|time|games|league|callback)/.+", re.DOTALL
)
_NUMBER = re.compile(r"[-+.\deE]*")
EVENTS_NAME = re.compile(r"events\.out\.tfevents\.\d+\.\d{6}\.\d+")
"""TensorBoard's own writers put a host's name where we put microseconds."""
_SCRATCH_FILE = re.compile(
    r"\.partial-[0-9a-f]{8}\.(json|safetensors)|(pool|rated)-\d\d\.safetensors"
)
_CURVE_SIZE = (960).to_bytes(4) + (540).to_bytes(4)


def _is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _document(content: bytes, *keys: str) -> dict[str, Any]:
    """A JSON object with a game's stamp and these keys, or else an empty one."""
    try:
        value = parse_json(content, "a run").value if len(content) <= MAX_JSON_BYTES else None
    except FormatError:
        return {}
    wanted = {"format", "game", "version", "options", *keys}
    return value if isinstance(value, dict) and wanted <= value.keys() else {}


def is_pointer(content: bytes) -> bool:
    return bool(_document(content, "checkpoint"))


def is_settings(content: bytes) -> bool:
    return bool(_document(content, "settings", "fixed_options", "versions"))


def is_lock(content: bytes) -> bool:
    return not content


def is_csv(content: bytes) -> bool:
    """A column or a note that a user has added makes it theirs."""
    try:
        header, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig"), newline=""))
    except (ValueError, csv.Error):
        return False
    return (
        header[:2] in ([], ["steps", "seconds"])
        and all(map(_COLUMN.fullmatch, header))
        and all(len(row) <= len(header) and all(map(_NUMBER.fullmatch, row)) for row in rows)
    )


def is_curve(content: bytes) -> bool:
    start = content[:200]
    return start[16:24] == _CURVE_SIZE and b"Software\0Matplotlib" in start


def is_events(content: bytes) -> bool:
    return b"brain.Event:2" in content[:64]


def _holds_only(folder: Path, is_ours: Callable[[str], object]) -> bool:
    return all(is_ours(path.name) and overwriting.is_plain_file(path) for path in folder.iterdir())


def _progress(folder: Path) -> dict[str, Any]:
    return _document(overwriting.content_of(folder / PROGRESS) or b"", "steps", "pool_scores")


def checkpoint_steps(folder: Path) -> int | None:
    """None unless this is a checkpoint, whatever a user may have added to it."""
    saved = _progress(folder)
    steps = saved.get("steps") if _is_plain_folder(folder) else None
    return steps if isinstance(steps, int) and isinstance(saved["pool_scores"], list) else None


def is_untouched_checkpoint(folder: Path) -> bool:
    if checkpoint_steps(folder) is None:
        return False
    snapshots = len(_progress(folder)["pool_scores"])
    names = {AGENT, OPTIMISER, PROGRESS, *map(pool_file, range(snapshots))}
    if "ratings" in _progress(folder):
        names.update(map(self_file, range(MOST_SELVES)))
    return _holds_only(folder, names.__contains__)


def is_unfinished_checkpoint(folder: Path) -> bool:
    """What a crash leaves of a checkpoint that was being written or removed."""
    return (
        bool(re.fullmatch(r"\.partial-[0-9a-f]{8}", folder.name))
        and _is_plain_folder(folder)
        and _holds_only(
            folder, lambda n: n in (AGENT, OPTIMISER, PROGRESS) or _SCRATCH_FILE.fullmatch(n)
        )
    )
