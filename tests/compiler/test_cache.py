"""The cache notices every edit, and survives damage. Each process compiles only a toy's rules."""

import subprocess
import sys

import pytest

import boardgame_envs as bg
from boardgame_envs.compiler import cache
from boardgame_envs.compiler.sources import Sources
from tests.helpers import python

FILES = {
    "constants.py": "BONUS = 1",
    "scoring.py": """
import boardgame_envs as bg
from sibling import constants

@bg.kernel
def score(points):
    return points + constants.BONUS
""",
}
PROGRAM = """
import boardgame_envs as bg, sibling.scoring

class Count(bg.Position):
    points: int

@bg.register("toy-v0")
class Toy(bg.Rules[Count]):
    actions, vector_names, plane_grid, plane_highs = 1, ["none"], (1, 1), {"none": 1}
    def observe_vector(self, state, seat, out): pass
    observe_planes = observe_vector
    def apply_action(self, state, action):
        state.points = sibling.scoring.score(1)

state = bg.load_game("toy").new_state()
state.apply(0)
print(state.position.points)
"""


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A cache of its own, which has only the engine's loops."""
    bg.load_game("farming").compile()
    shared = cache.folders()[0]
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    cache.folders()[0].mkdir(parents=True)
    for path in shared.glob("engine-loops.*"):
        (cache.folders()[0] / path.name).write_bytes(path.read_bytes())
    (tmp_path / "sibling").mkdir()
    for name, text in FILES.items():
        (tmp_path / "sibling" / name).write_text(text)
    return tmp_path


def run(folder, program=PROGRAM):
    done = python(program, cwd=folder, PYTHONDONTWRITEBYTECODE="1")
    return int(done.stdout), "Compiling toy" in done.stderr


def test_two_processes_can_compile_at_once_and_an_edit_in_a_sibling_package_recompiles(toy):
    command = [sys.executable, "-B", "-c", PROGRAM]
    racers = [subprocess.Popen(command, cwd=toy, stdout=subprocess.PIPE) for _ in range(2)]
    assert [int(racer.communicate()[0]) for racer in racers] == [2, 2]
    assert run(toy) == (2, False)
    (toy / "sibling" / "constants.py").write_text("BONUS = 5")
    assert run(toy) == (6, True)


def test_with_nowhere_to_write_it_carries_on_and_reads_what_is_there(toy, monkeypatch):
    def refuse(*_):
        raise PermissionError

    cache.save("toy", "old", "code")
    monkeypatch.setattr(cache, "write_whole", refuse)
    cache.save("toy", "new", "code")
    assert (cache.load("toy", "old"), cache.load("toy", "new")) == ("code", None)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-99], lambda data: data[:900] + bytes(len(data) - 900)],
)
def test_a_damaged_file_counts_as_missing_and_is_replaced(toy, damage):
    code, path = "code" * 1000, cache.folders()[0] / cache._file_name("toy", "digest")
    cache.save("toy", "digest", code)
    path.write_bytes(damage(path.read_bytes()))
    assert cache.load("toy", "digest") is None
    cache.save("toy", "digest", code)
    assert cache.load("toy", "digest") == code


SOURCE = """
import enum, numba, numpy as np
class Kind(enum.IntEnum):
    FIRST = 11
class Limits:
    MOST = 12
TABLE, PAIRS, UNUSED = np.array([13]), ((14, 0),), 99
@numba.njit
def fast(): return 15
def make(number):
    return lambda: number
closed = make(16)
class Base:
    STEP = 17
    def helper(self, size=18): return self.STEP + 19
    def words(self): return "not compiled"
    @property
    def side(self): return 20
    UNNAMED = 21
def root(self):
    getattr(self, "UNNAMED")
    found = Kind.FIRST, Limits.MOST, TABLE, [PAIRS for _ in "a"]
    return found, fast(), closed(), self.helper(), self.side
"""


def digest(source):
    scope = {"__name__": "cell"}
    exec(source, scope)
    return Sources([scope["root"]], [scope["Base"]]).digest


@pytest.mark.parametrize("number", range(11, 22))
def test_an_edit_to_anything_that_the_rules_use_is_noticed(number):
    assert digest(SOURCE.replace(str(number), "50")) != digest(SOURCE)


def test_other_edits_are_not():
    assert digest("\n# Moved.\n" + SOURCE.replace("99", "9").replace("not ", "")) == digest(SOURCE)


AHEAD = {
    "__init__.py": "",
    "loops/__init__.py": "",
    "loops/sums.py": """
from boardgame_envs.compiler.entries import entry

@entry
def twice(number: int) -> int:
    return 2 * number
""",
}


@pytest.mark.parametrize("helper_fails", [False, True])
def test_a_second_process_compiles_ahead_and_is_not_needed(tmp_path, helper_fails):
    for name, text in AHEAD.items():
        (tmp_path / "mine" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "mine" / name).write_text(text)
    code = f"""
import os, sys
from boardgame_envs.compiler import entries, library
from mine.loops.sums import twice
os.cpu_count, compile_here, here = lambda: 2, library._compile, []
library._compile = lambda *args: here.append(1) or compile_here(*args)
sys.executable += "-missing" * {helper_fails}
entries.compile_ahead("mine.loops")
print(twice.call(21), len(here))
"""
    done = python(code, cwd=tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache"))
    assert done.stdout.split() == ["42", str(int(helper_fails))]
    assert done.stderr.count("Compiling the mine loops") == 1
