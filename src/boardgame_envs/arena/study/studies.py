"""Plays many matches, keeping each finished chunk until the study is complete."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from boardgame_envs.arena.match.competitors import Competitor
from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.match.matches import MAX_GAMES, allows_forfeits
from boardgame_envs.arena.study import workers
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.arena.study.kept_chunks import KeptChunks
from boardgame_envs.engine.game import Game
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import StrPath, as_path
from boardgame_envs.support.progress import counting_bar
from boardgame_envs.support.validation import flag, real_number, whole_number

MAX_WORKERS = 1024


class StudySettings(NamedTuple):
    """What all the matches of a study share."""

    games: int
    seed: int
    noise: float = 0.0
    allows_forfeits: bool = False

    @classmethod
    def read(cls, games: Any, seed: Any, noise: Any, on_illegal: Any) -> "StudySettings":
        games, seed = (
            whole_number("games", games, 1, MAX_GAMES),
            whole_number("seed", seed, 0, None),
        )
        return cls(games, seed, real_number("noise", noise, 0, 1), allows_forfeits(on_illegal))

    def match(self, game: Game, seats: Sequence[Competitor], first: int, count: int) -> Chunk:
        noisy = tuple(replace(seat, noise=self.noise) for seat in seats)
        return Chunk(game, noisy, self.seed, first, count, self.allows_forfeits)


@dataclass(frozen=True)
class Study:
    """No digest sees every edit, so only the user can say that earlier games still count."""

    folder: Path | None
    workers: int = 1
    ray_address: str | None = None
    resumes: bool = False

    @classmethod
    def read(cls, out: StrPath | None, workers: int, ray: str | None, resume: bool) -> "Study":
        folder, resume = None if out is None else as_path(out), flag("resume", resume)
        if folder and folder.exists() and not folder.is_dir():
            raise OptionError(f"--out needs a folder, and {folder} is a file")
        if resume and not folder:
            raise OptionError("resume needs out, the folder of the study that was interrupted")
        return cls(folder, whole_number("workers", workers, 1, MAX_WORKERS), ray, resume)

    @contextlib.contextmanager
    def begun(
        self, players: Iterable[Competitor], shows_progress: Any, games: int | None = None
    ) -> Iterator["Rounds"]:
        """`games` are those that are sure to be played, if that is most of them.

        Chunks are kept until the block has saved the results.
        """
        shows_progress = flag("progress", shows_progress)
        kept = KeptChunks(self.folder) if self.folder else None
        if kept and not self.resumes and kept.clear():
            _say("Starting afresh: without --resume, an earlier study's games are not reused.")
        needs_main = any(player.resolved.startswith("__main__:") for player in players)
        where = self.ray_address
        try:
            with (
                workers.on_ray(where)
                if where
                else workers.on_cores(self.workers, needs_main) as play,
                counting_bar(games, "games", shows_progress) as bar,
            ):
                yield Rounds(self, kept, play, bar)
        except KeyboardInterrupt as interrupt:
            if kept and kept.has_games:
                interrupt.add_note("to carry on, run it again with --resume")
            raise
        if kept:
            kept.clear()
            kept.remove_folder()


class Rounds:
    """Plays a study's matches, some at a time, so that results may decide what is played next."""

    def __init__(
        self, study: Study, kept: KeptChunks | None, play: workers.Workers, bar: Any
    ) -> None:
        self._study, self._kept, self._play, self._bar = study, kept, play, bar
        self._is_catching_up = study.resumes
        self.games = 0
        """In all its rounds."""

    def play(self, matches: Sequence[Chunk]) -> list[MatchCounts]:
        """The counts of each match."""
        study, kept, totals = self._study, self._kept, [MatchCounts() for _ in matches]
        # By identity, since two rows of a study may have equal chunks.
        match_of: dict[int, int] = {}
        reused: set[tuple[int, int]] = set()

        def chunks() -> Iterator[tuple[int, Chunk]]:
            return ((n, chunk) for n, match in enumerate(matches) for chunk in match.split())

        def count(number: int, counted: MatchCounts) -> None:
            totals[number].add(counted)
            if totals[number].games == matches[number].count:
                totals[number].close()
            self._bar.update(counted.games)

        def unplayed() -> Iterator[Chunk]:
            for number, chunk in chunks():
                if (number, chunk.first) not in reused:
                    match_of[id(chunk)] = number
                    if study.workers > 1 and not study.ray_address:
                        chunk.game.compile()
                    yield chunk

        earlier, self.games = self.games, self.games + sum(match.count for match in matches)
        self._bar.total = self._bar.total and self.games
        if kept and study.resumes:
            for number, chunk in chunks():
                if counted := kept.read(chunk):
                    reused.add((number, chunk.first))
                    count(number, counted)
            done = earlier + sum(total.games for total in totals)
            if self._is_catching_up and (done < self.games or self._bar.total):
                _say(f"Resuming: reused {done} games of {self.games}.")
                self._is_catching_up = False
        for chunk, counted in self._play(unplayed()):
            if kept:
                kept.write(chunk, counted)
            count(match_of.pop(id(chunk)), counted)
        return totals


def _say(line: str) -> None:
    print(line, file=sys.stderr)
