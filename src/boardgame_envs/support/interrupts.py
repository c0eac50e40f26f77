"""Ctrl-C and SIGTERM: both stop the work at once, except in the moments that must not be split.

The command imports this before it can answer either, so it imports nothing slow.
"""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from types import FrameType

INTERRUPTED = 130
"""A command's exit status."""
_LINE = "boardgame: interrupted"
_GRACE_SECONDS = 1.6
"""For a command to save its work. Files are written whole, so none is harmed when this ends."""
_STOPS = (signal.SIGINT, signal.SIGTERM)
_SIGACTION_BYTES = 512
"""More than any system's `struct sigaction`, which is only copied here."""


class Interrupts:
    """Turns both signals into KeyboardInterrupt. Only the main thread can hear them."""

    def __init__(self, passes_on: bool = False) -> None:
        self.passes_on = passes_on
        """Whether the earlier handler hears a signal too. The command's then sets its deadline."""
        self.number: int | None = None
        """Of the first signal that came."""
        self._is_held = False
        self._earlier: dict[int, object] = {}

    @property
    def requested(self) -> bool:
        return self.number is not None

    @contextlib.contextmanager
    def heard(self) -> Iterator[None]:
        """Borrow the signals for this block."""
        with handlers_restored():
            self._listen()
            try:
                yield
            except Exception:
                self.check()  # Compiled code and imports turn an interrupt into their own errors.
                raise

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """A signal waits for the end of this block."""
        was_held, self._is_held = self._is_held, True
        try:
            yield
        finally:
            self._is_held = was_held
        self.check()

    def hold(self) -> None:
        """From now on a signal is only noted."""
        self._is_held = True

    def check(self) -> None:
        """Raise again, in case other code has swallowed the first."""
        if self.requested and not self._is_held:
            raise KeyboardInterrupt from None

    def _signals(self) -> list[signal.Signals]:
        return _available_signals()

    def _listen(self) -> None:
        for number in self._signals():
            self._earlier[number] = signal.signal(number, self._on_signal)

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        self.number = self.number or number
        if self.passes_on and callable(earlier := self._earlier.get(number)):
            with contextlib.suppress(KeyboardInterrupt):
                earlier(number, frame)
        self.check()


class CommandInterrupts(Interrupts):
    """Ends a command with one line, whatever becomes of the KeyboardInterrupt.

    One that owns its process never gives the signals back, and ends the process if it is slow.
    """

    def __init__(self, owns_process: bool) -> None:
        super().__init__()
        self._owns_process = owns_process
        self._status: int | None = None
        self._usual_hook = sys.unraisablehook

    def run(self, command: Callable[[], int]) -> int:
        with contextlib.ExitStack() as borrowed:
            if not self._owns_process:
                borrowed.enter_context(handlers_restored())
                borrowed.callback(setattr, sys, "unraisablehook", self._usual_hook)
            sys.unraisablehook = self._on_unraisable
            try:
                self._listen()
                self._status = command()
            except BaseException as error:
                if not (self.requested or isinstance(error, KeyboardInterrupt)):
                    raise
                self._status = INTERRUPTED
                advice = getattr(error, "__notes__", ()) if type(error) is KeyboardInterrupt else ()
                sys.stderr.write("; ".join([_LINE, *advice]) + "\n")
            finally:
                self.hold()
        return self._status

    def _signals(self) -> list[signal.Signals]:
        """A background job stays deaf to Ctrl-C."""
        is_deaf = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
        return [each for each in super()._signals() if not (is_deaf and each == signal.SIGINT)]

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._owns_process and not self.requested:
            _later(_GRACE_SECONDS, self._give_up)
        try:
            super()._on_signal(number, frame)
        finally:
            self.hold()  # A second Ctrl-C must not cut short the saving that the first one began.

    def _on_unraisable(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception in a finaliser or a C callback, so that one is sent again."""
        if not self.requested:
            self._usual_hook(unraisable)
        elif issubclass(unraisable.exc_type, KeyboardInterrupt):
            _later(0.01, self._send_again)

    def _send_again(self) -> None:
        if self.number and self._status is None:
            self._is_held = False
            signal.raise_signal(self.number)

    def _give_up(self) -> None:
        if self._status is not None:
            os._exit(self._status)
        with contextlib.suppress(OSError):
            os.write(2, f"{_LINE}\n".encode())
        os._exit(INTERRUPTED)


@contextlib.contextmanager
def starting_children() -> Iterator[None]:
    """A process that starts in here is never half started, and is deaf to Ctrl-C from the first.

    A signal that comes meanwhile goes to its usual handler afterwards.
    """
    interrupts = Interrupts()
    interrupts.hold()
    try:
        with interrupts.heard(), contextlib.ExitStack() as stack:
            if hasattr(signal, "pthread_sigmask"):
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
                stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
            yield
    finally:
        if interrupts.number:
            signal.raise_signal(interrupts.number)


def leave_ctrl_c_to_parent() -> None:
    """A terminal sends it to every process of a job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextlib.contextmanager
def handlers_restored() -> Iterator[None]:
    """Puts back Python's handlers, and then any that C code had installed without telling it."""
    with contextlib.ExitStack() as stack:
        if os.name == "posix" and threading.current_thread() is threading.main_thread():
            import ctypes

            sigaction = ctypes.CDLL(None).sigaction
            for number in _STOPS:
                action = ctypes.create_string_buffer(_SIGACTION_BYTES)
                sigaction(number, None, action)
                stack.callback(sigaction, number, action, None)
        for number in _available_signals():
            stack.callback(signal.signal, number, signal.getsignal(number))
        yield


def _available_signals() -> list[signal.Signals]:
    """Those that this thread may handle. One that a host took before Python began stays its own."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in _STOPS if signal.getsignal(number) is not None]


def _later(seconds: float, action: Callable[[], None]) -> None:
    timer = threading.Timer(seconds, action)
    timer.daemon = True
    with contextlib.suppress(RuntimeError):  # Python is already shutting down.
        timer.start()
