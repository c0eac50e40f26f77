"""What holds for both games under any options."""

import functools
import itertools
import json
import warnings

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from tests.games.random_options import GAMES, check_invariants, random_game, random_playthrough

KINDS = ("planes", "vector")
ENVS = {"trash_pandas": trash_pandas_v0.raw_env, "farming": farming_v0.raw_env}
each_game = pytest.mark.parametrize("name", GAMES)


@functools.cache
def playthroughs(name: str) -> list[list[bg.State]]:
    """One game under each of 30 sets of options. Tests must not change these states."""
    generators = map(np.random.default_rng, range(30))
    return [list(random_playthrough(random_game(name, rng), rng)) for rng in generators]


def sample(name: str, per_game: int) -> list[bg.State]:
    """Positions spread over each game, with its first and last."""
    return [
        states[index]
        for states in playthroughs(name)
        for index in np.unique(np.linspace(0, len(states) - 1, per_game).astype(int))
    ]


@each_game
def test_the_invariants_hold_throughout_a_game(name):
    for state in sample(name, 150):
        check_invariants(state)


@each_game
def test_the_sample_reaches_every_phase_and_both_kinds_of_ending(name):
    phases = {state.to_dict()["phase"] for state in sample(name, 20)}
    assert len(phases) == {"trash_pandas": 4, "farming": 14}[name]
    assert {states[-1].truncated for states in playthroughs(name)} == {False, True}


def test_poop_comes_only_from_a_den_visit_and_goes_only_by_removal():
    def in_play(position):
        return position["poop_held"] + len(position["poop"])

    changes = set()
    for states in playthroughs("trash_pandas"):
        for before, after in itertools.pairwise(state.to_dict() for state in states):
            change = in_play(after) - in_play(before)
            changes.add(change)
            if change == 1:
                assert (before["turn"], after["carrying"][2]) == (2, 0)
                assert after["poop"] == before["poop"]
            elif change == -1:
                assert before["turn"] != 2 and not before["has_acted"]
                assert after["poop_held"] == before["poop_held"]
    assert changes == {-1, 0, 1}


@each_game
def test_each_legal_move_applies_and_each_other_raises_and_changes_nothing(name):
    for state in sample(name, 6):
        game, untouched = state.game, state.clone()
        allowed = state.legal_actions() or [outcome for outcome, _ in state.chance_outcomes()]
        for move in allowed:
            after = state.clone()
            after.apply(move)
            check_invariants(after)
        for move in set(range(-1, game.num_moves + 1)) - set(allowed):
            with pytest.raises(bg.IllegalActionError):
                untouched.apply(move)
        assert untouched.to_dict() == state.to_dict()
        assert untouched.current_player == state.current_player


@each_game
@pytest.mark.parametrize("kind", KINDS)
def test_observations_lie_in_their_spaces(name, kind):
    for state in sample(name, 20):
        space = state.game.observation_space(kind)
        assert len(state.game.observation_names(kind)) == space.shape[-1]
        for seat in range(len(state.game.agents)):
            assert space.contains(state.observe(seat, kind))


@each_game
def test_a_position_survives_its_dict(name):
    for state in sample(name, 12):
        twin = state.game.state_from_dict(json.loads(json.dumps(state.to_dict())))
        assert (twin.to_dict(), str(twin)) == (state.to_dict(), str(state))
        assert (twin.returns, twin.truncated) == (state.returns, state.truncated)
        for seat, kind in itertools.product(range(len(state.game.agents)), KINDS):
            assert np.array_equal(twin.observe(seat, kind), state.observe(seat, kind))


@each_game
def test_positions_whose_dicts_differ_have_different_planes(name):
    seen = {}
    for state in sample(name, 8):
        # The positions one move apart are those most likely to look alike.
        family = [state]
        for move in state.legal_actions()[:12] or [out for out, _ in state.chance_outcomes()]:
            family.append(state.clone())
            family[-1].apply(move)
        for member in family:
            position = member.to_dict()
            for seat in range(len(state.game.agents)):
                planes = member.observe(seat, "planes").tobytes()
                assert seen.setdefault((id(state.game), seat, planes), position) == position


@each_game
def test_a_state_that_was_observed_all_along_looks_like_a_fresh_one(name):
    for seed in range(10):
        game = random_game(name, np.random.default_rng(seed))
        state = game.new_state()
        for move in bg.match(game, ["random"] * len(game.teams), 1, replays=True).replays[0].moves:
            state.apply(move)
            assert np.array_equal(state.observe(0, "vector"), state.clone().observe(0, "vector"))


@each_game
@pytest.mark.parametrize("seed", range(10))
def test_a_state_an_env_and_a_batch_play_the_same_game(name, seed):
    game, kind = random_game(name, np.random.default_rng(seed)), KINDS[seed % 2]
    batch = bg.Batch(game, num_games=3, seed=seed, observation=kind)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*can be stranded")
        env = ENVS[name](observation=kind, **game.options)
    env.reset(seed=seed)
    step, rewards, shown = batch.reset(), np.zeros(len(game.agents)), []
    while not (step.terminated[0] or step.truncated[0]):
        observation = env.observe(env.agent_selection)
        assert env.agent_selection == game.agents[step.current_player[0]]
        assert np.array_equal(observation["observation"], step.observations[0])
        assert np.array_equal(observation["action_mask"], step.masks[0])
        shown.append(observation)
        actions = batch.random_actions()
        env.step(actions[0])
        step = batch.step(actions)
        assert [env.rewards[agent] for agent in game.agents] == step.rewards[0].tolist()
        rewards += step.rewards[0]

    *states, last = env.replay().states()
    decisions = [state for state in states if state.current_player != bg.CHANCE]
    for state, observation in zip(decisions, shown, strict=True):
        assert np.array_equal(state.observe(state.current_player, kind), observation["observation"])
        assert np.array_equal(state.action_mask(), observation["action_mask"])
    assert last.is_over
    assert (last.returns, last.truncated) == (rewards.tolist(), step.truncated[0])
    for seat in range(len(game.agents)):
        assert np.array_equal(last.observe(seat, kind), batch.final_observations(seat)[0])
