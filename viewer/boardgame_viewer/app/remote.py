"""`render_mode="human"`: a window in a child process, responsive whatever the user's loop does.

The parent pickles its import path, the view and then keyframes to the child's standard input. The
child answers each keyframe with one line when it starts to show it, which keeps a fast loop to a
watchable pace.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import weakref
from collections.abc import Sequence

from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.support.errors import DisplayError
from boardgame_viewer.app.answers import CLOSED, SHOWING
from boardgame_viewer.render import pipes
from boardgame_viewer.scene.view import View


class RemoteWindow:
    def __init__(self, view: View) -> None:
        pipes.require_display()
        command = [sys.executable, "-P", "-m", "boardgame_viewer.app.child", str(os.getpid())]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._stop = weakref.finalize(self, _stop, self._child, os.getpid())
        self._has_shown = False
        self._send((sys.path, view))

    def show(self, keyframes: Sequence[Keyframe], fps: float) -> None:
        """Once the user has closed the window, this does nothing."""
        for keyframe in keyframes:
            if not self._stop.alive:
                return
            self._send((keyframe, 1 / fps))
            assert self._child.stdout
            answer = self._child.stdout.readline().decode().strip()
            if answer != SHOWING:
                self.close()
                if answer != CLOSED and not self._has_shown:
                    raise DisplayError(answer or "the window's process failed; see its error above")
            self._has_shown = True

    def _send(self, message: object) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError):
            pickle.dump(message, self._child.stdin)
            self._child.stdin.flush()

    def close(self) -> None:
        self._stop()


def _stop(child: "subprocess.Popen[bytes]", parent: int) -> None:
    if os.getpid() != parent:  # A forked copy must leave the window to its owner.
        return
    try:
        child.communicate(timeout=3)
    except subprocess.TimeoutExpired:
        child.kill()
        child.communicate()
