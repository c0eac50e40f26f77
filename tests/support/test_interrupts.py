import os
import signal
import subprocess
import time

import psutil
import pytest

from tests.helpers import COMMAND, ROOT, FirstLegal, hear_ctrl_c, python

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
STOPPED = (130, "boardgame: interrupted\n")


class Disguises(FirstLegal):
    """As an extension module does, if it is interrupted while it is imported."""

    def __init__(self, game, seed):
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            raise SystemError("initialization failed") from None


class Finaliser:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)


class Drops(FirstLegal):
    def __init__(self, game, seed):
        Finaliser()
        while True:
            time.sleep(0.01)


class Swallows(FirstLegal):
    def __init__(self, game, seed):
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            time.sleep(600)


def start(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    options |= {"preexec_fn": hear_ctrl_c, "start_new_session": True}
    return subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, **options)


def ending(running):
    err = running.communicate(timeout=100)[1]
    return running.returncode, err


@pytest.mark.parametrize("player", ["Disguises", "Drops", "Swallows"])
def test_a_stop_is_one_line_whatever_becomes_of_its_exception(player):
    players = ("--players", "random", f"tests.support.test_interrupts:{player}")
    assert ending(start("match", "farming", *players)) == STOPPED


def test_ctrl_c_while_workers_start_is_one_line(tmp_path):
    players = ("--players", "random", "greedy", "--games", 10**8)
    running = start("ladder", "farming", *players, "--workers", 2, "--out", tmp_path)
    while len(psutil.Process(running.pid).children()) < 2 and running.poll() is None:
        time.sleep(0.01)
    os.killpg(running.pid, signal.SIGINT)
    assert ending(running) == STOPPED


def test_the_callers_handlers_are_put_back(boardgame):
    before = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
    boardgame("list")
    assert before == (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM))


@pytest.mark.parametrize("is_before_python", [True, False])
def test_a_handler_that_c_code_installed_is_still_there_afterwards(is_before_python):
    code = f"""
import ctypes, signal
from boardgame_envs.support.interrupts import starting_children
from boardgame_envs.cli.main import main
heard, libc, stops = [], ctypes.CDLL(None), (signal.SIGINT, signal.SIGTERM)
handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(heard.append)
for number in stops:
    libc.signal(number, handler)
if {is_before_python}:
    signal.getsignal = lambda number: None
with starting_children():
    pass
assert main(["list"]) == 0
for number in stops:
    signal.raise_signal(number)
assert heard == list(stops), heard
"""
    python(code)


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("slow", ["numpy", "argparse"])
def test_a_stop_during_the_first_imports_is_one_line(tmp_path, slow, name):
    (tmp_path / f"{slow}.py").write_text(f"import signal; signal.raise_signal(signal.{name})")
    assert ending(start("list", env=os.environ | {"PYTHONPATH": str(tmp_path)})) == STOPPED
