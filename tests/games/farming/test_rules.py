import pytest

import boardgame_envs as bg
from tests.games.farming.farms import (
    CROP_FAILURE,
    DRY,
    RAIN,
    farm,
    finish_round,
    land,
    play_round,
    player,
    table,
)
from tests.games.table import legal, outcomes, play
from tests.helpers import greedy_replay

NONE_OWED = {"min_seeds": 0}
ROW_0 = ["0,0", "0,1", "0,2", "0,3", "0,4"]


# Pest


def pest_choices(roll, mine, theirs=None, **options):
    state = table(mine, theirs or farm(), round=1, options=options)
    play(state, RAIN)
    assert state.chance_outcomes() == [(face, 0.25) for face in (1, 2, 3, 4)]
    play(state, roll)
    return legal(state, "pest")


BROKE = farm(money=0)


def holding(*dollars: int) -> list[dict]:
    """Farmers who each owe a seed, so that $0 goes bankrupt and the rest end $1 poorer."""
    return [farm(money=money, opening_money=money) for money in dollars]


# Set-up and the order of play


def test_each_farmer_places_a_dog_on_row_0_and_three_free_seeds():
    state = bg.load_game("farming").new_state()
    assert legal(state) == [f"dog {cell}" for cell in ROW_0]
    position = play(state, "dog 0,0", "plant basic 0,0", "plant basic 0,1")
    assert (position["round"], position["weather"], len(legal(state))) == (0, None, 23)
    play(state, "plant basic 1,0")
    assert (player(state)["money"], player(state)["plants"]) == (15, land("b0 b0 / b0"))
    assert (state.current_player, legal(state, "dog")) == (1, ROW_0)


def test_chance_picks_who_starts_and_play_goes_clockwise():
    state = bg.load_game("farming", num_players=3, start_seeds=0).new_state()
    play(state, "dog 0,0", "dog 0,0", "dog 0,0")
    assert state.chance_outcomes() == [(0, 1 / 3), (1, 1 / 3), (2, 1 / 3)]
    position = play(state, 2)
    assert (position["round"], position["weather"]) == (1, None)
    play(state, RAIN)
    for seat in (2, 0, 1):
        play(state, 1)
        assert state.current_player == seat
        play(state, "pest 0,1")
    assert play(state, RAIN)["round"] == 2
    assert state.current_player == 2


def test_round_one_has_no_buying_and_no_dog():
    state = table(round=1)
    assert play(state, RAIN)["phase"] == "pest_roll"
    position = play(state, 1, "pest 0,0")
    assert (position["phase"], position["turn"]) == ("pest_roll", 1)


def test_the_spinner_follows_its_weights_and_skips_zeros():
    assert table().chance_outcomes() == [(RAIN, 1 / 3), (DRY, 1 / 3), (CROP_FAILURE, 1 / 3)]
    assert table(options={"spinner": (3, 0, 1)}).chance_outcomes() == [(0, 0.75), (2, 0.25)]


# Buy


def test_one_seed_is_owed_before_buying_may_stop():
    state = table(farm("b0"))
    play(state, DRY)
    assert legal(state, "plant basic")[0] == "0,1"
    assert "stop buying" not in legal(state)
    play(state, "plant basic 4,4")  # Under the dog.
    assert "stop buying" in legal(state)
    assert player(state)["money"] == 14


@pytest.mark.parametrize(
    ("mine", "options", "bought"),
    [
        pytest.param(farm(), {}, 3, id="max_seeds"),
        pytest.param(farm(money=2), {}, 2, id="no money"),
        pytest.param(farm(". b0 b0 / b0 b0 b0 / b0 b0 b0"), {"rows": 3, "cols": 3}, 1, id="full"),
    ],
)
def test_buying_ends_by_itself_at(mine, options, bought):
    state = table(mine, options=options)
    position = play(state, DRY, *(f"plant basic {cell}" for cell in ROW_0[:bought]))
    assert position["phase"] == "water_roll"


@pytest.mark.parametrize(("min_plants", "owed"), [(2, 1), (4, 2), (20, 3)])
def test_min_plants_is_owed_up_to_max_seeds(min_plants, owed):
    assert play(table(farm("b0 b0"), options={"min_plants": min_plants}), RAIN)["to_do"] == owed


def test_a_farmer_who_cannot_pay_for_the_seeds_owed_is_bankrupt_at_once():
    state = table(farm("b1", money=1), options={"min_seeds": 2})
    play(state, RAIN)
    me = player(state)
    assert (me["bankrupt"], me["money"], me["plants"]) == (True, 0, land("b1"))
    assert state.current_player == 1


