"""The loop of a training run: its budget, its evaluations and its checkpoints."""

import contextlib
import json
import math
import os
import time
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import BoardgameError, printable
from boardgame_envs.support.interrupts import Interrupts
from boardgame_envs.support.progress import progress_bar
from boardgame_training.policy.spec import name_of
from boardgame_training.run import logs
from boardgame_training.run.checkpoint import Checkpoint, Progress
from boardgame_training.run.columns import MEAN_RETURN, RATING, WIN_RATE, Row, latest, opponent_in
from boardgame_training.run.evaluation import Evaluation
from boardgame_training.run.folder import CURVE, PAGE, TENSORBOARD, RunFolder
from boardgame_training.run.learner import Learner, OwnCode
from boardgame_training.run.page import draw_page
from boardgame_training.run.resources import own_generators
from boardgame_training.sb3.callbacks import Stopped
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.search.learner import SearchLearner
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.settings import DEFAULT_MINUTES, TrainingSettings

_POINTS = 20
"""About how many evaluations a budget gets, if the default `eval_every` would give it fewer."""
_TRAINING_GAMES_PER_GAME = 6
"""Where the clock does not limit those, they play a game for so many played in training."""
_FEWEST_GAMES = 20
_FEWEST_UPDATES = 10
"""In a budget of time. A slow game's rollouts are cut short to allow it."""
_MOST_RATES_SHOWN = 4
_MOST_ROWS, _MOST_LOG_BYTES = 20_000, 12 * 2**20
"""A longer log is thinned, since a checkpoint's reader would refuse it."""


@dataclass(frozen=True)
class TrainingResult:
    steps: int
    """The run's total, earlier calls included."""
    seconds: float
    """Of this call's training."""
    win_rates: dict[str, float]
    """The last measured, as `"SIDE_vs_greedy"`, or as `"SIDE"` for a lone team."""
    interrupted: bool
    algorithm: str
    rating: float | None = None
    """The last measured, in Elo above the agent that the run began with."""
    games: dict[str, int] = field(default_factory=dict)
    """How many are behind each of `win_rates`."""
    seeds: tuple["TrainingResult", ...] = ()
    """With several, each one's result. The figures above are then their means, or sums of games."""
    page: str | None = None
    """The path of a web page, on which the final agent plays itself."""


class BudgetUsedUpError(BoardgameError):
    def __init__(self, result: TrainingResult) -> None:
        super().__init__("this run has used up its budget: give --minutes or --steps")
        self.result = result


