import pytest

import boardgame_envs as bg
from tests.players.odd_games import CHOICES, DICE, FORCED, GUIDES, WALK


@GUIDES
@pytest.mark.parametrize(
    ("kind", "length"), [(DICE, 201), (DICE, 25_000), (FORCED, 201), (FORCED, 25_000), (WALK, 300)]
)
def test_it_sees_through_a_long_run_with_no_choice(kind, length, model):
    state = bg.load_game("trek", kind=kind, length=length).new_state()
    found = bg.search([state], model, 20, seed=0)
    assert found.actions[0] == 1
    assert found.action_values[0].tolist() == pytest.approx([-1, 1])


def test_a_playout_goes_on_to_the_end():
    state = bg.load_game("trek", kind=CHOICES, length=30_000).new_state()
    assert bg.search([state], None, 8, seed=0).action_values.tolist() == [[-1, 1]]


@GUIDES
@pytest.mark.parametrize("kind", [DICE, FORCED])
def test_a_run_that_the_limit_of_moves_cuts_short_earns_nothing(kind, model):
    for max_moves, worth in ((299, 0), (300, 1)):
        state = bg.load_game("trek", kind=kind, length=300, max_moves=max_moves).new_state()
        found = bg.search([state], model, 60, seed=0)
        assert found.action_values[0].tolist() == pytest.approx([-worth, worth])


def test_a_time_limit_ends_a_long_playout(monkeypatch):
    clock = iter(range(3))
    monkeypatch.setattr("boardgame_envs.players.search.monotonic", lambda: next(clock))
    state = bg.load_game("trek", kind=CHOICES, length=100_000).new_state()
    assert bg.search([state], None, 1000, seed=0, seconds=1.5).action_weights.sum() == 1