def test_a_full_land_owes_no_seed():
    state = table(farm("b0 b0 b0 /" * 3, money=0), options={"rows": 3, "cols": 3})
    assert play(state, RAIN)["phase"] == "pest_roll"
    assert not player(state)["bankrupt"]


@pytest.mark.parametrize(
    ("unlocked", "money", "is_legal"), [(False, 15, False), (True, 3, False), (True, 4, True)]
)
def test_an_advanced_seed_must_be_unlocked_and_leave_enough_for_what_is_owed(
    unlocked, money, is_legal
):
    state = table(farm(money=money, advanced_unlocked=unlocked), options={"min_seeds": 2})
    play(state, RAIN)
    assert bool(legal(state, "plant advanced")) == is_legal


def test_an_advanced_seed_costs_three_dollars():
    state = table(farm(advanced_unlocked=True))
    play(state, RAIN, "plant advanced 0,0")
    assert (player(state)["money"], player(state)["plants"]) == (12, land("a0"))


# Crop failure


def test_the_opponent_pulls_as_many_plants_as_the_roll():
    state = table(farm("b0 b1 b1"), farm(), farm(), options=NONE_OWED)
    play(state, CROP_FAILURE, "stop buying", 2)
    assert (state.current_player, legal(state, "pull")) == (1, ROW_0[:3])
    assert play(state, "pull 0,1", "pull 0,2")["phase"] == "water_roll"
    assert player(state)["plants"] == land("b0")


def test_seeds_planted_this_turn_count_for_the_roll_but_survive_crop_failure():
    state = table(farm("b1"))
    play(state, CROP_FAILURE, "plant basic 0,1", "plant basic 0,2", "stop buying")
    assert outcomes(state) == [1, 2, 3]
    play(state, 3)
    assert legal(state) == ["pull 0,0"]
    play(state, "pull 0,0")
    assert (player(state)["plants"], outcomes(state)) == (land(". b0 b0"), [1, 2])


def test_crop_failure_passes_over_a_land_of_new_seeds():
    assert play(table(), CROP_FAILURE, "plant basic 0,0", "stop buying")["phase"] == "water_roll"


def test_set_up_seeds_can_fail_in_round_one():
    state = bg.load_game("farming", start_seeds=1).new_state()
    play(state, *["dog 0,0", "plant basic 2,2"] * 2, 0, CROP_FAILURE)
    assert state.chance_outcomes() == [(1, 1.0)]
    assert play(state, 1, "pull 2,2")["phase"] == "pest_roll"


def test_a_plant_roll_is_at_most_ten():
    state = table(farm("b0 b0 b0 b0 /" * 3), round=1)
    play(state, CROP_FAILURE)
    assert state.chance_outcomes() == [(roll, 0.1) for roll in range(1, 11)]


# Grow


def test_rain_grows_every_plant_for_nothing_new_seeds_too():
    state = table(farm("b0 b1 b2"), options={"harvest_group": 3})
    play(state, RAIN, "plant basic 0,3", "stop buying")
    assert (player(state)["plants"], player(state)["money"]) == (land("b1 b2 b2 b1"), 14)


def test_water_is_paid_at_once_and_goes_to_different_plants():
    state = table(farm("b0 b0 b0"), round=1)
    play(state, DRY, 2)
    assert player(state)["money"] == 13
    play(state, "water 0,1")
    assert legal(state) == ["water 0,0", "water 0,2"]
    assert play(state, "water 0,2")["phase"] == "pest_roll"
    assert player(state)["plants"] == land("b0 b1 b1")


def test_mature_plants_count_for_the_roll_but_need_no_water():
    state = table(farm("b2 b2 b0", money=1), round=1, options={"harvest_group": 3})
    play(state, DRY)
    assert outcomes(state) == [1, 2, 3]
    play(state, 3)
    assert (legal(state), player(state)["money"]) == (["water 0,2"], 0)


def test_there_is_no_water_roll_without_an_immature_plant():
    state = table(farm("b2"), round=1, options={"harvest_group": 2})
    assert play(state, DRY)["phase"] == "pest_roll"


def test_a_farmer_who_cannot_pay_for_water_is_bankrupt_and_sells_nothing():
    state = table(farm("b1 b1 b2", money=1), round=1)
    assert play(state, DRY, 2)["turn"] == 1
    me = player(state)
    assert (me["bankrupt"], me["money"], me["plants"]) == (True, 0, land("b1 b1 b2"))


