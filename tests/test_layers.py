"""Imports run one way, as docs/architecture.md draws them, and shared code names no game."""

import ast
import re

import pytest

from tests.helpers import ROOT

LAYERS = {
    "authoring": 0,
    "engine": 0,
    "games": 1,
    "players": 2,
    "viewer": 3,
    "arena": 3,
    "envs": 4,
    "training": 5,
    "cli": 6,
}
ADAPTERS = {"scene.py": "envs", "meshes.py": "envs", "shapes.py": "envs", "command.py": "cli"}
"""A game's parts that stand on a higher layer."""
FOLDERS = {name: ROOT / "src" / "boardgame_envs" / name for name in LAYERS} | {
    name: ROOT / name / f"boardgame_{name}" for name in ("training", "viewer")
}
HEAVY = {
    "torch": "training",
    "stable_baselines3": "training",
    "sb3_contrib": "training",
    "panda3d": "viewer",
}


def imports(folder):
    """Every name imported under a folder, inside functions too, split at its dots."""
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path, (prefix + alias.name).split(".")) for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    found = list(imports(FOLDERS[layer]))
    assert found
    for path, (package, *rest) in found:
        assert HEAVY.get(package, layer) == layer, path
        if not package.startswith("boardgame_"):
            continue
        other = (
            package.removeprefix("boardgame_") if package != "boardgame_envs" else "".join(rest[:1])
        )
        if other not in LAYERS:  # A public name.
            assert layer in ("games", "cli") or other == "__version__", path
        elif other != layer and {layer, other} != {"authoring", "engine"}:
            above = ADAPTERS.get(path.name) if layer == "games" else None
            assert LAYERS[other] < LAYERS[above or layer] or other == above == "cli", path


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer != "games"])
def test_shared_code_names_no_game_and_no_option(layer):
    names = r"trash.?panda|farming|raccoon|spinner|[\"'](board|num_players)[\"']"
    texts = {path: path.read_text(encoding="utf-8") for path in FOLDERS[layer].rglob("*.py")}
    assert [path for path, text in texts.items() if re.search(names, text, re.IGNORECASE)] == []
    assert [path for path, names in imports(FOLDERS[layer]) if "games" in names] == []


@pytest.mark.parametrize(
    ("game", "other"), [("farming", "trash_pandas"), ("trash_pandas", "farming")]
)
def test_a_game_does_not_know_the_other(game, other):
    assert [path for path, names in imports(FOLDERS["games"] / game) if other in names] == []
