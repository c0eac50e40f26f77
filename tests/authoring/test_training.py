import pytest

import boardgame_envs as bg
from tests.games import race
from tests.helpers import FIXTURES

AGENT = FIXTURES / "formats" / "agent-3.safetensors"


@pytest.mark.filterwarnings("ignore:.*not trained on these rules")
@pytest.mark.parametrize("file", [AGENT, str(AGENT)])
def test_a_game_brings_its_own_agent(monkeypatch, file):
    game, states = bg.load_game("race"), race.some_states()
    assert game.rules.levels()[-1][0] == "mcts:2000"
    monkeypatch.setattr(race.Race, "pretrained", classmethod(lambda cls: {1: file, 3: file}))
    assert bg.load_player("pretrained", game).name == "pretrained-v3"
    own, from_file = (bg.evaluate(states, model).priors for model in ("pretrained-v1", AGENT))
    assert (own == from_file).all()
    assert bg.load_player("champion:8", game).act(states[0]) in states[0].legal_actions()
    assert game.rules.levels()[-1][0] == "champion"
    with pytest.raises(ValueError, match="the newest is pretrained-v3"):
        bg.load_player("pretrained-v0", game)