# Sell


def test_mature_plants_are_sold_each_at_its_kinds_price():
    state = table(farm("b1 b1 a1 b0", advanced_unlocked=True), options=NONE_OWED)
    play(state, RAIN, "stop buying")
    assert (player(state)["money"], player(state)["plants"]) == (15 + 14 + 12, land(". . . b1"))


def test_a_group_is_not_joined_diagonally_or_round_the_edge():
    mine = farm("b2 b2 . . b2 / b2 . . . b2 / . b2 . . . / . . . . b2 / b2 b2")
    state = table(mine, round=1, options={"harvest_group": 3})
    play(state, RAIN)
    assert player(state)["money"] == 15 + 3 * 7
    assert player(state)["plants"] == land(". . . . b2 / . . . . b2 / . b2 / . . . . b2 / b2 b2")


def test_playtest_2_pays_eighty_dollars_for_eight_adjacent_crops():
    eight, seven = farm("b1 b1 b1 b1 / b1 b1 b1 b1"), farm("/ b1 b1 b1 b1 / b1 b1 b1")
    state = table(eight, seven, round=1, options={"variant": "playtest_2"})
    play(state, RAIN, 1, "pest 0,0")
    assert (player(state, 0)["money"], player(state, 1)["money"]) == (75 + 80, 75)


def test_the_last_cell_of_the_largest_land_grows_and_sells():
    mine = farm("/" * 7 + ". . . . . . b1 b1")
    state = table(mine, round=1, options={"rows": 8, "cols": 8, "harvest_group": 2})
    play(state, RAIN)
    assert (player(state)["money"], player(state)["plants"]) == (29, [])


def test_a_pests_first_step_is_onto_row_0():
    assert pest_choices(1, farm()) == ROW_0
    assert pest_choices(2, farm()) == [*ROW_0, "1,0", "1,1", "1,2", "1,3", "1,4"]


def test_with_any_edge_a_pest_enters_anywhere_on_the_rim():
    cells = pest_choices(1, farm(), rows=3, cols=3, pest_entry="any_edge")
    assert cells == ["0,0", "0,1", "0,2", "1,0", "1,2", "2,0", "2,1"]


def test_a_pest_walks_exactly_the_roll_and_may_retrace_its_steps():
    assert pest_choices(1, farm(pest=[0, 0])) == ["0,1", "1,0"]
    assert pest_choices(2, farm(pest=[0, 0])) == ["0,0", "0,2", "1,1", "2,0"]


def test_a_pest_may_pass_the_dog_but_not_land_on_it():
    assert pest_choices(1, farm(pest=[0, 0]), farm(dog=[0, 1])) == ["1,0"]
    assert "0,2" in pest_choices(2, farm(pest=[0, 0]), farm(dog=[0, 1]))


def test_a_pest_eats_only_where_it_lands_on_the_next_farmers_land():
    state = table(farm(pest=[0, 0]), farm("b0 b0 b0"), farm("b0 b0 b0"), options=NONE_OWED)
    play(state, RAIN, "stop buying", 2, "pest 0,2")
    assert player(state)["pest"] == [0, 2]
    assert [player(state, seat)["plants"] for seat in (1, 2)] == [land("b0 b0"), land("b0 b0 b0")]


# Dog


def test_the_dog_walks_the_roll_plus_two():
    state = table(farm(dog=[0, 0]), options=NONE_OWED)
    play(state, RAIN, "stop buying", 1, "pest 0,0", 1)
    assert legal(state, "dog") == ["0,1", "0,3", "1,0", "1,2", "2,1", "3,0"]


@pytest.mark.parametrize(("pest", "after"), [([0, 3], None), ([0, 2], [0, 2])])
def test_the_dog_sends_out_a_pest_only_by_landing_on_it(pest, after):
    state = table(farm(". . . b0", dog=[0, 0]), farm(), farm(pest=pest), options=NONE_OWED)
    play(state, RAIN, "stop buying", 1, "pest 0,0", 1, "dog 0,3")
    assert (player(state, 2)["pest"], player(state)["plants"]) == (after, land(". . . b1"))
    assert state.current_player == 1


def test_the_weather_is_cleared_when_the_next_round_begins():
    state = table()
    assert play(state, DRY)["weather"] == "dry"
    finish_round(state)
    assert (state.to_dict()["round"], state.to_dict()["weather"]) == (3, None)


