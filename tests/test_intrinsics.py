import boardgame_envs as bg
from tests.games import lamps  # noqa: F401


def test_intrinsics_compile_and_an_unchecked_kernel_is_not_guarded():
    assert bg.load_game("lamps").new_state().observe(0, "vector").tolist() == [0.5, 0.25, 1]
