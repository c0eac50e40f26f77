"""Plays many games between the same players."""

import warnings
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boardgame_envs.arena.match.competitors import label_of
from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.statistics import wilson_interval
from boardgame_envs.engine.game import Game, State, require_game
from boardgame_envs.engine.replay import Replay
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import require_states
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.seating import Seating, by_seat
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import OptionError, brief, shortened
from boardgame_envs.support.memory import require_memory
from boardgame_envs.support.validation import check_seed, one_of, whole_number

MAX_GAMES = 100_000_000


@dataclass(frozen=True, eq=False, repr=False)
class MatchResult(RichDisplay):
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
    _counts: MatchCounts
    _distinct_starts: int

    @property
    def independent_games(self) -> int:
        """How many draws its games amount to."""
        return _independent(len(self.returns), self.distinct_games, self._distinct_starts)

    @property
    def wins(self) -> list[int]:
        """For each team."""
        return [self._counts.wins(team) for team in range(len(self.game.teams))]

    @property
    def win_rates(self) -> list[float]:
        return [wins / len(self.returns) for wins in self.wins]

    @property
    def forfeits(self) -> list[int]:
        """For each team, the games that it lost by an illegal action."""
        return [self._counts.forfeits[team,] for team in range(len(self.game.teams))]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each team."""
        return list(map(with_ends, self.summary()["teams"]))

    def __repr__(self) -> str:
        teams = self.summary()["teams"]
        won = ", ".join(f"{shortened(team['player'])} {team['win_rate']:.1%}" for team in teams[:4])
        forfeits = f", {sum(self.forfeits):,} forfeited" if any(self.forfeits) else ""
        games = f"{len(self.returns):,} games" if len(self.returns) > 1 else "1 game"
        if len(teams) > 4:
            won += ", …"
        return f"<Match of {self.game.name}, {games}: {won}{forfeits}>"

    def summary(self) -> dict[str, Any]:
        """What `boardgame match --json` prints."""
        return summarise(self.game, self.players, self.resolved, self._counts)


def with_ends(row: dict[str, Any]) -> dict[str, Any]:
    """With `low` and `high` in place of its `interval`."""
    ends = dict(zip(("low", "high"), row["interval"], strict=True))
    return {key: value for key, value in row.items() if key != "interval"} | ends


def summarise(
    game: Game, players: Sequence[str], resolved: Sequence[str], counted: MatchCounts
) -> dict[str, Any]:
    def label(names: Sequence[str], seats: tuple[int, ...]) -> str:
        return "+".join(dict.fromkeys(names[seat] for seat in seats))

    games, wins = counted.games, [counted.wins(team) for team in range(len(game.teams))]
    teams = [
        {
            "side": side,
            "player": label(players, seats),
            "resolved": label(resolved, seats),
            "wins": won,
            "win_rate": won / games,
            "interval": list(wilson_interval(won, games)),
            "forfeits": counted.forfeits[team,],
        }
        for team, (side, seats, won) in enumerate(
            zip(game.rules.team_names, game.teams, wins, strict=True)
        )
    ]
    counts = {"games": games, "distinct_games": counted.distinct_games, "draws": counted.draws}
    return counts | {"forfeits": counted.forfeits.total(), "teams": teams}


def is_mostly_forfeited(summary: dict[str, Any]) -> bool:
    return bool(summary["forfeits"] * 2 >= summary["games"])


def _independent(games: int, distinct: int, starts: int) -> int:
    """If one start led to two games, dice or players vary them, and so each is a new draw."""
    return games if distinct > starts else distinct


def sample_warning(summary: dict[str, Any], distinct_starts: int = 1) -> str | None:
    """Why a match says little. Intervals assume that games are independent."""
    if is_mostly_forfeited(summary):
        who = " and ".join(dict.fromkeys(t["player"] for t in summary["teams"] if t["forfeits"]))
        count = f"{summary['forfeits']} of {summary['games']}"
        return f"{who} forfeited {count} games by illegal actions"
    games = summary["games"]
    if _independent(games, summary["distinct_games"], distinct_starts) * 2 > games:
        return None
    return (
        f"only {summary['distinct_games']} of {summary['games']} games are distinct, so the "
        "intervals are too narrow; choose options or players with more chance in them, or add noise"
    )


@dataclass(frozen=True)
class Match:
    """`match()`, the match command and every chunk of a study are played by this."""

    game: Game
    seating: Seating
    labels: Sequence[str]
    numbers: range
    seed: int
    side_by_side: int
    """A user's player with a generator of its own plays other games if this changes."""
    allows_forfeits: bool = False
    starts: Sequence[State] = ()

    @classmethod
    def between(
        cls,
        game: Game,
        players: Sequence[PlayerLike],
        games: int,
        seed: int | None,
        on_illegal: str = "raise",
        starts: Sequence[State] | None = None,
    ) -> "Match":
        """Check a user's arguments, and load each player with a seed of its own."""
        games, seed = whole_number("games", games, 1, MAX_GAMES), check_seed(seed)
        seed = int(np.random.default_rng().integers(2**31)) if seed is None else seed
        starts = () if starts is None else _read_starts(require_game(game), starts)
        seating = Seating.load(require_game(game), players, seed)
        seats = list(filter(None, seating.seats()))
        labels = list(map(label_of, by_seat(game, players)))
        side_by_side = min(player.side_by_side(game) for player in seats)
        return cls(
            game,
            seating,
            labels,
            range(games),
            seed,
            side_by_side,
            allows_forfeits(on_illegal),
            starts,
        )

    @property
    def resolved(self) -> tuple[str, ...]:
        return tuple(player.name for player in self.seating.seats() if player)

    def play(
        self,
        on_end: Callable[[StateBatch, Array, int], object] | None = None,
        *,
        recorded: int = 0,
        details: bool = False,
    ) -> MatchCounts:
        """As games end, `on_end` is given their batch, their rows and the number of its first game.

        The first `recorded` games of each batch keep their logs. Only the counts outlast them.
        """
        if self.allows_forfeits:
            for player in self.seating.players.values():
                player.allow_forfeits()
        counted = MatchCounts()
        for index in range(0, len(self.numbers), self.side_by_side):
            numbers = self.numbers[index : index + self.side_by_side]
            batch, fingerprints = self._begin(numbers, recorded)
            rows = batch.rows  # Chance alone may have ended a game already.
            while True:
                if on_end and len(ended := rows[batch.is_over(rows)]):
                    on_end(batch, ended, numbers.start)
                if not (moved := self.seating.step(batch, batch.rows)):
                    break
                rows, _ = moved
            counted.count_results(batch, fingerprints ^ batch.fingerprints, self.allows_forfeits)
            if details:
                counted.count_details(batch, numbers[:recorded])
        return counted

    def _begin(self, numbers: range, recorded: int) -> tuple[StateBatch, Array]:
        """With a hash of each game's first position. Its dice depend on the seed and its number."""
        batch = StateBatch([self.game], len(numbers), self.seed, first=numbers.start)
        batch.keep_log(recorded)
        self.seating.start_logs(batch)
        if not self.starts:
            batch.restart(batch.rows)
            return batch, np.zeros(len(numbers), np.int64)
        starts = [self.starts[number % len(self.starts)] for number in numbers]
        batch.place(batch.rows, starts)
        return batch, np.array([zlib.crc32(state.key()) for state in starts])

    def result(
        self, replays: bool = False, progress: Callable[[int], object] | None = None
    ) -> MatchResult:
        """Play it, and keep each game's returns."""
        games, seats = len(self.numbers), len(self.game.agents)
        require_memory(f"the returns of {games:,} games", 8 * games * seats)
        returns, kept = np.empty((games, seats)), dict[int, Replay]()

        def keep(batch: StateBatch, rows: Array, first: int) -> None:
            returns[first + rows] = batch.returns[rows]
            if replays:
                for row in rows.tolist():
                    kept[first + row] = Replay.of(batch.state(row), self.labels)
            if progress:
                progress(len(rows))

        counted = self.play(keep, recorded=games if replays else 0)
        counted.close()
        return MatchResult(
            game=self.game,
            players=tuple(self.labels),
            resolved=self.resolved,
            returns=returns,
            distinct_games=counted.distinct_games,
            replays=[kept[number] for number in sorted(kept)],
            _counts=counted,
            _distinct_starts=len({state.key() for state in self.starts[:games]}) or 1,
        )


