"""This library's workloads. They use only what the release has too, so that both can run them."""

import functools
import itertools
import os
import random
import runpy
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pettingzoo

import boardgame_envs as bg
from benchmarks.loops import aec_games
from benchmarks.timing import Work, seconds_for

EXAMPLES = Path(__file__).parent.parent / "examples"
TRAINING_STEPS = 400_000
SIMULATIONS = 1000


@functools.cache
def load(name: str, with_chance: bool = False) -> Any:
    """Without chance, built-in players would repeat one game of Trash Pandas."""
    if (EXAMPLES / "games" / f"{name}.py").exists():
        runpy.run_path(str(EXAMPLES / "games" / f"{name}.py"))
    return bg.load_game(
        name, **{"random_trash": True} if with_chance and name == "trash_pandas" else {}
    )


def aec(name: str) -> Work:
    load(name)
    return aec_games(pettingzoo.make("aec", f"boardgame_envs/{name}-v0"))


def single_state(name: str) -> Work:
    game, rng = load(name), random.Random(0)

    def play_game() -> int:
        state, decisions = game.new_state(), 0
        while not state.is_over:
            seat = state.current_player
            if seat == bg.CHANCE:
                # Outcomes are equally likely under the default options.
                state.apply(rng.choice(state.chance_outcomes())[0])
                continue
            state.observe(seat, "planes")
            state.action_mask()
            state.apply(rng.choice(state.legal_actions()))
            decisions += 1
        return decisions

    return play_game


def under_way(
    game: Any, games: int, observation: str = "vector", steps: int = 100, **more: Any
) -> Any:
    """The opening is not typical of a game."""
    many = bg.Batch(game, games, seed=0, observation=observation, **more)
    many.reset()
    for _ in range(steps):
        many.step(many.random_actions())
    return many


def batch(name: str, observation: str, games: int = 1024, threads: int = 1) -> Work:
    many = under_way(
        load(name), games, observation, min(100, 3_000_000 // games), threads=threads, copy=False
    )
    return lambda: len(many.step(many.random_actions()).masks)


def last_step(name: str, observation: str) -> list[bytes]:
    many = under_way(load(name), 64, observation, 500)
    return [array.tobytes() for array in many.step(many.random_actions())]


def matches(name: str, player: str) -> Work:
    return lambda: len(bg.match(load(name, True), [player] * 2, 1024).returns)


def simulations(name: str, searcher: str) -> Work:
    game = load(name, True)
    replay = bg.match(game, ["greedy", "greedy"], 1, replays=True).replays[0]
    states = [state for state in replay.states() if len(state.legal_actions()) > 1][::16]
    player = bg.load_player(f"{searcher}:{SIMULATIONS}", game, seed=0)
    return lambda: SIMULATIONS * len([player.act(state) for state in states])


def _searches(player: Any, game: Any, opening: Sequence[int]) -> Work:
    """Of each position of an opening. Each starts afresh, and only an evaluation counts."""
    states = list(itertools.accumulate(opening, bg.State.after, initial=game.new_state()))

    def search(state: Any) -> int:
        player.reseed(0)
        player.act(state)
        return int(player.evaluations)

    return lambda: sum(map(search, states))


def playouts(name: str, opening: Sequence[int], size: int = 0) -> Work:
    game = load(name).with_options(**{"rows": size, "cols": size} if size else {})
    return _searches(bg.load_player(f"mcts:{SIMULATIONS}", game), game, opening)


def torch_model(game: Any) -> Any:
    """Two layers of 128 units, untrained, on one thread."""
    import torch

    torch.set_num_threads(1)
    torch.manual_seed(0)
    inputs, linear = game.observation_space("vector").shape[0], torch.nn.Linear
    layers = linear(inputs, 128), torch.nn.ReLU(), linear(128, 128), torch.nn.ReLU()
    network = torch.nn.Sequential(*layers, linear(128, game.num_actions + 1))

    @torch.inference_mode()
    def forward(observations: Any, masks: Any) -> Any:
        outputs = network(torch.from_numpy(observations))
        return outputs[:, 1:], outputs[:, 0].tanh()

    return bg.Model(forward)


def guided_search(simulations: int) -> Work:
    game = load("connect_four")
    player = bg.load_player(f"mcts:{simulations}", game, model=torch_model(game))
    return _searches(player, game, (3, 3))


def clones(name: str) -> Work:
    state = load(name).new_state()
    return lambda: len([state.clone() for _ in range(100)])


def pictures(name: str, is_first: bool) -> Work:
    """`bg.render`. A new camera makes each call as a first one."""
    states = itertools.cycle(
        bg.match(load(name, True), ["greedy"] * 2, 1, replays=True).replays[0].states()
    )
    headings = itertools.cycle(range(9) if is_first else [0])
    return lambda: bg.render(next(states), camera={"heading": next(headings)}) is not None


def env_frames(name: str) -> Work:
    env = pettingzoo.make("aec", f"boardgame_envs/{name}-v0", render_mode="rgb_array")
    env.reset(seed=0)
    return lambda: env.render() is not None


def starts(name: str) -> Work:
    """From launching Python to the end of an env's first step, with the compiled code cached."""
    code = (
        f"from boardgame_envs import {name}_v0 as game; env = game.env(); env.reset(seed=0); "
        "env.step(env.last()[0]['action_mask'].argmax())"
    )
    return command("-c", code)


def command(*words: str) -> Work:
    return lambda: bool(subprocess.run([sys.executable, *words], check=True, capture_output=True))


def training(name: str, seed: int, steps: int = TRAINING_STEPS) -> tuple[float, float]:
    """Steps a second with the default settings, and then the mean win rate against `greedy`."""
    from boardgame_training import train

    with tempfile.TemporaryDirectory() as folder:
        # One evaluation on both sides: by default, only ours would draw a curve for so short a run.
        result = train(name, folder, steps=steps, seed=seed, eval_every=10 * steps, progress=False)
        game = load(name, True)
        rates = [
            bg.match(game, [folder, "greedy"][:: 1 - 2 * team], 2000).win_rates[team]
            for team in (0, 1)
        ]
    return result.steps / result.seconds, float(np.mean(rates))


def _seconds_of(cache: str, *arguments: str) -> float:
    """Of a command. Compiled code is kept in `cache` and nowhere else."""
    environment = os.environ | {"NUMBA_CACHE_DIR": cache, "XDG_CACHE_HOME": cache}
    words = [sys.executable, "-m", "boardgame_envs", *arguments]
    return seconds_for(
        lambda: subprocess.run(words, env=environment, check=True, capture_output=True)
    )


def first_match(name: str, player: str) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return _seconds_of(cache, "match", name, "--players", player, "random", "--games", "10")


def check_after_an_edit() -> float:
    source = (EXAMPLES / "games" / "connect_four.py").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        file, seconds = Path(folder, "edited.py"), []
        for empty in ("bg.EMPTY", "bg.EMPTY + 0", "bg.EMPTY - 0", "bg.EMPTY * 1"):
            file.write_text(source.replace("== bg.EMPTY", f"== {empty}"), encoding="utf-8")
            seconds.append(_seconds_of(folder, "check", "connect_four", "--import", str(file)))
    return statistics.median(seconds[1:])
