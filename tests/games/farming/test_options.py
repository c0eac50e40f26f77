"""The farming game's variant, and which options it refuses."""

import pytest

import boardgame_envs as bg

COUNTS = [
    *("num_players", "rows", "cols", "start_money", "goal", "start_seeds", "min_seeds"),
    *("max_seeds", "min_plants", "harvest_group", "basic_price", "basic_floor", "max_rounds"),
]


@pytest.mark.parametrize("name", COUNTS)
def test_a_count_is_a_whole_number_up_to_ten_thousand(name):
    for value in (-1, 3.5, 10_001, "3", None, True, float("nan"), float("inf")):
        with pytest.raises(bg.OptionError, match=f"{name} must be a whole number"):
            bg.load_game("farming", **{name: value})


@pytest.mark.parametrize(
    ("name", "last_allowed", "first_refused"),
    [
        ("num_players", 2, 1),
        ("num_players", 8, 9),
        ("rows", 3, 2),
        ("rows", 8, 9),
        ("cols", 3, 2),
        ("cols", 8, 9),
        ("max_seeds", 1, 0),
        ("max_rounds", 1, 0),
        ("min_seeds", 3, 4),
        ("start_seeds", 25, 26),
        ("min_plants", 25, 26),
        ("harvest_group", 1, 0),
        ("harvest_group", 25, 26),
        ("basic_floor", 7, 8),
        ("goal", 16, 15),
        ("goal", 10_000, 10_001),
    ],
)
def test_the_limit_of(name, last_allowed, first_refused):
    assert bg.load_game("farming", **{name: last_allowed}).options[name] == last_allowed
    with pytest.raises(bg.OptionError, match=name):
        bg.load_game("farming", **{name: first_refused})


@pytest.mark.parametrize(
    "spinner",
    [(0, 0, 0), (1, 1), (1, 1, 1, 1), (1, -1, 1), (1, float("nan"), 1), "111", 1, None],
    ids=repr,
)
def test_a_spinner_is_three_weights_not_all_zero(spinner):
    with pytest.raises(bg.OptionError, match="spinner"):
        bg.load_game("farming", spinner=spinner)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "playtest2"}, "did you mean 'playtest_2'"),
        ({"pest_entry": "edge"}, "pest_entry"),
        ({"advanced_crops": "no"}, "True or False"),
        ({"players": 3}, "did you mean 'num_players'"),
        ({"variant": "playtest_2", "rows": 3, "cols": 3}, "start_seeds"),
    ],
)
def test_options_are_refused(options, message):
    with pytest.raises(bg.OptionError, match=message):
        bg.load_game("farming", **options)


def test_playtest_2_changes_these_defaults():
    latest = bg.load_game("farming").options
    earlier = bg.load_game("farming", variant="playtest_2").options
    assert {name: value for name, value in earlier.items() if value != latest[name]} == {
        "variant": "playtest_2",
        "start_money": 75,
        "goal": 200,
        "start_seeds": 10,
        "max_seeds": 5,
        "min_plants": 10,
        "harvest_group": 8,
        "basic_price": 10,
        "basic_floor": 10,
        "advanced_crops": False,
    }


def test_an_option_overrides_the_variant():
    options = bg.load_game("farming", variant="playtest_2", goal=100).options
    assert (options["goal"], options["start_money"]) == (100, 75)
