"""Ctrl-C and SIGTERM end a command promptly, with one line, whenever they come.

The package imports this before anything else, so it must import nothing slow.
"""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import Any

from boardgame_envs.engine.signals import handlers_restored, stop_signals

INTERRUPTED = 130
_LINE = "boardgame: interrupted"
_PROGRAMS = ("boardgame", "boardgame.exe", "boardgame_envs", "-mboardgame_envs")
_GRACE_SECONDS = 1.6
"""For a command to save its work. Files are written whole, so none is harmed when this ends."""


def guard_start_up() -> None:
    """If this process is the command, cover the imports that come before `main`."""
    arguments = len(getattr(sys, "argv", ()))
    if 0 < arguments < len(sys.orig_argv):
        program = sys.orig_argv[-arguments]
        if os.path.basename(program) in _PROGRAMS:
            _handle(lambda *_: _exit(INTERRUPTED, f"{_LINE}\n"))


class Stop:
    """Raises KeyboardInterrupt in a command, once, and sees to it that the command ends."""

    def __init__(self, owns_process: bool) -> None:
        self.is_requested = False
        self._owns_process = owns_process
        self._is_raised = False
        self._heard: int = signal.SIGTERM
        self._status: int | None = None
        self._usual_hook = sys.unraisablehook

    def run(self, command: Callable[[], int]) -> int:
        with contextlib.ExitStack() as borrowed:
            if not self._owns_process:
                borrowed.enter_context(handlers_restored())
                borrowed.callback(setattr, sys, "unraisablehook", self._usual_hook)
            sys.unraisablehook = self._on_unraisable
            try:
                _handle(self._on_signal)
                self._status = command()
            except KeyboardInterrupt as interrupt:
                self._status = INTERRUPTED
                advice = getattr(interrupt, "__notes__", ())
                sys.stderr.write("; ".join([_LINE, *advice]) + "\n")
            finally:
                self._is_raised = True
        return self._status

    def _on_signal(self, number: int, _: object) -> None:
        self._heard = number
        if not self.is_requested:
            self.is_requested = True
            if self._owns_process:
                _later(_GRACE_SECONDS, self._give_up)
        # A second Ctrl-C must not cut short the saving that the first one began.
        if not self._is_raised:
            self._is_raised = True
            raise KeyboardInterrupt

    def _on_unraisable(self, unraisable: Any) -> None:
        """Python drops an exception in a finaliser or a C callback, so that one is sent again."""
        if self.is_requested and issubclass(unraisable.exc_type, KeyboardInterrupt):
            _later(0.01, self._send_again)
        elif not self.is_requested:
            self._usual_hook(unraisable)

    def _send_again(self) -> None:
        if self._status is None:
            self._is_raised = False
            signal.raise_signal(self._heard)

    def _give_up(self) -> None:
        if self._status is None:
            _exit(INTERRUPTED, f"{_LINE}\n")
        else:
            _exit(self._status, "")


def _handle(handler: Callable[..., None]) -> None:
    """A background job stays deaf to Ctrl-C."""
    for number in stop_signals():
        if number != signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, handler)


def _later(seconds: float, action: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    with contextlib.suppress(RuntimeError):  # Python is already shutting down.
        timer.start()


def _exit(status: int, line: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, line.encode())
    os._exit(status)
