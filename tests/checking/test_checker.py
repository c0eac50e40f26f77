"""Each kind of mistake in a game is named, with the position where it shows."""

import json
import random
import re

import numpy as np
import pytest

import boardgame_envs as bg
from tests.games import toys


class Track(bg.Position):
    at: int = bg.field(high=5)
    marks: bg.Array = bg.field(shape=6)


@bg.register("faulty-v0")
class Faulty(bg.Rules[Track]):
    """Roll, and step to 5. Each `fault` shows only from 3 on. One class compiles only once."""

    fault: int = 0
    max_moves = 60
    actions = ("roll", "never")
    outcomes = 2
    vector_names = ("distance",)
    plane_grid = (1, 1)
    plane_highs = {"at": 5}  # noqa: RUF012

    def has(self, state, fault):
        return self.fault == fault and state.at >= 3

    def is_legal(self, state, action):
        if self.has(state, 1):
            state.marks[0] += 1
        return action == 0 and not self.has(state, 2)

    def apply_action(self, state, action):
        state.marks[state.at + 3 * self.has(state, 3)] = 1  # the index
        state.to_act = 2 if self.has(state, 4) else bg.CHANCE

    def chance_weights(self, state, weights):
        weights[1] = not self.has(state, 5)
        weights[0] = -0.5 if self.has(state, 6) else np.nan if self.has(state, 7) else 0

    def apply_outcome(self, state, outcome):
        state.at += 0 if self.has(state, 8) else 3 if self.has(state, 9) else 1
        if self.has(state, 10):
            blanks = (state.marks[4] == 0) + (state.marks[5] == 0)  # the sum
            state.marks[0] = blanks
        if self.has(state, 11):
            state.marks[0] = random.randrange(10**9)
        state.finished[0] = self.has(state, 12)
        state.to_act = 0
        if state.at >= 5:
            self.win(state, 0)

    def observe_vector(self, state, seat, out):
        out[0] = 1.5 if self.has(state, 13) else state.at / 5

    def observe_planes(self, state, seat, out):
        out[0, 0, 0] = 6 if self.has(state, 14) else state.at

    def greedy_action(self, state):
        return int(self.has(state, 15))


class Darts(bg.Position):
    turn: int = bg.field(high=40)
    hits: int = bg.field(high=40)
    dealt: int = bg.field(high=1)


@bg.register("darts-v0")
class DartsGame(bg.Rules[Darts]):
    """Random play never hits 30 times."""

    fault: int = 0
    seats, actions = 1, ("hit", "wide", "short")

    def prepare(self):
        self.zero_sum = self.fault == 4
        self.bonus = random.randrange(2) if self.fault == 2 else 0

    def set_up(self, state):
        state.dealt = random.randrange(2) if self.fault == 1 else 0

    def legal_actions(self, state, legal):
        legal[0], legal[1], legal[2] = 0, 1, 9 if self.fault == 3 else 2
        return 3

    def apply_action(self, state, action):
        state.turn, state.hits = state.turn + 1, state.hits + (action == 0)
        state.returns[0] += (action == 0) + self.bonus * (100 // (30 - state.hits))
        if state.turn == 40:
            state.to_act = bg.GAME_OVER


@bg.register("scripted_darts-v0")
class ScriptedDarts(DartsGame):
    def greedy_action(self, state):
        return 0


def test_a_sound_game_passes_and_says_what_was_checked():
    report = bg.check_game("faulty", games=7)
    assert (report.games, report.positions, report.in_python) == (7, 77, 77)
    assert report.unused_actions == ["never"] and "passed" in str(report)


@pytest.mark.parametrize(
    ("fault", "mistake"),
    [
        (1, "legal actions changes the position"),
        (2, "has no legal action"),
        (3, r"action 0 \(roll\) raises an index out of range .*test_checker.py, line 40"),
        (4, "to_act is left as no seat"),
        (5, "odds are empty"),
        (6, "negative"),
        (7, "not finite"),
        (8, "random play never finishes"),
        (9, "at is 6, outside its limits of 0 to 5"),
        (10, "disagree on outcome 1: marks.* line 50, where blanks is 2 against 1.* bools"),
        (11, "compiled code and plain Python disagree.* first part at .* line 53"),
        (12, "seat 0 is to act, but has finished"),
        (13, "outside its space: in the vector of seat 0, distance is 1.5"),
        (14, "outside its space: in the planes of seat 0, at is 6"),
        (15, "greedy_action gives 1, which is not legal"),
    ],
)
def test_a_mistake_is_named_with_its_position(fault, mistake):
    with pytest.raises(bg.RulesError, match=mistake) as raised:
        bg.check_game("faulty", games=5, fault=fault)
    position = json.loads(re.search(r"in the position (.*)", str(raised.value))[1])
    assert position["at"] == {9: 6, 10: 2, 11: 2}.get(fault, 3)


def test_bounds_are_checked_beyond_what_plain_python_repeats(monkeypatch):
    monkeypatch.setattr("boardgame_envs.checking.checker._RULES_IN_PYTHON", 0)
    monkeypatch.setattr("boardgame_envs.checking.checker._ALL_IN_PYTHON", 0)
    with pytest.raises(bg.RulesError, match="index out of range .* line 40"):
        bg.check_game("faulty", fault=3)


@pytest.mark.parametrize(("fault", "mistake"), [(2, "no legal"), (4, "no seat"), (5, "empty")])
def test_a_batch_of_an_unchecked_game_raises_and_does_not_hang(fault, mistake):
    batch = bg.Batch(bg.load_game("faulty", fault=fault), 4)
    batch.reset()
    with pytest.raises(bg.RulesError, match=f"{mistake}.*check_game"):
        for _ in range(5):
            batch.step(batch.random_actions())


@pytest.mark.parametrize("name", ["pig", "connect_four"])
def test_the_command_checks_an_example(boardgame, name):
    file = toys.EXAMPLES / f"{name}.py"
    status, out, _ = boardgame("check", name, "--import", file, "--games", 20, "--json")
    assert status == 0 and json.loads(out)["games"] == 20


def test_the_command_gives_a_mistake_in_one_line(boardgame):
    status, out, err = boardgame("check", "faulty", "--set", "fault=2")
    assert (status, out, err.count("\n")) == (2, "", 1) and '"at": 3' in err


def test_a_misspelt_method_is_not_silently_ignored():
    @bg.register("misspelt_heap-v0")
    class Misspelt(toys.Heap0):
        def chance_wieghts(self, state, weights):
            pass

    with pytest.raises(bg.RulesError, match="did you mean 'chance_weights'"):
        bg.check_game(Misspelt)


@pytest.mark.parametrize("name", ["darts", "scripted_darts"])
def test_a_mistake_that_only_good_play_reaches_is_found(name):
    with pytest.raises(bg.RulesError, match="ZeroDivisionError"):
        bg.check_game(name, games=20)


@pytest.mark.parametrize("fault", [1, 2])
def test_a_start_that_differs_from_call_to_call_is_refused(fault):
    random.seed(0)
    with pytest.raises(bg.RulesError, match="at each call"):
        bg.check_game("darts", fault=fault)


def test_a_false_promise_of_zero_sum_is_refused():
    with pytest.raises(bg.RulesError, match="though zero_sum is set"):
        bg.check_game("darts", fault=4)


def test_a_list_of_legal_actions_is_checked_before_it_indexes_a_mask():
    with pytest.raises(bg.RulesError, match="must list actions"):
        bg.load_game("darts", fault=3).new_state().action_mask()
