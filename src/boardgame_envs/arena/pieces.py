"""A study's unit of work: some games of one match, and what is counted of them."""

import hashlib
import itertools
import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from boardgame_envs import __version__
from boardgame_envs.arena.entrants import Entrant
from boardgame_envs.arena.matches import Sitting, play_sitting, summarise
from boardgame_envs.core.errors import BoardgameError
from boardgame_envs.core.game import Game
from boardgame_envs.core.untrusted import Field

_MAPPED_GAMES = 256
"""Heat maps replay games move by move, which is slow, so they take only a piece's first ones."""


@dataclass
class Tally:
    """Each field counts games, or actions, by a tuple."""

    results: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    """By each team's return."""
    rounds: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    endings: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    first_player_won: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    """Among the games that had a winner."""
    heat: Counter[tuple[Any, ...]] = field(default_factory=Counter)
    """Actions, by activity, row and column."""
    fingerprints: Counter[tuple[Any, ...]] = field(default_factory=Counter)

    @classmethod
    def sum(cls, tallies: Iterable["Tally"]) -> "Tally":
        total = cls()
        for tally in tallies:
            for name, counts in vars(tally).items():
                getattr(total, name).update(counts)
        return total

    def to_json(self) -> str:
        return json.dumps(
            {name: [[*key, n] for key, n in c.items()] for name, c in vars(self).items()}
        )

    @classmethod
    def read(cls, document: Field, piece: "Piece") -> "Tally":
        outcome = [lambda item: item.integer(-1, 1)] * len(piece.game.teams)
        readers: Mapping[str, Sequence[Callable[[Field], Any]]] = {
            "results": outcome,
            "rounds": [_count],
            "endings": [Field.text],
            "first_player_won": [Field.boolean],
            "heat": [Field.text, _count, _count],
            "fingerprints": [_count],
        }
        tally = cls()
        for name in (counted.name for counted in fields(cls)):
            for row in document[name].items(0, 10**6):
                *key, count = row.items(len(readers[name]) + 1)
                parts = (read(item) for read, item in zip(readers[name], key, strict=True))
                getattr(tally, name)[tuple(parts)] = count.integer(1, 2**62)
        for name in ("results", "rounds", "endings", "fingerprints"):
            document[name].require(getattr(tally, name).total() == piece.count, "is incomplete")
        return tally


def _count(item: Field) -> int:
    return item.integer(0, 2**62)


@dataclass(frozen=True)
class Piece:
    """Games `first` onwards of a match. Its result depends on these fields and nothing else."""

    game: Game
    seats: tuple[Entrant, ...]
    seed: int
    first: int
    count: int
    wants_heat: bool = False
    version: str = __version__

    def split(self) -> Iterator["Piece"]:
        """Into pieces whose sizes depend on the players alone, and never on the workers."""
        size, stop = min(seat.games_per_piece for seat in self.seats), self.first + self.count
        for first in range(self.first, stop, size):
            count = min(size, stop - first)
            yield Piece(self.game, self.seats, self.seed, first, count, self.wants_heat)

    @property
    def name(self) -> str:
        about = vars(self) | {"game": self.game.stamp(), "seats": [s.identity for s in self.seats]}
        return hashlib.sha256(json.dumps(about).encode()).hexdigest()[:32]

    def play(self) -> Tally:
        if self.version != __version__:
            raise BoardgameError(f"a worker has boardgame-envs {__version__}, not {self.version}")
        seeds = np.random.SeedSequence([self.seed, self.first]).generate_state(len(self.seats))
        seats = [
            entrant.load(self.game, int(seed) >> 1)
            for entrant, seed in zip(self.seats, seeds, strict=True)
        ]
        return _count_games(
            play_sitting(self.game, seats, self.first, self.count, self.seed, self.wants_heat)
        )

    def summary(self, tally: Tally) -> dict[str, Any]:
        """What `boardgame match --json` would print."""
        wins = [
            sum(count for returns, count in tally.results.items() if returns[team] > 0)
            for team in range(len(self.game.teams))
        ]
        names = [seat.label for seat in self.seats], [seat.resolved for seat in self.seats]
        return summarise(self.game, *names, wins, self.count, len(tally.fingerprints))


def _count_games(sitting: Sitting) -> Tally:
    tables, tally = sitting.tables, Tally()
    game, states = tables.games[0], tables.states
    captains = [seats[0] for seats in game.teams]
    returns = states["returns"]
    tally.results.update(map(tuple, returns[:, captains].tolist()))
    tally.rounds.update(zip(states["round_number"].tolist()))
    tally.endings.update(zip(map(game.rulebook.ending, states)))
    first_won = returns[tables.rows, states["starter"]] > 0
    tally.first_player_won.update(zip(first_won[returns.max(axis=1) > 0].tolist()))
    tally.fingerprints.update(zip(tables.tables["fingerprint"].tolist()))
    if sitting.steps:
        for episode in itertools.islice(sitting.episodes(), _MAPPED_GAMES):
            tally.heat.update(_places_played(game, episode.moves))
    return tally


def _places_played(game: Game, moves: Sequence[int]) -> Iterator[tuple[str, int, int]]:
    state = game.new_state()
    record = state.record
    for move in moves:
        if state.current_player >= 0 and (place := game.rulebook.place_of(record, move)):
            yield game.rulebook.activity_of(record, move), *place
        state.apply(move)
