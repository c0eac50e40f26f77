import os
import subprocess

import numpy as np
import pytest
from PIL import ImageGrab

import boardgame_envs as bg
from tests.helpers import COMMAND
from tests.viewer.windows import (
    LEFT,
    RIGHT,
    WHEEL_DOWN,
    WHEEL_UP,
    eventually,
    find_window,
    press_close_button,
    start_playing,
    xdotool,
)


def destroy(window):
    xdotool("windowclose", window)


@pytest.mark.usefixtures("window_process")
@pytest.mark.parametrize(("name", "software"), [("trash_pandas", "0"), ("farming", "1")])
def test_each_gesture_changes_one_thing(name, software):
    os.environ["BOARDGAME_SOFTWARE_RENDERER"] = software
    hands, timeline = start_playing(bg.load_game(name))
    home = hands.camera()

    def changed_by(gesture, *arguments):
        before = hands.camera()
        gesture(*arguments)
        return {key for key, value in hands.camera().items() if value != before[key]}

    target = next(iter(hands.loop.choices().clicks))
    start = np.round(hands.pixel_of(target))
    end = np.add(start, (60, 45))
    assert changed_by(hands.drag, LEFT, start, end) == {"move"}
    np.testing.assert_allclose(hands.pixel_of(target), end, atol=1.5)
    assert changed_by(hands.drag, RIGHT, (400, 300), (480, 330)) == {"turn"}
    assert changed_by(hands.do, "click", WHEEL_UP) == {"zoom"}
    assert hands.camera()["zoom"] > 1
    assert changed_by(hands.do, "click", "--repeat", 2, WHEEL_DOWN) == {"zoom"}
    assert hands.camera()["zoom"] < 1
    assert len(timeline.keyframes) == 1, "a drag that starts and ends on a target picks nothing"

    expected = hands.loop.choices().clicks[target]
    assert changed_by(hands.click, target) == set()
    assert list(timeline.replay().moves) == expected

    for _ in range(3):
        hands.drag(RIGHT, (400, 550), (400, 10))
        hands.drag(LEFT, (20, 400), (780, 70))
    camera = hands.stage.camera
    assert camera.eye[2] > 1
    assert (np.abs(camera.offset[:2]) <= np.ptp(hands.stage.scene.bounds(), axis=0)[:2]).all()
    hands.do("key", "r")
    assert hands.camera() == home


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
