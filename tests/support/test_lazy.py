import pytest

import boardgame_envs as bg
import boardgame_training
import boardgame_viewer
from boardgame_envs.compiler.sources import attributes_of
from tests.helpers import python


def test_importing_the_packages_takes_no_signal_and_loads_no_library():
    python("""
import signal, sys
signal.signal = None
sys.orig_argv, sys.argv = ["python", "boardgame"], ["boardgame"]
import boardgame_envs.cli.main, boardgame_training, boardgame_viewer
assert not {"numpy", "gymnasium", "pettingzoo", "torch", "panda3d"} & set(sys.modules)
""")


@pytest.mark.parametrize(
    "order", ["boardgame_envs, pettingzoo, gymnasium", "gymnasium, boardgame_envs, pettingzoo"]
)
def test_the_envs_are_listed_whichever_is_imported_first(order):
    python(f"""
import sys, warnings
warnings.filterwarnings("error", ".*Overriding")
import {order}
gymnasium.spec("boardgame_envs/Farming-v0")
assert pettingzoo.make("aec", "boardgame_envs/farming-v0").game.name == "farming"
left = [*sys.meta_path, gymnasium.__loader__, pettingzoo.__spec__.loader]
assert not [each for each in left if "boardgame" in type(each).__module__]
""")


@pytest.mark.parametrize("package", [bg, boardgame_training, boardgame_viewer])
def test_a_package_lists_its_public_names_and_has_no_others(package):
    assert package.__all__ and set(package.__all__) <= set(dir(package))
    with pytest.raises(AttributeError, match=f"{package.__name__}' has no attribute 'nothing'"):
        _ = package.nothing


def test_compiled_code_sees_the_same_names_whichever_were_asked_for(monkeypatch):
    wanted = {"EMPTY": bg.EMPTY, "RulesError": bg.RulesError}
    assert bg.grid and attributes_of(bg, [*wanted, "grid"]) == wanted
    for name in (*wanted, "grid"):
        monkeypatch.delattr(bg, name)
    assert attributes_of(bg, [*wanted, "grid"]) == wanted
