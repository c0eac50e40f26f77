"""The finished chunks of an unfinished study, in a folder that may hold a user's files too."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.support import overwriting
from boardgame_envs.support.errors import FormatError, OptionError
from boardgame_envs.support.files import read_limited, require_writable, write_whole
from boardgame_envs.support.untrusted import parse_json

_MAX_BYTES = 2**22
_NAME = re.compile(r"[0-9a-f]{32}\.json")
_HALF_WRITTEN = re.compile(r"\.partial-[0-9a-f]{8}\.json")


class KeptChunks:
    def __init__(self, out: Path) -> None:
        self._folder = out / "pieces"
        self.has_games = False
        """Whether any is of the study that is being played."""
        if self._folder.exists() and not self._folder.is_dir():
            raise OptionError(f"{self._folder} is in the way of the study's chunks; move it")
        require_writable(self._folder / "chunk.json")

    def read(self, chunk: Chunk) -> MatchCounts | None:
        """A chunk that is missing or damaged is simply played again."""
        path = self._path(chunk)
        try:
            document = parse_json(read_limited(path, _MAX_BYTES), str(path))
            counted = MatchCounts.read(document, len(chunk.game.teams), chunk.count)
        except (OSError, FormatError):
            return None
        self.has_games = True
        return counted

    def write(self, chunk: Chunk, counted: MatchCounts) -> None:
        with self._only_warning("written"):
            write_whole(self._path(chunk), counted.to_json())
            self.has_games = True

    def clear(self) -> bool:
        """Delete every study's chunks, and say whether there were any."""
        had_any = False
        for path in list(self._folder.glob("*.json")):
            with self._only_warning("emptied"):
                if _HALF_WRITTEN.fullmatch(path.name):
                    had_any |= overwriting.remove(path, lambda _: True)
                elif _NAME.fullmatch(path.name):
                    had_any |= overwriting.remove(path, _is_chunk)
        return had_any

    def remove_folder(self) -> None:
        with contextlib.suppress(OSError):  # A user's files are in it.
            self._folder.rmdir()

    def _path(self, chunk: Chunk) -> Path:
        return self._folder / f"{chunk.name}.json"

    @contextlib.contextmanager
    def _only_warning(self, verb: str) -> Iterator[None]:
        """The results do not need these files."""
        try:
            yield
        except OSError as error:
            problem = error.strerror or type(error).__name__
            warnings.warn(f"{self._folder} cannot be {verb}: {problem}", stacklevel=1)


def _is_chunk(content: bytes) -> bool:
    return len(content) <= _MAX_BYTES and MatchCounts.is_json(content)
