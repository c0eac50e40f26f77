"""Each rule of Trash Pandas, on a small board."""

import pytest

import boardgame_envs as bg
from tests.games.table import legal, outcomes, play
from tests.games.trash_pandas.alley import (
    ALLEY,
    AROUND_MIDDLE,
    BY_COBBLER,
    BY_DEN,
    BY_DUMP,
    DEN,
    DUMP,
    HUMAN_0,
    HUMAN_1,
    MIDDLE,
    NE,
    NW,
    RACCOON,
    SE,
    SEWERS,
    SW,
    N,
    S,
    alley,
)

DIRECTIONS = ["N", "NE", "SE", "S", "SW", "NW"]

# Set-up


def test_pawns_start_on_their_bases_with_boosts_and_poop():
    state = bg.load_game("trash_pandas", board=ALLEY).new_state()
    position = state.to_dict()
    assert (state.current_player, position["round"], position["moves_left"]) == (HUMAN_0, 1, 2)
    assert position["positions"] == [DUMP, DUMP, DEN]
    assert (position["boosts"], position["poop_held"], len(position["trash"])) == ([1, 1], 3, 9)


def test_park_has_97_hexes_3_sewers_and_10_trash():
    board = "".join(bg.load_game("trash_pandas").options["board"].split())
    assert (len(board) - board.count("-"), board.count("S"), board.count("T")) == (97, 3, 10)


def test_random_trash_falls_evenly_on_open_hexes_away_from_the_bases():
    game = bg.load_game("trash_pandas", board="DT..S.TN\n", random_trash=True, trash_to_win=1)
    state = game.new_state()
    assert state.to_dict()["trash"] == []
    assert state.chance_outcomes() == [(2, 1 / 3), (3, 1 / 3), (5, 1 / 3)]
    play(state, 3)
    assert outcomes(state) == [2, 5]
    assert play(state, 5)["trash"] == [[0, 3], [0, 5]]
    assert state.current_player == HUMAN_0


# Turns and moves


def test_a_round_is_both_humans_and_then_the_raccoon():
    state, seen = alley(), []
    for _ in range(4):
        seen.append((state.current_player, state.to_dict()["round"]))
        play(state, "end turn")
    assert seen == [(HUMAN_0, 1), (HUMAN_1, 1), (RACCOON, 1), (HUMAN_0, 2)]


@pytest.mark.parametrize(
    ("start", "around"),
    [(MIDDLE, AROUND_MIDDLE), ([2, 3], [[1, 3], [2, 4], [3, 4], [3, 3], [3, 2], [2, 2]])],
)
def test_odd_columns_sit_half_a_hex_lower(start, around):
    assert [play(alley(start), f"move {way}")["positions"][0] for way in DIRECTIONS] == around


def test_running_out_of_moves_does_not_end_the_turn():
    state = alley(MIDDLE, boosts=[0, 0])
    play(state, "move N", "move S")
    assert (state.current_player, legal(state)) == (HUMAN_0, ["end turn"])


@pytest.mark.parametrize(("load", "moves"), [(0, 5), (1, 5), (2, 4), (3, 4), (4, 3)])
def test_raccoon_loses_a_move_for_every_two_trash(load, moves):
    assert play(alley(turn=HUMAN_1, carrying=[0, 0, load]), "end turn")["moves_left"] == moves


def test_raccoon_always_has_one_move():
    state = alley(turn=HUMAN_1, carrying=[0, 0, 4], options={"raccoon_speed": 1})
    assert play(state, "end turn")["moves_left"] == 1


def test_trash_pawns_and_poop_block_a_human():
    assert legal(alley(MIDDLE, N, NE, trash=[SE], poop=[S]), "move") == ["SW", "NW"]


def test_poop_does_not_block_the_raccoon():
    state = alley(N, NE, MIDDLE, turn=RACCOON, trash=[SE], poop=[S])
    assert legal(state, "move") == ["S", "SW", "NW"]
    position = play(state, "move S", "end turn")
    assert (position["positions"][RACCOON], position["poop"]) == (S, [S])


def test_nobody_enters_a_base_a_cobbler_or_a_missing_hex():
    assert legal(alley(BY_DUMP), "move") == ["NE", "SE", "S"]
    assert legal(alley(raccoon=BY_DEN, turn=RACCOON), "move") == ["S", "SW", "NW"]
    assert legal(alley(BY_COBBLER), "move") == ["N", "NE", "SE", "S", "SW"]
    assert legal(alley([5, 3]), "move") == ["N", "NE", "NW"]


# Trash


