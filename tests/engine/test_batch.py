import copy
import pickle

import numpy as np
import pytest

import boardgame_envs as bg
from tests.engine.walks import walk
from tests.helpers import decisions, random_states


def play(batch, steps):
    """Each game takes its last legal action, which ends games of both kinds soon."""
    step, seen = batch.reset(), []
    for _ in range(steps):
        step = batch.step(step.masks.shape[1] - 1 - step.masks[:, ::-1].argmax(axis=1))
        seen.append([array.copy() for array in step])
    return seen


def assert_same_games(first, second, count):
    for one, other in zip(first, second, strict=True):
        for left, right in zip(one, other, strict=True):
            np.testing.assert_array_equal(left[:count], right[:count])


def test_a_games_dice_do_not_depend_on_batch_size_threads_or_copying(game):
    few = play(bg.Batch(game, 5, seed=3), 400)
    assert any(step[4].any() or step[5].any() for step in few)
    assert_same_games(few, play(bg.Batch(game, 37, seed=3, threads=3, copy=False), 400), 5)


def test_threads_agree_on_a_batch_of_several_blocks(game):
    one, two = (play(bg.Batch(game, 5000, seed=1, threads=threads), 8) for threads in (1, 2))
    assert_same_games(one, two, 5000)


def test_seeds_differ(game):
    first, second = (play(bg.Batch(game, 4, seed=seed), 40)[-1][0] for seed in (0, 1))
    assert not np.array_equal(first, second)


@pytest.mark.parametrize("copying", [True, False])
def test_arrays_are_reused_only_on_request(game, copying):
    batch = bg.Batch(game, 4, seed=0, copy=copying)
    first, second = batch.reset(), batch.step(batch.random_actions())
    assert [np.shares_memory(a, b) for a, b in zip(first, second, strict=True)] == [not copying] * 6


def test_an_illegal_action_names_its_game_and_changes_none(game):
    batch = bg.Batch(game, 6, seed=0, copy=False)
    step, actions = batch.reset(), batch.random_actions()
    before = [batch.state(index).to_dict() for index in range(6)]
    actions[4] = step.masks[4].argmin()
    step.masks[:] = 1
    with pytest.raises(bg.IllegalActionError, match="game 4"):
        batch.step(actions)
    assert [batch.state(index).to_dict() for index in range(6)] == before


@pytest.mark.parametrize("actions", [[0.0, 1.0], [0], [[0, 1]], None, [0, 2**40], [-1, -2]])
def test_malformed_actions_are_refused(game, actions):
    batch = bg.Batch(game, 2, seed=0)
    batch.reset()
    with pytest.raises(bg.IllegalActionError):
        batch.step(actions)


@pytest.mark.parametrize("kind", ["planes", "vector"])
def test_a_finished_game_restarts_and_shows_how_it_ended(kind):
    game = bg.load_game("trash_pandas", max_rounds=1)
    batch, state = bg.Batch(game, 2, seed=0, observation=kind), game.new_state()
    batch.reset()
    for names in (["end turn"] * 2, ["end turn"] * 2, ["end turn", "move N"]):
        step = batch.step([game.parse_action(name) for name in names])
        state.apply(game.parse_action(names[0]))
    assert (step.truncated.tolist(), step.terminated.tolist()) == ([True, False], [False, False])
    np.testing.assert_array_equal(step.observations[0], game.new_state().observe(0, kind))
    np.testing.assert_array_equal(batch.final_observations(2)[0], state.observe(2, kind))
    np.testing.assert_array_equal(batch.final_observations(2)[1], batch.observe(2)[1])


def test_random_actions_are_uniform_over_the_legal_ones():
    batch = bg.Batch(bg.load_game("farming"), 20_000, seed=0)
    legal = batch.reset().masks[0] == 1
    counts = np.bincount(batch.random_actions(), minlength=len(legal))
    assert counts[~legal].sum() == 0
    np.testing.assert_allclose(counts[legal] / 20_000, 0.2, atol=0.015)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))])
