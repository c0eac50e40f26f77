import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import decisions


def test_the_team_with_the_highest_mean_return_wins():
    result = bg.match(bg.load_game("mine", miners=4, paired=True), ["random"] * 2, 200)
    lead = result.returns[:, [0, 2]].sum(axis=1) - result.returns[:, [1, 3]].sum(axis=1)
    assert result.wins == [np.sum(lead > 0), np.sum(lead < 0)]
    assert result.summary()["draws"] == np.sum(lead == 0) > 0


@pytest.mark.filterwarnings("ignore:.*are distinct")
def test_a_lone_teams_losses_are_not_draws():
    result = bg.match(bg.load_game("mine", miners=1), ["random"], 200)
    assert result.wins == [np.sum(result.returns > 0)] and (result.returns < 0).any()
    assert result.summary()["draws"] == np.sum(result.returns == 0)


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


def test_a_match_starts_from_given_positions_in_turn():
    game = bg.load_game("farming")
    starts = decisions(game)[20:40:10]
    result = bg.match(game, ["greedy", "random"], 5, replays=True, starts=starts)
    for number, replay in enumerate(result.replays):
        first, *_, last = replay.states()
        assert first.key() == starts[number % 2].key()
        assert last.returns == result.returns[number].tolist()
    with pytest.raises(bg.OptionError, match=r"starts\[0\] is of"):
        bg.match(game.with_options(goal=50), ["random"] * 2, starts=starts)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("player", ["random", lambda view: 1])
def test_games_that_chance_varies_are_independent_however_few_are_possible(player):
    assert bg.match(bg.load_game("kuhn"), [player] * 2, 100).distinct_games <= 30


def test_a_few_starts_are_repeated_unless_the_players_vary_them(recwarn):
    game = bg.load_game("kuhn")
    starts = [game.new_state().after(0).after(card) for card in (1, 2)]
    assert bg.match(game, ["random"] * 2, 50, starts=starts).distinct_games == 10 and not recwarn
    with pytest.warns(UserWarning, match="only 2 of 50 games are distinct"):
        bg.match(game, [lambda view: 1] * 2, 50, starts=starts)
