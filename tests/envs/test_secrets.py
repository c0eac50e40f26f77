"""Two deals that differ in the rival's card look the same through every env."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import data_equivalence

import boardgame_envs as bg
from boardgame_training import make_vec_env
from tests.games.secret_games import played

PASS, BET = 0, 1
KUHN = "boardgame_envs/Kuhn-v0"


def one_side(start, **arguments):
    env = gymnasium.make(KUHN, **arguments)
    return [env.reset(seed=0, options={"state": start}), env.step(PASS), env.step(PASS)]


def vector(start, **arguments):
    envs, passes = gymnasium.make_vec(KUHN, 2, autoreset_mode="SameStep", **arguments), [PASS] * 2
    return [envs.reset(seed=0, options={"state": start}), envs.step(passes), envs.step(passes)]


def sb3(start, **arguments):
    envs, passes = make_vec_env("kuhn", 2, 0, **arguments), np.array([PASS] * 2)
    envs.set_options({"state": start})
    seen = [envs.reset(), envs.env_method("action_masks"), envs.step(passes), envs.step(passes)]
    for info in seen[-1][-1]:
        del info["episode"]["t"]
    return seen


def batch(start, observation, **_):
    games = bg.Batch(start.game, 1, 0, observation)
    games.reset()
    seen = [games.set_states([0], [start]), games.step([PASS]).rewards, games.observe(0)]
    return [*seen, games.step([BET]), games.step([PASS]), games.final_observations(0)]


@pytest.mark.parametrize("observation", ["planes", "vector"])
@pytest.mark.parametrize("fold", [one_side, vector, sb3, batch])
def test_a_seat_that_folds_never_learns_the_other_card(fold, observation):
    arguments = {"side": "player_0", "opponent": lambda view: BET, "observation": observation}
    deals = (0, 1), (0, 2), (1, 2)
    first, same, other = (fold(played("kuhn", *deal), **arguments) for deal in deals)
    assert data_equivalence(first, same, exact=True) and not data_equivalence(first, other)


def test_the_state_for_a_critic_holds_both_cards():
    env, states = pettingzoo.make("aec", "boardgame_envs/kuhn-v0"), set()
    for deal in (0, 1), (0, 2), (1, 2):
        env.reset(options={"state": played("kuhn", *deal)})
        assert env.state() in env.state_space
        states.add(env.state().tobytes())
    assert len(states) == 3


class Recorder:
    """As a player that would work out the deal from its seed, or read it off a state."""

    seeds, shown = [], set()

    def __init__(self, game=None, seed=None):
        self.reseed(seed)

    def reseed(self, seed):
        self.seeds.append(seed)

    def act(self, view):
        self.shown.add((type(view), int(view.position.card[1 - view.seat])))
        return BET


@pytest.mark.parametrize("player", [Recorder(), f"{__name__}:Recorder"])
def test_a_users_player_gets_views_and_never_the_seed_of_the_dice(player):
    game, seed = bg.load_game("kuhn"), 12345
    Recorder.seeds.clear(), Recorder.shown.clear()
    bg.match(game, [player, player], 20, seed)
    bg.ladder(game, {"mine": player, "random": "random"}, 20, seed, workers=1, progress=False)
    gymnasium.make(KUHN, side="player_1", opponent=player).reset(seed=seed)
    gymnasium.make_vec(KUHN, 4, side="player_1", opponent=player).reset(seed=seed)
    given = set(Recorder.seeds) - {None}
    assert len(given) > 4 and min(abs(each - seed) for each in given) > 100
    assert Recorder.shown == {(bg.View, bg.EMPTY)}
