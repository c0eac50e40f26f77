"""Plays the games that the learner learns from."""

import contextlib
import math
import time
from collections.abc import Callable, Sequence

import numpy as np
import torch

from boardgame_envs.engine.compiled.layout import Array
from boardgame_envs.engine.errors import OptionError, RulesError, brief
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.options import one_of
from boardgame_envs.engine.outcomes import LOST, WON, outcomes_of
from boardgame_envs.engine.tables import Tables
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.seating import CALLER, Seating
from boardgame_training.blueprint import Blueprint
from boardgame_training.league import League, Snapshot
from boardgame_training.settings import Settings
from boardgame_training.trajectories import TeamTrajectories

Shaping = Callable[[Array], Array]
"""A potential for each of some rows of vector observations."""
Decider = Callable[..., Sequence[torch.Tensor]]
"""As an SB3 policy is called: it gives actions, values and the actions' log chances."""

_MOST_AT_ONCE = 2048
"""Opponents move in this many games to a call, since compiled code cannot hear Ctrl-C."""
_MOST_IDLE_GAMES = 10_000
"""After this many games in a row with no choice for the learner, there is nothing to learn."""


def learners_teams(games: Sequence[Game], settings: Settings) -> Array | None:
    """For each game, the one team to learn, if the settings name one."""
    if settings.opponent and all(len(game.teams) == 1 for game in games):
        raise OptionError(f"{games[0].name} has one team, so an opponent would have no seat")
    if not settings.side:
        return None
    names = (list(game.rules.team_names) for game in games)
    return np.array([each.index(one_of("side", settings.side, each)) for each in names])


def _potentials(shaping: Shaping, observations: Array) -> Array:
    given = shaping(observations.copy())
    with contextlib.suppress(TypeError, ValueError):
        potentials = np.asarray(given, np.float32).reshape(len(observations))
        if np.isfinite(potentials).all():
            return potentials
    raise OptionError(
        f"shaping must give a finite number for each of {len(observations)} observations, "
        f"not {brief(given)}"
    )


