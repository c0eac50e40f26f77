"""Ctrl-C and SIGTERM stop a run at once, except in the moments that must not be split."""

import contextlib
import signal
from collections.abc import Iterator
from typing import Any

from boardgame_envs.engine.signals import handlers_restored, stop_signals


class Interrupts:
    def __init__(self) -> None:
        self.requested = False
        self.has_work_to_keep = False
        """Until then the earlier handler hears a signal too. The command's sets a deadline."""
        self._is_held = False
        self._earlier: dict[int, Any] = {}

    @contextlib.contextmanager
    def heard(self) -> Iterator[None]:
        """Both signals raise KeyboardInterrupt. Only the main thread can hear them."""
        with handlers_restored():
            self._earlier = {number: signal.signal(number, self._note) for number in stop_signals()}
            try:
                yield
            except Exception:
                # Compiled code and imports turn an interrupt into errors of their own.
                if self.requested and not self._is_held:
                    raise KeyboardInterrupt from None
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
        """From now on a signal is only noted, since the run is ending anyway."""
        self._is_held = True

    def check(self) -> None:
        """Raise again, in case other code has swallowed the first."""
        if self.requested and not self._is_held:
            raise KeyboardInterrupt

    def _note(self, number: int, frame: object) -> None:
        self.requested = True
        if not self.has_work_to_keep and callable(earlier := self._earlier.get(number)):
            with contextlib.suppress(KeyboardInterrupt):
                earlier(number, frame)
        self.check()
