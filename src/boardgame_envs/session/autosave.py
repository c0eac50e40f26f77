"""Saves a game that is being played, and never over another."""

import contextlib
import itertools
import shlex
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from boardgame_envs.engine.replay import Replay
from boardgame_envs.session.timelines import Timeline
from boardgame_envs.support import overwriting
from boardgame_envs.support.errors import printable
from boardgame_envs.support.files import write_new


class SaveFile:
    """`wanted` if it is free, and otherwise the first of `wanted-1`, `wanted-2`... that is."""

    def __init__(self, wanted: Path, always_numbered: bool = False) -> None:
        self.wanted, self._always_numbered = wanted, always_numbered
        self.path: Path | None = None
        """Where the game was last saved."""
        self._written = b""

    def write(self, replay: Replay) -> Path:
        content = replay.to_json().encode()
        if not (self.path and self._replace(self.path, content)):
            numbered = (
                self.wanted.with_stem(f"{self.wanted.stem}-{n}") for n in itertools.count(1)
            )
            first = [] if self._always_numbered else [self.wanted]
            self.path = write_new(itertools.chain(first, numbered), content)
        self._written = content
        return self.path

    def adopt(self, path: Path) -> None:
        """Take a saved game's file for this one's own, since this game only adds to it."""
        self.path, self._written = path, path.read_bytes()

    def discard(self) -> None:
        if self.path:
            overwriting.remove(self.path, self._is_as_written)
        self.path = None

    def _replace(self, path: Path, content: bytes) -> bool:
        if not path.exists():
            return False
        try:
            overwriting.replace(path, content, self._is_as_written)
        except overwriting.NotOursError:
            return False
        return True

    def _is_as_written(self, content: bytes) -> bool:
        return content == self._written


class Autosave:
    """Saves each game of a window as it goes, so that no way of closing can lose one."""

    def __init__(
        self, save_as: Path | None = None, carries_on: Path | None = None, flags: Sequence[str] = ()
    ) -> None:
        """`flags` are those that the command needs again, to carry a game on."""
        self._save_as, self._carries_on, self._flags = save_as, carries_on, flags
        self._timeline: Timeline | None = None
        self._lines: list[str] = []

    def follow(self, timeline: Timeline) -> None:
        if timeline is self._timeline:
            return
        self._finish()
        self._timeline, self._first_length = timeline, len(timeline.keyframes)
        self._file = SaveFile(
            self._save_as or Path(f"{timeline.game.name}.json"), not self._save_as
        )
        self._is_wanted = bool(self._save_as or self._carries_on)
        if self._carries_on and not self._save_as:
            self._file.adopt(self._carries_on)
        self._carries_on = None

    def save(self, is_wanted: bool = False) -> Path:
        """A game that nobody asked to save is kept only until it is finished."""
        assert self._timeline
        self._is_wanted |= is_wanted
        before, replay = self._file.path, self._timeline.replay()
        try:
            path = self._file.write(replay)
        except OSError:
            self._file = SaveFile(Path(tempfile.gettempdir(), self._file.wanted.name), True)
            path = self._file.write(replay)
        if path != before:
            with contextlib.suppress(OSError):
                print(printable(f"The game is being kept in {path}"), file=sys.stderr)
        return path

    def close(self) -> str:
        """Says where each game is."""
        self._finish()
        return "\n".join(self._lines)

    def _finish(self) -> None:
        if not (timeline := self._timeline):
            return
        file, is_over = self._file, timeline.keyframes[-1].state.is_over
        is_asked = self._save_as and not self._save_as.exists()
        if is_over and not self._is_wanted:
            file.discard()
        elif file.path or is_asked or len(timeline.keyframes) > self._first_length:
            path = self.save()
            if self._save_as and path != self._save_as and self._save_as.exists():
                self._lines.append(f"{self._save_as} was there already, and is kept.")
            command = shlex.join(["boardgame", "play", str(path), *self._flags])
            advice = "" if is_over else f". To carry on: {command}"
            self._lines.append(f"Saved as {path}{advice}")
        self._timeline = None
