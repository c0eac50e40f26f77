"""Drives a real window with xdotool."""

import ctypes
import subprocess
import time

import numpy as np

from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_viewer.app.playing import PlayLoop
from boardgame_viewer.render.window import GameWindow
from boardgame_viewer.scene.view import check_view

LEFT, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 3, 4, 5
VIEW = check_view((800, 600))


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


class Hands:
    windows = []  # noqa: RUF012

    def __init__(self, loop):
        self.loop, self.stage = loop, loop.window.stage
        self.windows.append(loop.window)
        self.settle()
        (self.id,) = xdotool("search", "--name", self.stage.scene.game.rules.title[0])
        self.do("windowfocus", "--sync", self.id)

    def settle(self):
        for _ in range(3):
            time.sleep(0.004)
            self.loop.tick()
            self.loop = self.loop.following

    def wait_for(self, condition):
        for _ in range(5000):
            if condition():
                return
            self.settle()
        raise AssertionError("it never happened")

    def do(self, *arguments):
        xdotool(*arguments)
        self.settle()

    def point(self, pixel):
        self.do("mousemove", "--window", self.id, round(pixel[0]), round(pixel[1]))

    def drag(self, button, start, end):
        self.point(start)
        self.do("mousedown", button)
        for share in (0.5, 1):
            self.point(np.add(start, share * np.subtract(end, start)))
        self.do("mouseup", button)

    def pixel_of(self, place, z=0):
        x, y = self.stage.camera.pixel_of(*self.stage.scene.places()[place], z)
        return x, y + self.stage.hud.view[1]

    def click(self, place):
        """On a part of it that nothing stands in front of."""
        pixels = (np.add(self.pixel_of(place), (x, y)) for y in (0, -9, 9) for x in (0, -14, 14))
        self.point(next(at for at in pixels if self.stage.thing_at(at.round()).place == place))
        self.do("click", LEFT)

    def press(self, label):
        boxes = self.stage.sheet.buttons if self.stage.sheet else self.stage.hud.buttons
        box = next(box for button, box in boxes if button.label.startswith(label))
        self.point(np.reshape(box, (2, 2)).mean(axis=0))
        self.do("click", LEFT)

    @property
    def shot(self):
        return self.stage._shot

    def has_a_choice(self):
        return self.loop.is_ready and len(self.loop.keyframe.state.legal_actions()) > 1

    def has_thoughts(self):
        gauges = self.shot.content.gauges
        return gauges and gauges[0].figure != "…"

    def log(self):
        return [entry.text for entry in reversed(self.shot.log.entries)]

    def menu(self):
        return [button.key for button in self.stage.hud.content.controls.menu.buttons]

    def camera(self):
        camera = self.stage.camera
        return {
            "move": tuple(camera.offset),
            "turn": (camera.heading, camera.pitch),
            "zoom": camera.zoom,
        }


def start_playing(game, players=None, seed=0):
    timeline = LiveTimeline.between(game, players or ["human"] * len(game.teams), seed)
    return Hands(PlayLoop(GameWindow(game, VIEW), timeline, Autosave(), speed=32)), timeline


def eventually(condition):
    for _ in range(1200):
        if result := condition():
            return result
        time.sleep(0.05)
    raise AssertionError("it never happened")


def find_window():
    return eventually(lambda: xdotool("search", "--onlyvisible", "--name", "Trash Pandas"))[0]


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
