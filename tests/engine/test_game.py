import copy
import json
import pickle

import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import decisions, random_states


@pytest.mark.parametrize("wrap", [int, np.int8, np.uint64, np.array])
def test_numpy_integers_are_actions(wrap):
    state = bg.load_game("trash_pandas").new_state()
    state.apply(wrap(state.game.parse_action("end turn")))
    assert state.current_player == 1


@pytest.mark.parametrize(
    "action", [32.0, np.float32(32), None, "32", True, -1, 41, 10**30, [32], np.array([32, 32])]
)
def test_what_is_not_an_action_raises_and_changes_nothing(action):
    state = bg.load_game("trash_pandas").new_state()
    before = state.to_dict()
    with pytest.raises(bg.IllegalActionError, match="one integer|out of range"):
        state.apply(action)
    assert state.to_dict() == before


@pytest.mark.parametrize(
    "duplicate",
    [bg.State.clone, copy.copy, copy.deepcopy, lambda state: pickle.loads(pickle.dumps(state))],
)
def test_a_copy_is_equal_and_independent(game, duplicate):
    state = decisions(game)[20]
    before, twin = state.to_dict(), duplicate(state)
    assert twin.to_dict() == before
    twin.apply(twin.legal_actions()[0])
    assert state.to_dict() == before != twin.to_dict()


def test_a_position_survives_json(game):
    for state in random_states(game):
        back = game.state_from_dict(json.loads(json.dumps(state.to_dict())))
        assert (back.to_dict(), back.returns) == (state.to_dict(), state.returns)


def test_action_names_are_unique_and_parse_back(game):
    actions = list(range(game.num_actions))
    assert [game.parse_action(game.action_name(action)) for action in actions] == actions


@pytest.mark.parametrize("kind", ["planes", "vector"])
def test_each_feature_has_its_own_name(game, kind):
    assert len(set(game.observation_names(kind))) == game.observation_space(kind).shape[-1]


def test_the_vector_has_one_size_for_all_boards_and_player_counts():
    boards = [bg.load_game("trash_pandas", board=b) for b in ("park", bg.generate_board(1, 20, 20))]
    tables = [bg.load_game("farming", num_players=count) for count in (2, 8)]
    for first, second in (boards, tables):
        assert first.observation_space("vector") == second.observation_space("vector")


def test_text_lists_the_legal_actions(game):
    state = decisions(game)[30]
    assert all(game.action_name(action) in str(state) for action in state.legal_actions())
    assert bg.render(state, "ansi") == str(state)


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        (lambda: bg.load_game("trash_panda"), "trash_pandas"),
        (lambda: bg.load_game("farming", num_player=3), "num_players"),
        (lambda: bg.load_game("trash_pandas", board="prak"), "park"),
        (lambda: bg.load_player("gredy", bg.load_game("farming")), "greedy"),
        (lambda: bg.load_game("farming").new_state().observe(0, "vectors"), "vector"),
    ],
)
def test_a_mistyped_name_gets_the_nearest(mistake, hint):
    with pytest.raises(ValueError, match=f"did you mean '{hint}'"):
        mistake()


@pytest.mark.parametrize("seat", [-1, 3, 1.5, None])
def test_only_a_seat_can_observe(game, seat):
    with pytest.raises(ValueError, match="seat"):
        game.new_state().observe(seat)
