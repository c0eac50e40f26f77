"""Other libraries' games, each run in the fastest way that its own documentation shows."""

import functools
import random
import time
import warnings
from typing import Any

import numpy as np

from benchmarks.loops import aec_games
from benchmarks.timing import Work

BATCH = 1024


def pettingzoo_env() -> Any:
    import pettingzoo

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return pettingzoo.make("aec", "classic/connect_four-v3")


def pettingzoo_aec() -> Work:
    return aec_games(pettingzoo_env())


def openspiel_state() -> Work:
    import pyspiel

    game, rng = pyspiel.load_game("connect_four"), random.Random(0)

    def play_game() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            np.array(state.observation_tensor(), np.float32)
            np.array(state.legal_actions_mask(), np.int8)
            state.apply_action(rng.choice(state.legal_actions()))
            decisions += 1
        return decisions

    return play_game


@functools.cache
def pgx_game() -> tuple[Any, Any]:
    """The first state, and the function that steps it."""
    import jax
    import pgx

    env = pgx.make("connect_four")
    return env.init(jax.random.PRNGKey(0)), jax.jit(env.step)


def pgx_batch() -> Work:
    """Picking moves, stepping and restarting are one compiled call. XLA may use every core."""
    import jax
    import jax.numpy as jnp
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make("connect_four")
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def advance(states: Any, key: Any) -> tuple[Any, Any]:
        key, pick, dice = jax.random.split(key, 3)
        # One random number a game, where a categorical draw would take one an action.
        running = jnp.cumsum(states.legal_action_mask, axis=1)
        target = jax.random.uniform(pick, (BATCH, 1)) * running[:, -1:]
        actions = jnp.argmax(running > target, axis=1)
        return step_all(states, actions, jax.random.split(dice, BATCH)), key

    key = jax.random.PRNGKey(0)
    held = [jax.jit(jax.vmap(env.init))(jax.random.split(key, BATCH)), key]

    def play() -> int:
        for _ in range(10):
            held[:] = advance(*held)
        held[0].observation.block_until_ready()
        return 10 * BATCH

    return play


def openspiel_bot(simulations: int, seed: int, name: str = "connect_four") -> Any:
    """The C++ search, with one random playout a leaf, its solver on, and a UCT constant of 2."""
    import pyspiel

    game, evaluator = pyspiel.load_game(name), pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, True, seed, False)


def openspiel_playouts(name: str, opening: tuple[int, ...], simulations: int) -> Work:
    import pyspiel

    bot, states = openspiel_bot(simulations, 0, name), [pyspiel.load_game(name).new_initial_state()]
    for action in opening:
        states.append(states[-1].child(action))
    return lambda: sum(bot.mcts_search(state).explore_count for state in states)


def play_openspiel_mcts(
    game: Any, player: Any, simulations: int, games: int
) -> tuple[list[float], list[float]]:
    """Our return in each game, moving first in every other one; and each side's seconds."""
    import pyspiel

    returns, seconds = [], [0.0, 0.0]
    for number in range(games):
        bot, seat = openspiel_bot(simulations, number), number % 2
        ours, theirs = game.new_state(), pyspiel.load_game("connect_four").new_initial_state()
        player.reseed(number)
        while not ours.is_over:
            is_theirs, started = ours.current_player != seat, time.perf_counter()
            action = bot.step(theirs) if is_theirs else player.act(ours)
            seconds[is_theirs] += time.perf_counter() - started
            ours.apply(action)
            theirs.apply_action(action)
        returns.append(ours.returns[seat])
    return returns, seconds
