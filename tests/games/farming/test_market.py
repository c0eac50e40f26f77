"""What things cost, and how a farmer's prices slide."""

import pytest

import boardgame_envs as bg
from tests.games.farming.farms import DRY, RAIN, farm, land, player, table
from tests.games.table import legal, play

MARKET = ("basic_price", "advanced_price", "advanced_unlocked", "basic_sold", "advanced_sold")


def sell(crops: list[str], options=None, **market) -> tuple[list[int], dict]:
    """What each of a series of harvests pays, and the farmer's prices afterwards."""
    takings = []
    for crop in crops:
        state = table(farm(crop, money=0, **market), round=1, options=options)
        play(state, RAIN)
        assert player(state)["plants"] == land("")
        takings.append(player(state)["money"])
        market = {key: player(state)[key] for key in MARKET}
    return takings, market


def test_basic_falls_a_dollar_every_second_selling_turn_down_to_its_floor():
    assert sell(["b1"] * 8)[0] == [7, 7, 6, 6, 5, 5, 5, 5]


def test_a_selling_turn_counts_once_however_much_is_sold():
    assert sell(["b1 b1 b1"] * 3)[0] == [21, 21, 18]


def test_a_turn_without_a_sale_does_not_count():
    assert sell(["b1", "", "", "b1", "b1"])[0] == [7, 0, 0, 7, 6]


def test_prices_are_each_farmers_own():
    state = table(farm("b1", basic_sold=True), round=1)
    play(state, RAIN)
    assert (player(state, 0)["basic_price"], player(state, 1)["basic_price"]) == (6, 7)


def test_the_fifth_basic_selling_turn_unlocks_advanced_crops():
    assert not sell(["b1"] * 4)[1]["advanced_unlocked"]
    assert sell(["b1"] * 5)[1]["advanced_unlocked"]


def test_nothing_is_unlocked_without_advanced_crops():
    assert not sell(["b1"] * 6, {"advanced_crops": False})[1]["advanced_unlocked"]


def test_advanced_falls_two_dollars_every_second_selling_turn_down_to_six():
    takings, _ = sell(["a1"] * 10, advanced_unlocked=True)
    assert takings == [12, 12, 10, 10, 8, 8, 6, 6, 6, 6]


def test_the_first_advanced_sale_at_six_restores_basic_after_that_sale():
    market = {"advanced_unlocked": True, "advanced_price": 6, "basic_price": 5}
    takings, after = sell(["a1 b1", "b1", "b1", "b1"], **market)
    assert (takings, after["advanced_unlocked"]) == ([6 + 5, 7, 7, 6], True)


def test_basic_is_restored_only_once():
    market = {"advanced_unlocked": True, "advanced_price": 6, "basic_price": 5}
    assert sell(["a1", "b1", "b1", "a1", "a1", "b1"], **market)[0] == [6, 7, 7, 6, 6, 6]


def test_unlocking_by_price_comes_one_selling_turn_sooner():
    unlocked = [
        sell(["b1"] * turns, {"unlock": "price"})[1]["advanced_unlocked"] for turns in (3, 4)
    ]
    assert unlocked == [False, True]


def test_a_step_of_two_dollars_stops_at_advanceds_floor_where_basic_is_restored():
    options, market = {"advanced_price": 9, "advanced_floor": 6}, {"advanced_unlocked": True}
    takings, after = sell(["a1"] * 5, options, basic_price=5, **market)
    assert (takings, after["basic_price"]) == ([9, 9, 7, 7, 6], 7)


@pytest.mark.parametrize(("money", "is_bankrupt"), [(7, True), (8, False)])
def test_the_seeds_owed_must_be_paid_for_at_their_cost(money, is_bankrupt):
    options = {"basic_cost": 4, "advanced_cost": 4, "min_seeds": 2}
    state = table(farm(money=money), options=options)
    play(state, RAIN)
    assert player(state)["bankrupt"] == is_bankrupt


@pytest.mark.parametrize(("money", "may_buy"), [(6, False), (7, True)])
def test_an_advanced_seed_must_leave_the_cost_of_each_seed_owed(money, may_buy):
    options = {"basic_cost": 2, "advanced_cost": 5, "min_seeds": 2}
    state = table(farm(money=money, advanced_unlocked=True), options=options)
    play(state, RAIN)
    assert ("plant advanced 0,0" in legal(state)) == may_buy
    play(state, "plant basic 0,0", "plant basic 0,1")
    assert player(state)["money"] == money - 4


def test_buying_ends_when_a_basic_seed_cannot_be_paid_for():
    state = table(farm(money=5), options={"basic_cost": 3})
    play(state, RAIN, "plant basic 0,0")
    assert (state.to_dict()["phase"], player(state)["money"]) == ("pest_roll", 2)


@pytest.mark.parametrize(("money", "left"), [(9, 0), (11, 1)])
def test_water_is_paid_for_at_its_cost(money, left):
    state = table(farm("b0 b0", money=money), round=1, options={"water_cost": 5})
    play(state, DRY, 2)
    assert (player(state)["money"], player(state)["bankrupt"]) == (left, money < 10)


@pytest.mark.parametrize(
    "bad",
    [
        {"water_cost": 0},
        {"advanced_price": 256},
        {"basic_cost": 4},
        {"advanced_floor": 13},
        {"unlock": "x"},
    ],
)
def test_an_economy_that_makes_no_sense_is_refused(bad):
    with pytest.raises(bg.OptionError, match=next(iter(bad))):
        bg.load_game("farming", **bad)
