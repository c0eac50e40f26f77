"""Edited positions of the farming game."""

import pytest

from tests.games.farming.farms import farm, land, player, table

GONE = farm(money=0, bankrupt=True, has_left=True, dog=None)

IMPOSSIBLE_FARMS = {
    "debt": (farm(money=-1), "money"),
    "bankrupt with money": (farm(bankrupt=True), "must be 0 when bankrupt"),
    "bankrupt before the spin": (farm(bankrupt=True, money=0), "before the turn"),
    "two plants on a cell": (farm(plants=land("b0") + land("b1")), "already has a plant"),
    "a plant off the land": (farm(". . . . . b0"), "plants"),
    "an overgrown plant": (farm("b3"), "plants"),
    "an unknown crop": (farm(plants=[[0, 0, "corn", 0]]), "plants"),
    "no dog": (farm(dog=None), "dog"),
    "a dog off the land": (farm(dog=[5, 0]), "dog"),
    "a pest on the dog": (farm(pest=[4, 4]), "opponent's dog"),
    "Basic below its floor": (farm(basic_price=4), "basic_price"),
    "Basic above its price": (farm(basic_price=8), "basic_price"),
    "an odd Advanced price": (farm(advanced_price=7), "must be even"),
    "gone but solvent": (GONE | {"bankrupt": False}, "not bankrupt"),
    "gone with plants": (GONE | {"plants": land("b0")}, "no dog or plants"),
    "gone with a pest": (GONE | {"pest": [0, 0]}, "pest"),
    "a mistyped key": (farm(monee=3), "did you mean 'money'"),
}
IMPOSSIBLE_STEPS = {
    "a spin in round 0": ({"round": 0}, "round"),
    "a round past the last": ({"round": 201}, "round"),
    "weather before the spin": ({"weather": "rain"}, "weather"),
    "buying before the spin": ({"phase": "buy"}, "weather"),
    "a third seat": ({"turn": 2}, "turn"),
    "a round opened by the wrong seat": ({"turn": 1}, "phase"),
    "more seeds owed than allowed": ({"phase": "buy", "weather": "dry", "to_do": 4}, "to_do"),
    "too many to pull": ({"phase": "pull", "weather": "crop_failure", "to_do": 2}, "to_do"),
    "nothing to water": ({"phase": "water", "weather": "dry", "to_do": 0}, "to_do"),
    "a walk with no roll": ({"phase": "move_pest", "weather": "dry", "die": 0}, "phase"),
    "a five on four sides": ({"phase": "move_dog", "weather": "dry", "die": 5}, "phase"),
    "an end with no winner": ({"phase": "over", "weather": "dry"}, "would go on"),
}
STEPS_THAT_NEVER_COME = {
    "a failure roll in rain": {"phase": "failure_roll", "weather": "rain"},
    "pulling in dry weather": {"phase": "pull", "weather": "dry", "to_do": 1},
    "a water roll in rain": {"phase": "water_roll", "weather": "rain"},
    "watering in rain": {"phase": "water", "weather": "rain", "to_do": 1},
    "buying in round 1": {"phase": "buy", "weather": "dry", "round": 1},
    "a dog roll in round 1": {"phase": "dog_roll", "weather": "dry", "round": 1},
    "a dog walk in round 1": {"phase": "move_dog", "weather": "dry", "round": 1, "die": 1},
}


@pytest.mark.parametrize(("theirs", "message"), IMPOSSIBLE_FARMS.values(), ids=IMPOSSIBLE_FARMS)
def test_an_impossible_farm_is_refused(theirs, message):
    with pytest.raises(ValueError, match=rf"players\[1\].*{message}"):
        table(farm(), theirs, farm())


@pytest.mark.parametrize(("edits", "message"), IMPOSSIBLE_STEPS.values(), ids=IMPOSSIBLE_STEPS)
def test_an_impossible_step_is_refused(edits, message):
    with pytest.raises(ValueError, match=message):
        table(farm("b0"), **edits)


@pytest.mark.parametrize("edits", STEPS_THAT_NEVER_COME.values(), ids=STEPS_THAT_NEVER_COME)
def test_a_step_that_the_weather_or_round_rules_out_is_refused(edits):
    with pytest.raises(ValueError, match="phase"):
        table(farm("b0"), **edits)


def test_a_game_needs_two_farmers_who_have_not_left():
    with pytest.raises(ValueError, match="two or more"):
        table(farm(), GONE)


def test_advanced_plants_need_advanced_crops():
    with pytest.raises(ValueError, match="advanced_crops is off"):
        table(farm("a0"), options={"advanced_crops": False})


def test_a_farmer_who_has_left_has_already_lost():
    assert table(farm(), GONE, farm()).returns == [0, -1, 0]


def test_plants_come_back_sorted():
    plants = land("b2 b0 / b1")
    assert player(table(farm(plants=plants[::-1])))["plants"] == plants
