"""Plays the games that the learner learns from."""

import math
import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from boardgame_envs.authoring.teams import LOST, WON
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.seating import Seating
from boardgame_envs.support.arrays import Array, read_array, require_finite
from boardgame_envs.support.errors import OptionError, RulesError
from boardgame_envs.support.validation import one_of
from boardgame_training.policy.spec import PolicySpec
from boardgame_training.selfplay.league import League, Snapshot
from boardgame_training.selfplay.trajectories import TeamTrajectories
from boardgame_training.settings import TrainingSettings

Shaping = Callable[[Array], Array]
"""A potential for each of some rows of vector observations."""
Decider = Callable[..., Sequence[torch.Tensor]]
"""As an SB3 policy is called: it gives actions, values and the actions' log chances."""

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


def _potentials(shaping: Shaping, observations: Array) -> Array:
    name, count = "the shaping's potentials", len(observations)
    given = read_array(name, shaping(observations.copy()), [(count,), (count, 1)])
    return require_finite(name, given.reshape(count))


class _Learner(BulkPlayer):
    name = "learner"

    def __init__(self, decide: Callable[[Array], Array]) -> None:
        super().__init__()
        self._decide = decide

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        return self._decide(rows)


class SelfPlay:
    """In most games the learner sits in every seat. In the rest it is one team, against others."""

    def __init__(
        self,
        games: Sequence[Game],
        settings: TrainingSettings,
        seed: int,
        device: torch.device,
        policy_spec: PolicySpec,
        opponents: Sequence[BulkPlayer] = (),
        shaping: Shaping | None = None,
        *,
        skips_forced: bool = True,
    ) -> None:
        self.settings, self.opponents, self._shaping = settings, opponents, shaping
        self._policy_spec = policy_spec
        self.league = League(settings.pool_size)
        self.batch = StateBatch(games, settings.tables, seed, skips_forced=skips_forced)
        self.env_seconds = 0.0
        self.warm_up_weight = 0.0
        """Of the reward for progress. Without it, a run may never see a game won."""
        self.largest_return = 0.0
        self.games_finished = self.games_truncated = self._idle_games = 0
        self._rng = np.random.default_rng(seed)
        self._team_counts = np.array([len(game.teams) for game in games])
        self._sides = learners_teams(games, settings)
        """By variant, the learner's team in the games against others. With None, any will do."""
        shape = (settings.tables, int(self._team_counts.max()))
        space = policy_spec.observed(games[0])
        self.buffer = TeamTrajectories(settings.rollout, shape, space, games[0].num_actions, device)
        self._paid = np.zeros(shape)
        """Each team's return when it last decided."""
        self._warm_up_scores = np.zeros(shape, np.float32)
        self._seating = Seating(
            [_Learner(self._decide)] * self.batch.returns.shape[1], settings.tables
        )
        self._policy: Decider
        self._thinking = 0.0
        """The seconds that the policy and the callback have taken of this rollout."""
        self._snapshot: Snapshot | None = None
        """The opponent in the league games that begin now."""
        self._league_games: dict[int, tuple[Snapshot, int]] = {}
        """By row, with the learner's team."""
        self._deal(self.batch.rows)

    @property
    def reward_scale(self) -> float:
        """The unit in which values are learned, so that the same settings suit any rewards."""
        return self.largest_return or 1.0

    def collect(
        self,
        policy: Decider,
        on_step: Callable[[int, dict[str, Array]], None] | None = None,
        unit: float | None = None,
    ) -> int:
        """Fill the buffer, and return how many decisions the learner made.

        `on_step` hears that count so far, and what happened, after each move in all the games.
        Values are in `unit`, or else in `reward_scale`.
        """
        started, self._thinking, self._policy = time.perf_counter(), 0.0, policy
        batch, buffer, rows, settings = self.batch, self.buffer, self.batch.rows, self.settings
        buffer.start_next()
        held_over, before = buffer.count, batch.returns.copy()
        self._draw_snapshot()
        while moved := self._seating.step(batch, rows):
            if on_step:
                self._thinking -= time.perf_counter()
                rewards, dones = (batch.returns - before).astype(np.float32), batch.is_over(rows)
                on_step(
                    buffer.count - held_over,
                    {"actions": moved[1], "rewards": rewards, "dones": dones},
                )
                self._thinking += time.perf_counter()
            self._settle()
            if buffer.is_full:
                break
            if on_step:
                before = batch.returns.copy()
        self.env_seconds += time.perf_counter() - started - self._thinking
        buffer.finish(
            settings.gamma,
            settings.gae_lambda,
            settings.truncation_reward,
            unit or self.reward_scale,
        )
        return buffer.count - held_over

    def _observe(self, rows: Array, out: Array) -> None:
        if self._policy_spec.omits_seat:
            out[:] = self.batch.observe("planes", rows)[..., : out.shape[-1]]
        else:
            self.batch.observe(self._policy_spec.observation, rows, out=out)

    def _decide(self, rows: Array) -> Array:
        buffer, teams = self.buffer, self.batch.teams_of(rows, self.batch.to_act[rows])
        block, self._idle_games = buffer.next_block(len(rows)), 0
        observations = buffer.observations[block]
        self._observe(rows, observations)
        self.batch.masks(rows, buffer.masks[block])
        self._thinking -= time.perf_counter()
        with torch.no_grad():
            outputs = self._policy(
                torch.as_tensor(observations).to(buffer.device), action_masks=buffer.masks[block]
            )
        actions, values, log_probs = (output.cpu().numpy().ravel() for output in outputs)
        self._pay(rows, teams)
        rules = self.batch.games[0].rules
        if self._policy_spec.observation != "vector" and (self.warm_up_weight or self._shaping):
            observations = self.batch.observe("vector", rows)
        if self.warm_up_weight and (scores := rules.warm_up_score(observations)) is not None:
            gains = scores - self._warm_up_scores[rows, teams]
            buffer.reward(rows, teams, self.warm_up_weight * gains)
            self._warm_up_scores[rows, teams] = scores
        if self._shaping:
            # A change of potential, which cannot alter what the best policy is.
            potentials = _potentials(self._shaping, observations)
            buffer.reward(rows, teams, self.settings.gamma * potentials)
        buffer.add(rows, teams, actions, values, log_probs)
        if self._shaping:
            buffer.reward(rows, teams, -potentials)
        self._thinking += time.perf_counter()
        return np.asarray(actions)

    def _pay(self, rows: Array, teams: Array) -> None:
        """Credit a team's latest decision with all it has gained since. Its first gets nothing
        of what came before it."""
        returns = self.batch.returns[rows].mean(axis=1, where=self.batch.seats_of(rows, teams))
        largest = float(np.abs(returns).max(initial=0))
        if not math.isfinite(largest):
            raise RulesError(f"{self.batch.games[0].id} gave a return of {largest}")
        self.largest_return = max(self.largest_return, largest)
        self.buffer.reward(rows, teams, returns - self._paid[rows, teams])
        self._paid[rows, teams] = returns

    def _settle(self) -> None:
        """End the trajectories of the teams that the last step finished, and deal new games."""
        batch = self.batch
        over = batch.is_over(batch.rows)
        if not (over.any() or batch.finished.any()):
            return
        rows = np.flatnonzero(over | batch.finished.any(axis=1))
        index, teams = np.nonzero(self.buffer.has_begun(rows))
        rows = rows[index]
        is_playing = np.any(self.batch.seats_of(rows, teams) & ~batch.finished[rows], axis=1)
        ends = over[rows] | ~is_playing
        rows, teams = rows[ends], teams[ends]
        self._pay(rows, teams)
        is_cut_short = is_playing[ends] & batch.truncated[rows]
        self.buffer.end(rows, teams, self.settings.truncation_reward * is_cut_short)
        ended = np.flatnonzero(over)
        self.games_finished += len(ended)
        self.games_truncated += int(batch.truncated[ended].sum())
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

    def _draw_snapshot(self) -> None:
        """One for all the games dealt in a rollout, so that its moves come in large batches."""
        if self.league.snapshots and not self.opponents:
            self._snapshot, role = self.league.draw(self._rng)
            if not self._snapshot.player:
                weights = self._snapshot.weights
                name = f"snapshot at step {weights.steps}"
                self._snapshot.player = self._policy_spec.player(weights, name, self.buffer.device)
                self._snapshot.player.temperature = 1.0
            self._sides = role % self._team_counts if len(self._snapshot.scores) > 1 else None
            self._seating.drop_unseated(keep=[_LEARNER])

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
        seating, snapshot = self._seating, self._snapshot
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
