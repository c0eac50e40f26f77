"""A game or a player reaches another process, or the error says what holds it back."""

import copy
import json
import pickle
import re
import sys
import threading

import gymnasium
import pytest

import boardgame_envs as bg
from boardgame_envs.arena.match.competitors import Competitor
from boardgame_envs.arena.study import workers
from boardgame_envs.authoring.registry import Listing
from boardgame_envs.engine import pickling
from boardgame_envs.support.errors import PlayerError
from tests.helpers import ROOT, python

LIBRARY = (
    "import os, threading\nLOCK = threading.Lock()\nHOME = os.getpid()\ndef home(): return HOME"
)
FILES = {
    "path/on_path.py": LIBRARY.replace("LOCK", "# LOCK"),
    "beside/installed/__init__.py": LIBRARY,
    "beside/installed-1.dist-info/RECORD": "installed/__init__.py,,\n",
    "beside/words/__init__.py": "from words import cached\nNAME = 'words'",
    "beside/words/cached.py": """
import functools, words
@functools.cache
def title(): return words.NAME
""",
}
SCRIPT = """
import functools, json, os, pickle, subprocess, sys
import gymnasium, pettingzoo
import boardgame_envs as bg
assert "numba" not in sys.modules
sys.path.append(os.path.abspath("beside"))
import installed, on_path, words

@functools.lru_cache(maxsize=7, typed=True)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

exec(open(sys.argv[1]).read())

class Pig(Pig):
    @functools.cached_property
    def cached(self):
        return fibonacci(80)

    @functools.cache
    def method(self):
        return [self.cached, self.static(), fibonacci.cache_parameters(), words.cached.title()]

    @staticmethod
    @functools.lru_cache
    def static():
        return installed.home() == on_path.home() == os.getpid()

bg.register("pig-v0")(Pig)
bg.load_game("pig").rules.method()
specs = gymnasium.spec("boardgame_envs/Pig-v0"), pettingzoo.spec("aec", "boardgame_envs/pig-v0")
worker = f'''
import json, pickle, sys
sys.path.append("beside")
exec(open({sys.argv[1]!r}).read())
games = [spec.make(goal=9).unwrapped.game for spec in pickle.load(sys.stdin.buffer)]
print(json.dumps([[game.options["goal"], *game.rules.method()] for game in games]))
assert "words" not in sys.modules
'''
subprocess.run([sys.executable, "-c", worker], input=pickle.dumps(specs), check=True)
"""


class Guarded:
    def __init__(self):
        self.guard = threading.Lock()

    def act(self, state):
        return state.legal_actions()[0]


def test_a_spec_takes_its_class_caches_and_loose_files_but_not_its_libraries(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    pig = ROOT / "examples" / "games" / "pig.py"
    done = python(SCRIPT, pig, cwd=tmp_path, PYTHONPATH=str(tmp_path / "path"))
    expected = [9, 23416728348467685, True, {"maxsize": 7, "typed": True}, "words"]
    assert json.loads(done.stdout) == [expected] * 2


def test_a_spec_is_still_plain_data():
    spec = gymnasium.spec("boardgame_envs/Farming-v0")
    assert spec == copy.deepcopy(spec) == pickle.loads(pickle.dumps(spec))
    assert type(spec).from_json(spec.to_json()).make().unwrapped.game.id == "farming-v0"


@pytest.mark.parametrize(
    ("member", "name"),
    [
        ("guard = LOCK", "Game.guard ("),
        ("guards = {'all': [threading.Event()]}", "Game.guards._cond._lock ("),
        ("deck = (card for card in range(3))", "Game.deck ("),
        ("def text(self): return [LOCK for _ in 'ab']", "the global LOCK that Game.text uses"),
        ("text = property(lambda self: helper())", "the global LOCK that helper uses"),
        ("text = functools.cached_property(helper)", "the global LOCK that helper uses"),
        ("text = functools.cache(helper)", "the global LOCK that helper uses"),
        ("def text(self, guard=LOCK): pass", "a default argument of Game.text"),
        ("text = (lambda guard: lambda self: guard)(LOCK)", "the variable guard that"),
    ],
)
def test_what_cannot_be_sent_is_named(member, name):
    scope = {"__name__": "notebook"}
    cell = "import functools, threading\nLOCK = threading.Lock()\ndef helper(): return LOCK\n"
    exec(f"{cell}class Game:\n    {member}", scope)
    with pytest.raises(bg.RulesError, match=f"^the game locked-v0 .*{re.escape(name)}"):
        pickling.pack(Listing("locked", 0, scope["Game"]))


def test_a_player_that_cannot_be_sent_is_named():
    players = {"mine": Guarded(), "other": "random"}
    with pytest.raises(PlayerError, match=r"^the player mine .* Guarded\.guard "):
        bg.ladder("farming", players, 4, workers=2, progress=False)


def test_a_library_that_a_worker_lacks_is_named(monkeypatch):
    import csv

    competitor = Competitor.enter("mine", lambda state: csv.QUOTE_ALL, bg.load_game("farming"))
    sent = pickle.dumps(competitor)
    monkeypatch.setitem(sys.modules, "csv", None)
    assert re.match("the player mine cannot be loaded .* csv", str(workers._play(sent)))


def test_a_file_on_the_python_path_goes_whole_if_it_can(tmp_path, monkeypatch):
    (tmp_path / "own_file.py").write_text(f"{LIBRARY}\ndef guarded(): return LOCK")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    import own_file

    try:
        whole, by_name = (
            pickle.loads(pickling.dumps(function, "it", PlayerError))
            for function in (own_file.home, own_file.guarded)
        )
    finally:
        del sys.modules["own_file"]
    assert whole is not own_file.home and whole() == own_file.HOME and by_name is own_file.guarded
