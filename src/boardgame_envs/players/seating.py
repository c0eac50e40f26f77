"""Says who sits where in some games, and has each player move in bulk."""

import contextlib
from collections.abc import Container, Sequence
from typing import TypeVar

import numpy as np

from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.errors import PlayerError
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import PlayerLike, load_player

CALLER = -1
"""In place of a player's number: the caller makes this seat's decisions."""

Item = TypeVar("Item")


def by_seat(game: Game, players: Sequence[Item]) -> list[Item]:
    """One player for each seat, from one for each team or for each seat."""
    if isinstance(players, str) or not isinstance(players, Sequence):
        raise PlayerError("players must be a list, with one for each team or for each seat")
    if len(players) == len(game.agents):
        return list(players)
    if len(players) == len(game.teams):
        return [players[game.team_of(seat)] for seat in range(len(game.agents))]
    count = f"{len(game.teams)} players" if len(game.teams) > 1 else "1 player"
    wanted = f"{count} ({', '.join(game.rules.team_names)})"
    if len(game.teams) != len(game.agents):
        wanted += f" or {len(game.agents)} ({', '.join(game.agents)})"
    elif option := game.listing.declared.seats_option:
        wanted += f" with {option}={len(game.agents)}"
    raise PlayerError(f"{game.name} needs {wanted}, not {len(players)}")


class Seating:
    """Who sits in each seat of `count` games. A seat given as None is the caller's.

    To change places, write what `add` returns, or `CALLER`, into `numbers`. A seating of one game
    serves any number of games alike.
    """

    def __init__(self, seats: Sequence[BulkPlayer | None], count: int = 1) -> None:
        self.players: dict[int, BulkPlayer] = {}
        """By number, in the order in which they are asked to move."""
        self.numbers = np.tile([self.add(player) for player in seats], (count, 1))
        """For each game and seat, a player's number or `CALLER`."""

    @classmethod
    def load(
        cls, game: Game, players: Sequence[PlayerLike], seed: int | None, caller: str | None = None
    ) -> "Seating":
        """A player for each team or for each seat, each with a seed of its own.

        One whose name is `caller`, in any case, leaves its seats to the caller.
        """
        by_seat(game, players)  # Before loading any, which may take long.
        loaded: list[BulkPlayer | None] = []
        for index, player in enumerate(players):
            if isinstance(player, str) and player.lower() == caller:
                loaded.append(None)
                continue
            with unwarned() if player in players[:index] else contextlib.nullcontext():
                loaded.append(load_player(player, game, None if seed is None else seed + index))
        return cls(by_seat(game, loaded))

    def add(self, player: BulkPlayer | None) -> int:
        """The player's number, which is a new one unless it is already here."""
        if player is None:
            return CALLER
        known = (number for number, other in self.players.items() if other is player)
        number = next(known, max(self.players, default=-1) + 1)
        self.players[number] = player
        return number

    def drop_unseated(self, keep: Container[int] = ()) -> None:
        """Forget the players that have no seat, so that a long run does not pile them up."""
        self.players = {n: p for n, p in self.players.items() if n in keep or n in self.numbers}

    def seats(self, row: int = 0) -> list[BulkPlayer | None]:
        """The player in each seat of one game, with None for the caller."""
        return [self.players.get(number) for number in self.numbers[row].tolist()]

    def movers(self, tables: Tables, rows: Array) -> Array:
        """The number of whoever is to act in each of `rows`, none of which may be over."""
        seats = tables.to_act[rows]
        movers: Array = (
            self.numbers[rows, seats] if len(self.numbers) > 1 else self.numbers[0].take(seats)
        )
        return movers

    def choose(self, tables: Tables, rows: Array) -> Array:
        """An action for each of `rows`, with `CALLER` where the decision is the caller's."""
        movers, actions = self.movers(tables, rows), np.full(len(rows), CALLER, np.int64)
        for number, player in self.players.items():
            theirs = np.flatnonzero(movers == number)
            if len(theirs):
                actions[theirs] = player.choose(tables, rows[theirs])
        return actions