def allows_forfeits(on_illegal: str) -> bool:
    return one_of("on_illegal", on_illegal, ("raise", "forfeit")) == "forfeit"


def _read_starts(game: Game, starts: object) -> list[State]:
    try:
        states = require_states([starts] if isinstance(starts, State) else starts)
    except OptionError:
        raise OptionError(
            f"starts must be States, such as game.state_from_dict gives, not {brief(starts)}"
        ) from None
    whole = [state for state in states if isinstance(state, State)]
    if len(whole) < len(states):
        raise OptionError("starts must be whole States, and not views: sample() gives one")
    for index, state in enumerate(whole):
        if state.game != game or state.is_over:
            problem = "is over" if state.game == game else f"is of {state.game!r}, not of {game!r}"
            raise OptionError(f"starts[{index}] {problem}")
    return [state.restarted() for state in whole]


def match(
    game: Game,
    players: Sequence[PlayerLike],
    games: int = 100,
    seed: int | None = 0,
    *,
    replays: bool = False,
    progress: Callable[[int], object] | None = None,
    on_illegal: str = "raise",
    starts: Sequence[State] | None = None,
) -> MatchResult:
    """Play `games` games. `players` has one for each team or for each seat, in seat order.

    `progress` is called with the number of games that have just finished. With
    `on_illegal="forfeit"`, an illegal action loses its game. Game i begins at
    `starts[i % len(starts)]`, if they are given. It warns if most games are forfeited, or repeat
    because nothing varies them.
    """
    result = Match.between(game, players, games, seed, on_illegal, starts).result(replays, progress)
    if warning := sample_warning(result.summary(), result._distinct_starts):
        warnings.warn(warning, stacklevel=2)
    return result
