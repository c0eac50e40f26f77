"""Fills the compile cache on two cores, so that the test processes do not each compile it all."""

import compileall
from concurrent.futures import ProcessPoolExecutor

import boardgame_envs as bg
from boardgame_envs.compiler import entries, hooks
from boardgame_envs.engine.compiled import single
from boardgame_envs.players import compiled
from boardgame_training.policy.compiled import passes
from tests.games import toys  # noqa: F401

LOOPS = (compiled.__name__, single.__package__, passes.__package__)


def compile_one(name):
    if name in LOOPS:
        entries.load_package(name)
    else:
        game = bg.load_game(name)
        hooks.CompiledRules(game.id, game.rules)


if __name__ == "__main__":
    # Where Python is told to write no bytecode, every process would parse the source again.
    for folder in ("src", "training", "viewer", "benchmarks", "tests"):
        compileall.compile_dir(folder, quiet=1)
    with ProcessPoolExecutor(2) as pool:
        list(
            pool.map(
                compile_one,
                [*LOOPS, "trash_pandas", "farming", "connect_four", "pig", "clobber", "mine"],
            )
        )