def test_a_copy_has_the_same_future(game, duplicate):
    batch = bg.Batch(game, 3, seed=0)
    play(batch, 30)
    assert_same_games(play(duplicate(batch), 60), play(batch, 60), 3)


def test_reset_comes_first(game):
    with pytest.raises(RuntimeError, match="reset"):
        bg.Batch(game, 2).step([0, 0])


def test_set_states_changes_those_games_alone_and_pays_nobody(game):
    batch, states = bg.Batch(game, 4, seed=0), decisions(game)[20:22]
    before = walk(batch, 5)[-1]
    step = batch.set_states(np.array([3, 1]), states)
    assert [batch.state(index).key() for index in (3, 1)] == [state.key() for state in states]
    assert (step.observations[3] == states[0].observe(states[0].current_player, "vector")).all()
    assert (step.masks[1] == states[1].action_mask()).all()
    assert (step.observations[::2] == before.observations[::2]).all()
    assert not (step.rewards.any() or step.terminated.any())
    batch.step(batch.random_actions())
    assert batch.state(3).key() != states[0].key() == decisions(game)[20].key()


def test_set_states_refuses_before_it_changes_anything():
    game = bg.load_game("farming")
    batch, good = bg.Batch(game, 2, seed=0), decisions(game)[9]
    batch.reset()
    *_, over = random_states(game)
    for indices, last, message in (
        ([0, 2], good, "from 0 to 1"),
        ([0, 0], good, "twice"),
        ([0], good, "as many"),
        ([0, 1], over, "is over"),
        ([0, 1], bg.load_game("farming", goal=50).new_state(), "goal=50"),
    ):
        with pytest.raises(bg.OptionError, match=message):
            batch.set_states(indices, [good, last])
        assert batch.state(0).key() == game.new_state().key()


def test_each_of_several_games_plays_as_it_would_alone():
    games = [bg.load_game("farming", num_players=seats, goal=20) for seats in (2, 4)]
    mixed = walk(bg.Batch(games, 4, seed=3), 300)
    for first, game in enumerate(games):
        for together, alone in zip(mixed, walk(bg.Batch(game, 4, seed=3), 300), strict=True):
            assert (together.observations[first::2] == alone.observations[first::2]).all()
            assert (together.rewards[first::2, : len(game.agents)] == alone.rewards[first::2]).all()
    assert sum(step.terminated.sum() for step in mixed) > 4
    assert not any(step.rewards[::2, 2:].any() for step in mixed)
    with pytest.raises(bg.OptionError, match="planes differ in shape"):
        bg.Batch(games, observation="planes")
    with pytest.raises(bg.OptionError, match="number of actions"):
        bg.Batch([games[0], bg.load_game("trash_pandas")])


@pytest.mark.parametrize(
    "twin_of", [copy.copy, copy.deepcopy, lambda b: pickle.loads(pickle.dumps(b))]
)
def test_a_copy_of_a_batch_has_the_same_future_and_goes_its_own_way(twin_of):
    batch = bg.Batch(bg.load_game("farming"), 3, seed=0)
    walk(batch, 9)
    futures = [
        [each.step(each.random_actions()).observations for _ in range(30)]
        for each in (twin_of(batch), batch)
    ]
    assert np.array_equal(*futures)


def test_keys_are_equal_just_where_positions_are(game):
    states = [state.clone() for state in random_states(game)][:150]
    for state in states[::10]:
        for first in state.legal_actions()[:4]:
            for second in (after := state.clone(), after.apply(first))[0].legal_actions()[:4]:
                states.append(twin := after.clone())
                twin.apply(second)
    pairs = {(state.key(), str(state.to_dict())) for state in states}
    assert len(states) > len(pairs) == len(dict(pairs)) == len({text for _, text in pairs})
    assert all(game.state_from_dict(state.to_dict()).key() == state.key() for state in states)
