"""Imports run one way, as docs/architecture.md draws them, and shared code names no game.

An import counts wherever it is: in a function, under TYPE_CHECKING, or as a string that names one
of our modules. Importing a public name counts as importing the file that defines it.
"""

import ast
import functools
import graphlib
import re

import pytest

from boardgame_envs.authoring.registry import ENTRY_POINTS
from tests.helpers import ROOT

LAYERS = [
    "support",
    "authoring",
    "compiler",
    "engine",
    "inputs intrinsics",
    "players",
    "session",
    "boardgame_viewer",
    "arena checking",
    "envs",
    "games notebook boardgame_training",
    "__init__ farming_v0 trash_pandas_v0",
    "cli",
    "__main__",
]
"""A folder or a top-level file imports only itself and those in earlier lines."""
CONFINED = {
    "numba": "compiler",
    "llvmlite": "compiler",
    "torch": "boardgame_training",
    "stable_baselines3": "boardgame_training",
    "sb3_contrib": "boardgame_training",
    "panda3d": "boardgame_viewer",
}
KNOW_A_GAME = {"games", "__init__", "farming_v0", "trash_pandas_v0"}
A_GAMES_COMMAND = "boardgame_envs.cli.board"

RANKS = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}
FILES = {
    ".".join(path.relative_to(ROOT / top).with_suffix("").parts).removesuffix(".__init__"): path
    for top in ("src", "training", "viewer")
    for path in sorted((ROOT / top).glob("boardgame_*/**/*.py"))
}
OUR_MODULE = re.compile(r"boardgame_(envs|training|viewer)(\.\w+)+(:[\w.]+)?")


def part_of(module):
    package, *rest = module.split(".")
    return [*rest, "__init__"][0] if package == "boardgame_envs" else package


def strings_in(node):
    constants = (each for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [each.value for each in constants if isinstance(each.value, str)]


def names_imported(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"a relative import: {ast.unparse(node)}"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and re.search(
            r"(import_module|__import__|resolve_name)$", ast.unparse(node.func)
        ):
            words = [text for text in strings_in(node) if text.strip(".:")]
            assert all(map(OUR_MODULE.fullmatch, words)), f"cannot follow {ast.unparse(node)}"
    for text in strings_in(tree):
        if OUR_MODULE.fullmatch(text) and text != ENTRY_POINTS:
            yield text.partition(":")[0]


@functools.cache
def public_names(module):
    stub = FILES[module].with_suffix(".pyi")
    names = names_imported(stub.read_text(encoding="utf-8")) if stub.exists() else ()
    return {name.rpartition(".")[2]: name for name in names}


def module_of(name):
    """Our module that defines it, or else the library that it is from."""
    owner, _, last = name.rpartition(".")
    if name in FILES or not owner:
        return name
    if owner in FILES:
        return module_of(public_names(owner).get(last, owner))
    assert not name.startswith("boardgame_"), f"there is no {name}"
    return name.partition(".")[0]


@functools.cache
def imports(module):
    names = names_imported(FILES[module].read_text(encoding="utf-8"))
    return {*map(module_of, [*names, *public_names(module).values()])} - {module}


def edges():
    return [(one, other) for one in FILES for other in sorted(imports(one)) if other in FILES]


def test_every_kind_of_import_is_found():
    source = """
import boardgame_envs.cli.main, torch.nn
from boardgame_envs import Game, notebook
if TYPE_CHECKING:
    from boardgame_viewer.scene.base import Scene
def later():
    from boardgame_training import train
    register("boardgame_envs.envs.aec:BoardGameEnv")
"""
    found = [module_of(name).rpartition(".")[2] for name in names_imported(source)]
    assert sorted(found) == ["aec", "base", "game", "main", "notebook", "torch", "training"]
    with pytest.raises(AssertionError, match="cannot follow"):
        list(names_imported("importlib.import_module(f'{__package__}.notebook')"))


def test_every_file_has_a_layer():
    assert set(map(part_of, FILES)) == set(RANKS)


def test_a_layer_imports_only_those_before_it():
    across = [(one, other) for one, other in edges() if part_of(one) != part_of(other)]
    assert [(a, b) for a, b in across if RANKS[part_of(b)] >= RANKS[part_of(a)]] == []


def test_no_files_import_each_other_in_a_circle():
    graphlib.TopologicalSorter({module: imports(module) for module in FILES}).prepare()


@pytest.mark.parametrize(("library", "part"), CONFINED.items())
def test_only_one_part_names_a_heavy_library(library, part):
    assert {part_of(module) for module in FILES if library in imports(module)} == {part}


def test_the_text_game_needs_nothing_from_the_viewers_package():
    assert not [name for name in imports("boardgame_envs.cli.terminal") if "viewer" in name]


def test_shared_code_names_no_game_and_no_option():
    names = re.compile(r"trash.?panda|farming|raccoon|spinner|[\"'](board|num_players)[\"']", re.I)
    shared = {module for module in FILES if part_of(module) not in KNOW_A_GAME} - {A_GAMES_COMMAND}
    texts = {module: FILES[module].read_text(encoding="utf-8") for module in shared}
    named = {(module, found[0]) for module in shared for found in names.finditer(texts[module])}
    assert named == {("boardgame_envs.cli.commands", '"board"')}  # That command's name.
    assert [(a, b) for a, b in edges() if a in shared and part_of(b) == "games"] == []


def test_a_game_needs_only_the_engine_and_for_its_scene_the_viewer():
    for one, other in edges():
        if part_of(one) == "games":
            draws = one.endswith((".scene", ".meshes", ".shapes"))
            is_for_a_scene = draws and part_of(other) == "boardgame_viewer"
            is_below_players = RANKS[part_of(other)] < RANKS["players"]
            assert is_below_players or is_for_a_scene or part_of(other) == "games", (one, other)


@pytest.mark.parametrize(
    ("game", "other"), [("farming", "trash_pandas"), ("trash_pandas", "farming")]
)
def test_a_game_does_not_know_the_other(game, other):
    assert [(a, b) for a, b in edges() if f".{game}." in a and f".{other}" in b] == []
