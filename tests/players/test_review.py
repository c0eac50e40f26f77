import json

import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from tests.games import toys  # noqa: F401
from tests.helpers import greedy_replay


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
