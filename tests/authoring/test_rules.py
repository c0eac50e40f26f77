"""What the author of a game may write, and what the game gets in return."""

from __future__ import annotations

import math
import pickle
from collections.abc import Sequence
from enum import IntEnum
from typing import ClassVar, Literal

import numba
import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.authoring.teams import Teams
from tests.games import toys

BONUSES = [[1, 2], [3, 4]]


class Mood(IntEnum):
    CALM = 0
    WILD = 1


class Purse(bg.Record):
    coins: int = bg.field(2, high=1000)
    spent: bg.Array = bg.field(shape=2, dtype=bool)

    def earn(self, *, amount=1):
        self.coins += amount


class Fair(bg.Position):
    mood: Mood
    heat: float
    stalls: bg.Array = bg.grid("side", 3)
    crowd: bg.Array = bg.field(shape=("side", 3), high=300)
    purses: Sequence[Purse] = bg.field(per_seat=True)

    @property
    def is_full(self) -> bool:
        return bg.EMPTY not in self.stalls


@bg.kernel
def factorial(number: int) -> int:
    return 1 if number < 2 else number * factorial(number - 1)


@bg.register("fair-v0")
class FunFair(bg.Rules):
    """It makes no sense as a game, but uses much of Python."""

    STEPS: ClassVar = ((0, 1), (1, 0))
    side: int = bg.field(2, low=1, high=4)
    guests: int = bg.field(3, low=2, high=4, counts_seats=True)
    rent: int = bg.field(1, high="side")
    luck: float = 0.5
    style: Literal["plain", "fancy"] = "plain"
    prizes: tuple[int, ...] = (1, 2)
    outcomes = ("heads", "tails")

    def prepare(self) -> None:
        self.actions = 3 * self.side
        self.squares = [cell**2 for cell in range(self.actions)]
        self.notes = {"not": "for compiled code"}

    def is_legal(self, state: Fair, action: int) -> bool:
        return state.stalls[divmod(action, 3)] == bg.EMPTY

    def apply_action(self, state: Fair, action: int) -> None:
        row, col = divmod(action, 3)
        state.stalls[row, col] = state.to_act
        free = [cell for cell in range(self.num_actions) if self.is_legal(state, cell)]
        state.crowd[row, :] += len(free) + self.squares[action] % 3
        purse = state.purses[state.to_act]
        purse.earn(amount=factorial(col + 1) + BONUSES[col % 2][1] + self.prizes[-1])
        for down, right in self.STEPS:
            purse.spent[down] = right > col
        if self.style == "fancy" and state.mood is Mood.CALM:
            purse.earn()
        state.heat += math.sqrt(self.luck) * self.double(int(state.mood)) * float(row >= 0)
        state.to_act = bg.CHANCE

    def apply_outcome(self, state: Fair, outcome: int) -> None:
        state.mood = Mood(outcome)
        state.to_act = int((state.stalls != bg.EMPTY).sum()) % self.num_seats
        if all([state.is_full, any([True, False])]):
            self.win(state, np.argmax(np.array([purse.coins for purse in state.purses])))

    @staticmethod
    def double(number: int) -> int:
        return 2 * number


def played(game, *moves):
    state = game.new_state()
    for move in moves:
        state.apply(move)
    return state


def seen(state, seat, kind="vector"):
    values = np.moveaxis(state.observe(seat, kind), -1, 0).tolist()
    return dict(zip(state.game.observation_names(kind), values, strict=True))


class Spot(bg.Position):
    count: int


def unmarked(number):
    return number


def _misspelt(self, state, action):
    state.cuont = 1


def _calls_unmarked(self, state, action):
    state.count = unmarked(1)


def _changes_the_rules(self, state, action):
    self.max_moves = 1


def _sorts_by_text(self, state, action):
    state.count = len(repr(object()))


def _stores_a_float(self, state, action):
    state.count = action / 2


def _generates(self, state, action):
    state.count = sum(step for step in range(action))


