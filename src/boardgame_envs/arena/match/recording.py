"""Saves a match's games in a folder, beside whatever is there or is being written there."""

import itertools
import os
import re
from pathlib import Path

from boardgame_envs.engine.replay import Replay
from boardgame_envs.support.errors import BoardgameError
from boardgame_envs.support.files import require_writable, write_new

_NAME = re.compile(r"game-([0-9]{1,18})\.json")


class ReplayFolder:
    """Numbering goes on from the replays that are there."""

    def __init__(self, path: Path, games: int) -> None:
        if path.exists() and not path.is_dir():
            raise BoardgameError(f"--record needs a folder, and {path} is a file")
        self._path, self._games = path, games
        require_writable(path / "game-NUMBER.json")
        with os.scandir(path) as entries:
            taken = (int(found[1]) for entry in entries if (found := _NAME.fullmatch(entry.name)))
            self._first = max(taken, default=-1) + 1

    def save(self, number: int, replay: Replay) -> None:
        """If another match has taken the game's name, it gets one that no later game will want."""
        numbers = itertools.count(self._first + number, self._games)
        write_new((self._path / f"game-{n:06}.json" for n in numbers), replay.to_json())