def test_picking_up_trash_needs_no_move_and_ends_the_turn():
    state = alley(MIDDLE, trash=[N, S], moves_left=0, has_acted=True)
    assert legal(state, "pick up") == ["N", "S"]
    position = play(state, "pick up S")
    assert (position["carrying"], position["trash"]) == ([1, 0, 0], [N])
    assert state.current_player == HUMAN_1


def test_a_human_carries_one_trash():
    assert legal(alley(MIDDLE, trash=[N], carrying=[1, 0, 0]), "pick up") == []


@pytest.mark.parametrize(("load", "ways"), [(3, ["N"]), (4, [])])
def test_the_raccoon_carries_four_trash(load, ways):
    state = alley(raccoon=MIDDLE, turn=RACCOON, trash=[N], carrying=[0, 0, load], moves_left=0)
    assert legal(state, "pick up") == ways


def test_a_human_delivers_beside_the_dump():
    state = alley(BY_DUMP, carrying=[1, 1, 0])
    position = play(state, "deliver")
    assert (position["score"], position["carrying"]) == ([1, 0], [0, 1, 0])
    assert (state.current_player, state.returns) == (HUMAN_1, [0, 0, 0])


@pytest.mark.parametrize(("at", "load"), [(BY_DUMP, 0), (DUMP, 1), (BY_DEN, 1), (MIDDLE, 1)])
def test_a_human_cannot_deliver_empty_handed_or_from_elsewhere(at, load):
    assert "deliver" not in legal(alley(at, carrying=[load, 0, 0]))


def test_the_raccoon_delivers_its_whole_load_and_gains_one_poop():
    state = alley(raccoon=BY_DEN, turn=RACCOON, carrying=[0, 0, 3], moves_left=0)
    position = play(state, "deliver")
    assert (position["score"], position["carrying"][2], position["poop_held"]) == ([0, 3], 0, 4)


# Poop


@pytest.mark.parametrize(("held", "placed", "after"), [(0, 0, 1), (5, 0, 5), (4, 4, 5), (4, 5, 4)])
def test_an_empty_handed_den_visit_gives_poop_while_paws_and_supply_allow(held, placed, after):
    state = alley(raccoon=BY_DEN, turn=RACCOON, poop_held=held, poop=AROUND_MIDDLE[:placed])
    assert play(state, "deliver")["poop_held"] == after


def test_poop_goes_only_on_open_hexes():
    state = alley([2, 3], raccoon=[3, 3], turn=RACCOON, trash=[[3, 4]], poop=[[4, 4]])
    assert legal(state, "place poop") == ["SW", "NW"]  # A Sewer lies to the south.


def test_placing_poop_costs_a_token_but_no_move():
    state = alley(raccoon=MIDDLE, turn=RACCOON, poop_held=2)
    position = play(state, "place poop N", "place poop S")
    assert (position["poop"], position["poop_held"], position["moves_left"]) == ([N, S], 0, 5)
    assert (state.current_player, legal(state, "place poop")) == (RACCOON, [])


def test_removing_one_poop_takes_a_humans_whole_turn():
    state = alley(MIDDLE, poop=[N, S])
    position = play(state, "remove poop N")
    assert (position["poop"], position["poop_held"], state.current_player) == ([S], 3, HUMAN_1)


@pytest.mark.parametrize("first", [["boost"], ["move S", "move N"]])
def test_poop_cannot_be_removed_after_another_action(first):
    state = alley(MIDDLE, poop=[N])
    play(state, *first)
    assert legal(state, "remove poop") == []


def test_poop_can_be_removed_from_under_the_raccoon():
    assert play(alley(MIDDLE, raccoon=N, poop=[N]), "remove poop N")["poop"] == []


def test_removed_poop_returns_to_the_supply():
    state = alley(DUMP, MIDDLE, BY_DEN, turn=HUMAN_1, poop=AROUND_MIDDLE)
    assert play(state, "remove poop N", "deliver")["poop_held"] == 4


def test_each_side_keeps_to_its_own_actions():
    assert legal(alley(MIDDLE), "place poop") == legal(alley(SEWERS[0]), "teleport") == []
    raccoon = alley(raccoon=MIDDLE, turn=RACCOON, poop=[N], carrying=[0, 0, 1])
    assert legal(raccoon, "remove") == legal(raccoon, "boost") == legal(raccoon, "drop") == []


# Speed Boosts


def test_a_boost_gives_two_more_moves_once():
    state = alley(MIDDLE)
    position = play(state, "move N", "boost")
    assert (position["moves_left"], position["boosts"]) == (3, [0, 1])
    assert "boost" not in legal(state)


