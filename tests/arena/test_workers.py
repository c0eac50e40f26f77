import itertools
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.study import workers
from boardgame_envs.arena.study.chunks import Chunk
from tests.helpers import FirstLegal


class TwoArguments(Exception):
    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


class Unpicklable(FirstLegal):
    def act(self, state):
        raise TwoArguments("my own\x1b[2J", "words")


class Exits(FirstLegal):
    def act(self, state):
        sys.exit("my own words")


class LosesItsEngine(FirstLegal):
    def act(self, state):
        raise BrokenPipeError("my own words")


class RayError(Exception):
    cause = None


@pytest.fixture
def ray(monkeypatch):
    """Runs each task when its result is asked for."""
    fake = SimpleNamespace(
        init=lambda *_, **__: None,
        shutdown=lambda: None,
        remote=lambda **_: lambda f: SimpleNamespace(remote=lambda chunk: lambda: f(chunk)),
        wait=lambda tasks: (tasks[:1], tasks[1:]),
        get=lambda task: task(),
        exceptions=SimpleNamespace(RayError=RayError),
    )
    monkeypatch.setitem(sys.modules, "ray", fake)
    return fake


@pytest.mark.parametrize(
    ("player", "where"),
    [
        *itertools.product(
            ["Unpicklable", "Exits", "LosesItsEngine"], ["match", "--workers=1", "--ray=auto"]
        ),
        ("Unpicklable", "--workers=2"),
    ],
)
def test_what_a_player_raises_reaches_the_user(boardgame, ray, tmp_path, player, where):
    arguments = ["farming", "--players", "random", f"tests.arena.test_workers:{player}"]
    command = ["match"] if where == "match" else ["ladder", "--out", tmp_path, where]
    status, out, err = boardgame(*command, *arguments)
    assert status in (1, 2) and out == ""
    assert ("my own\\x1b[2J words" if player == "Unpicklable" else "my own words") in err


@pytest.mark.parametrize(
    ("cause", "message"), [(KeyError(), "KeyError"), (ValueError("one\ntwo"), "one two")]
)
def test_an_error_of_rays_is_one_line(boardgame, ray, tmp_path, cause, message):
    def get(_):
        error = RayError()
        error.cause = cause
        raise error

    ray.get = get
    players = ("--players", "random", "greedy")
    status, _, err = boardgame("ladder", "farming", *players, "--out", tmp_path, "--ray", "auto")
    assert (status, err.count("\n")) == (2, 1) and message in err


def test_windows_gets_61_workers_and_chunks_are_taken_as_needed(monkeypatch):
    sizes, taken = [], itertools.count()
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32", modules=sys.modules))
    monkeypatch.setattr(
        workers, "ProcessPoolExecutor", lambda size, *_: sizes.append(size) or ThreadPoolExecutor(1)
    )
    monkeypatch.setattr(Chunk, "play", lambda _: MatchCounts())
    finished = workers.on_cores((Chunk(None, (), 0, first, 1) for first in taken), 128)
    next(finished)
    finished.close()
    assert sizes == [61] and next(taken) < 500