def _catches(self, state, action):
    try:
        state.count = 1 // action
    except Exception:
        state.count = 0


@numba.vectorize
def worth(number):
    return number


def _calls_a_ufunc(self, state, action):
    state.count = worth(action)


def _imports(self, state, action):
    import os

    state.count = os.getpid()


def test_plain_python_compiles_to_the_same_game():
    assert bg.check_game("fair", games=5, style="fancy").in_python > 50
    position = played(bg.load_game("fair", style="fancy"), 2, 1, 0).to_dict()
    assert position["purses"][0] == {"coins": 2 + 6 + 2 + 2 + 1, "spent": [False, False]}
    assert position["stalls"] == [[1, -1, 0], [-1, -1, -1]] and position["crowd"][0] == [10] * 3
    assert (position["mood"], position["heat"]) == ("wild", pytest.approx(2**0.5))


def test_other_options_need_no_compiling():
    games = [bg.load_game("fair"), bg.load_game("fair", side=4, guests=2, prizes=[5], luck=1)]
    assert games[0].compiled.digest == games[1].compiled.digest
    assert games[0].fingerprint == games[1].fingerprint
    assert games[1].new_state().position.stalls.shape == (4, 3) and games[1].num_actions == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sidee": 2}, "did you mean 'side'"),
        ({"side": 5}, "from 1 to 4"),
        ({"side": 2.5}, "whole number"),
        ({"side": True}, "whole number"),
        ({"rent": 3}, r"rent \(3\) must not be above side \(2\)"),
        ({"rent": -1}, "from 0"),
        ({"luck": math.nan}, "luck must be a number"),
        ({"luck": "0.5"}, "luck must be a number"),
        ({"style": "fancey"}, "did you mean 'fancy'"),
        ({"prizes": 3}, "prizes must be a list"),
        ({"prizes": (1, 0.5)}, "each number in prizes"),
    ],
)
def test_options_are_checked_by_their_declarations(options, message):
    with pytest.raises(bg.OptionError, match=message):
        bg.load_game("fair", **options)


def test_derived_observations_count_seats_from_the_observer():
    state = played(bg.load_game("fair"), 2, 1, 0)
    for seat in range(3):
        ahead, vector, planes = -seat % 3, seen(state, seat), seen(state, seat, "planes")
        assert vector[f"purses[{ahead}].coins"] == pytest.approx(0.012)
        assert vector[f"cell[0,2].stalls.seat[{ahead}]"] == vector[f"i_am_seat_{seat}"] == 1
        assert (vector["mood.calm"], vector["mood.wild"]) == (0, 1) and 0 < vector["heat"] < 1
        assert planes[f"stalls.seat[{ahead}]"] == [[0, 0, 1], [0, 0, 0]]
        assert planes[f"purses[{ahead}].coins.byte0"] == [[12] * 3] * 2
        assert planes["crowd.byte0"] == [[10] * 3, [0] * 3]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            {"stalls": [[0, 0, 3], [0, 0, 0]]},
            r"stalls\[0\]\[2\] must be a whole number from -1 to 2",
        ),
        ({"crowd": [[0] * 3]}, "crowd must be a list of 2"),
        ({"mood": "sad"}, "mood"),
        ({"to_act": 3}, "to_act"),
        ({"hat": 1}, "did you mean 'heat'"),
        ({"finished": [True, False, False]}, "has finished"),
    ],
)
def test_an_impossible_derived_dict_is_refused(edit, message):
    game = bg.load_game("fair")
    with pytest.raises(ValueError, match=message):
        game.state_from_dict(game.new_state().to_dict() | edit)


def test_the_engine_truncates_at_the_limit_of_moves():
    game = bg.load_game("mine", max_moves=4)
    state = played(game, 0, 1, 1)
    assert not state.is_over
    state.apply(1)
    assert state.is_over and state.truncated and state.returns == [0, 0, 0]
    assert game.state_from_dict(state.to_dict()).truncated