class SelfPlay:
    """In most games the learner sits in every seat. In the rest it is one team, against others."""

    def __init__(
        self,
        games: Sequence[Game],
        settings: Settings,
        seed: int,
        device: torch.device,
        blueprint: Blueprint,
        opponents: Sequence[BulkPlayer] = (),
        shaping: Shaping | None = None,
    ) -> None:
        self.settings, self.opponents, self._shaping = settings, opponents, shaping
        self._blueprint = blueprint
        self.league = League(settings.pool_size)
        self.tables = Tables(games, settings.tables, seed, skip_forced=True)
        self.env_seconds = 0.0
        self.warm_up_weight = 0.0
        """Of the reward for progress. Without it, a run may never see a game won."""
        self.largest_return = 0.0
        self.games_finished = self.games_truncated = self._idle_games = 0
        self._rng = np.random.default_rng(seed)
        self._variants, seats = self.tables.tables["variant"], self.tables.returns.shape[1]
        self._team_of = np.full((len(games), seats), -1)
        """By variant and seat, with -1 for a seat that the variant lacks."""
        for variant, game in enumerate(games):
            for team, members in enumerate(game.teams):
                self._team_of[variant, list(members)] = team
        self._team_counts = self._team_of.max(axis=1) + 1
        self._sides = learners_teams(games, settings)
        """By variant, the learner's team in the games against others. With None, any will do."""
        shape = (settings.tables, int(self._team_counts.max()))
        space = blueprint.observed(games[0])
        self.buffer = TeamTrajectories(settings.rollout, shape, space, games[0].num_actions, device)
        self._paid = np.zeros(shape)
        """Each team's return when it last decided."""
        self._warm_up_scores = np.zeros(shape, np.float32)
        self._seating = Seating([None] * seats, settings.tables)
        self._snapshot: Snapshot | None = None
        """The opponent in the league games that begin now."""
        self._league_games: dict[int, tuple[Snapshot, int]] = {}
        """By row, with the learner's team."""
        self._deal(self.tables.rows)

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
        started, thinking = time.perf_counter(), 0.0
        tables, buffer, rows, settings = self.tables, self.buffer, self.tables.rows, self.settings
        buffer.start_next()
        held_over = buffer.count
        self._draw_snapshot()
        parts = np.split(rows, range(_MOST_AT_ONCE, len(rows), _MOST_AT_ONCE))
        while not buffer.is_full:
            actions = np.concatenate([self._seating.choose(tables, part) for part in parts])
            mine = np.flatnonzero(actions == CALLER)
            if len(mine):
                self._idle_games = 0
                block = buffer.next_block(len(mine))
                self._observe(mine, buffer.observations[block])
                tables.masks(mine, buffer.masks[block])
                thinking -= time.perf_counter()
                actions[mine] = self._decide(policy, mine, block)
                thinking += time.perf_counter()
            tables.step(rows, actions)
            if on_step:
                thinking -= time.perf_counter()
                rewards, dones = tables.rewards.copy(), tables.over(rows)
                on_step(
                    buffer.count - held_over,
                    {"actions": actions, "rewards": rewards, "dones": dones},
                )
                thinking += time.perf_counter()
            self._settle()
        self.env_seconds += time.perf_counter() - started - thinking
        buffer.finish(
            settings.gamma,
            settings.gae_lambda,
            settings.truncation_reward,
            unit or self.reward_scale,
        )
        return buffer.count - held_over

    def _observe(self, rows: Array, out: Array) -> None:
        if self._blueprint.omits_seat:
            out[:] = self.tables.observe("planes", rows)[..., : out.shape[-1]]
        else:
            self.tables.observe(self._blueprint.observation, rows, out=out)

    def _decide(self, policy: Decider, rows: Array, block: slice) -> Array:
        buffer, teams = self.buffer, self._team_of[self._variants[rows], self.tables.to_act[rows]]
        observations = buffer.observations[block]
        with torch.no_grad():
            outputs = policy(
                torch.as_tensor(observations).to(buffer.device), action_masks=buffer.masks[block]
            )
        actions, values, log_probs = (output.cpu().numpy().ravel() for output in outputs)
        self._pay(rows, teams)
        rules = self.tables.games[0].rules
        if self._blueprint.observation != "vector" and (self.warm_up_weight or self._shaping):
            observations = self.tables.observe("vector", rows)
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
        return np.asarray(actions)

    def _seats_of(self, rows: Array, teams: Array) -> Array:
        """For each of `rows`, a flag for each seat: whether it is in that row's team."""
        return np.asarray(self._team_of[self._variants[rows]] == teams[:, None])

    def _pay(self, rows: Array, teams: Array) -> None:
        """Credit a team's latest decision with all it has gained since. Its first gets nothing
        of what came before it."""
        returns = self.tables.returns[rows].mean(axis=1, where=self._seats_of(rows, teams))
        largest = float(np.abs(returns).max(initial=0))
        if not math.isfinite(largest):
            raise RulesError(f"{self.tables.games[0].id} gave a return of {largest}")
        self.largest_return = max(self.largest_return, largest)
        self.buffer.reward(rows, teams, returns - self._paid[rows, teams])
        self._paid[rows, teams] = returns

    def _settle(self) -> None:
        """End the trajectories of the teams that the last step finished, and deal new games."""
        tables = self.tables
        over = tables.over(tables.rows)
        if not (over.any() or tables.finished.any()):
            return
        rows = np.flatnonzero(over | tables.finished.any(axis=1))
        index, teams = np.nonzero(self.buffer.has_begun(rows))
        rows = rows[index]
        is_playing = np.any(self._seats_of(rows, teams) & ~tables.finished[rows], axis=1)
        ends = over[rows] | ~is_playing
        rows, teams = rows[ends], teams[ends]
        self._pay(rows, teams)
        is_cut_short = is_playing[ends] & (tables.truncated[rows] != 0)
        self.buffer.end(rows, teams, self.settings.truncation_reward * is_cut_short)
        ended = np.flatnonzero(over)
        self.games_finished += len(ended)
        self.games_truncated += int(tables.truncated[ended].sum())
        for row in sorted(self._league_games.keys() & ended.tolist()):
            self._record_result(row)
        self._deal(ended)

    def _record_result(self, row: int) -> None:
        snapshot, team = self._league_games[row]
        teams = self.tables.games[self._variants[row]].teams
        outcome = outcomes_of(teams, self.tables.returns[row : row + 1])[0, team]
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
                self._snapshot.player = self._blueprint.player(weights, name, self.buffer.device)
                self._snapshot.player.temperature = 1.0
            self._sides = role % self._team_counts if len(self._snapshot.scores) > 1 else None
            self._seating.drop_unseated()

    def _deal(self, rows: Array) -> None:
        """Forced moves are played at once, so a game may end before it offers a choice."""
        while len(rows):
            self._idle_games += len(rows)
            if self._idle_games > _MOST_IDLE_GAMES + 2 * self.settings.tables:
                raise OptionError(
                    f"there is nothing to learn: in {_MOST_IDLE_GAMES:,} games of "
                    f"{self.tables.games[0].name}, the learner never had two moves to choose from"
                )
            variants = self._rng.integers(len(self.tables.games), size=len(rows))
            self.tables.restart(rows, variants)
            self._seat(rows)
            rows = rows[self.tables.over(rows)]

    def _seat(self, rows: Array) -> None:
        seating, snapshot = self._seating, self._snapshot
        seating.numbers[rows] = CALLER
        for row in rows.tolist():
            self._league_games.pop(row, None)
        if not (others := [snapshot.player] if snapshot else self.opponents):
            return
        is_drawn = self._rng.random(len(rows)) < (self.settings.league_share if snapshot else 1)
        rows = rows[is_drawn & (self._team_counts[self._variants[rows]] > 1)]
        variants, sides = self._variants[rows], self._sides
        teams = (
            self._rng.integers(self._team_counts[variants]) if sides is None else sides[variants]
        )
        numbers = np.array([seating.add(other) for other in others])
        if len(numbers) > 1:
            numbers = self._rng.choice(numbers, (len(rows), 1))
        seating.numbers[rows] = np.where(self._seats_of(rows, teams), CALLER, numbers)
        if snapshot:
            for row, team in zip(rows.tolist(), teams.tolist(), strict=True):
                self._league_games[row] = snapshot, team
