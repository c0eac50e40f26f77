from collections import Counter

import pytest

import boardgame_envs as bg
from boardgame_envs.arena.match.openings import random_openings
from boardgame_envs.arena.rating.bradley_terry import Meeting, rate_newcomer
from boardgame_envs.arena.rating.duels import OutOfTimeError, play_duels


def duels(game, player, rivals, varies_openings=False, **more):
    player, *rivals = (bg.load_player(each, game) for each in (player, *rivals))
    teams, numbers = range(len(game.teams)), range(30)
    return play_duels(
        game, player, rivals, teams, numbers, 0, varies_openings=varies_openings, **more
    )


def test_each_rival_is_met_from_each_side():
    played = duels(bg.load_game("heap-v0"), "greedy", ["greedy", lambda state: 0])
    assert [(d.rival, d.team, d.win_rate) for d in played] == [
        (0, 0, 1),
        (0, 1, 0),
        (1, 0, 1),
        (1, 1, 1),
    ]


def test_both_sides_get_the_same_varied_openings():
    first, second = duels(bg.load_game("heap-v0", stones=30), "greedy", ["greedy"], True)
    assert 0 < first.win_rate < 1 and (first.returns == second.returns).all()


def test_an_opening_leaves_most_of_a_short_game():
    short = random_openings(bg.load_game("heap-v0", stones=2), range(20), 0)
    assert {state.key() for state in short} == {short[0].game.new_state().key()}
    long = random_openings(bg.load_game("connect_four"), range(100), 0)
    assert len({state.key() for state in long}) > 75


def test_lone_teams_compare_their_returns_with_the_same_dice():
    game, dig = bg.load_game("mine", miners=1), lambda state: 0
    same, idle = duels(game, dig, [dig, lambda state: 2])
    assert same.returns[:, 0].std() > 0 and not same.results.any() and idle.win_rate > 0.9


def test_a_deadline_stops_the_games():
    with pytest.raises(OutOfTimeError):
        duels(bg.load_game("heap-v0"), "random", ["random"], deadline=0)


def test_a_newcomer_that_wins_ten_to_one_is_400_ahead():
    meetings = [
        Meeting((2, 0), Counter({(1, -1): 10_000, (-1, 1): 1000})),
        Meeting((1, 2), Counter({(1, -1): 500, (-1, 1): 500})),
    ]
    assert rate_newcomer(meetings, [100, 500]) == pytest.approx(500, abs=1)
