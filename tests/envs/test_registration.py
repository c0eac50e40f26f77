import gymnasium
import pytest

import boardgame_envs as bg
from tests.helpers import python


@pytest.mark.parametrize(("version", "reward"), [(0, 1), (1, -1)])
def test_each_version_plays_its_own_rules_and_takes_only_its_own_states(version, reward):
    env = gymnasium.make(f"boardgame_envs/Heap-v{version}", stones=1, side="player_0")
    env.reset()
    assert env.step(0)[1] == reward
    other = bg.load_game(f"heap-v{1 - version}", stones=1).new_state()
    with pytest.raises(bg.OptionError, match=f"heap-v{1 - version}"):
        env.reset(options={"state": other})


def test_the_v0_modules_stay_at_version_0():
    code = """
import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
for name, module in (("farming", farming_v0), ("trash_pandas", trash_pandas_v0)):
    bg.register(f"{name}-v1")(type("Newer", (type(bg.load_game(name).rules),), {}))
    print(bg.load_game(name).version, module.env().game.version)
"""
    assert python(code).stdout.split() == ["1", "0"] * 2
