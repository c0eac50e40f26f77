import pytest

from tests.games.random_options import GAMES
from tests.soak import soak


@pytest.mark.parametrize("name", GAMES)
def test_games_in_bulk_keep_the_invariants_and_all_end(name):
    finished, decisions = soak(name, sets=15, games=100)
    assert finished == 1500 and decisions > 20 * finished
