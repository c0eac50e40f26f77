"""With secrets, training is regularised, and its agent stays mixed."""

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.players.loading import load_weights
from boardgame_training import train
from tests.training.runs import small_run


def test_it_learns_to_bluff_in_kuhn_poker(tmp_path):
    game = bg.load_game("kuhn")
    result = small_run(
        tmp_path,
        game,
        steps=150_000,
        tables=256,
        rollout=1024,
        batch_size=512,
        eval_every=10**9,
    )
    assert result.algorithm == "ppo" and load_weights(tmp_path).temperature == 1

    def bets(*moves):
        state = game.new_state()
        for move in moves:
            state.apply(move)
        return np.mean(bg.load_player(tmp_path, game, 0).act_batch([state] * 500))

    # After a pass, the second seat should bet a jack one time in three, and a king always.
    assert 0.1 < bets(1, 0, 0) < 0.7 and bets(1, 2, 0) > 0.8


@pytest.mark.parametrize("given", [{"algorithm": "search"}, {"lookahead": 4}])
def test_search_is_refused_with_the_reason(tmp_path, given):
    with pytest.raises(bg.OptionError, match="has secrets: to look ahead it would have to see"):
        train("kuhn", tmp_path, **given)


def test_a_strong_magnet_holds_the_policy_near_where_it_was(tmp_path):
    game, moved = bg.load_game("kuhn"), []
    state = game.new_state().after(2).after(0).after(0).after(1)
    for magnet in (0, 10):
        small_run(
            tmp_path / str(magnet), game, steps=6000, magnet=magnet, learning_rate=0.01, entropy=0
        )
        moved.append(abs(bg.evaluate([state], tmp_path / str(magnet)).priors[0, 0] - 0.5))
    assert moved[1] < moved[0] / 2
