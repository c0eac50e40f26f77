import numpy as np
import pytest
import scipy

import boardgame_envs as bg
from boardgame_envs.engine.compiled.dice import make_dice
from boardgame_envs.players.compiled.graph import Graph
from boardgame_envs.players.compiled.leaves import Guide, play_games
from tests.games import toys  # noqa: F401
from tests.helpers import decisions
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


@pytest.mark.parametrize("moves_made", [0, 14])
def test_a_playout_draws_evenly_among_many_legal_actions_or_a_few(moves_made):
    game = bg.load_game("clobber")
    state = decisions(game)[moves_made]
    state.position._moves = game.rules.max_moves - 1  # So that a playout is one move.
    ends = np.empty((20_000, len(state.data)), np.uint8)
    graph = Graph.of(
        games=game.records,
        guide=Guide.RANDOM_PLAYOUTS,
        start=state.data,
        data=state.data.copy(),
        dice=make_dice(0, 1)[0],
        legal=np.empty(game.num_actions, np.int16),
    )
    play_games.call(graph.address, ends, len(ends))
    counts = np.unique(ends, axis=0, return_counts=True)[1]
    assert len(counts) == len(state.legal_actions())
    assert scipy.stats.chisquare(counts).pvalue > 0.01
