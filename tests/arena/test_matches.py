import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.arena.statistics import wilson_interval


def test_wilson_intervals_match_published_values():
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson_interval(0, 20) == pytest.approx((0.0, 0.1611), abs=1e-4)


def test_replays_are_the_games_that_were_played(game):
    result = bg.match(game, ["random", "greedy", "random"], 12, seed=5, replays=True)
    assert [list(replay.returns) for replay in result.replays] == result.returns.tolist()
    assert all(list(replay.states())[-1].is_over for replay in result.replays)
    assert result.distinct_games == len({replay.moves for replay in result.replays}) == 12


def test_a_longer_match_begins_with_the_same_games(game):
    short, long = (bg.match(game, ["random"] * 3, count, seed=2).returns for count in (50, 2100))
    np.testing.assert_array_equal(short, long[:50])
    assert not np.array_equal(long[:50], long[2048:2098])


def test_deterministic_players_on_a_fixed_board_repeat_one_game():
    with pytest.warns(UserWarning, match="only 1 of 20 games are distinct") as said:
        assert bg.match(bg.load_game("trash_pandas"), ["greedy", "greedy"], 20).distinct_games == 1
    assert [warning.filename for warning in said] == [__file__]


def test_the_command_warns_of_repeats_once(boardgame):
    _, _, err = boardgame("match", "trash_pandas", "--players", "greedy", "greedy", "--games", 20)
    assert err.count("warning") == err.count("are distinct") == 1


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(("player", "games"), [("greedy", 1), ("random", 20)])
def test_distinct_games_get_no_warning(player, games):
    assert bg.match(bg.load_game("trash_pandas"), [player] * 2, games).distinct_games == games


def test_truncations_are_draws():
    summary = bg.match(bg.load_game("farming", max_rounds=1), ["random", "greedy"], 9).summary()
    assert summary["draws"] == 9 and [team["wins"] for team in summary["teams"]] == [0, 0]


def test_the_wrong_number_of_players_is_refused():
    with pytest.raises(ValueError, match=r"2 players \(humans, raccoon\) or 3"):
        bg.match(bg.load_game("trash_pandas"), ["random"], 1)
