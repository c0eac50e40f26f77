"""The search, against small positions that are solved here exactly."""

import copy
import functools

import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import decisions
from tests.players.odd_games import BLIND, PLAY_ON


def after(state, *moves):
    state = state.clone()
    for move in moves:
        state.apply(move)
    return state


def solve(root, sweeps=1):
    """Each position's final returns under best play, by value iteration."""
    children, order = {}, []

    def visit(state):
        if (key := state.key()) not in children:
            odds = state.chance_outcomes() or [(action, None) for action in state.legal_actions()]
            children[key] = None
            children[key] = [(visit(after(state, move)), chance) for move, chance in odds]
            order.append((key, state))
        return key

    visit(root)
    finals = {key: np.array(state.returns) for key, state in order}
    for _ in range(sweeps):
        for key, state in order:
            if state.current_player == bg.CHANCE:
                finals[key] = sum(chance * finals[child] for child, chance in children[key])
            elif not state.is_over:
                finals[key] = max(
                    (finals[c] for c, _ in children[key]), key=lambda f: score(state, f)
                )
    return finals


def score(state, finals):
    return finals[list(state.game.teams[state.game.teams.of(state.current_player)])].mean()


def last_round_of_trash_pandas():
    board = "--D--\n--.--\n-...-\nTTTTT\nTT.TT\n--N--\n"
    game = bg.load_game("trash_pandas", board=board, max_rounds=1, raccoon_speed=1, start_poop=0)
    position = game.new_state().to_dict() | {"trash": [], "score": [4, 0], "boosts": [0, 0]}
    return game.state_from_dict(
        position | {"carrying": [0, 1, 0], "positions": [[1, 2], [3, 2], [5, 2]]}
    )


def last_turn_of_farming():
    """The pest may eat the plant that would take the other farmer to the goal."""
    game = bg.load_game(
        "farming",
        rows=3,
        cols=3,
        start_seeds=1,
        start_money=2,
        goal=6,
        max_rounds=1,
        spinner=(1, 0, 0),
    )
    state = after(game.new_state(), 45, 4, 47, 6, 0, 0, 2)
    position = state.to_dict()
    position["players"][1]["plants"] = [[1, 1, "basic", 1]]
    position["players"][0]["money"] = 7
    return game.state_from_dict(position)


@functools.cache
def small_position(name):
    if name in ("trash_pandas", "farming"):
        state = last_round_of_trash_pandas() if name == "trash_pandas" else last_turn_of_farming()
    elif name == "pig":
        state = after(bg.load_game("pig", goal=9).new_state(), 0, 4)
    elif name == "connect_four":
        game = bg.load_game("connect_four")
        state = next(s[-8] for seed in range(999) if len(s := decisions(game, seed)) == 42)
    else:
        state = after(
            bg.load_game(
                "mine", miners=3, paired=name == "teams", depth=2, max_moves=9
            ).new_state(),
            0,
        )
    return state, solve(state, 300 if name == "pig" else 1) if name not in (
        "three",
        "teams",
    ) else None


def exactly(state):
    """With no sharing, for a game whose limit of moves is in reach."""
    if state.is_over:
        return np.array(state.returns)
    if state.current_player == bg.CHANCE:
        return sum(chance * exactly(after(state, move)) for move, chance in state.chance_outcomes())
    return max(
        (exactly(after(state, a)) for a in state.legal_actions()), key=lambda f: score(state, f)
    )


