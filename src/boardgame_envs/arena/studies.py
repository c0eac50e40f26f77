"""Plays many matches, keeping each finished chunk so that an interrupted study carries on."""

import contextlib
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from boardgame_envs.arena import workers
from boardgame_envs.arena.chunks import Chunk
from boardgame_envs.arena.entrants import Entrant
from boardgame_envs.arena.matches import MAX_GAMES, allows_forfeits
from boardgame_envs.arena.tallies import Tally
from boardgame_envs.engine.display import counting_bar
from boardgame_envs.engine.errors import FormatError, OptionError
from boardgame_envs.engine.files import (
    StrPath,
    as_path,
    read_limited,
    require_writable,
    write_whole,
)
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.options import flag, real_number, whole_number
from boardgame_envs.engine.untrusted import parse_json

MAX_WORKERS = 1024
_CACHE = "pieces"
_MAX_CHUNK_BYTES = 2**22


class Terms(NamedTuple):
    """What all the matches of a study share."""

    games: int
    seed: int
    noise: float = 0.0
    allows_forfeits: bool = False

    @classmethod
    def read(cls, games: Any, seed: Any, noise: Any, on_illegal: Any) -> "Terms":
        games, seed = (
            whole_number("games", games, 1, MAX_GAMES),
            whole_number("seed", seed, 0, None),
        )
        return cls(games, seed, real_number("noise", noise, 0, 1), allows_forfeits(on_illegal))

    def match(self, game: Game, seats: Sequence[Entrant], first: int, count: int) -> Chunk:
        noisy = tuple(replace(seat, noise=self.noise) for seat in seats)
        return Chunk(game, noisy, self.seed, first, count, self.allows_forfeits)


@dataclass(frozen=True)
class Study:
    """In its cache it touches only the files that are named by the digests of its own chunks."""

    folder: Path | None
    workers: int = 1
    ray_address: str | None = None

    @classmethod
    def read(cls, out: StrPath | None, workers: Any, ray: str | None) -> "Study":
        folder = None if out is None else as_path(out)
        if folder and folder.exists() and not folder.is_dir():
            raise OptionError(f"--out needs a folder, and {folder} is a file")
        return cls(folder, whole_number("workers", workers, 1, MAX_WORKERS), ray)

    def play(self, matches: Sequence[Chunk], shows_progress: bool = True) -> list[Tally]:
        """A tally for each match."""
        if self.folder:
            if (cache := self.folder / _CACHE).exists() and not cache.is_dir():
                raise OptionError(f"{cache} is in the way of the study's cache; move it")
            require_writable(cache / "chunk.json")
        games = sum(match.count for match in matches)
        with counting_bar(games, "games", flag("progress", shows_progress)) as bar:
            return self._play(matches, bar.update)

    def _play(self, matches: Sequence[Chunk], progress: Callable[[int], object]) -> list[Tally]:
        totals = [Tally() for _ in matches]
        # By identity, since two rows of a study may have equal chunks.
        match_of: dict[int, int] = {}

        def count(number: int, tally: Tally) -> None:
            totals[number].add(tally)
            if totals[number].games == matches[number].count:
                totals[number].close()
            progress(tally.games)

        def unplayed() -> Iterator[Chunk]:
            for number, match in enumerate(matches):
                for chunk in match.split():
                    if self.folder and (cached := self._cached(chunk)):
                        count(number, cached)
                    else:
                        match_of[id(chunk)] = number
                        if self.workers > 1 and not self.ray_address:
                            chunk.game.compile()
                        yield chunk

        needs_main = any(s.resolved.startswith("__main__:") for m in matches for s in m.seats)
        finished = (
            workers.on_ray(unplayed(), self.ray_address)
            if self.ray_address
            else workers.on_cores(unplayed(), self.workers, needs_main)
        )
        with contextlib.closing(finished):
            for chunk, tally in finished:
                if self.folder:
                    self._keep(chunk, tally)
                count(match_of.pop(id(chunk)), tally)
        # A user's own player may depend on files that we cannot see change.
        for match in matches if self.folder else ():
            for chunk in match.split() if any(seat.is_guest for seat in match.seats) else ():
                with self._only_warning("emptied"):
                    self._path(chunk).unlink(missing_ok=True)
        return totals

    def _path(self, chunk: Chunk) -> Path:
        assert self.folder
        return self.folder / _CACHE / f"{chunk.name}.json"

    def _cached(self, chunk: Chunk) -> Tally | None:
        """A chunk that is missing or damaged is simply played again."""
        path = self._path(chunk)
        try:
            document = parse_json(read_limited(path, _MAX_CHUNK_BYTES), str(path))
            return Tally.read(document, len(chunk.game.teams), chunk.count)
        except (OSError, FormatError):
            return None

    def _keep(self, chunk: Chunk, tally: Tally) -> None:
        with self._only_warning("written"):
            write_whole(self._path(chunk), tally.to_json())

    @contextlib.contextmanager
    def _only_warning(self, verb: str) -> Iterator[None]:
        """The results do not need the cache."""
        try:
            yield
        except OSError as error:
            problem = error.strerror or type(error).__name__
            warnings.warn(
                f"{Path(self.folder or '', _CACHE)} cannot be {verb}: {problem}", stacklevel=1
            )
