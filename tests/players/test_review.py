import json

import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from tests.helpers import greedy_replay
from tests.players.odd_games import DRAW, GUIDES, PLAY_ON, RESIGN, replay_of


def even(_, masks):
    return np.zeros(masks.shape), np.zeros(len(masks))


def test_the_curve_is_the_models_and_luck_and_play_add_up_to_the_result():
    replay = greedy_replay(bg.load_game("farming", goal=25))
    review, states = bg.analyse(replay, "pretrained"), list(replay.states())
    chances = bg.evaluate(states, "pretrained").win_chances
    np.testing.assert_allclose(review.win_chances, chances, atol=1e-6)
    assert chances[-1].tolist() == [reward > 0 for reward in replay.returns]
    rolls = [at for at, state in enumerate(states) if state.current_player == bg.CHANCE]
    luck = sum(chances[at + 1] - chances[at] for at in rolls)
    np.testing.assert_allclose(review.luck, luck, atol=1e-5)
    np.testing.assert_allclose(chances[0] + review.luck + review.play, chances[-1], atol=1e-5)


@pytest.mark.parametrize("player", [None, bg.Model(even), "mcts:50"])
def test_a_line_left_unblocked_is_the_costliest_mistake(player):
    replay = bg.Replay(bg.load_game("connect_four"), (0, 3, 0, 3, 0, 6, 0), (1, -1), ("a", "b"))
    review = bg.analyse(replay, player)
    assert review.mistakes[0][:3] == (5, 6, 0) and not review.luck.any()
    costs = [mistake.cost for mistake in review.mistakes]
    assert costs == sorted(costs, reverse=True) and costs[0] > 0.3


def test_a_game_with_no_moves_has_one_position():
    review = bg.analyse(bg.Replay(bg.load_game("pig"), (), (0, 0), ("a", "b")), bg.Model(even))
    assert (review.win_chances.tolist(), review.mistakes) == ([[0.5, 0.5]], [])


def test_the_command_prints_and_plots(boardgame, tmp_path):
    greedy_replay(bg.load_game("trash_pandas", trash_to_win=2)).save(path := tmp_path / "g.json")
    status, out, _ = boardgame("analyse", path, "--json", "--plot", tmp_path / "g.png")
    assert status == 0 and json.loads(out) == bg.analyse(bg.Replay.load(path)).summary()
    assert np.std(Image.open(tmp_path / "g.png")) > 10
    for flags, message in ((["--player", "greedy"], "no opinion"), (["--plot", "a.txt"], ".png")):
        status, _, err = boardgame("analyse", path, *flags)
        assert (status, err.count("\n")) == (2, 1) and message in err


@GUIDES
def test_a_review_blames_the_choice_before_a_long_run_and_not_the_dice(model):
    game = bg.load_game("trek", length=60 if model else 210)
    review = bg.analyse(replay_of(game, *[0] * game.rules.length), model or "mcts:10")
    assert [(m.index, m.better, round(m.cost, 2)) for m in review.mistakes] == [(0, 1, 2)]
    assert abs(review.luck[0]) < 0.01


@GUIDES
@pytest.mark.parametrize(
    "options",
    [{}, {"offset": 0.5, "stake": 0.5}, {"offset": -70.0, "stake": 20.0}, {"stake": 1e-3}],
)
@pytest.mark.parametrize("players", [2, 3])
def test_in_a_dead_draw_only_resigning_is_a_mistake(players, options, model):
    game = bg.load_game("parley", num_players=players, **options)
    for moves in ([DRAW], [PLAY_ON, DRAW], [PLAY_ON] * 4):
        assert bg.analyse(replay_of(game, *moves), model).mistakes == []
    review = bg.analyse(replay_of(game, PLAY_ON, RESIGN), model)
    assert review.measure == "expected return" and [m.index for m in review.mistakes] == [1]
    assert review.mistakes[0].cost == pytest.approx(options.get("stake", 1))
    # Of three, the two that are left draw.
    assert review.win_chances[-1].tolist() == [players == 2, *[0] * (players - 1)]
    assert np.isnan(review.win_chances[:-1]).all() if model else not review.win_chances[:-1].any()
