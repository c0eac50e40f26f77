"""A model is one function, and goes wherever a player or a shipped network does."""

import gymnasium
import numpy as np
import pytest

import boardgame_envs as bg
from tests.games import toys  # noqa: F401
from tests.helpers import FIXTURES, decisions, greedy_replay


def last_legal(value=0.5, columns=()):
    def forward(observations, masks):
        logits = 100.0 * np.tile(np.arange(masks.shape[1]), (len(masks), 1))
        return logits, np.full((len(masks), *columns), value)

    return bg.Model(forward, name="last")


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


def test_values_come_back_in_seat_order():
    raccoons = next(s for s in decisions(bg.load_game("trash_pandas")) if s.current_player == 2)
    seen = bg.evaluate([raccoons], last_legal(0.5))
    assert seen.values.tolist() == [[-0.5, -0.5, 0.5]] and seen.win_chances.tolist() == [
        [0.25, 0.75]
    ]
    second = next(
        s for s in decisions(bg.load_game("farming", num_players=3)) if s.current_player == 1
    )
    assert bg.evaluate([second], last_legal([0.5, -0.75, -1], [3])).values.tolist() == [
        [-1, 0.5, -0.75]
    ]
    assert bg.evaluate([second], last_legal(0)).win_chances.tolist() == [[0.25, 0.5, 0.25]]


def test_chance_is_averaged_and_a_finished_game_has_nothing_to_come():
    state = bg.load_game("pig", goal=6).new_state()
    state.apply(0)
    won = state.clone()
    won.apply(6)
    seen = bg.evaluate([state, won], last_legal(0.5))
    assert seen.values[:, 0].tolist() == pytest.approx([(-0.5 + 4 * 0.5 + 1) / 6, 0])
    assert not seen.priors.any() and seen.win_chances[1].tolist() == [1, 0]


def test_a_seat_that_has_left_has_nothing_to_come():
    state = bg.load_game("mine").new_state()
    state.apply(0), state.apply(2)
    assert bg.evaluate([state], last_legal(4)).values.tolist() == [[0, 4, -4]]


@pytest.mark.parametrize("name", ["pretrained", FIXTURES / "formats" / "run-1"])
def test_our_own_networks_evaluate_alike_from_a_batch_a_list_and_a_function(name):
    game = bg.load_game("farming")
    batch = bg.Batch(game, 5, seed=0)
    batch.reset()
    for _ in range(20):
        batch.step(batch.random_actions())
    wrapped = bg.Model(bg.load_player(name, game).forward)
    states = [batch.state(index) for index in range(5)]
    for parts in zip(bg.evaluate(batch, name), bg.evaluate(states, wrapped), strict=True):
        assert np.allclose(*parts) and parts[0].std() > 0


def test_every_position_of_a_replay_can_be_evaluated(game):
    replay = greedy_replay(game)
    chances = bg.evaluate(list(replay.states()), "pretrained").win_chances
    assert chances.shape == (len(replay.moves) + 1, len(game.teams))
    assert chances.min() >= 0 and chances.sum(axis=1).max() < 1.0001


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


class OnlyBatches:
    def act_batch(self, states):
        assert type(states) is list
        return [state.legal_actions()[-1] for state in states]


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


def make_model(game, seed):
    return last_legal()


def test_models_and_searches_with_them_enter_a_ladder(boardgame, tmp_path):
    run, mine = FIXTURES / "formats" / "run-1", "tests.players.test_models:make_model"
    players = (mine, f"mcts:2@{mine}", f"mcts:2@{run}", run)
    status, out, err = boardgame(
        *("ladder", "farming", "--set", "max_rounds=1", "--players", *players),
        *("--games", 2, "--workers", 1, "--out", tmp_path),
    )
    assert status == 0 and all(str(player) in out for player in players), err
