import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.players.loading import load_weights
from boardgame_envs.players.models import Network
from boardgame_training.run.folder import RunFolder
from tests.games import toys
from tests.training.mines import DIG, altered, collect
from tests.training.runs import Listener, small_run, tiny_run


@pytest.mark.parametrize(("algorithm", "steps"), [("ppo", 48_000), ("search", 60_000)])
@pytest.mark.parametrize("gold", [1.0, 1e6])
def test_a_solitaire_is_learned_at_any_scale_with_values_in_its_own_unit(
    tmp_path, gold, algorithm, steps
):
    game = bg.load_game("mine", miners=1, gold=gold, depth=4)
    result = small_run(
        tmp_path, game, steps=steps, eval_every=10**9, learning_rate=0.01, algorithm=algorithm
    )
    assert list(result.win_rates) == ["player_0"] and not RunFolder(tmp_path).load().pool
    best = 4 * (2 * gold - 0.75) / 3
    assert bg.match(game, [tmp_path], 500).returns.mean() == pytest.approx(best, rel=0.1)
    state = game.new_state()
    state.apply(0)
    for _ in range(2):
        _, values = Network(load_weights(tmp_path), "run").evaluate(state.observe(0, "vector"))
        assert values[0] == pytest.approx(best, rel=0.4)
        small_run(tmp_path, game, steps=500, resume=True, learning_rate=0.01)


def test_tiny_rewards_teach_exactly_what_large_ones_do():
    def returns(unit):
        game = altered(toys.Mine, {"gold": unit}, apply_outcome=only_gold)
        return collect([game], lambda: DIG)[0].buffer.returns

    def only_gold(self, state, outcome):
        state.stage, state.left = toys.Stage.DIGGING, state.left - 1
        state.returns[0] += self.gold * outcome
        state.to_act = 0 if state.left else bg.GAME_OVER

    large = returns(1e4)
    np.testing.assert_allclose(returns(1e-4), large, atol=1e-5)
    assert 0.5 < large.max() <= 1.001


def test_a_schedule_is_given_the_progress_that_remains(tmp_path):
    first, second = Listener(), Listener()
    done = tiny_run(tmp_path, learning_rate=lambda left: left / 100, callback=first).steps
    assert first.rates == pytest.approx([0.01, (1 - first.heard[2][1] / 256) / 100])
    with pytest.raises(ValueError, match="give it again"):
        tiny_run(tmp_path, resume=True)
    tiny_run(tmp_path, resume=True, learning_rate=lambda left: left / 100, callback=second)
    assert second.rates[0] == pytest.approx(256 / (256 + done) / 100)
