"""Several leaves of one search go to a user's model in one call."""

import numpy as np
import pytest

import boardgame_envs as bg
from tests.games import toys  # noqa: F401
from tests.helpers import decisions


def model(sharpness, calls):
    """Its answer for a position does not depend on the others in the call."""

    def forward(observations, masks):
        calls.append(len(masks))
        weights = np.random.default_rng(0).normal(size=(observations.shape[1], masks.shape[1] + 1))
        outputs = np.einsum("rf,fo->ro", observations.astype(float), weights)
        return sharpness * outputs[:, 1:], np.tanh(outputs[:, 0] / 10)

    return bg.Model(forward)


@pytest.mark.parametrize("sharpness", [0, 50])
def test_descents_that_run_into_a_waiting_leaf_leave_no_visit(sharpness):
    calls, state = [], bg.load_game("clobber", rows=16, cols=16).new_state()
    found = bg.search([state], model(sharpness, calls), 60)
    assert sum(calls) == 60 and found.visits.sum() == 59
    assert calls[0] == 1 and len(calls) < 45


@pytest.mark.parametrize("name", ["connect_four", "pig", "mine"])
def test_a_search_is_the_same_alone_and_among_others(name):
    states = decisions(bg.load_game(name), seed=1)[:5]
    together, alone = (bg.search(some, model(1, []), 300, seed=0) for some in (states, states[:1]))
    for mine, theirs in zip(alone, together, strict=True):
        assert np.array_equal(mine[0], theirs[0])


def test_a_search_that_runs_out_of_time_with_leaves_waiting_is_carried_on_soundly():
    game = bg.load_game("connect_four")
    player = bg.load_player("mcts:0.002s", game, 0, model=model(1, []))
    for replay in bg.match(game, [player, "random"], 6, replays=True).replays:
        for state, move in zip(replay.states(), replay.moves, strict=False):
            wins = [a for a in state.legal_actions() if state.after(a).returns[0] > 0]
            assert not wins or move in wins
