import numpy as np
import pytest

import boardgame_envs as bg
from tests.games.secret_games import by_information_state, played

PASS, BET = 0, 1


def peeker(game):
    """A model whose every number depends on all of its observation."""
    weights = np.random.default_rng(0).normal(size=(game.vector_size, game.num_actions + 1))
    return bg.Model(lambda seen, _: (seen @ weights[:, 1:], np.tanh(seen @ weights[:, 0])))


@pytest.mark.parametrize("is_guided", [False, True])
@pytest.mark.parametrize(("name", "options"), [("kuhn", {}), ("spies", {}), ("cave", {"depth": 2})])
def test_the_search_never_peeks(name, options, is_guided):
    game = bg.load_game(name, **options)
    model = peeker(game) if is_guided else None
    groups = [group for group in by_information_state(game, 1) if group[0][0].current_player == 1]
    for seed, group in enumerate(sorted(groups, key=len, reverse=True)[:6]):
        given = [group[0][0], group[-1][0], group[0][0].view(1)]
        assert given[0].key() != given[1].key()
        found = [bg.search([each], model, 40, seed) for each in given]
        assert len({b"".join(array.tobytes() for array in each) for each in found}) == 1
        actions = {bg.load_player("mcts:40", game, seed, model=model).act(each) for each in given}
        assert len(actions) == 1


def test_a_search_learns_nothing_from_the_other_seats_that_it_plays():
    def second_choice(first_bid):
        player, state = bg.load_player("mcts:20", game, seed), game.new_state()
        player.act(state)
        return player.act(state.after(first_bid))

    game = bg.load_game("goofspiel")
    for seed in range(8):  # noqa: B007
        assert len(set(map(second_choice, range(4)))) == 1


@pytest.mark.parametrize(("deal", "action"), [((1, 2), BET), ((1, 0), PASS)])
def test_it_calls_with_a_king_and_folds_a_jack(deal, action):
    state = played("kuhn", *deal, BET)
    assert bg.load_player("mcts:100", state.game, 0).act(state) == action
