"""Who sits where in some games, and the one loop in which they play."""

import contextlib
from collections.abc import Container, Sequence
from typing import TypeVar

import numpy as np

from boardgame_envs.engine.compiled.bulk import CALLER
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import PlayerLike, load_player
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import PlayerError

Item = TypeVar("Item")


def by_seat(game: Game, players: Sequence[Item]) -> list[Item]:
    """One player for each seat, from one for each team or for each seat."""
    if isinstance(players, str) or not isinstance(players, Sequence):
        raise PlayerError("players must be a list, with one for each team or for each seat")
    if len(players) == len(game.agents):
        return list(players)
    if len(players) == len(game.teams):
        return [players[game.teams.of(seat)] for seat in range(len(game.agents))]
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

    def start_logs(self, batch: StateBatch) -> None:
        """Before the games begin, so that a player who reads them misses nothing."""
        if any(player.reads_history for player in self.players.values()):
            batch.keep_log()

    def play(self, batch: StateBatch, rows: Array, *, uses_own_dice: bool = False) -> None:
        """Let the players move in `rows` until each game is over, or it is the caller's turn."""
        while self.step(batch, rows, uses_own_dice=uses_own_dice):
            pass

    def step(
        self, batch: StateBatch, rows: Array, *, uses_own_dice: bool = False
    ) -> tuple[Array, Array] | None:
        """One move in each game where a player is to act. Gives those rows and their actions.

        Players draw from the batch's dice, or from their own.
        """
        movers = batch.movers(self.numbers, rows)
        [due] = (movers >= 0).nonzero()
        if not len(due):
            return None
        moving, movers, actions = rows[due], movers[due], np.empty(len(due), np.int64)
        for number, player in self.players.items():
            [theirs] = (movers == number).nonzero()
            if len(theirs):
                dice = player.own_dice(len(batch.rows)) if uses_own_dice else batch.player_dice
                actions[theirs] = player.choose(batch, moving[theirs], dice)
        batch.step(moving, actions)
        return moving, actions
