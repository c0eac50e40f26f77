"""Decides whether a file may be replaced or removed: only if we wrote it, as its content shows.

Each writer says how to recognise its own files. A link, a folder or a device is never ours. A file
that cannot be read raises PermissionError.
"""

import contextlib
import os
from collections.abc import Callable, Mapping
from pathlib import Path

from boardgame_envs.support.errors import FormatError
from boardgame_envs.support.files import read_limited, write_whole

Recogniser = Callable[[bytes], bool]
"""Whether this is content that we wrote, and that no user has added to."""

_MAX_BYTES = 2**29


class NotOursError(PermissionError):
    """A user's file has the name."""


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def content_of(path: Path) -> bytes | None:
    """None for anything but a plain file of a size that we might have written."""
    if not is_plain_file(path):
        return None
    try:
        return read_limited(path, _MAX_BYTES)
    except (FormatError, FileNotFoundError):
        return None


def is_ours(path: Path, recognises: Recogniser) -> bool:
    content = content_of(path)
    return content is not None and recognises(content)


def _may_replace(path: Path, recognises: Recogniser) -> bool:
    return not os.path.lexists(path) or is_ours(path, recognises)


def in_the_way(folder: Path, recognisers: Mapping[str, Recogniser]) -> list[Path]:
    """The user's files of these names, for a refusal before the work begins."""
    taken = []
    for name, recognises in recognisers.items():
        # Another program may close it in time, and `replace` looks again.
        with contextlib.suppress(PermissionError):
            if not _may_replace(folder / name, recognises):
                taken.append(folder / name)
    return taken


def replace(path: Path, content: str | bytes, recognises: Recogniser) -> None:
    """Write a file whole, where there is none or one of ours."""
    if not _may_replace(path, recognises):
        raise NotOursError("it is not a file that this command wrote")
    write_whole(path, content)


def remove(path: Path, recognises: Recogniser) -> bool:
    """Whether it was ours, and so is gone."""
    if not is_ours(path, recognises):
        return False
    path.unlink(missing_ok=True)
    return True
