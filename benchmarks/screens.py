"""Frames a second at 640x480, while pieces move and the HUD changes. No GPU is used."""

import contextlib
import itertools
import os
import shutil
import subprocess
from collections.abc import Iterator

import boardgame_envs as bg
from benchmarks.ours import load
from benchmarks.timing import rate
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.scene.view import check_view

VIEW = check_view((640, 480))


@contextlib.contextmanager
def virtual_display() -> Iterator[str]:
    """An Xvfb of our own, on whichever display number is free."""
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x1024x24", "-noreset"]
    server = subprocess.Popen([*command, "-nolisten", "tcp"], pass_fds=[writer])
    os.close(writer)
    try:
        with open(reader) as announcement:
            number = announcement.readline().strip()
        if not number:
            raise RuntimeError("Xvfb did not start")
        yield f":{number}"
    finally:
        server.terminate()
        server.wait()


def _replay(name: str) -> bg.Replay:
    return bg.match(load(name, True), ["greedy", "greedy"], 1, replays=True).replays[0]


def window(name: str) -> float:
    """Under Xvfb, or NaN where there is none."""
    from boardgame_viewer.render.window import GameWindow
    from boardgame_viewer.ui.hud import Controls

    if not shutil.which("Xvfb"):
        return float("nan")
    replay = _replay(name)
    steps = itertools.cycle(Timeline(replay).keyframes[1:])
    with virtual_display() as os.environ["DISPLAY"]:
        shown = GameWindow(replay.game, VIEW)

        def animate() -> int:
            keyframe = next(steps)
            for frame in range(1, 5):
                shown.poll()
                shown.draw(
                    shown.stage.director.shot(keyframe, (), frame / 4, controls=Controls(hint=""))
                )
            return 4

        with contextlib.closing(shown):
            return rate(animate)
