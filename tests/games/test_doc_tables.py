"""Each game's page agrees with the code."""

import ast
import re
from pathlib import Path

import pytest

import boardgame_envs as bg
from tests.games.random_options import GAMES

DOCS = Path(__file__).resolve().parents[2] / "docs"
HEADINGS = [
    "Rules",
    "Choices where the rulebook is silent",
    "Actions",
    "Observations",
    "Rewards",
    "Options",
    "Positions",
]
pytestmark = pytest.mark.parametrize("name", GAMES)


def page(name: str) -> str:
    return (DOCS / f"{name.replace('_', '-')}.md").read_text(encoding="utf-8")


def rows(name: str, heading: str) -> list[list[str]]:
    """The cells of every table under a heading, without the tables' own headers."""
    section = page(name).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    bodies = re.findall(r"^\|---.*\n((?:\|.*\n)+)", section, re.MULTILINE)
    lines = "".join(bodies).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


def quoted(cell: str) -> list[str]:
    return re.findall(r"`([^`]+)`", cell)


def test_both_pages_have_the_same_headings(name):
    assert re.findall(r"^## (.*)", page(name), re.MULTILINE) == HEADINGS


def test_the_options_table_has_every_option_with_its_default(name):
    listed = [
        (quoted(option)[0], repr(ast.literal_eval(quoted(default)[0])))
        for option, default, _ in rows(name, "Options")
    ]
    defaults = bg.load_game(name).listing.declared.defaults
    assert listed == [(option, repr(default)) for option, default in defaults.items()]


def test_the_actions_table_has_every_id_with_its_name(name):
    game, covered = bg.load_game(name), []
    for ids, names, *_ in rows(name, "Actions"):
        ends = [int(number) for number in ids.split("–")]
        assert [game.action_name(action) for action in ends] == quoted(names)
        covered += range(ends[0], ends[-1] + 1)
    assert covered == list(range(game.num_actions))


def test_the_observations_table_has_the_shapes(name):
    options = {"num_players": 3, "rows": 4, "cols": 7} if name == "farming" else {}
    game = bg.load_game(name, **options)
    sizes = options or {"rows": 9, "cols": 13}
    for kind, shape, dtype, _ in rows(name, "Observations"):
        space = game.observation_space(kind.strip('`"'))
        assert (eval(quoted(shape)[0], dict(sizes)), quoted(dtype)[0]) == (space.shape, space.dtype)


def test_the_positions_tables_have_every_key(name):
    position = bg.load_game(name).new_state().to_dict()
    listed = [key for keys, _ in rows(name, "Positions") for key in quoted(keys)]
    assert sorted(listed) == sorted([*position, *position.get("players", [{}])[0]])
