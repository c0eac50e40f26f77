"""Measures a run's agent against baselines, a small search and its own earlier selves.

It has dice of its own, and by default a tenth of the time.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from boardgame_envs.arena.match.competitors import Players, labelled
from boardgame_envs.arena.rating.bradley_terry import rate_newcomer
from boardgame_envs.arena.rating.duels import ALONE, Duel, play_duels
from boardgame_envs.engine.game import Game
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.loading import PlayerLike, load_player
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import PlayerError, shortened
from boardgame_training.run.allowance import Allowance
from boardgame_training.run.checkpoint import MOST_SELVES, EarlierSelf
from boardgame_training.run.columns import MEAN_RETURN, RATING, VERSUS, WIN_RATE, Row, opponent_in
from boardgame_training.settings import TrainingSettings

SEARCH = "mcts:50"
_FIRST_SHARE, _SHARE_ON_THE_WAY, _WHOLE_SHARE = 0.01, 0.07, 0.1
"""Of the time: for the first evaluation, for those on the way, and for all."""
_FIRST_SECONDS, _LAST_SECONDS = 0.25, 0.75
"""At least, so that a run of a few seconds is measured too."""
_PATIENCE, _LAST_PATIENCE = 0.4, 2.0
"""Seconds to wait for the first games: as a rule, and at the end against the baselines."""
_FEWEST_GAMES = 8
"""An evaluation on the way is put off until there is time for these."""
_OUTGROWN = 400
"""An earlier self that is so far behind says little more."""
_LONGEST_NAME = 200


@dataclass
class _Part:
    """Games that have a share of the time, and a column that counts them."""

    counted_in: str
    share: float
    allowance: Allowance = field(default_factory=Allowance)


def read_opponents(given: Players | PlayerLike | None) -> dict[str, PlayerLike]:
    """The players of `eval_against`, by the names that their columns will have."""
    if given is None:
        return {}
    players = given if isinstance(given, Mapping | list | tuple) else [given]
    named: dict[str, PlayerLike] = {}
    for label, player in labelled(players):  # type: ignore[arg-type]
        name = shortened(label, _LONGEST_NAME) or "model"
        if name in named:
            raise PlayerError(f"eval_against has two players that are named {name}")
        if name in ("random", "greedy", SEARCH) and player != name:
            raise PlayerError(f"eval_against cannot name another player {name}")
        named[name] = player
    return named


class Evaluation:
    def __init__(
        self,
        game: Game,
        settings: TrainingSettings,
        as_player: Callable[[Weights], BulkPlayer],
        opponents: Mapping[str, PlayerLike],
        selves: Sequence[EarlierSelf],
        has_set_games: bool,
    ) -> None:
        """With `has_set_games`, the baselines and `opponents` are played however long it takes."""
        self.game, self.selves = game, list(selves)
        self._as_player = lru_cache(2 * MOST_SELVES)(as_player)
        self.has_set_games, self._has_opponents = has_set_games, bool(opponents)
        self.is_solo = len(game.teams) == 1
        """A lone team has nobody to meet, so its return says more than its win rate does."""
        names = ("random", "greedy") if game.has_greedy else ("random",)
        self.baselines: tuple[str, ...] = () if self.is_solo else names
        self._baselines = {name: load_player(f"{name}-v0", game) for name in self.baselines}
        self._opponents = {
            name: load_player(player, game, 0)
            for name, player in opponents.items()
            if name not in self.baselines
        }
        has_search = not (self.is_solo or SEARCH in opponents)
        self._search = {SEARCH: load_player(SEARCH, game)} if has_search else {}
        sides = game.rules.team_names
        self._teams = [team for team, side in enumerate(sides) if settings.side in ("", side)]
        self._is_rated = len(self._teams) == len(sides)
        """An earlier self that has learned one side cannot play the other."""
        self._against_all = _Part("games/evaluated", 0.35)
        self._against_selves = _Part("games/rated", 0.45)
        self._against_search = _Part("games/against_search", 0.2)
        self._parts, self._spent_at_first = [self._against_all], 0.0
        if self._is_rated:
            self._parts.append(self._against_selves)
        if has_search:
            self._parts.append(self._against_search)
        game.compile()  # Or that would be taken for the pace of its games.

    @property
    def opponents(self) -> set[str]:
        return {*self._baselines, *self._opponents, *self._search}

    def games_behind(self, row: Row) -> dict[str, int]:
        """For each win rate of a row, by its name after `WIN_RATE`."""
        counts = {}
        for key in filter(lambda key: key.startswith(WIN_RATE), row):
            part = self._against_search if opponent_in(key) in self._search else self._against_all
            counts[key.removeprefix(WIN_RATE)] = int(row.get(part.counted_in, 0))
        return counts

    def first(self, weights: Weights, games: int, budget: float) -> dict[str, float]:
        """`budget` is in seconds, and 0 if it is not known."""
        seconds = max(_FIRST_SECONDS, _FIRST_SHARE * budget)

        def time_for(part: _Part) -> tuple[float, float]:
            return self._due_to(part, seconds), _PATIENCE if part is self._against_all else 0

        row = self._measure(weights, games, time_for)
        # This must not put off the next: a curve is steepest at first, and untrained agents stall.
        for part in self._parts:
            self._spent_at_first += self._spent_by(part)
            part.allowance = Allowance()
        return row

    def has_time(self, games: int, elapsed: float) -> bool:
        """For an evaluation on the way, `elapsed` seconds into the run."""
        seconds = self._due_to(self._against_all, _SHARE_ON_THE_WAY * elapsed)
        affordable = self._against_all.allowance.affords(min(games, _FEWEST_GAMES), seconds)
        return self.has_set_games or affordable

    def on_the_way(self, weights: Weights, games: int, elapsed: float) -> Row | None:
        """None if the games against the baselines did not end in time."""

        def time_for(part: _Part) -> tuple[float, float]:
            seconds = self._due_to(part, _SHARE_ON_THE_WAY * elapsed)
            if not part.allowance.affords(min(games, _FEWEST_GAMES), seconds):
                return 0, 0
            return seconds, max(1.5 * seconds, _PATIENCE)  # An overrun is taken from the next.

        row = self._measure(weights, games, time_for)
        return row if self._against_all.counted_in in row else None

    def last(self, weights: Weights, games: int, elapsed: float) -> dict[str, float]:
        def spent() -> float:
            return self._spent_at_first + sum(map(self._spent_by, self._parts))

        def time_for(part: _Part) -> tuple[float, float]:
            """What one leaves goes to those after it."""
            shares = sum(each.share for each in self._parts[self._parts.index(part) :])
            seconds = (total - spent()) * part.share / shares
            if part is not self._against_all:
                return seconds, _PATIENCE if seconds > 0 else 0
            # Whoever the user has named must be met, however slow they are.
            return seconds, math.inf if self._has_opponents else _LAST_PATIENCE

        total = max(_WHOLE_SHARE * elapsed, spent() + _LAST_SECONDS)
        return self._measure(weights, games, time_for)

    def _spent_by(self, part: _Part) -> float:
        """Games that the user has set are not counted."""
        return 0.0 if part is self._against_all and self.has_set_games else part.allowance.spent

    def _due_to(self, part: _Part, seconds: float) -> float:
        return seconds * part.share / sum(each.share for each in self._parts) - part.allowance.spent

    def _measure(
        self,
        weights: Weights,
        games: int,
        time_for: Callable[[_Part], tuple[float, float]],
    ) -> dict[str, float]:
        """`time_for` gives a part's seconds, and how long its first games may take."""
        player, row = self._as_player(weights), dict[str, float]()

        def run(part: _Part, play: Callable[[range, float], list[Duel]]) -> list[Duel]:
            seconds, patience = time_for(part)
            if part is self._against_all and self.has_set_games:
                seconds = math.inf
            if duels := part.allowance.play(play, games, seconds, patience):
                row[part.counted_in] = len(duels[0].returns)
            return duels

        duels = run(self._against_all, partial(self._meet_all, player))
        row |= self._columns(duels, [*self.baselines, *self._opponents])
        if not duels and self.selves:  # The others' games would be no shorter.
            return row
        if self._is_rated and not self.selves:
            row[RATING] = 0.0
        elif self._is_rated:
            selves = [self._as_player(earlier.weights) for earlier in self.selves]
            # Other openings each time, or their luck would add up along the chain.
            meet = partial(self._duels, player, selves, seed=weights.steps % 2**31)
            if duels := run(self._against_selves, meet):
                meetings = [duel.meeting(len(selves), duel.rival) for duel in duels]
                known = [earlier.rating for earlier in self.selves]
                row[RATING] = round(rate_newcomer(meetings, known), 1)
        if self._search:
            duels = run(self._against_search, partial(self._duels, player, [self._search[SEARCH]]))
            row |= self._columns(duels, [SEARCH])
        return row

    def _duels(
        self,
        player: BulkPlayer,
        rivals: Sequence[BulkPlayer],
        numbers: range,
        deadline: float,
        seed: int = 0,
        varies_openings: bool = True,
    ) -> list[Duel]:
        return play_duels(
            self.game,
            player,
            rivals,
            self._teams,
            numbers,
            seed,
            varies_openings=varies_openings,
            deadline=deadline,
        )

    def _meet_all(self, player: BulkPlayer, numbers: range, deadline: float) -> list[Duel]:
        """The baselines and a lone team's own games are played from the game's real start."""
        baselines, opponents = list(self._baselines.values()), list(self._opponents.values())
        duels = self._duels(player, baselines, numbers, deadline, varies_openings=False)
        if opponents:
            more = self._duels(player, opponents, numbers, deadline)
            duels += [duel._replace(rival=len(baselines) + duel.rival) for duel in more]
        return duels

    def _columns(self, duels: Sequence[Duel], names: Sequence[str]) -> dict[str, float]:
        row = {}
        for duel in duels:
            key = self.game.rules.team_names[duel.team]
            if duel.rival != ALONE:
                key += VERSUS + names[duel.rival]
            row[WIN_RATE + key] = duel.win_rate
            row[MEAN_RETURN + key] = float(duel.returns[:, duel.team].mean())
        return row

    def remember(self, weights: Weights, rating: float) -> None:
        """Near selves tell small steps apart, and far ones keep the errors from adding up."""
        selves = [*self.selves, EarlierSelf(weights, rating)]
        if len(selves) > MOST_SELVES:
            steps = [earlier.weights.steps for earlier in selves]
            crowded = min(
                range(1, len(selves) - 1),
                key=lambda n: (steps[n + 1] - steps[n - 1]) / (1 + steps[-1] - steps[n]),
            )
            del selves[0 if selves[0].rating < rating - _OUTGROWN else crowded]
        self.selves = selves
