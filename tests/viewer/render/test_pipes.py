import ctypes
import ctypes.util

import pytest

from boardgame_envs.support.errors import DisplayError
from boardgame_viewer.render import pipes


@pytest.mark.parametrize("command", ["watch", "play"])
def test_with_no_display_one_line_says_what_to_do(boardgame, monkeypatch, command):
    monkeypatch.delenv("DISPLAY", raising=False)
    status, _, err = boardgame(command, "farming")
    assert (status, err.count("\n")) == (2, 1) and "--video" in err


def test_without_libx11_one_line_says_to_install_it(monkeypatch):
    class NoPipes:
        def make_pipe(self, *_):
            return None

    monkeypatch.setattr(pipes, "_selection", NoPipes)
    monkeypatch.setattr(pipes, "_USES_X11", True)
    monkeypatch.setattr(ctypes.util, "find_library", lambda _: None)
    with pytest.raises(DisplayError, match=r": install libX11 \(apt install libx11-6\)$"):
        pipes.offscreen_pipe.__wrapped__()
