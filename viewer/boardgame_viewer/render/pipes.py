"""Opens Panda3D's ways of drawing, and says what to do when there is none."""

import ctypes.util
import functools
import os
import sys
from collections.abc import Iterator

from panda3d import core as p3d

from boardgame_envs.support.errors import DisplayError

_SOFTWARE = "p3tinydisplay"
_USES_X11 = sys.platform not in ("win32", "darwin")


@functools.cache
def _selection() -> p3d.GraphicsPipeSelection:
    # Panda3D would otherwise print a page about each pipe that it cannot load.
    p3d.load_prc_file_data("boardgame", "notify-level-display fatal\nnotify-level-device fatal")
    for category in ("display", "display:x11display", "display:glxdisplay", "display:tinydisplay"):
        p3d.Notify.ptr().get_category(f":{category}").set_severity(p3d.NS_fatal)
    return p3d.GraphicsPipeSelection.get_global_ptr()


def _failure(what: str, advice: str) -> DisplayError:
    if _USES_X11 and not ctypes.util.find_library("X11"):
        advice = "install libX11 (apt install libx11-6)"
    return DisplayError(f"cannot {what}: {advice}")


@functools.cache
def offscreen_pipe() -> p3d.GraphicsPipe:
    """The software renderer. Unlike EGL, it works after a fork and from any thread."""
    pipe = _selection().make_pipe("TinyOffscreenGraphicsPipe", _SOFTWARE)
    if pipe is None or not pipe.is_valid():
        advice = "check that libX11 is installed (apt install libx11-6), then reinstall panda3d"
        raise _failure("load Panda3D's software renderer", advice)
    return pipe


def require_display() -> None:
    # Without DISPLAY, Panda3D would try :0, which may be somebody else's screen.
    if _USES_X11 and not os.environ.get("DISPLAY"):
        raise DisplayError(
            "there is no display for a window: set DISPLAY, or use render_mode='rgb_array', "
            "--video, --image or play --text"
        )


def _window_pipes(software: bool) -> Iterator[p3d.GraphicsPipe]:
    for module in [_SOFTWARE] if software else ["pandagl", _SOFTWARE]:
        pipe = _selection().make_module_pipe(module)
        if pipe is not None and pipe.is_valid():
            # Never freed: a window outlives its pipe, and would then use a closed connection.
            pipe.ref()
            yield pipe


def is_closed(window: p3d.GraphicsWindow) -> bool:
    """To Panda3D, a window that another X client has destroyed is only minimised."""
    if window.is_closed():
        return True
    if not (_USES_X11 and window.get_properties().minimized):
        return False
    x11 = ctypes.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if not (display := ctypes.c_void_p(x11.XOpenDisplay(None))):
        return False
    handle = ctypes.c_ulong(window.get_window_handle().get_int_handle())
    exists = x11.XGetWindowAttributes(display, handle, ctypes.create_string_buffer(512))
    x11.XCloseDisplay(display)
    return not exists


def _frame_buffer() -> p3d.FrameBufferProperties:
    properties = p3d.FrameBufferProperties()
    properties.set_rgb_color(True)
    properties.set_rgba_bits(8, 8, 8, 0)
    properties.set_depth_bits(24)
    return properties


def open_buffer(size: tuple[int, int]) -> tuple[p3d.GraphicsEngine, p3d.GraphicsBuffer]:
    # An engine of its own: the global one crashes at exit if a buffer is still open.
    pipe = offscreen_pipe()
    engine = p3d.GraphicsEngine(pipe)  # type: ignore[call-arg]
    flags = p3d.GraphicsPipe.BF_refuse_window | p3d.GraphicsPipe.BF_resizeable
    shape = p3d.WindowProperties(size=size)
    buffer = engine.make_output(pipe, "picture", 0, _frame_buffer(), shape, flags)
    if not isinstance(buffer, p3d.GraphicsBuffer):
        raise _failure("make a picture", "try a smaller size")
    return engine, buffer


def open_window(size: tuple[int, int], title: str) -> tuple[p3d.GraphicsEngine, p3d.GraphicsWindow]:
    """With OpenGL if there is any, unless BOARDGAME_SOFTWARE_RENDERER=1."""
    require_display()
    frame_buffer, shape = _frame_buffer(), p3d.WindowProperties(size=size, title=title)
    frame_buffer.set_back_buffers(1)
    frame_buffer.set_multisamples(4)
    for pipe in _window_pipes(os.environ.get("BOARDGAME_SOFTWARE_RENDERER") == "1"):
        engine = p3d.GraphicsEngine(pipe)  # type: ignore[call-arg]
        flags = p3d.GraphicsPipe.BF_require_window
        window = engine.make_output(pipe, "window", 0, frame_buffer, shape, flags)
        engine.open_windows()
        if isinstance(window, p3d.GraphicsWindow) and window.is_valid():
            return engine, window
        engine.remove_all_windows()
    display = os.environ.get("DISPLAY", "the screen")
    raise _failure(f"open a window on {display}", "check DISPLAY, or use --video or 'rgb_array'")