@pytest.mark.parametrize("model", [None, BLIND], ids=["playouts", "a blind model"])
@pytest.mark.parametrize(
    "name", ["trash_pandas", "farming", "connect_four", "pig", "three", "teams"]
)
def test_values_converge_to_the_true_ones_and_the_action_is_optimal(name, model):
    state, finals = small_position(name)
    true = exactly if finals is None else lambda position: finals[position.key()]
    found = bg.search([state], model, 20_000, seed=0)
    worth = {action: score(state, true(after(state, action))) for action in state.legal_actions()}
    assert max(worth.values()) - min(worth.values()) > 0.2
    assert worth[found.actions[0]] == pytest.approx(max(worth.values()))
    # Pig's positions recur, so its values are approached, and never proven.
    error = 0.02 if name == "pig" else 1e-5
    assert score(state, found.values[0]) == pytest.approx(max(worth.values()), abs=error)
    assert found.action_values[0, found.actions[0]] == pytest.approx(max(worth.values()), abs=error)
    assert found.action_weights[0].argmax() == found.actions[0]


@pytest.mark.parametrize("name", ["champion-v0", "mcts-v1:100@pretrained-v0"])
def test_it_finds_the_five_action_team_win_that_its_network_dislikes(name):
    board = "--D--\n--.--\n-...-\nTTTTT\nTT.TT\n--N--\n"
    game = bg.load_game("trash_pandas", board=board, max_rounds=1)
    state = game.state_from_dict(last_round_of_trash_pandas().to_dict())
    player, actions = bg.load_player(name, game, 0), 0
    while state.current_player in (0, 1):
        actions += len(state.legal_actions()) > 1
        state.apply(player.act(state))
    assert state.returns == [1, 1, -1] and actions == 5


def test_it_takes_the_shortest_win_though_the_model_prefers_a_longer_one():
    state = after(bg.load_game("connect_four").new_state(), 2, 2, 3, 3, 4, 4)
    slow = bg.Model(
        lambda _, masks: (np.tile([0, 0, 0, 0, 0, 0, 20.0], (len(masks), 1)), np.zeros(len(masks)))
    )
    for gumbel in (False, True):
        found = bg.search([state], slow, 8, seed=0, gumbel=gumbel)
        assert found.actions[0] in (1, 5) and found.values.tolist() == [[1, -1]]


def test_a_position_that_only_repeats_is_worth_nothing_more():
    """Passing for ever earns 0, however rosy the model is, and digging loses."""
    state = after(bg.load_game("mine", miners=1, gold=0.0, depth=1).new_state(), 0)
    rosy = bg.Model(lambda _, masks: (np.zeros(masks.shape), np.full(len(masks), 5.0)))
    found = bg.search([state], rosy, 500, seed=0)
    assert found.action_values[0].tolist() == pytest.approx([-0.25, 0, 0], abs=1e-6)
    assert abs(found.values[0, 0]) < 0.05


@pytest.mark.parametrize("gumbel", [False, True])
def test_the_model_is_called_once_for_all_leaves_and_never_twice_for_a_position(gumbel):
    states, shown = decisions(bg.load_game("connect_four"))[:6], []

    def forward(observations, masks):
        shown.append(observations)
        return BLIND.forward(observations, masks)

    keys = [state.key() for state in states]
    found = bg.search(states, bg.Model(forward), 40, seed=0, gumbel=gumbel)
    assert len(shown) <= 40 and len(shown[0]) == 6 and keys == [state.key() for state in states]
    assert np.allclose(found.action_weights.sum(axis=1), 1)
    shown.clear()
    bg.search(states[:1], bg.Model(forward), 400, seed=0, gumbel=gumbel)
    rows = np.concatenate(shown)
    assert 200 < len(rows) == len(np.unique(rows, axis=0)) <= 400
    assert max(map(len, shown)) == (1 if gumbel else 16)


def test_gumbel_samples_the_priors_and_improves_on_them():
    game = bg.load_game("connect_four")
    logits = np.log([0.4, 0.3, 0.1, 0.05, 0.05, 0.05, 0.05])
    model = bg.Model(lambda _, masks: (np.tile(logits, (len(masks), 1)), np.zeros(len(masks))))
    actions = bg.search([game.new_state()] * 1000, model, 4, seed=0, gumbel=True).actions
    assert np.allclose(np.bincount(actions) / 1000, np.exp(logits), atol=0.05)
    threatened = after(game.new_state(), 6, 0, 6, 1, 6)
    found = bg.search([threatened], model, 16, seed=0, gumbel=True)
    assert found.actions[0] == 6 and found.action_weights[0, 6] > 0.99


