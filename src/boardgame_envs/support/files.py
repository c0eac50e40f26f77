"""Reading files of bounded size, and writing them whole or not at all."""

import errno
import json
import os
import secrets
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from boardgame_envs.support.errors import BoardgameError, FormatError, OptionError, brief

StrPath = str | os.PathLike[str]

_RETRY_SECONDS = (0.02, 0.05, 0.1, 0.2, 0.4)


def as_path(path: StrPath) -> Path:
    """What every argument that is a path means: `~` is the home folder."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text or "\0" in text:
        raise OptionError(f"expected a path, not {brief(path)}")
    return Path(os.path.expanduser(text))


def read_limited(path: StrPath, limit: int, error: type[BoardgameError] = FormatError) -> bytes:
    """The bytes of a regular file, refused unread if there are more than `limit`."""
    path = as_path(path)
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise error(f"{path}: not a regular file")
    if status.st_size > limit:
        raise error(f"{path}: {status.st_size:,} bytes is above the limit of {limit:,}")
    with open(path, "rb") as file:
        return file.read(status.st_size)


def decode(data: bytes, source: str, error: type[BoardgameError] = FormatError) -> str:
    """UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as fault:
        line, byte = 1 + fault.object.count(b"\n", 0, fault.start), fault.object[fault.start]
        raise error(
            f"{source}, line {line}: the byte {byte:#04x} is not {fault.encoding.upper()} text: "
            "save the file as UTF-8"
        ) from None


def require_writable(path: StrPath) -> None:
    """Make the folder that a file will go in, or raise now what writing it would raise later."""
    path = as_path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"{path.parent} cannot be written to")


def sync(path: Path) -> None:
    """Make a file's content, or a folder's renames, survive a power cut where the system can."""
    if path.is_dir() and os.name != "posix":
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
            raise
    finally:
        os.close(descriptor)


def rename(source: Path, target: Path) -> None:
    """On Windows, a virus scan that has either one open refuses this for a moment."""
    for seconds in _RETRY_SECONDS:
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(seconds)
    try:
        return os.replace(source, target)
    except PermissionError as error:
        raise PermissionError(error.errno, error.strerror or str(error), str(target)) from None


@contextmanager
def _scratch_beside(target: Path) -> Iterator[Path]:
    require_writable(target)
    # Absolute, since FFmpeg reads a relative path with a colon as a URL.
    scratch = target.absolute().with_name(f".partial-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield scratch
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and rename it to `path` if all goes well."""
    target = as_path(path)
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise OptionError(f"{target} is a device or a pipe, not a file")
    with _scratch_beside(target) as scratch:
        yield scratch
        sync(scratch)
        rename(scratch, target)


def _as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def write_whole(path: StrPath, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(_as_bytes(content))


def write_new(paths: Iterable[StrPath], content: str | bytes) -> Path:
    """Write to the first of `paths` that is free, even while other processes do the same."""
    for target in map(as_path, paths):
        if os.path.lexists(target):
            continue
        with _scratch_beside(target) as scratch:
            scratch.write_bytes(_as_bytes(content))
            sync(scratch)
            try:
                _claim(scratch, target)
            except FileExistsError:
                continue
        return target
    raise FileExistsError("every name for the new file is taken")


def _claim(scratch: Path, target: Path) -> None:
    """Give a file its name, or raise FileExistsError."""
    try:
        os.link(scratch, target)
    except FileExistsError:
        raise
    except OSError:  # FAT and some network folders have no hard links.
        target.touch(exist_ok=False)
        rename(scratch, target)
