"""Plays the games that the learner learns from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
import torch

from boardgame_envs.authoring.teams import LOST, WON
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.seating import Seating
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError, RulesError
from boardgame_envs.support.validation import one_of
from boardgame_training.policy.spec import PolicySpec
from boardgame_training.selfplay.league import League, Snapshot
from boardgame_training.settings import TrainingSettings

_LEARNER = 0
"""Its number in the seating."""
_MOST_IDLE_GAMES = 10_000
"""After this many games in a row with no choice for the learner, there is nothing to learn."""


def learners_teams(games: Sequence[Game], settings: TrainingSettings) -> Array | None:
    """For each game, the one team to learn, if the settings name one."""
    if settings.opponent and all(len(game.teams) == 1 for game in games):
        raise OptionError(f"{games[0].name} has one team, so an opponent would have no seat")
    if not settings.side:
        return None
    names = (list(game.rules.team_names) for game in games)
    return np.array([each.index(one_of("side", settings.side, each)) for each in names])


class _Learner(BulkPlayer):
    name = "learner"

    def __init__(self, decide: Callable[[Array], Array]) -> None:
        super().__init__()
        self._decide = decide

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        return self._decide(rows)


class SelfPlay(ABC):
    """In most games the learner sits in every seat. In the rest it is one team, against others."""

    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
        policy_spec: PolicySpec,
        opponents: Sequence[BulkPlayer] = (),
        *,
        skips_forced: bool = True,
    ) -> None:
        self.settings, self.opponents = settings, opponents
        self.policy_spec, self._device = policy_spec, device
        self.league = League(settings.pool_size)
        self.batch = StateBatch(games, settings.tables, seed, skips_forced=skips_forced)
        self.env_seconds = 0.0
        self.largest_return = 0.0
        self.games_finished = self.games_truncated = self._idle_games = 0
        self._rng = np.random.default_rng(seed)
        self._team_counts = np.array([len(game.teams) for game in games])
        self._sides = learners_teams(games, settings)
        """By variant, the learner's team in the games against others. With None, any will do."""
        learner = _Learner(self._take_turn)
        self.seating = Seating([learner] * self.batch.returns.shape[1], settings.tables)
        self._snapshot: Snapshot | None = None
        """The opponent in the league games that begin now."""
        self._league_games: dict[int, tuple[Snapshot, int]] = {}
        """By row, with the learner's team."""
        self._deal(self.batch.rows)

    @abstractmethod
    def decide(self, rows: Array) -> Array:
        """The learner's actions in these games."""

    def _take_turn(self, rows: Array) -> Array:
        self._idle_games = 0
        return self.decide(rows)

    @property
    def reward_scale(self) -> float:
        """The unit in which values are learned, so that the same settings suit any rewards."""
        return self.largest_return or 1.0

    def note_returns(self, returns: Array) -> None:
        largest = float(np.abs(returns).max(initial=0))
        if not math.isfinite(largest):
            raise RulesError(f"{self.batch.games[0].id} gave a return of {largest}")
        self.largest_return = max(self.largest_return, largest)

    def replace_ended(self) -> None:
        """Count the games that are over, and deal new ones."""
        ended = np.flatnonzero(self.batch.is_over(self.batch.rows))
        self.games_finished += len(ended)
        self.games_truncated += int(self.batch.truncated[ended].sum())
        for row in sorted(self._league_games.keys() & ended.tolist()):
            self._record_result(row)
        self._deal(ended)

    def _record_result(self, row: int) -> None:
        snapshot, team = self._league_games[row]
        teams = self.batch.games[self.batch.variants[row]].teams
        outcome = teams.results(self.batch.returns[row : row + 1])[0, team]
        # One win in as many games as there are teams is holding one's own, and averages 0.5.
        score = {WON: 1.0, LOST: 0.5 - 0.5 / (len(teams) - 1)}.get(outcome, 0.5)
        snapshot.record(team % len(snapshot.scores), score)

    def draw_snapshot(self) -> None:
        """One for all the games dealt in a rollout, so that its moves come in large batches."""
        if self.league.snapshots and not self.opponents:
            self._snapshot, role = self.league.draw(self._rng)
            if not self._snapshot.player:
                weights = self._snapshot.weights
                name = f"snapshot at step {weights.steps}"
                self._snapshot.player = self.policy_spec.player(weights, name, self._device)
                if not weights.lookahead:
                    self._snapshot.player.temperature = 1.0
            self._sides = role % self._team_counts if len(self._snapshot.scores) > 1 else None
            self.seating.drop_unseated(keep=[_LEARNER])

    def _deal(self, rows: Array) -> None:
        """Forced moves are played at once, so a game may end before it offers a choice."""
        while len(rows):
            self._idle_games += len(rows)
            if self._idle_games > _MOST_IDLE_GAMES + 2 * self.settings.tables:
                raise OptionError(
                    f"there is nothing to learn: in {_MOST_IDLE_GAMES:,} games of "
                    f"{self.batch.games[0].name}, the learner never had two moves to choose from"
                )
            variants = self._rng.integers(len(self.batch.games), size=len(rows))
            self.batch.restart(rows, variants)
            self._seat(rows)
            rows = rows[self.batch.is_over(rows)]

    def _seat(self, rows: Array) -> None:
        seating, snapshot = self.seating, self._snapshot
        seating.numbers[rows] = _LEARNER
        for row in rows.tolist():
            self._league_games.pop(row, None)
        if not (others := [snapshot.player] if snapshot else self.opponents):
            return
        is_drawn = self._rng.random(len(rows)) < (self.settings.league_share if snapshot else 1)
        rows = rows[is_drawn & (self._team_counts[self.batch.variants[rows]] > 1)]
        variants, sides = self.batch.variants[rows], self._sides
        teams = (
            self._rng.integers(self._team_counts[variants]) if sides is None else sides[variants]
        )
        numbers = np.array([seating.add(other) for other in others])
        if len(numbers) > 1:
            numbers = self._rng.choice(numbers, (len(rows), 1))
        seating.numbers[rows] = np.where(self.batch.seats_of(rows, teams), _LEARNER, numbers)
        if snapshot:
            for row, team in zip(rows.tolist(), teams.tolist(), strict=True):
                self._league_games[row] = snapshot, team
