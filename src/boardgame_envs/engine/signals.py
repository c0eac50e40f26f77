"""Borrows Ctrl-C and SIGTERM, and gives them back. It must import nothing slow."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator

_STOPS = (signal.SIGINT, signal.SIGTERM)
_SIGACTION_BYTES = 512
"""More than any system's `struct sigaction`, which is only copied here."""


def stop_signals() -> list[signal.Signals]:
    """Those that this thread may handle. One that a host took before Python began stays its own."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in _STOPS if signal.getsignal(number) is not None]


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
        for number in stop_signals():
            stack.callback(signal.signal, number, signal.getsignal(number))
        yield