class Run:
    def __init__(
        self,
        folder: RunFolder,
        curriculum: Curriculum,
        settings: TrainingSettings,
        saved: Checkpoint | None,
        init: tuple[Weights, str] | None,
        code: OwnCode,
        interrupts: Interrupts,
        eval_against: Mapping[str, PlayerLike],
        has_set_games: bool,
    ) -> None:
        """`has_set_games` is whether the user has said how much to evaluate."""
        self.folder, self.curriculum, self.settings = folder, curriculum, settings
        self.interrupts = interrupts
        earlier = saved.weights if saved else init[0] if init else None
        self.trained_on = curriculum.trained_on(earlier.trained_on if earlier else {})
        self.is_new = saved is None
        self.code, self._init = code, saved.init if saved else init[1] if init else ""
        self.progress = saved.progress if saved else Progress()
        steps = saved.weights.steps if saved else 0
        self.learner: Learner
        if settings.algorithm == "search":
            values = saved.weights.widths.values if saved else 0
            self.learner = SearchLearner(curriculum.training, settings, steps, code, values)
        else:
            self.learner = PPOLearner(curriculum.training, settings, steps, code)
        if saved:
            self.learner.restore(saved)
        elif init:
            self.learner.start_from(*init)
        device = self.learner.device
        with own_generators(settings.seed, device):
            self.evaluation = Evaluation(
                curriculum.evaluation,
                settings,
                lambda weights: code.policy_spec.player(weights, "learner", device),
                eval_against,
                saved.selves if saved else (),
                has_set_games,
            )
        if saved and not saved.selves and saved.progress.log:  # An older run is rated from here on.
            self.evaluation.remember(saved.weights, 0.0)
        self._finished = self._checkpoint()
        """As of the last whole update. The learner itself may be stopped halfway through one."""
        self._finished.weights.require_storable()
        self._is_replacing = False
        """The old run stays until this one has learned something."""
        self._has_saved = False
        self._saved_at = time.monotonic()
        self._events = logs.EventFile(folder.path / TENSORBOARD, steps)
        self._measured_at = self.progress.seconds, steps
        self._budget, self._first_share = 0.0, self.progress.share_left
        self._left_when_measured = 0.0
        self._first_second = self.progress.seconds

    def set_budget(self, steps: int, seconds: float) -> None:
        """With none given, a new run gets the default, and a resumed one what it had left."""
        progress = self.progress
        if steps or seconds or self.is_new:
            progress.steps_left = steps
            progress.seconds_left = seconds if steps or seconds else 60 * DEFAULT_MINUTES
            if self.code.schedule:
                # As in SB3. At the end of the last budget, a schedule may have stood at 0.
                done = self.learner.steps if steps else progress.seconds
                self._first_share = progress.share_left = self._left() / (self._left() + done)
        elif not self._left():
            raise BudgetUsedUpError(self._result(0.0, interrupted=False))
        self._budget = self._left_when_measured = self._left()

    def _elapsed(self) -> float:
        return self.progress.seconds - self._first_second

    def _left(self) -> float:
        return self.progress.steps_left or self.progress.seconds_left

    def go(self, show_progress: bool) -> TrainingResult:
        interrupted = False
        self._is_replacing = self.is_new and self.folder.holds_a_run()
        try:
            try:
                self._train(show_progress)
            finally:
                self.interrupts.hold()
        except BaseException as error:
            interrupted = self.interrupts.requested or isinstance(error, KeyboardInterrupt)
            if not interrupted:
                # A failure to save must not hide what the user's own code raised.
                with contextlib.suppress(OSError):
                    if self._has_saved:
                        self._save()
                raise
            if self._is_replacing:
                raise KeyboardInterrupt from None
        self.folder.is_in_a_hurry = interrupted
        self._save()
        if self.progress.log:
            metric = MEAN_RETURN if self.evaluation.is_solo else WIN_RATE
            curve = logs.draw_learning_curve(
                self.progress.log, self.curriculum.game.rules.title, metric
            )
            self.folder.write_side_file(CURVE, curve)
        self.folder.remove_side_file(PAGE)
        page = None if interrupted else self._write_page()
        return replace(self._result(self._elapsed(), interrupted), page=page)

    def _write_page(self) -> str | None:
        """The run is whole without it, so a fault in a game's scene or text is only a warning."""
        seed, device = self.settings.seed, self.learner.device
        try:
            with own_generators(seed, device), unwarned():
                agent = self.code.policy_spec.player(self._finished.weights, "agent", device)
                page = draw_page(self.curriculum.evaluation, agent, seed)
        except Exception as error:
            warnings.warn(printable(f"{PAGE} is not written: {error!r}"), stacklevel=1)
            return None
        return (
            os.fspath(self.folder.path / PAGE) if self.folder.write_side_file(PAGE, page) else None
        )

    def _result(self, seconds: float, interrupted: bool) -> TrainingResult:
        log, steps = self.progress.log, self._finished.weights.steps
        last = log[-1] if log else {}
        return TrainingResult(
            steps,
            seconds,
            latest(log, WIN_RATE),
            interrupted,
            self.settings.algorithm,
            last.get(RATING),
            self.evaluation.games_behind(last),
        )

    def _warn_of_lost_opponents(self) -> None:
        """A stored name is only a label. It is never imported or opened."""
        met = {opponent_in(key) for row in self.progress.log[-1:] for key in row}
        if lost := sorted(met - self.evaluation.opponents - {""}):
            names = printable(", ".join(lost))
            warnings.warn(
                f"this run was evaluated against {names}: to go on with that, "
                "give --eval-against again",
                stacklevel=1,
            )

    def _train(self, show_progress: bool) -> None:
        settings = self.settings
        self._warn_of_lost_opponents()
        if not self._is_replacing:
            self._save()
        if not self.progress.log:
            games = min(settings.eval_games, TrainingSettings.eval_games)
            self._measure(self.evaluation.first, games, self.progress.seconds_left)
        self.learner.begin(self.progress.steps_left)
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        with progress_bar(1, layout, is_wanted=show_progress, postfix=self._status()) as bar:
            while self._left():
                before = self.learner.steps
                try:
                    self._update()
                except Stopped:
                    if self._is_replacing:
                        raise BoardgameError(
                            "a callback stopped training before its first update, so the run in "
                            f"{self.folder.path} was not replaced"
                        ) from None
                    break
                is_due = time.monotonic() - self._saved_at >= settings.checkpoint_seconds
                if is_due or self._is_replacing or not self._left():
                    self._save()
                games, elapsed = self._games_due(before), self._elapsed()
                if games and self.evaluation.has_time(games, elapsed):
                    started = time.perf_counter()
                    self._measure(self.evaluation.on_the_way, games, elapsed)
                    self._spend(time.perf_counter() - started, 0)
                bar.set_postfix_str(self._status(), refresh=False)
                bar.update(min(1 - self._left() / self._budget - bar.n, 1 - bar.n))
                self.interrupts.check()
            if self._measured_at[1] != self.learner.steps:
                self._measure(self.evaluation.last, settings.eval_games, self._elapsed())
        if self.code.callback:
            self.code.callback.on_training_end()

    def _update(self) -> None:
        progress, learner, settings = self.progress, self.learner, self.settings
        started, before = time.perf_counter(), learner.steps
        if progress.steps_left:
            learner.update(progress.share_left, progress.steps_left)
        else:
            seconds = min(progress.seconds_left, max(1.0, self._budget / _FEWEST_UPDATES))
            learner.update(progress.share_left, seconds=seconds)
        with self.interrupts.held():
            is_due = learner.steps - progress.last_snapshot >= settings.snapshot_every
            if is_due and not (settings.opponent or self.evaluation.is_solo):
                learner.selfplay.league.add(learner.export(self.curriculum.game, {}))
                progress.last_snapshot = learner.steps
            self._finished = self._checkpoint()
            # There is now work to keep, and no deadline may cut its saving short.
            self.interrupts.passes_on = False
            self._spend(time.perf_counter() - started, learner.steps - before)

    def _spend(self, seconds: float, steps: int) -> None:
        progress = self.progress
        progress.seconds += seconds
        progress.seconds_left = max(0.0, progress.seconds_left - seconds)
        progress.steps_left = max(0, progress.steps_left - steps)
        # From where the schedule stood, so that resuming never raises the rate.
        progress.share_left = self._first_share * self._left() / self._budget

    def _games_due(self, steps_before: int) -> int:
        """How many games to evaluate with, after the update that began at `steps_before`."""
        settings, steps = self.settings, self.learner.steps
        if not self._left():
            return 0
        if steps // settings.eval_every > steps_before // settings.eval_every:
            return settings.eval_games
        part, last_part = (
            _POINTS * (self._budget - left) // self._budget
            for left in (self._left(), self._left_when_measured)
        )
        if part == last_part or settings.eval_every != TrainingSettings.eval_every:
            return 0
        if not self.evaluation.has_set_games:
            return settings.eval_games
        affordable = self.learner.selfplay.games_finished // _TRAINING_GAMES_PER_GAME
        return min(settings.eval_games, max(_FEWEST_GAMES, affordable))

    def _measure(
        self, evaluate: Callable[[Weights, int, float], Row | None], games: int, clock: float
    ) -> None:
        """Add a row to the log, unless the evaluation is put off."""
        learner, log, weights = self.learner, self.progress.log, self._finished.weights
        row: dict[str, float] = {"steps": learner.steps, "seconds": self.progress.seconds}
        # A user's player may draw from the global generators, as SB3 does.
        with own_generators(self.settings.seed, learner.device):
            measured = evaluate(weights, games, clock)
        self.interrupts.check()
        if measured is None:
            return
        row |= measured
        seconds, steps = self._measured_at
        if learner.steps > steps:
            row |= learner.metrics(learner.steps - steps, self.progress.seconds - seconds)
        with self.interrupts.held():
            self._measured_at = self.progress.seconds, learner.steps
            self._left_when_measured = self._left()
            if RATING in row:
                self.evaluation.remember(weights, row[RATING])
                self._finished = replace(self._finished, selves=tuple(self.evaluation.selves))
            if len(log) >= min(_MOST_ROWS, _MOST_LOG_BYTES // len(json.dumps(row))):
                del log[1::2]
            log.append({key: value for key, value in row.items() if math.isfinite(value)})
            self._events.add(log[-1])
            if self._has_saved:
                self._write_events()

    def _write_events(self) -> None:
        with self.folder.optional(TENSORBOARD):
            self._events.flush()

    def _status(self) -> str:
        log, parts = self.progress.log, [f"{self.learner.steps:,} steps"]
        if selves := self.evaluation.selves:
            parts.append(f"rating {selves[-1].rating:.0f}")
        if self.evaluation.is_solo:
            returns = latest(log, MEAN_RETURN).items()
            parts += [f"return {x:.4g}" for key, x in returns if not opponent_in(MEAN_RETURN + key)]
            return ", ".join(parts)
        *_, baseline = self.evaluation.baselines
        rates = [
            x for key, x in latest(log, WIN_RATE).items() if opponent_in(WIN_RATE + key) == baseline
        ]
        if len(rates) > _MOST_RATES_SHOWN:
            parts.append(f"wins against {baseline} {min(rates):.0%} to {max(rates):.0%}")
        elif rates:
            parts.append(f"wins against {baseline} {' / '.join(f'{x:.0%}' for x in rates)}")
        return ", ".join(parts)

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(
            self.learner.export(self.curriculum.game, self.trained_on),
            self.learner.optimiser_tensors(),
            list(self.learner.selfplay.league.snapshots),
            self.settings,
            self.curriculum.fixed,
            self.progress,
            name_of(self.code.shaping) if self.code.shaping else "",
            self.learner.selfplay.largest_return,
            name_of(self.code.schedule) if self.code.schedule else "",
            self._init,
            tuple(self.evaluation.selves),
        )

    def _save(self) -> None:
        with self.interrupts.held():
            try:
                self.folder.save(self._finished)
                if self._is_replacing:
                    self.folder.clear_logs()
                self._is_replacing, self._has_saved = False, True
                self._write_events()
            except OSError as error:
                problem = str(error.strerror or error)
                if self._has_saved or not self.is_new:
                    problem += "; the last whole checkpoint is kept, and --resume uses it"
                raise OSError(error.errno, problem, os.fspath(self.folder.path)) from None
            self._saved_at = time.monotonic()