def test_a_seed_decides_the_search_and_a_batch_is_left_alone(game):
    batch = bg.Batch(game, 3, seed=0)
    batch.reset()
    twin, states = copy.deepcopy(batch), [batch.state(index) for index in range(3)]
    first, again, other = (
        bg.search(s, None, 50, seed) for s, seed in ((batch, 1), (states, 1), (batch, 2))
    )
    assert all(map(np.array_equal, first, again)) and (first.visits != other.visits).any()
    assert not first.action_weights[np.array([s.action_mask() for s in states]) == 0].any()
    assert (batch.random_actions() == twin.random_actions()).all()


def test_a_player_keeps_what_it_has_searched():
    game, shown = bg.load_game("connect_four"), []

    def forward(observations, masks):
        shown.extend(row.tobytes() for row in observations)
        return np.tile(np.where(np.arange(7) < 2, 9.0, 0), (len(masks), 1)), np.zeros(len(masks))

    player, state = bg.load_player("mcts:30", game, 0, model=bg.Model(forward)), game.new_state()
    for _ in range(4):
        state.apply(player.act(state))
    assert len(set(shown)) == len(shown) == 120
    player.reseed(0)
    player.act(state)
    assert len(set(shown)) < len(shown)


def test_a_time_limit_ends_the_search(monkeypatch):
    game, clock, shown = bg.load_game("connect_four"), [0.0], []

    def forward(observations, masks):
        clock[0] += 0.1
        shown.append(observations)
        return BLIND.forward(observations, masks)

    monkeypatch.setattr("boardgame_envs.players.search.monotonic", lambda: clock[0])
    player = bg.load_player("mcts:1.5s", game, model=bg.Model(forward, name="slow"))
    player.act(game.new_state())
    assert player.name == "mcts-v1:1.5s@slow" and 15 <= len(shown) <= 17


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("champion@pretrained", "takes no model"),
        ("mcts-v0", "there is no mcts-v0; the newest is mcts-v1"),
        ("mcts@greedy", "is not a model"),
        ("mcts@nowhere/run", "no training run"),
        ("mcts:0s", "simulations"),
        ("mcts-v2", "newest is mcts-v1"),
    ],
)
def test_a_wrong_name_is_refused(name, message):
    with pytest.raises(ValueError, match=message):
        bg.load_player(name, bg.load_game("farming"))


@pytest.mark.parametrize("gumbel", [False, True])
@pytest.mark.parametrize("guide", ["playouts", "one value", "a value for each seat"])
@pytest.mark.parametrize("turns", [3, 12])
def test_the_rewards_offset_changes_no_choice(turns, guide, gumbel):
    def search(offset):
        def forward(_, masks):
            shape = len(masks) if guide == "one value" else (len(masks), 2)
            return np.zeros(masks.shape), np.full(shape, offset)

        game = bg.load_game("parley", width=7, turns=turns, has_winner=True, offset=offset)
        model = None if guide == "playouts" else bg.Model(forward)
        return bg.search([game.new_state()] * 8, model, 150, seed=0, gumbel=gumbel)

    plain = search(0.0)
    for offset in (1.0, 100.0, -100.0):
        found = search(offset)
        assert (found.actions == plain.actions).all() and (found.visits == plain.visits).all()
        np.testing.assert_allclose(found.action_weights, plain.action_weights, atol=1e-5)
        np.testing.assert_allclose(found.values - offset, plain.values, atol=1e-4)


@pytest.mark.parametrize("offset", [-5.0, 0.0, 5.0])
def test_of_two_proven_draws_it_takes_the_slower_whatever_a_draw_pays(offset):
    state = bg.load_game("parley", offset=offset).new_state()
    assert bg.search([state], None, 200, seed=0).actions[0] == PLAY_ON
