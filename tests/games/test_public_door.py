"""Whatever a shipped game does, anyone's can: it uses only what is public and documented."""

import ast
import importlib
import re

import pytest

import boardgame_envs as bg
from tests.helpers import ROOT

GAMES = ROOT / "src" / "boardgame_envs" / "games"
PUBLIC = (
    *("boardgame_envs", "boardgame_envs.inputs", "boardgame_envs.intrinsics"),
    "boardgame_viewer",
)
NO_PART_OF_A_GAME = {GAMES / "__init__.py", GAMES / "trash_pandas" / "command.py"}
"""The list of games, which does the work of a package's entry points; and a subcommand."""
FILES = sorted(set(GAMES.rglob("*.py")) - NO_PART_OF_A_GAME)
MANUAL = "".join(
    (ROOT / "docs" / page).read_text(encoding="utf-8") for page in ("your-own-game.md", "hooks.md")
)


def nodes():
    for path in FILES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield path, node


def is_documented(name):
    return re.search(rf"[`.]{name}[`(]", MANUAL) is not None


def test_the_games_import_only_public_names_and_their_own_files():
    allowed = set(PUBLIC)
    for module in PUBLIC:
        allowed |= {f"{module}.{name}" for name in importlib.import_module(module).__all__}
    imported = {
        (f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name)
        for _, node in nodes()
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    ours = {name for name in imported if name.startswith("boardgame_")}
    assert "boardgame_envs.Rules" in ours
    assert {
        name for name in ours - allowed if not name.startswith("boardgame_envs.games.")
    } == set()


def test_the_games_reach_for_nothing_private():
    private = [
        (path.name, ast.unparse(node))
        for path, node in nodes()
        if isinstance(node, ast.Attribute) and re.match(r"_[a-z]", node.attr)
        if ast.unparse(node.value) != "self"
    ]
    assert private == []


@pytest.mark.parametrize("name", ["trash_pandas", "farming"])
def test_every_member_of_rules_that_a_game_replaces_or_uses_is_in_the_manual(name):
    own = type(bg.load_game(name).rules).__mro__
    used = {member for base in own[: own.index(bg.Rules)] for member in vars(base)}
    used |= {
        node.attr
        for path, node in nodes()
        if name in path.parts and isinstance(node, ast.Attribute)
        if ast.unparse(node.value) in ("self", "setup")
    }
    members = {member for member in used if hasattr(bg.Rules, member) and member[0] != "_"}
    assert {"pretrained", "max_decisions", "read_field"} <= members
    assert [member for member in members if not is_documented(member)] == []


@pytest.mark.parametrize("module", PUBLIC[1:3])
def test_the_modules_for_authors_are_in_the_manual(module):
    assert all(map(is_documented, importlib.import_module(module).__all__))
