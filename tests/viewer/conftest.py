"""A test that asks for a `window_process` runs there, whole.

Panda3D chooses its display once in a process, and the tests' own processes draw with none.
"""

import inspect
import multiprocessing
import os
import shutil

import pytest

from benchmarks.screens import virtual_display
from tests.viewer import crowded  # noqa: F401 (registers its games, in a window's process too)


@pytest.fixture(scope="session")
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("window tests need Xvfb and xdotool")
    with virtual_display() as name:
        yield name


def _process(**environment):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        pool = multiprocessing.get_context("spawn").Pool(1)
    with pool:
        yield pool


@pytest.fixture(scope="session")
def _compiled(display):
    yield from _process(DISPLAY=display)


@pytest.fixture(scope="session")
def _uncompiled(display):
    yield from _process(DISPLAY=display, NUMBA_DISABLE_JIT="1")


@pytest.fixture
def window_process(_compiled, tmp_path):
    return _compiled, tmp_path


@pytest.fixture
def uncompiled_window_process(_uncompiled, tmp_path):
    """For small games, which play sooner than they compile."""
    return _uncompiled, tmp_path


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    given, test = pyfuncitem.funcargs, pyfuncitem.obj
    process = given.get("window_process") or given.get("uncompiled_window_process")
    if process is None:
        return None
    pool, folder = process
    arguments = {name: given[name] for name in inspect.signature(test).parameters}
    pool.apply_async(_run, (test, arguments, folder)).get(400)
    return True


def _run(test, arguments, folder):
    from tests.games import toys  # noqa: F401
    from tests.viewer.windows import Hands

    os.chdir(folder)
    os.environ["BOARDGAME_SOFTWARE_RENDERER"] = "1"
    try:
        test(**arguments)
    except pytest.fail.Exception as failure:  # It would end the process, and tell nobody.
        raise AssertionError(failure.msg) from None
    finally:
        while Hands.windows:
            Hands.windows.pop().close()
