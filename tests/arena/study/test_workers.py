import itertools
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

import boardgame_envs as bg
from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.study import workers
from boardgame_envs.arena.study.chunks import Chunk
from tests.arena.guests import GUEST
from tests.games import toys
from tests.helpers import COMMAND, ROOT, FirstLegal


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
    ("name", "origin"),
    [("pig", "--import"), ("connect_four", "script"), ("pig", "no file")],
)
def test_workers_play_a_game_that_they_cannot_import(study, tmp_path, name, origin):
    arguments = ["ladder", name, "--players", "random", "mcts:3", "--games", "32"]
    expected, _ = study(*arguments)
    arguments += ["--workers", "2", "--json", "--out", str(tmp_path / "two")]
    source = toys.EXAMPLES / f"{name}.py"
    code = f"{source.read_text()}\nfrom boardgame_envs.cli.main import main\nmain({arguments})"
    (tmp_path / "unguarded.py").write_text(code)
    command = {
        "--import": [*COMMAND, *arguments, "--import", source],
        "script": [sys.executable, tmp_path / "unguarded.py"],
        "no file": [sys.executable, "-"],
    }[origin]
    done = subprocess.run(command, input=code, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout and json.loads(done.stdout) == expected, done.stderr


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
    arguments = ["farming", "--players", "random", f"tests.arena.study.test_workers:{player}"]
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
    with workers.on_cores(128) as play:
        next(play(Chunk(None, (), 0, first, 1) for first in taken))
    assert sizes == [61] and next(taken) < 500


def test_results_do_not_depend_on_the_number_of_workers(study):
    arguments = (
        "balance",
        "farming",
        "--vary",
        "goal=20,25",
        "--players",
        GUEST,
        "greedy",
        "--games",
        300,
    )
    assert study(*arguments, out="one")[0] == study(*arguments, out="two", workers=2)[0]


def test_workers_are_sent_a_lambda():
    players = {"last": lambda state: state.legal_actions()[-1], "dice": "random"}
    here, there = (bg.ladder("pig", players, 20, workers=count).rows for count in (1, 2))
    assert here == there