@pytest.mark.parametrize(
    ("dollars", "returns"),
    [
        pytest.param((0, 5), [-1, 1], id="the last solvent farmer wins"),
        pytest.param((0, 1), [-1, 1], id="even with no money"),
        pytest.param((1, 1, 2), [-1, -1, 1], id="the only farmer with money wins"),
        pytest.param((101, 100), [1, -1], id="reaching the goal wins"),
        pytest.param((101, 110, 5), [-1, 1, -1], id="the richest at the goal wins"),
        pytest.param((101, 5, 101), [0, -1, 0], id="a tie at the goal is worth nothing"),
    ],
)
def test_when_a_round_closes(dollars, returns):
    state = table(*holding(*dollars))
    play_round(state)
    assert (state.is_over, state.truncated, state.returns) == (True, False, returns)
    assert state.to_dict()["round"] == 2


@pytest.mark.parametrize(
    ("dollars", "returns"), [((1, 2, 0), [-1, 1, -1]), ((2, 2, 1), [0, 0, -1])]
)
def test_if_all_go_bankrupt_the_richest_before_the_round_wins(dollars, returns):
    state = table(*holding(*dollars), options={"min_seeds": 3})
    play(state, RAIN)
    assert (state.is_over, state.returns) == (True, returns)


def test_money_before_the_round_is_counted_afresh_each_round():
    state = table(farm(money=4), farm(money=5, opening_money=0), options={"min_seeds": 3})
    play_round(state)
    play(state, RAIN)
    assert state.returns == [-1, 1]


@pytest.mark.parametrize("dollars", [(1, 1), (100, 100)])
def test_the_game_goes_on_with_no_money_at_all_or_a_dollar_short(dollars):
    state = table(*holding(*dollars))
    play_round(state)
    assert (state.is_over, state.to_dict()["round"]) == (False, 3)


def test_a_bankrupt_farmer_is_an_opponent_until_the_round_closes():
    state = table(farm(". b0", money=0), farm("b0 b0"))
    play(state, CROP_FAILURE, "plant basic 3,3", "stop buying", 1)
    assert (state.current_player, state.returns) == (0, [0, 0])
    play(state, "pull 0,0", 1, "water 3,3", 1, "pest 0,1")
    assert player(state, 0)["plants"] == []


def test_nothing_is_removed_when_the_game_is_won():
    state = table(farm("b0", money=0, pest=[2, 2]), farm())
    play_round(state)
    loser = player(state)
    assert (loser["dog"], loser["pest"], len(loser["plants"])) == ([4, 4], [2, 2], 1)


def test_a_bankrupt_farmer_leaves_a_game_of_three_and_both_pests_go_outside():
    state = table(farm(), farm("b0", money=0, pest=[2, 2]), farm())
    play_round(state)
    assert (state.is_over, state.returns) == (False, [0, -1, 0])
    left = player(state, 1)
    assert (left["bankrupt"], left["dog"], left["plants"]) == (True, None, [])
    assert [player(state, seat)["pest"] for seat in range(3)] == [None, None, [0, 4]]


def test_the_seat_after_one_who_left_becomes_the_opponent():
    state = table(farm("/ / b0"), BROKE, farm())
    play_round(state)
    play(state, CROP_FAILURE, "plant basic 3,3", "stop buying", 1)
    assert (state.current_player, legal(state)[0]) == (2, "pull 2,0")


def test_the_next_seat_opens_the_round_once_the_starter_has_left():
    state = table(BROKE, farm(), farm())
    play_round(state)
    play(state, RAIN)
    assert state.current_player == 1
    finish_round(state)
    assert state.to_dict()["round"] == 4


def test_the_last_round_truncates_and_the_bankrupt_still_lose():
    state = table(*holding(50, 0, 5), round=200)
    play_round(state)
    assert (state.truncated, state.returns, state.to_dict()["round"]) == (True, [0, -1, 0], 200)


def test_a_win_in_the_last_round_is_not_a_truncation():
    state = table(*holding(101, 5), round=200)
    play_round(state)
    assert (state.truncated, state.returns) == (False, [1, -1])


@pytest.mark.parametrize(
    ("money", "words"), [(120, "a tie for the most money"), (130, "money wins")]
)
def test_the_ending_tells_a_tie_from_a_win(money, words):
    game = bg.load_game("farming")
    position = list(greedy_replay(game).states())[-1].to_dict()
    for farmer, held in zip(position["players"], (120, money), strict=True):
        farmer |= {"money": held, "bankrupt": False}
    assert game.state_from_dict(position).ending().endswith(words)
