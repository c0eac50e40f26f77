"""What several test files need."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np

import boardgame_envs as bg

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "boardgame_envs"]
# At the default, the collector walks the objects of torch and Numba over and over as they load.
GC_THRESHOLD = 100_000
# Settings that cut a run of any game to a moment.
SMALL_RUN = {"steps": 200, "tables": 8, "eval_games": 1, "variety": False}


def python(code, *arguments, cwd=ROOT, check=True, **environment):
    """Run Python in a new process. A variable set to None is removed."""
    env = {key: value for key, value in (os.environ | environment).items() if value is not None}
    code = f"import gc; gc.set_threshold({GC_THRESHOLD})\n{code}"
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, timeout=400)
    assert not check or done.returncode == 0, done.stderr
    return done


def hear_ctrl_c():
    """For a child process. A shell starts a background job, such as these tests, deaf to it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def run_example(name, *arguments, cwd=ROOT):
    code = f"import runpy; runpy.run_path({str(ROOT / 'examples' / name)!r}, run_name='__main__')"
    return python(code, *arguments, cwd=cwd).stdout


def random_states(game, seed=0):
    """The same State, at every step of one random game."""
    rng, state = np.random.default_rng(seed), game.new_state()
    while not state.is_over:
        yield state
        moves = state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]
        state.apply(rng.choice(moves))
    yield state


def decisions(game, seed=0):
    return [state.clone() for state in random_states(game, seed) if state.current_player >= 0]


def greedy_replay(game, seed=0):
    return bg.match(game, ["greedy"] * len(game.teams), 1, seed, replays=True).replays[0]


class FirstLegal:
    def __init__(self, game=None, seed=None):
        pass

    def act(self, state):
        return state.legal_actions()[0]


class Chatty(FirstLegal):
    def act(self, state):
        print("thinking")
        return super().act(state)
