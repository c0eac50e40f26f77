"""The process that owns a `render_mode="human"` window. See `remote.py`."""

import contextlib
import os
import pickle
import queue
import sys
import threading
import traceback
import warnings
from typing import BinaryIO

from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.support.errors import DisplayError
from boardgame_envs.support.interrupts import leave_ctrl_c_to_parent
from boardgame_viewer.app.answers import CLOSED, SHOWING
from boardgame_viewer.app.render_loop import RenderLoop
from boardgame_viewer.render.window import GameWindow
from boardgame_viewer.scene.view import View

_MOST_LOGGED = 500

Messages = queue.Queue[tuple[Keyframe, float] | None]
"""Keyframes, each with its seconds, and then None."""


def _answer(answers: int, line: str) -> None:
    with contextlib.suppress(OSError):
        os.write(answers, f"{line}\n".encode())


def _read(stream: BinaryIO, messages: Messages) -> None:
    try:
        with stream, contextlib.suppress(EOFError, pickle.UnpicklingError):
            while True:
                messages.put(pickle.load(stream))
    except Exception:  # The game's own module may fail to load here.
        traceback.print_exc()
    messages.put(None)


class _EnvLoop(RenderLoop):
    def __init__(self, first: Keyframe, view: View, messages: Messages, answers: int) -> None:
        super().__init__(GameWindow(first.state.game, view), [first])
        self._messages, self._answers, self._parent = messages, answers, int(sys.argv[1])

    def advance(self) -> None:
        # A forked sibling can hold the pipe open after the parent has died.
        if os.name == "posix" and os.getppid() != self._parent:
            self.window.is_open = False
        if self.elapsed < 1 or self._messages.empty():
            return
        message = self._messages.get()
        if message is None:
            self.window.is_open = False
            return
        keyframe, seconds = message
        is_same_game = keyframe.state.game == self.keyframe.state.game
        if not is_same_game:
            self.window.set_game(keyframe.state.game)
            self.background = BackgroundPlayers(keyframe.state.game)
        goes_on = is_same_game and keyframe.before is not None and not self.keyframe.state.is_over
        goes_on = goes_on and keyframe.seat == self.keyframe.seat  # A log is one seat's.
        self.keyframes[:] = [*self.keyframes[-_MOST_LOGGED:], keyframe] if goes_on else [keyframe]
        self.show(len(self.keyframes) - 1, seconds, animate=goes_on)
        _answer(self._answers, SHOWING)


def main() -> None:
    # Ctrl-C is the parent's to handle, and it has already shown any warning about the options.
    leave_ctrl_c_to_parent()
    warnings.simplefilter("ignore", UserWarning)
    # What a game's own code prints must not be taken for an answer.
    answers = os.dup(1)
    os.dup2(2, 1)
    # A stream of its own: at exit, Python would wait for the thread to let go of sys.stdin.
    stream, messages = os.fdopen(os.dup(0), "rb"), Messages()
    sys.path[:], view = pickle.load(stream)
    threading.Thread(target=_read, args=(stream, messages), daemon=True).start()
    if (first := messages.get()) is None:
        return None
    try:
        loop = _EnvLoop(first[0], view, messages, answers)
    except DisplayError as error:
        return _answer(answers, str(error))
    loop.show(0, first[1], animate=False)
    loop.tick()
    _answer(answers, SHOWING)
    loop.run()
    return _answer(answers, CLOSED)


if __name__ == "__main__":
    main()
