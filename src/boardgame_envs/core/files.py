"""Reading files of bounded size, and writing them whole or not at all."""

import codecs
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from boardgame_envs.core.errors import BoardgameError, FormatError

StrPath = str | os.PathLike[str]

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def read_limited(path: StrPath, limit: int, error: type[BoardgameError] = FormatError) -> bytes:
    """The bytes of a regular file, refused unread if there are more than `limit`."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise error(f"{os.fspath(path)}: not a regular file")
    if status.st_size > limit:
        raise error(f"{os.fspath(path)}: {status.st_size:,} bytes is above the limit of {limit:,}")
    with open(path, "rb") as file:
        return file.read(status.st_size)


def decode(data: bytes) -> str:
    """Text as editors and spreadsheets save it: UTF-8, UTF-16, UTF-32 or Windows-1252."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace")
    if 0 in data[:2] and len(data) % 2 == 0:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def require_writable(path: Path) -> None:
    """Make the folder that a file will go in, or raise now what writing it would raise later."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder, not a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        raise PermissionError(f"{path.parent} cannot be written to")


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and rename it to `path` if all goes well."""
    target = Path(path)
    require_writable(target)
    scratch = target.with_name(f".partial-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield scratch
        with open(scratch, "r+b") as file:
            os.fsync(file.fileno())
        os.replace(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


def write_whole(path: StrPath, content: str | bytes) -> None:
    if isinstance(content, str):
        content = content.encode(errors="backslashreplace")
    with replacing(path) as scratch:
        scratch.write_bytes(content)
