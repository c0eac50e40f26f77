import ctypes
import multiprocessing
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import ImageGrab

import boardgame_envs as bg
from tests.helpers import COMMAND, greedy_replay, python
from tests.viewer import scenarios
from tests.viewer.scenarios import xdotool

GAMES = ["trash_pandas", "farming"]


def worker(**environment):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        pool = multiprocessing.get_context("spawn").Pool(1)
    with pool:
        yield lambda *arguments: pool.apply_async(scenarios.run, arguments).get(400)


@pytest.fixture(scope="module")
def compiled(display):
    yield from worker(DISPLAY=display)


@pytest.fixture(scope="module")
def uncompiled(display):
    yield from worker(DISPLAY=display, NUMBA_DISABLE_JIT="1")


@pytest.mark.parametrize(("name", "software"), [("trash_pandas", "0"), ("farming", "1")])
def test_each_gesture_changes_one_thing(compiled, tmp_path, name, software):
    compiled("each_gesture_changes_one_thing", tmp_path, software, name)


@pytest.mark.parametrize("name", GAMES)
def test_a_whole_game_is_played_by_mouse(compiled, tmp_path, name):
    compiled("a_whole_game_is_played_by_mouse", tmp_path, "1", name)


@pytest.mark.parametrize(
    "name",
    [
        "a_far_click_walks_and_undo_takes_it_back",
        "a_click_on_the_top_of_a_bag_picks_it_up_and_pointing_says_so_first",
        "a_newcomer_picks_a_side_reads_the_rules_and_takes_a_hint",
        "the_window_answers_while_the_computer_thinks",
        "watching_pauses_steps_and_changes_speed",
        "the_timeline_seeks_by_drag_round_and_mistake",
        "the_ecosystems_render_checks_pass",
    ],
)
def test_scenario(compiled, tmp_path, name):
    compiled(name, tmp_path, "1")


@pytest.mark.parametrize(
    "name",
    [
        "connect_four_is_won_by_clicks_on_its_cells",
        "pig_is_played_by_buttons_that_stay_in_place",
        "each_of_400_actions_has_a_button_on_some_page",
        "a_click_on_a_shared_cell_asks_which_action",
    ],
)
def test_plain_scenario(uncompiled, tmp_path, name):
    uncompiled(name, tmp_path, "1")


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


def test_the_human_window_shows_a_scripts_own_game_and_scene(display):
    done = python(SCRIPTS_OWN_GAME, DISPLAY=display, NUMBA_DISABLE_JIT="1")
    assert "drew 2" in done.stderr and "Traceback" not in done.stderr


def eventually(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError("it never happened")


def find_window():
    return eventually(lambda: xdotool("search", "--onlyvisible", "--name", "Trash Pandas"))[0]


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


def destroy(window):
    xdotool("windowclose", window)


def press_close_button(window):
    """Send what a window manager would: a client message that holds WM_DELETE_WINDOW."""
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    display = ctypes.c_void_p(x11.XOpenDisplay(None))
    kind, wish = (
        x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW")
    )
    message = (ctypes.c_long * 24)(33, 0, 0, 0, int(window), kind, 32, wish)
    x11.XSendEvent(display, ctypes.c_ulong(int(window)), 0, ctypes.c_long(0), message)
    x11.XCloseDisplay(display)


@pytest.mark.parametrize(
    ("command", "close", "software"),
    [("watch", destroy, "0"), ("watch", destroy, "1"), ("play", press_close_button, "0")],
)
def test_closing_the_commands_window_ends_it_cleanly(
    display, monkeypatch, command, close, software
):
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.setenv("BOARDGAME_SOFTWARE_RENDERER", software)
    with subprocess.Popen([*COMMAND, command, "trash_pandas"], stderr=subprocess.PIPE) as process:
        try:
            window = find_window()
            eventually(lambda: np.std(ImageGrab.grab(xdisplay=display)) > 20)
            close(window)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0 and b"Traceback" not in err


@pytest.mark.parametrize("command", ["watch", "play"])
def test_with_no_display_one_line_says_what_to_do(boardgame, monkeypatch, command):
    monkeypatch.delenv("DISPLAY", raising=False)
    status, _, err = boardgame(command, "farming")
    assert (status, err.count("\n")) == (2, 1) and "--video" in err


def test_playing_again_and_closing_at_once_keeps_the_saved_game(display, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", display)
    saved = greedy_replay(bg.load_game("trash_pandas"))
    saved.save(tmp_path / "tp.json")
    with subprocess.Popen(
        [
            *COMMAND,
            "play",
            "trash_pandas",
            "--players",
            "human",
            "greedy",
            "--save",
            tmp_path / "tp.json",
        ]
    ) as game:
        try:
            window = find_window()
            eventually(lambda: np.std(ImageGrab.grab(xdisplay=display)) > 20)
            press_close_button(window)
            assert game.wait(60) == 0
        finally:
            game.kill()
    assert [bg.Replay.load(path) for path in tmp_path.iterdir()] == [saved]


def test_a_saved_game_is_carried_on_and_survives_a_kill(display, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", display)
    game, path = bg.load_game("trash_pandas"), tmp_path / "tp.json"
    moves = tuple(map(game.parse_action, ("move S", "end turn")))
    bg.Replay(game, moves[:1], (0, 0, 0), ("human", "human", "greedy")).save(path)
    with subprocess.Popen([*COMMAND, "play", path], cwd=tmp_path) as playing:
        try:
            window = find_window()
            eventually(lambda: np.std(ImageGrab.grab(xdisplay=display)) > 20)
            xdotool("windowfocus", "--sync", window, "key", "e")
            eventually(lambda: bg.Replay.load(path).moves == moves)
        finally:
            playing.kill()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("rival", ["tests.helpers:FirstLegal", "runs/mine", "mcts@runs/mine"])
def test_a_saved_game_loads_no_code_and_no_path(boardgame, tmp_path, rival):
    bg.Replay(bg.load_game("farming"), (), (0, 0), ("human", rival)).save(tmp_path / "g.json")
    status, _, err = boardgame("play", tmp_path / "g.json")
    assert (status, err.count("\n")) == (2, 1) and "with --players" in err
