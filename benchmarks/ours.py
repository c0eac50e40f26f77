"""This library's workloads. They use only what the release has too, so that both can run them."""

import functools
import itertools
import os
import random
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pettingzoo

import boardgame_envs as bg
from benchmarks.loops import aec_games
from benchmarks.timing import Work

EXAMPLES = Path(__file__).parent.parent / "examples"
TRAINING_STEPS = 400_000
SIMULATIONS = 1000


@functools.cache
def load(name: str, with_chance: bool = False) -> Any:
    """Without chance, built-in players would repeat one game of Trash Pandas."""
    if name == "connect_four":
        runpy.run_path(str(EXAMPLES / "games" / "connect_four.py"))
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


def separate_batches(name: str, observation: str) -> Work:
    """Two threads that never wait for each other: the most that a second core gives."""
    pool, both = ThreadPoolExecutor(2), [batch(name, observation, 4096) for _ in range(2)]

    def until(deadline: float, step: Work) -> int:
        done = 0
        while time.perf_counter() < deadline:
            done += step()
        return done

    return lambda: sum(pool.map(until, [time.perf_counter() + 0.15] * 2, both))


def plain_copy(name: str) -> Work:
    """As if all that had to be done was to copy 1,024 games' planes."""
    source = np.ones((1024, *load(name).observation_space("planes").shape), np.uint8)
    target = np.empty_like(source)
    return lambda: np.copyto(target, source) or len(source)


def matches(name: str, player: str) -> Work:
    return lambda: len(bg.match(load(name, True), [player] * 2, 1024).returns)


def simulations(name: str, searcher: str) -> Work:
    game = load(name, True)
    replay = bg.match(game, ["greedy", "greedy"], 1, replays=True).replays[0]
    states = [state for state in replay.states() if len(state.legal_actions()) > 1][::16]
    player = bg.load_player(f"{searcher}:{SIMULATIONS}", game, seed=0)
    return lambda: SIMULATIONS * len([player.act(state) for state in states])


def playouts(openings: tuple[tuple[int, ...], ...]) -> Work:
    """`mcts` on Connect Four. It starts afresh each time, and only a playout counts."""
    game, states = load("connect_four"), []
    player = bg.load_player(f"mcts:{SIMULATIONS}", game)
    for opening in openings:
        states.append(game.new_state())
        for action in opening:
            states[-1].apply(action)

    def search(state: Any) -> int:
        player.reseed(0)
        player.act(state)
        return int(player.evaluations)

    return lambda: sum(map(search, states))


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


def compiling(name: str) -> float:
    """CPU seconds for all that a game ever needs, from an empty cache."""
    code = f"from benchmarks import ours; print(ours.use_everything({name!r}))"
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        done = subprocess.run(
            [sys.executable, "-c", code], env=environment, check=True, capture_output=True
        )
    return float(done.stdout)


def use_everything(name: str) -> float:
    game = load(name, True)
    started = time.process_time()
    for state in bg.match(game, ["greedy", "random"], 1, replays=True).replays[0].states():
        state.legal_actions(), state.action_mask(), state.chance_outcomes()
        state.observe(0, "planes"), state.observe(0, "vector")
    for observation in ("planes", "vector"):
        under_way(game, 4, observation, 1)
    for players in (["pretrained", "champion:2"], ["mcts:2", "random"]):
        bg.match(game, players, 1)
    return time.process_time() - started
