"""The shipped games declare their fields' limits, and keep to them."""

import pytest

import boardgame_envs as bg
from boardgame_envs.authoring.layout import Layout, limits_of
from boardgame_envs.checking import checker

SETS_OF_CELLS = {"seeds", "sprouts", "mature", "advanced", "new_seeds", "watered"}
MOST = 10_000
SMALLEST_TOWN = {"board": "D.T.N\n..C..\n", "trash_to_win": 1, "raccoon_speed": 1, "human_speed": 1}
SMALLEST_TOWN |= dict.fromkeys(("boost_hexes", "start_poop", "poop_capacity", "poop_tokens"), 0)
LARGEST_TOWN = {"board": bg.generate_board(0, 32, 32), "random_trash": True, "max_rounds": 10}
LARGEST_TOWN |= dict.fromkeys(("raccoon_speed", "human_speed", "boost_hexes"), MOST)
LARGEST_TOWN |= dict.fromkeys(("raccoon_capacity", "start_poop", "poop_capacity"), MOST)
LARGEST_TOWN |= {"poop_tokens": MOST}
POOREST_FARMS = {"rows": 3, "cols": 3, "start_money": 0, "goal": 1, "start_seeds": 9}
POOREST_FARMS |= {"basic_price": 0, "basic_floor": 0, "min_seeds": 0, "max_rounds": 1}
RICHEST_FARMS = {"rows": 8, "cols": 8, "start_money": MOST - 1, "goal": MOST, "start_seeds": 64}
RICHEST_FARMS |= {"basic_price": MOST, "advanced_price": 255, "max_seeds": MOST, "min_plants": 64}


def unlimited(rules, layout):
    for member in layout.own_members():
        if isinstance(member.kind, Layout):
            yield from unlimited(rules, member.kind)
        elif member.kind is int and None in limits_of(member, rules):
            yield member.name


@pytest.mark.parametrize(("name", "free"), [("trash_pandas", set()), ("farming", SETS_OF_CELLS)])
def test_every_number_has_limits(name, free):
    rules = bg.load_game(name).rules
    assert set(unlimited(rules, rules.layout)) == free


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("trash_pandas", SMALLEST_TOWN | {"max_rounds": 1}),
        ("trash_pandas", LARGEST_TOWN),
        ("farming", POOREST_FARMS),
        ("farming", RICHEST_FARMS),
    ],
)
def test_play_keeps_to_them_under_extreme_options(monkeypatch, name, options):
    # The limits are checked at every position. Repeating them in plain Python takes minutes.
    monkeypatch.setattr(checker, "_RULES_IN_PYTHON", 0)
    monkeypatch.setattr(checker, "_ALL_IN_PYTHON", 1)
    assert bg.check_game(name, games=2, **options).games == 2
