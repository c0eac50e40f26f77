"""The compiled lookahead gives what the same sums give in Python."""

from dataclasses import replace

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.models import TrainedPlayer
from boardgame_training.search.learner import SearchLearner
from boardgame_training.settings import TrainingSettings
from tests.helpers import decisions


def agent_for(game, **changes):
    """Its values are small, but differ from one position to the next."""
    weights = SearchLearner([game], TrainingSettings(tables=1, hidden=16)).export(game, {})
    louder = {"outputs.weight": 10 * weights.tensors["outputs.weight"]}
    return TrainedPlayer(replace(weights, tensors=weights.tensors | louder, **changes), "agent", 0)


def expected_returns(state, agent):
    while len(legal := state.legal_actions()) == 1:
        state = state.after(legal[0])
    if state.is_over:
        return np.array(state.returns)
    if outcomes := state.chance_outcomes():
        return sum(odds * expected_returns(state.after(move), agent) for move, odds in outcomes)
    return state.returns + bg.evaluate([state], agent).values[0]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("connect_four", {}),
        ("clobber", {"rows": 9, "cols": 4}),
        ("mine", {"miners": 3}),
        ("mine", {"miners": 4, "paired": True}),
        ("mine", {"miners": 1}),
        ("pig", {"goal": 12, "num_players": 3}),
    ],
)
def test_each_action_is_scored_by_the_mean_over_chance_for_the_movers_team(name, options):
    game = bg.load_game(name, **options)
    agent, states = agent_for(game), [s for s in decisions(game, 2) if s.legal_actions()[1:]][-5:]
    if name == "pig":  # Ones may be rolled for ever, so cut the game short.
        for state in states:
            state.position._moves = game.rules.max_moves - 6
    batch = StateBatch.of(states, 0)
    scores, guessed, found = agent.network.look_ahead(batch, batch.rows, batch.player_dice, 200)
    assert guessed == pytest.approx(bg.evaluate(states, agent).values, abs=1e-5)
    for row, state in enumerate(states):
        legal, team = state.legal_actions(), list(game.teams[game.teams.of(state.current_player)])
        to_come = np.array([expected_returns(state.after(a), agent) for a in legal]) - state.returns
        assert scores[row, legal] == pytest.approx(to_come[:, team].mean(axis=1), abs=1e-5)
        assert found[row] == pytest.approx(to_come[scores[row, legal].argmax()], abs=1e-5)
        assert np.isfinite(scores[row]).sum() == len(legal)


def test_too_many_outcomes_are_sampled_without_bias():
    game = bg.load_game("pig", goal=30)
    agent, state = agent_for(game), [s for s in decisions(game) if s.legal_actions()[1:]][2]
    batch = StateBatch.of([state] * 2000, 0)
    few, all_ = (
        agent.network.look_ahead(batch, batch.rows[: 4000 // most], batch.player_dice, most).scores
        for most in (2, 4000)
    )
    assert few.std(axis=0).min() > 1e-4 and few.mean(axis=0) == pytest.approx(all_[0], abs=5e-5)


def test_a_win_in_one_is_played_though_few_of_many_actions_are_tried():
    game = bg.load_game("connect_four")
    state = game.new_state()
    for column in (5, 0, 5, 0, 5, 1):
        state.apply(column)
    assert (agent_for(game, lookahead=2, temperature=0.01).act_batch([state] * 20) == 5).all()
