"""Runs that train for a moment, and what they leave."""

import contextlib
import functools
import json
from unittest import mock

from stable_baselines3.common.callbacks import BaseCallback

import boardgame_envs as bg
from boardgame_envs.players.loading import load_weights
from boardgame_training import train
from boardgame_training.run import logs, loop
from boardgame_training.run.page import draw_page

SMALL = {
    **{"tables": 16, "rollout": 512, "batch_size": 128, "hidden": 16, "slot": 8},
    **{"snapshot_every": 500, "eval_every": 1000, "eval_games": 4},
}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL.items()]


_curves, _draw = {}, logs.draw_learning_curve


def _draw_once(log, title, metric):
    """Drawing takes longer than these runs do, so those with the same labels share a picture."""
    labels = title, metric, frozenset(key for row in log for key in row if key.startswith(metric))
    if labels not in _curves:
        _curves[labels] = _draw(log, title, metric)
    return _curves[labels]


@functools.cache
def _any_page():
    return draw_page(bg.load_game("farming", max_rounds=1), "pretrained", 0)


@contextlib.contextmanager
def shared_curves():
    """And a shared page."""
    with (
        mock.patch.object(logs, "draw_learning_curve", _draw_once),
        mock.patch.object(loop, "draw_page", lambda *_: _any_page()),
    ):
        yield


def small_run(out, game="farming", **kwargs):
    with shared_curves():
        return train(game, out, progress=False, **({"steps": 2000} | SMALL | kwargs))


def shipped_weights(name):
    return bg.load_player("pretrained", bg.load_game(name)).network.weights


def weights(run):
    return packed(load_weights(run))


def packed(agent):
    return agent.architecture.packed(agent.tensors)


SHORT_FARMING = bg.load_game("farming", max_rounds=3)
TINY = {"steps": 256, "rollout": 128, "snapshot_every": 10, "eval_games": 2, "variety": False}


def tiny_run(out, game=SHORT_FARMING, **changes):
    return small_run(out, game, **TINY | changes)


class Listener(BaseCallback):
    def __init__(self, stop_at=10**9):
        super().__init__()
        self.heard, self.stop_at, self.rates = [], stop_at, []

    def _on_training_start(self):
        self.heard.append(("start", self.num_timesteps))
        self.first = {k: v.clone() for k, v in self.model.policy.state_dict().items()}
        self.moments = json.dumps(self.model.policy.optimizer.state_dict()["state"], default=repr)

    def _on_rollout_start(self):
        self.heard.append(("rollout", self.num_timesteps))

    def _on_step(self):
        self.logger.record("mine/steps", self.num_timesteps)
        self.logger.record("mine/note", "text")
        return self.num_timesteps < self.stop_at

    def _on_rollout_end(self):
        self.heard.append(("gathered", self.num_timesteps))
        self.rates.append(self.model.lr_schedule(0))

    def _on_training_end(self):
        self.heard.append(("end", self.num_timesteps))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