@pytest.mark.parametrize("held", [0, 1])
@pytest.mark.parametrize("action", ["end turn", "pick up S", "remove poop N"])
def test_a_turn_that_ends_beside_a_cobbler_leaves_one_boost(held, action):
    state = alley(BY_COBBLER, boosts=[held, 0], trash=[[5, 1]], poop=[[3, 1]])
    assert play(state, action)["boosts"] == [1, 0]


def test_passing_a_cobbler_gives_no_boost():
    state = alley([4, 2], boosts=[0, 0])
    assert play(state, "move SW", "move NE", "end turn")["boosts"] == [0, 0]


# Sewers


def test_teleporting_needs_no_move_and_ends_the_turn():
    state = alley(raccoon=SEWERS[0], turn=RACCOON, moves_left=0)
    assert legal(state, "teleport") == ["1", "2"]
    assert play(state, "teleport 2")["positions"][RACCOON] == SEWERS[2]
    assert state.current_player == HUMAN_0


def test_a_human_on_a_sewer_closes_it():
    assert legal(alley(SEWERS[1], raccoon=SEWERS[0], turn=RACCOON), "teleport") == ["2"]


def test_the_raccoon_teleports_only_from_a_sewer():
    state = alley(raccoon=[2, 0], turn=RACCOON)
    assert legal(state, "teleport") == []
    play(state, "move S")
    assert legal(state, "teleport") == ["1", "2"]


# Scares


def test_a_scared_raccoon_drops_one_trash_on_an_open_hex_out_of_turn():
    state = alley(N, raccoon=MIDDLE, carrying=[0, 0, 2], trash=[NE], poop=[SE, S])
    assert play(state, "end turn")["moves_left"] == 0
    assert (state.current_player, legal(state)) == (RACCOON, ["drop trash SW", "drop trash NW"])
    position = play(state, "drop trash SW")
    assert (position["trash"], position["carrying"][RACCOON]) == ([NE, SW], 1)
    assert state.current_player == HUMAN_1


def test_each_human_scares_once_a_round_and_the_lighter_raccoon_is_faster():
    state = alley(N, S, MIDDLE, carrying=[0, 0, 3])
    position = play(state, "end turn", "drop trash NE", "end turn", "drop trash NW")
    assert (position["carrying"][2], position["moves_left"], position["round"]) == (1, 5, 1)
    assert state.current_player == RACCOON


def test_a_turn_that_ends_with_a_pick_up_scares_too():
    state = alley(N, raccoon=MIDDLE, carrying=[0, 0, 1], trash=[[0, 2]])
    assert play(state, "pick up N")["phase"] == "scared"


@pytest.mark.parametrize(
    ("edits", "moves"),
    [
        pytest.param({"carrying": [0, 0, 0]}, [], id="it carries nothing"),
        pytest.param({"poop": [NE, SE, S, SW, NW]}, [], id="no open hex is beside it"),
        pytest.param({}, ["move N"], id="the Human walks away"),
    ],
)
def test_the_raccoon_is_not_scared_when(edits, moves):
    state = alley(N, raccoon=MIDDLE, **{"carrying": [0, 0, 1]} | edits)
    play(state, *moves, "end turn")
    assert state.current_player == HUMAN_1


def test_the_raccoon_does_not_scare_itself_by_stopping_beside_a_human():
    state = alley(N, raccoon=MIDDLE, turn=RACCOON, carrying=[0, 0, 1])
    play(state, "end turn")
    assert state.current_player == HUMAN_0


# The end


def test_the_fifth_trash_wins_for_both_humans_before_any_scare():
    state = alley(BY_DUMP, raccoon=[2, 0], carrying=[1, 0, 1], score=[4, 0])
    position = play(state, "deliver")
    assert (state.is_over, state.truncated, state.returns) == (True, False, [1, 1, -1])
    assert (position["moves_left"], position["carrying"]) == (0, [0, 0, 1])


def test_the_raccoon_may_overshoot_to_win_in_the_last_round():
    state = alley(
        raccoon=BY_DEN, turn=RACCOON, carrying=[0, 0, 3], score=[0, 4], round=100, moves_left=0
    )
    position = play(state, "deliver")
    assert (state.truncated, state.returns) == (False, [-1, -1, 1])
    assert (position["score"], position["poop_held"]) == ([0, 7], 4)


def test_the_game_is_truncated_after_the_raccoons_last_turn():
    state = alley(score=[4, 0], round=100)
    play(state, "end turn", "end turn")
    assert not state.is_over
    assert play(state, "end turn")["round"] == 100
    assert (state.is_over, state.truncated, state.returns) == (True, True, [0, 0, 0])
