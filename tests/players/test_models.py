import gymnasium
import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import FIXTURES, decisions
from tests.players.odd_models import last_legal


class OnlyBatches:
    def act_batch(self, states):
        assert type(states) is list
        return [state.legal_actions()[-1] for state in states]


def make_model(game, seed):
    return last_legal()


def test_a_model_is_shown_what_the_seat_to_act_sees_all_at_once(game):
    states, shown = decisions(game)[:30], []

    def forward(observations, masks):
        shown.append((observations, masks))
        return np.zeros(masks.shape), np.zeros(len(masks))

    seen = bg.evaluate(states, bg.Model(forward, "planes"))
    ((observations, masks),) = shown
    assert np.array_equal(observations, [state.observe(state.current_player) for state in states])
    assert np.array_equal(masks, [state.action_mask() for state in states]) and masks.dtype == bool
    assert np.allclose(seen.priors, masks / masks.sum(axis=1, keepdims=True))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda logits, values: logits, r"must return \(logits, values\)"),
        (
            lambda logits, values: (logits[:, 1:], values),
            r"logits must have shape \(2, 151\), not \(2, 150\)",
        ),
        (
            lambda logits, values: (logits, values[:1]),
            r"values must have shape \(2,\) or \(2, 2\).*, not \(1,\)",
        ),
        (lambda logits, values: (logits * np.nan, values), "logits with NaN"),
        (
            lambda logits, values: (logits, values + np.array([0, np.inf])),
            "values with NaN.* row 1",
        ),
        (lambda logits, values: (logits, ["a", "b"]), "values must be an array of numbers"),
    ],
)
def test_a_wrong_answer_is_named(spoil, message):
    game = bg.load_game("farming")
    model = bg.Model(
        lambda _, masks: spoil(np.zeros(masks.shape), np.zeros(len(masks))), name="odd"
    )
    for use in (bg.evaluate, bg.search, lambda states, _: model.act_batch(states)):
        with pytest.raises(ValueError, match=f"odd.* {message}"):
            use(decisions(game)[:2], model)


@pytest.mark.parametrize("name", ["greedy", "mcts", len, None])
def test_what_has_no_value_is_no_model(name):
    with pytest.raises(ValueError, match="is not a model"):
        bg.evaluate([bg.load_game("farming").new_state()], name)


def test_a_model_plays_the_policy_that_evaluate_shows_and_a_stored_agent_a_sharper_one():
    game = bg.load_game("farming")
    state = game.new_state()
    logits = np.full(game.num_actions, -np.inf)
    logits[state.legal_actions()[:2]] = np.log([0.75, 0.25])
    model = bg.Model(lambda _, masks: (np.tile(logits, (len(masks), 1)), np.zeros(len(masks))))
    played = bg.load_player(model, game, 0).act_batch([state] * 2000)
    shares = np.bincount(played, minlength=game.num_actions) / 2000
    assert np.allclose(shares, bg.evaluate([state], model).priors[0], atol=0.03)
    assert bg.load_player(FIXTURES / "formats" / "run-1", game).temperature == 0.25


def test_a_model_a_function_and_an_object_with_only_act_batch_are_players():
    game = bg.load_game("farming", goal=20)
    players = (last_legal(), lambda state: state.legal_actions()[-1], OnlyBatches())
    games = [bg.match(game, [player, "greedy"], 4, replays=True).replays for player in players]
    assert len({tuple(replay.moves for replay in replays) for replays in games}) == 1
    for player in players:
        env = gymnasium.make("boardgame_envs/Farming-v0", opponent=player, side="player_1")
        env.reset(seed=0)
        assert env.unwrapped.game_state.to_dict()["players"][0]["dog"] == [0, 4]


@pytest.mark.parametrize("name", ["random", "greedy", "pretrained", "mcts:4", "champion:4"])
def test_a_built_in_player_acts_on_a_batch_as_on_its_states(game, name):
    batch, twin = (bg.Batch(game, 6, seed=0) for _ in range(2))
    for each in (batch, twin):
        each.reset()
        for _ in range(15):
            each.step(each.random_actions())
    states = [batch.state(index) for index in range(6)]
    actions = bg.load_player(name, game, 1).act_batch(batch)
    assert actions.tolist() == bg.load_player(name, game, 1).act_batch(states).tolist()
    assert (batch.random_actions() == twin.random_actions()).all()
    assert (batch.step(actions).observations == twin.step(actions).observations).all()


def test_models_and_searches_with_them_enter_a_ladder(boardgame, tmp_path):
    run, mine = FIXTURES / "formats" / "run-1", "tests.players.test_models:make_model"
    players = (mine, f"mcts:2@{mine}", f"mcts:2@{run}", run)
    status, out, err = boardgame(
        *("ladder", "farming", "--set", "max_rounds=1", "--players", *players),
        *("--games", 2, "--workers", 1, "--out", tmp_path),
    )
    assert status == 0 and all(str(player) in out for player in players), err
