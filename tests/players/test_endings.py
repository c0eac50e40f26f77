"""When an expected return may be read as odds."""

import json

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.render.stage import Stage
from tests.helpers import greedy_replay
from tests.players.odd_games import BLIND, PLAY_ON, RESIGN, replay_of


def test_playouts_count_draws_as_no_win():
    too_short = bg.analyse(replay_of(bg.load_game("trash_pandas", max_rounds=1)), "mcts:5")
    assert too_short.win_chances.tolist() == [[0, 0]]
    open_game = bg.analyse(replay_of(bg.load_game("connect_four")), "mcts:200")
    assert open_game.win_chances.min() > 0.2 and 0.9 < open_game.win_chances.sum() < 1.001


@pytest.mark.parametrize(
    ("name", "options", "has_odds"),
    [
        ("pig", {"num_players": 3}, True),
        ("farming", {"num_players": 5}, True),
        ("trash_pandas", {}, True),
        ("trash_pandas", {"max_rounds": 1}, False),
        ("connect_four", {}, False),
        ("mine", {}, False),
    ],
)
def test_a_models_value_is_read_as_odds_only_in_a_decisive_game(name, options, has_odds):
    game = bg.load_game(name, **options)
    batch = bg.Batch(game, 2, seed=0)
    batch.reset()
    for states in (batch, [game.new_state()]):
        chances = bg.evaluate(states, BLIND).win_chances
        assert np.allclose(chances.sum(axis=1), 1) if has_odds else np.isnan(chances).all()


def test_a_decisive_game_that_is_drawn_is_reviewed_by_expected_return():
    game = bg.load_game("trash_pandas", max_rounds=20)
    idle = lambda state: state.legal_actions()[-1]  # noqa: E731
    replay = bg.match(game, [idle, idle], 1, replays=True).replays[0]
    assert not any(replay.returns)
    assert bg.analyse(replay, "mcts:2").measure == "expected return"
    assert bg.analyse(greedy_replay(game), "mcts:2").measure == "chance of winning"


def test_an_expected_return_is_called_that_wherever_it_is_shown(boardgame, tmp_path):
    game = bg.load_game("parley", offset=50.0, stake=20.0)
    replay = replay_of(game, PLAY_ON, RESIGN)
    replay.save(path := tmp_path / "g.json")
    _, out, _ = boardgame("analyse", path)
    assert "expected return" in out and "%" not in out and "points" not in out
    assert "Player 2: from 50.0 to 30.0, +0.0 by luck and -20.0 by play" in out
    review = bg.analyse(replay, BLIND)
    assert review.figure().axes[0].get_ylabel() == "Expected return"
    assert json.loads(json.dumps(review.summary(), allow_nan=False))["win_chances"][0] == [None] * 2
    state = game.new_state()
    shot = Stage(game, (640, 480), {}).director.shot(
        Keyframe(state), thought=BackgroundPlayers(game).about(state)
    )
    assert [gauge.figure for gauge in shot.content.gauges] == ["expects +50.0"] * 2
    unknown = bg.evaluate([state], BLIND).win_chances[0]
    np.testing.assert_array_equal(bg.render(state, win_chances=unknown), bg.render(state))
