import pytest

import boardgame_envs as bg
from tests.games.secret_games import played

TAKE, REST, LEAVE = range(3)
LOOTED = 2, TAKE, TAKE, TAKE, 1


def test_no_action_is_seen_or_heard_until_all_have_chosen():
    left, rested = (played("cave", *LOOTED, first, TAKE) for first in (LEAVE, REST))
    for seat in (1, 2):
        assert left.view(seat).information_state() == rested.view(seat).information_state()
    assert left.finished == [False] * 3
    assert "player_0: leave" in left.describe(TAKE, seat=1)
    assert "rest" not in rested.describe(TAKE, seat=1)


def test_every_seat_hears_all_that_is_announced_in_one_turn():
    told = played("cave", 2, *[TAKE] * 5, 1, *[LEAVE] * 4, cavers=5).describe(LEAVE, seat=4)
    assert all(f"player_{seat}: leave" in told for seat in range(5))


@pytest.mark.parametrize(
    ("actions", "order"),
    [((LEAVE, REST, REST), [1, 2]), ((REST, LEAVE, REST), [0, 2]), ((LEAVE, REST, LEAVE), [1])],
)
def test_a_turn_goes_round_the_seats_that_are_left(actions, order):
    state, movers = played("cave", *LOOTED, *actions, 1), []
    while not state.is_over:
        movers.append(state.current_player)
        state.apply(TAKE)
    assert movers == order
    assert [state.position.loot[seat] for seat in order] == [3 + (len(order) == 1)] * len(order)


def test_the_second_seat_has_no_edge():
    game = bg.load_game("goofspiel")
    first, second = bg.match(game, ["mcts:30"] * 2, 60).wins
    assert abs(first - second) < 20


@pytest.mark.parametrize(
    ("moves", "edit"),
    [
        ((2,), {"to_act": 1}),
        ((2, TAKE), {"to_act": 0}),
        ((2, TAKE), {"_committed": [LEAVE, -1, -1]}),
    ],
)
def test_a_dict_with_impossible_choices_is_refused(moves, edit):
    state = played("cave", *moves)
    assert state.game.state_from_dict(state.to_dict()).key() == state.key()
    with pytest.raises(ValueError, match="_committed"):
        state.game.state_from_dict(state.to_dict() | edit)
