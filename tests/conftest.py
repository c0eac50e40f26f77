import functools
import gc
import os

import pytest

import boardgame_envs as bg
from boardgame_envs.authoring import registry
from tests.browser import browse, chromium  # noqa: F401 (fixtures)
from tests.games import toys  # noqa: F401 (any test may name these games)
from tests.helpers import GC_THRESHOLD

# Two test processes share the machine, so more threads would only get in each other's way.
os.environ.setdefault("OMP_NUM_THREADS", "1")
gc.set_threshold(GC_THRESHOLD)
# Pictures need no display, and a window may open only on one that a test started.
os.environ.pop("DISPLAY", None)


def pytest_collection_finish():
    # The libraries are imported by now, and no later collection of garbage need walk them.
    gc.freeze()


@pytest.fixture(autouse=True)
def _same_toys():
    """`--import pig.py` lists a new class, which a later test's patch of `toys` would miss."""
    before = dict(registry._listings)
    yield
    registry._listings.update(before)


_shared_game = functools.cache(bg.load_game)


@pytest.fixture(params=["trash_pandas", "farming"])
def game(request):
    """Each game, with chance in it."""
    options = {"random_trash": True} if request.param == "trash_pandas" else {"num_players": 3}
    return _shared_game(request.param, **options)


@pytest.fixture
def boardgame(capsys):
    """Runs the command in this process, and gives its status, output and error output."""
    from boardgame_envs.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return status, out, "".join(x for x in err.splitlines(True) if "Compiling" not in x)

    return run
