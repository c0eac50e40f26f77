"""A game equals another only if it plays alike. Its fingerprint follows its author's code."""

import importlib.util
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import boardgame_envs as bg
from boardgame_envs.engine.game import Game

SOURCE = """
import dataclasses
import boardgame_envs as bg

@dataclasses.dataclass
class Card:
    points: int

CARDS = [Card(11)]

class Hand(bg.Position):
    held: int
    spare: int

@bg.register("edited-v0")
class Edited(bg.Rules[Hand]):
    actions = ("left", "right")
    def prepare(self):
        self.points = [card.points for card in CARDS]
    def set_up(self, state):
        state.held = 12
    def apply_action(self, state, action):
        self.win(state, int(self.points[0] > state.held))
    def ending(self, state):
        return "over"
"""


@pytest.fixture
def define(tmp_path_factory, monkeypatch):
    def run(source):
        file = tmp_path_factory.mktemp("cell") / "edited.py"
        file.write_text(source)
        module = importlib.util.module_from_spec(importlib.util.spec_from_file_location("ed", file))
        monkeypatch.setitem(sys.modules, "ed", module)
        module.__spec__.loader.exec_module(module)
        return bg.load_game("edited")

    return run


@pytest.mark.parametrize(
    ("old", "new", "is_a_rule"),
    [("11", "1", True), ("12", "2", True), ("left", "up", False), ('"over"', '"done"', False)],
)
def test_a_game_that_is_defined_again_with_an_edit_is_another(define, old, new, is_a_rule):
    first, second = define(SOURCE), define(SOURCE.replace(old, new))
    assert first != second and (first.fingerprint != second.fingerprint) == is_a_rule


def test_one_that_is_defined_again_unchanged_is_the_same(define):
    assert define(SOURCE) == define("# Moved.\n" + SOURCE)


def test_a_fingerprint_ignores_comments_and_the_order_of_fields(define):
    edited = SOURCE.replace("held: int\n    spare: int", "spare: int\n    held: int")
    edited = edited.replace("state.held = 12", '"""Deals."""\n        state.held = (12)  # All.')
    assert define(edited).fingerprint == define(SOURCE).fingerprint


def test_threads_that_first_use_a_game_together_get_the_same_compiled_rules():
    game, barrier = bg.load_game("farming"), threading.Barrier(4)

    def begin(_):
        barrier.wait()
        return Game.compiled.func(game)  # As from Python 3.12, where the property has no lock.

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(begin, range(4)))) == 1
