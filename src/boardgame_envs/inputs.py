"""For a game that reads files or arguments of its own, and refuses bad ones as the library does."""

from boardgame_envs.support.errors import BoardgameError, OptionError, brief, unknown
from boardgame_envs.support.files import StrPath, as_path, decode, read_limited
from boardgame_envs.support.validation import whole_number

__all__ = ["brief", "read_text", "unknown", "whole_number"]


def read_text(path: StrPath, limit: int, error: type[BoardgameError] = OptionError) -> str:
    """A regular file of at most `limit` bytes, in any of Unicode's encodings."""
    path = as_path(path)
    return decode(read_limited(path, limit, error), str(path), error)
