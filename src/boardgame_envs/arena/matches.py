"""Plays many games between the same players."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boardgame_envs.arena.statistics import wilson_interval
from boardgame_envs.core.compiled.dice import make_dice
from boardgame_envs.core.compiled.layout import Array
from boardgame_envs.core.episode import Episode
from boardgame_envs.core.game import Game, check_game
from boardgame_envs.core.options import check_seed, whole_number
from boardgame_envs.core.replay import Replay
from boardgame_envs.core.tables import Tables
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import PlayerLike, load_player
from boardgame_envs.players.searching import SearchPlayer
from boardgame_envs.players.seating import by_seat, choose_actions

MAX_GAMES = 100_000_000


@dataclass(frozen=True, eq=False)
class MatchResult:
    game: Game
    players: tuple[str, ...]
    """For each seat, as given."""
    resolved: tuple[str, ...]
    """For each seat, with its frozen name: `greedy-v0`."""
    returns: Array
    """Of shape (games, seats)."""
    distinct_games: int
    replays: list[Replay]
    """One for each game, if they were asked for."""

    @property
    def wins(self) -> list[int]:
        """For each team."""
        return [int(np.sum(self.returns[:, seats[0]] > 0)) for seats in self.game.teams]

    @property
    def win_rates(self) -> list[float]:
        return [wins / len(self.returns) for wins in self.wins]

    def summary(self) -> dict[str, Any]:
        """What `boardgame match --json` prints."""
        names = (self.players, self.resolved)
        return summarise(self.game, *names, self.wins, len(self.returns), self.distinct_games)


def summarise(
    game: Game,
    players: Sequence[str],
    resolved: Sequence[str],
    wins: Sequence[int],
    games: int,
    distinct_games: int,
) -> dict[str, Any]:
    def label(names: Sequence[str], seats: tuple[int, ...]) -> str:
        return "+".join(dict.fromkeys(names[seat] for seat in seats))

    teams = [
        {
            "side": side,
            "player": label(players, seats),
            "resolved": label(resolved, seats),
            "wins": won,
            "win_rate": won / games,
            "interval": list(wilson_interval(won, games)),
        }
        for side, seats, won in zip(game.rulebook.team_names, game.teams, wins, strict=True)
    ]
    draws = games - sum(wins)
    return {"games": games, "distinct_games": distinct_games, "draws": draws, "teams": teams}


def repetition_warning(summary: dict[str, Any]) -> str | None:
    """Intervals assume that games are independent, which repeats of one game are not."""
    if summary["distinct_games"] * 2 > summary["games"]:
        return None
    return (
        f"only {summary['distinct_games']} of {summary['games']} games are distinct, so the "
        "intervals are too narrow; add chance, such as --set random_trash=true"
    )


@dataclass(frozen=True)
class Sitting:
    """Some games of a match, all finished."""

    tables: Tables
    first: int
    seed: int
    steps: list[tuple[Array, Array]]
    """The rows and actions of every step, if they were kept."""

    @property
    def returns(self) -> Array:
        return self.tables.states["returns"][:, : len(self.tables.games[0].agents)].astype(float)

    def episodes(self) -> Iterator[Episode]:
        """Each game again, move by move: the same actions with the same dice."""
        rows, actions = (np.concatenate(column) for column in zip(*self.steps, strict=True))
        by_game = np.split(actions[np.argsort(rows, kind="stable")], np.cumsum(np.bincount(rows)))
        dice = make_dice(self.seed, len(self.tables.rows), first=self.first)
        for row in self.tables.rows:
            episode = Episode(self.tables.games[0].new_state(), dice[row])
            for action in by_game[row].tolist():
                episode.play(action)
            yield episode


def play_sitting(
    game: Game, seats: Sequence[BulkPlayer], first: int, count: int, seed: int, keep_steps: bool
) -> Sitting:
    """Play games `first` onwards. Each depends only on the seed and its own number."""
    tables = Tables([game], count, seed, first=first)
    owners = np.array([seats.index(player) for player in seats])
    roster = {int(number): seats[number] for number in owners}
    rows, steps = tables.rows, []
    tables.restart(rows)
    while len(rows):
        actions = choose_actions(tables, rows, owners[tables.to_act[rows]], roster)
        tables.step(rows, actions)
        if keep_steps:
            steps.append((rows, actions))
        rows = rows[~tables.over(rows)]
    return Sitting(tables, first, seed, steps)


def sitting_size(seats: Sequence[BulkPlayer]) -> int:
    """How many games to play at once. A search gains nothing from more, and shows no progress."""
    return 4 if any(isinstance(player, SearchPlayer) for player in seats) else 2048


def load_seats(game: Game, players: Sequence[PlayerLike], seed: int) -> list[BulkPlayer]:
    """A player for each seat. Those that are given by name get seeds of their own."""
    by_seat(check_game(game), players)
    loaded = [load_player(player, game, seed + index) for index, player in enumerate(players)]
    return by_seat(game, loaded)


def labels(game: Game, players: Sequence[PlayerLike], seats: Sequence[BulkPlayer]) -> list[str]:
    return [
        os.fspath(given) if isinstance(given, str | os.PathLike) else player.name
        for given, player in zip(by_seat(game, players), seats, strict=True)
    ]


def match(
    game: Game,
    players: Sequence[PlayerLike],
    games: int = 100,
    seed: int | None = 0,
    *,
    replays: bool = False,
    progress: Callable[[int], object] | None = None,
) -> MatchResult:
    """Play `games` games. `players` has one for each team or for each seat, in seat order.

    `progress` is called with the number of games that have just finished.
    """
    games, seed = whole_number("games", games, 1, MAX_GAMES), check_seed(seed)
    seed = int(np.random.default_rng().integers(2**31)) if seed is None else seed
    seats = load_seats(game, players, seed)
    names, size = labels(game, players, seats), sitting_size(seats)
    returns, fingerprints, recorded = [], [], []
    for first in range(0, games, size):
        played = play_sitting(game, seats, first, min(size, games - first), seed, replays)
        returns.append(played.returns)
        fingerprints.append(played.tables.tables["fingerprint"].copy())
        if replays:
            recorded += [episode.replay(names) for episode in played.episodes()]
        if progress:
            progress(len(played.tables.rows))
    return MatchResult(
        game=game,
        players=tuple(names),
        resolved=tuple(player.name for player in seats),
        returns=np.concatenate(returns),
        distinct_games=len(np.unique(np.concatenate(fingerprints))),
        replays=recorded,
    )
