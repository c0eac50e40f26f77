import pytest

import boardgame_envs as bg
from tests.helpers import decisions, random_states


@pytest.mark.parametrize("name", ["random", "greedy", "mcts:20", "pretrained", "champion:20"])
def test_an_action_is_legal_and_leaves_the_state_alone(game, name):
    player = bg.load_player(name, game, seed=0)
    for state in decisions(game)[::7]:
        before = state.to_dict()
        assert player.act(state) in state.legal_actions()
        assert state.to_dict() == before


@pytest.mark.parametrize("name", ["random", "mcts:20", "pretrained"])
def test_a_seed_fixes_a_players_choices(game, name):
    def choices(seed):
        player = bg.load_player(name, game, seed)
        return [player.act(state) for state in decisions(game)[:120]]

    assert choices(0) == choices(0)


def test_a_player_cannot_act_in_a_finished_game(game):
    *_, finished = random_states(game)
    with pytest.raises(ValueError, match="game is over"):
        bg.load_player("random", game).act(finished)