def test_a_batch_pays_floats_at_any_step_to_seats_that_play_on():
    batch = bg.Batch(bg.load_game("mine"), 64, seed=0)
    step, totals = batch.reset(), np.zeros((64, 3))
    for _ in range(5):
        step = batch.step(np.zeros(64, int))
        totals += step.rewards
    assert totals.tolist() == [batch.state(game).returns for game in range(64)]
    assert {2.5, -0.75} < set(step.rewards.ravel().tolist()) and not step.terminated.any()


def test_a_forfeit_loses_even_when_far_ahead_and_survives_a_dict():
    state = played(bg.load_game("mine"), 0, 0, 1, 0, 1)
    state.forfeit()
    assert state.returns == [-1, 0, 0]
    assert state.game.state_from_dict(state.to_dict()).to_dict() == state.to_dict()


@pytest.mark.parametrize(
    ("teams", "returns", "outcomes"),
    [
        ([[0], [1], [2]], [2.5, 7, -1], [-1, 1, -1]),
        ([[0], [1], [2]], [3, 3, 1], [0, 0, -1]),
        ([[0], [1]], [-2, -5], [1, -1]),
        ([[0, 1], [2]], [1, 4, 3], [-1, 1]),
        ([[0, 1]], [1, -0.5], [1]),
        ([[0]], [0], [0]),
    ],
)
def test_the_highest_return_wins_if_it_stands_alone(teams, returns, outcomes):
    assert Teams(teams).results(np.array([returns], float)).tolist() == [outcomes]


def test_a_game_with_no_script_or_network_refuses_those_players():
    game = bg.load_game("pig")
    for name in ("greedy", "pretrained", "champion"):
        with pytest.raises(ValueError, match="pig (has|comes with) no"):
            bg.load_player(name, game)
    assert bg.match(bg.load_game("pig", goal=20), ["mcts:100", "random"], 40).win_rates[0] > 0.6


def test_a_state_is_pickled_with_its_rules():
    state = played(bg.load_game("fair", side=3), 4)
    assert pickle.loads(pickle.dumps(state)).to_dict() == state.to_dict()


@pytest.mark.parametrize(
    ("method", "reason"),
    [
        (_misspelt, "did you mean 'count'"),
        (_calls_unmarked, "mark unmarked with @bg.kernel"),
        (_changes_the_rules, "max_moves cannot change"),
        (_sorts_by_text, "object"),
        (_stores_a_float, "cannot hold a float"),
        (_generates, "generator expression"),
        (_catches, "try and with do not compile"),
        (_calls_a_ufunc, "cannot use worth, a DUFunc"),
        (_imports, "IMPORT_NAME"),
    ],
)
def test_code_that_cannot_compile_gets_a_few_lines_with_its_place(method, reason):
    name = method.__name__.strip("_")
    bg.register(f"{name}-v0")(
        type(
            name,
            (bg.Rules[Spot].__origin__,),
            {"actions": 1, "apply_action": method, "__orig_bases__": (bg.Rules[Spot],)},
        )
    )
    with pytest.raises(bg.RulesError, match=reason) as raised:
        bg.load_game(name).new_state().apply(0)
    assert f"test_rules.py, line {method.__code__.co_firstlineno + 1}:" in str(raised.value)
    assert str(raised.value).count("\n") <= 1 and len(raised.traceback) < 10


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"actions": ()}, "actions must be names or a count"),
        ({"actions": ("go", "G o")}, "two actions have one name"),
        ({"seats": 17}, "from 1 to 16"),
        ({"teams": ((0,), (0, 1))}, "each of the 2 seats once"),
        ({"outcomes": 6}, "needs outcomes and apply_outcome"),
        ({"observe_vector": unmarked}, "needs vector_names"),
    ],
)
def test_a_class_that_does_not_add_up_is_refused(members, message):
    rules = type("Odd", (toys.Heap0,), members)
    with pytest.raises(bg.RulesError, match=message):
        rules()
