import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import FirstLegal


def test_a_users_player_is_given_whole_batches_if_it_likes(game):
    class Bulk(FirstLegal):
        sizes = []  # noqa: RUF012

        def act_batch(self, states):
            self.sizes.append(len(states))
            return np.array([state.legal_actions()[0] for state in states])

    others = ["random"] * (len(game.teams) - 1)
    bulk = bg.match(game, [Bulk(), *others], 5)
    named = bg.match(game, ["tests.helpers:FirstLegal", *others], 5)
    assert max(Bulk.sizes) == 5
    np.testing.assert_array_equal(bulk.returns, named.returns)


def test_a_users_illegal_action_names_the_player(game):
    class Cheat:
        def act(self, state):
            return state.action_mask().argmin()

    with pytest.raises(bg.IllegalActionError, match="player Cheat"):
        bg.match(game, [Cheat()] * len(game.teams), 2)


@pytest.mark.parametrize("error", ["AttributeError", "ImportError", "TypeError", "ValueError"])
@pytest.mark.parametrize("where", ["", "def make(game, seed): "])
def test_what_a_module_or_its_factory_raises_keeps_its_message(error, where, tmp_path, monkeypatch):
    name = f"broken_{error}_{len(where)}"
    (tmp_path / f"{name}.py").write_text(f"{where}raise {error}('my own words')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Exception, match="my own words"):
        bg.load_player(f"{name}:make", bg.load_game("farming"))
