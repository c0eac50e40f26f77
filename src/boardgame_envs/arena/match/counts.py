"""What is counted of a match's games. Its size does not grow with their number."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.arena.match.distinct import DistinctGames
from boardgame_envs.arena.match.move_statistics import Counts, MoveStatistics
from boardgame_envs.authoring.teams import DREW, LOST, WON
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.replay import MAX_MOVES, Replay
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.untrusted import JsonValue

EXAMPLES = ("typical", "short", "long")


class Example(NamedTuple):
    rank: tuple[int, int]
    """Of two for one match, the lower is the better example."""
    moves: tuple[int, ...]
    is_forfeited: bool

    def replay(self, game: Game, players: Sequence[str]) -> Replay:
        played = Replay(game, self.moves, (), tuple(players), forfeited=self.is_forfeited)
        return replace(played, returns=tuple(played.last_state().returns))


@dataclass
class MatchCounts:
    results: Counts = field(default_factory=Counter)
    """Games, by each team's outcome."""
    rounds: Counts = field(default_factory=Counter)
    endings: Counts = field(default_factory=Counter)
    starters: Counts = field(default_factory=Counter)
    """The games that had a winner, by the team that started and whether it won."""
    forfeits: Counts = field(default_factory=Counter)
    """By the team that forfeited."""
    sample: MoveStatistics = field(default_factory=MoveStatistics)
    examples: dict[str, Example] = field(default_factory=dict)
    _distinct: DistinctGames = field(default_factory=DistinctGames)
    _closed_count: int = 0

    @property
    def games(self) -> int:
        return self.results.total()

    @property
    def distinct_games(self) -> int:
        return self._closed_count or min(self.games, self._distinct.count())

    def wins(self, team: int) -> int:
        return sum(count for outcome, count in self.results.items() if outcome[team] == WON)

    @property
    def draws(self) -> int:
        """Games with no winner, apart from those that a lone team lost."""
        return sum(count for outcome, count in self.results.items() if max(outcome) == DREW)

    @property
    def mean_rounds(self) -> float:
        return sum(rounds * count for (rounds,), count in self.rounds.items()) / self.games

    def count_results(self, batch: StateBatch, fingerprints: Array, may_forfeit: bool) -> None:
        game = batch.games[0]
        self.results.update(map(tuple, game.teams.results(batch.returns).tolist()))
        self._distinct.add(fingerprints)
        if may_forfeit:
            positions = map(batch.position, batch.rows.tolist())
            self.forfeits.update((game.teams.of(p.offender),) for p in positions if p.forfeited)

    def count_details(self, batch: StateBatch, logged: range) -> None:
        """How the games went. The sample and the examples are of the first, with these numbers."""
        game, rules = batch.games[0], batch.games[0].rules
        for row, outcome in enumerate(game.teams.results(batch.returns).tolist()):
            position = batch.position(row)
            self.rounds[int(rules.round_of(position)),] += 1
            self.endings["a side forfeited" if position.forfeited else rules.ending(position),] += 1
            if WON in outcome:
                team = game.teams.of(rules.starter_of(position))
                self.starters[team, outcome[team] == WON] += 1
        if not logged:
            return
        self.sample.follow_all(game, map(batch.state, range(len(logged))))
        lengths = [int(rules.round_of(batch.position(row))) for row in range(len(logged))]
        ordered = np.argsort(lengths, kind="stable").tolist()
        for kind, at, sign in zip(EXAMPLES, (len(ordered) // 2, 0, -1), (0, 1, -1), strict=True):
            row = ordered[at]
            rank, replay = (sign * lengths[row], logged[row]), Replay.of(batch.state(row))
            self._offer(kind, Example(rank, replay.moves, replay.forfeited))

    def _offer(self, kind: str, example: Example) -> None:
        self.examples[kind] = min(example, self.examples.get(kind, example))

    def add(self, chunk: "MatchCounts") -> None:
        for name, counts in chunk._counters().items():
            self._counters()[name].update(counts)
        for kind, example in chunk.examples.items():
            self._offer(kind, example)
        self._distinct.add(chunk._distinct.sample())
        self._closed_count += chunk._closed_count

    def close(self) -> None:
        """No more games will come, so let go of their fingerprints."""
        self._closed_count, self._distinct = self.distinct_games, DistinctGames()

    def _counters(self) -> dict[str, Counts]:
        fields = vars(self) | vars(self.sample)
        return {name: value for name, value in fields.items() if isinstance(value, Counter)}

    def to_json(self) -> str:
        rows = {name: [[*key, n] for key, n in c.items()] for name, c in self._counters().items()}
        return json.dumps(
            rows | {"examples": self.examples, "fingerprints": self._distinct.sample().tolist()}
        )

    @staticmethod
    def is_json(content: bytes) -> bool:
        """Whether a file holds what `to_json` gives."""
        return content.startswith(b'{"results": [[') and b'}, "fingerprints": [' in content

    @classmethod
    def read(cls, document: JsonValue, teams: int, games: int) -> "MatchCounts":
        readers: Mapping[str, Sequence[Callable[[JsonValue], Any]]] = {
            "results": [_outcome] * teams,
            "rounds": [_count],
            "endings": [JsonValue.text],
            "starters": [_count, JsonValue.boolean],
            "forfeits": [_count],
            "heat": [JsonValue.text, _count, _count],
            "sides": [_count, _outcome],
            "uses": [_count, _outcome, JsonValue.text],
            "margins": [_signed],
            "comebacks": [JsonValue.boolean],
            **dict.fromkeys(("scores", "scored"), (_count, _outcome, _count)),
        }
        counted = cls()
        for name, counts in counted._counters().items():
            for row in document[name].items(0, 10**6):
                *key, count = row.items(len(readers[name]) + 1)
                parts = (read(item) for read, item in zip(readers[name], key, strict=True))
                counts[tuple(parts)] = (
                    _signed(count) if name == "scores" else count.integer(1, 2**62)
                )
        for name in ("results", "rounds", "endings"):
            document[name].require(getattr(counted, name).total() == games, "is incomplete")
        kinds = EXAMPLES if counted.sample.sides else ()
        for kind in kinds:
            rank, moves, is_forfeited = document["examples"][kind].items(3)
            first, second = map(_signed, rank.items(2))
            counted.examples[kind] = Example(
                (first, second),
                tuple(map(_count, moves.items(0, MAX_MOVES))),
                is_forfeited.boolean(),
            )
        fingerprints = document["fingerprints"].items(1, games)
        counted._distinct.add(np.array([_count(item) for item in fingerprints]))
        return counted


def _count(item: JsonValue) -> int:
    return item.integer(0, 2**62)


def _signed(item: JsonValue) -> int:
    return item.integer(-(2**200), 2**200)


def _outcome(item: JsonValue) -> int:
    return item.integer(LOST, WON)
