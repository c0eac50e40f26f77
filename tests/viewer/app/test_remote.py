import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

from tests.helpers import python
from tests.viewer.windows import (
    eventually,
    find_window,
    xdotool,
)

SCRIPTS_OWN_GAME = """
import boardgame_envs as bg, gymnasium
from boardgame_viewer import Piece, Scene, ball, box

class Count(bg.Position):
    steps: int

class Hopping(Scene):
    def scenery(self):
        print("a line that is no answer", flush=True)
        return box(5, 1, 0.1, "green")

    def pieces(self, state):
        print("drew", state.position.steps, flush=True)
        return {0: Piece(ball, (0.3, "red"), state.position.steps)}

@bg.register("hop-v0")
class Hop(bg.Rules[Count]):
    seats, actions = 1, 1

    def apply_action(self, state, action):
        state.steps += 1

    def scene(self):
        return Hopping

env = gymnasium.make("boardgame_envs/Hop-v0", render_mode="human")
env.reset()
for _ in range(3):
    env.step(0)
env.close()
"""


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


BLOCKED_LOOP = """
from boardgame_envs import trash_pandas_v0
env = trash_pandas_v0.env(render_mode="human")
env.reset()
print(env._renderer._window._child.pid, flush=True)
input()
env.step(32)
env.close()
print("finished")
"""


@pytest.fixture
def blocked_loop(display, monkeypatch):
    """A user's program that has opened a window, and now waits for its input."""
    monkeypatch.setenv("DISPLAY", display)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", BLOCKED_LOOP], text=True, **pipes) as program:
        try:
            yield program, int(program.stdout.readline()), find_window()
        finally:
            program.kill()


@pytest.mark.usefixtures("window_process")
def test_the_ecosystems_render_checks_pass():
    import gymnasium
    from gymnasium.utils.env_checker import check_env
    from pettingzoo.test import render_test

    from boardgame_envs import farming_v0, trash_pandas_v0
    from boardgame_envs.envs import aec

    aec.RENDER_FPS = 60
    render_test(trash_pandas_v0.env)
    render_test(farming_v0.env)
    check_env(gymnasium.make("boardgame_envs/Farming-v0").unwrapped)
    with pytest.raises(ChildProcessError):
        os.wait()


def test_the_human_window_shows_a_scripts_own_game_and_scene(display):
    done = python(SCRIPTS_OWN_GAME, DISPLAY=display, NUMBA_DISABLE_JIT="1")
    assert "drew 2" in done.stderr and "Traceback" not in done.stderr


def test_the_human_window_answers_while_the_users_loop_is_blocked(blocked_loop, display):
    def screen():
        return np.array(ImageGrab.grab(xdisplay=display))

    program, child, window = blocked_loop
    eventually(lambda: screen().std() > 20)
    before = screen()
    xdotool("mousemove", "--window", window, 400, 300, "click", "--repeat", 3, 4)
    eventually(lambda: (screen() != before).mean() > 0.05)
    xdotool("windowfocus", "--sync", window, "key", "Escape")
    eventually(lambda: has_ended(child))
    out, err = program.communicate("\n")
    assert (program.returncode, out, "Traceback" in err) == (0, "finished\n", False)


def test_killing_the_parent_ends_the_window(blocked_loop):
    program, child, _ = blocked_loop
    assert not has_ended(child)
    program.kill()
    eventually(lambda: has_ended(child))
