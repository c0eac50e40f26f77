"""How a farmer's prices slide."""

from tests.games.farming.farms import RAIN, farm, land, player, table
from tests.games.table import play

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
