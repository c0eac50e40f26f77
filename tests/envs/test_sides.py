"""A user's own opponent or teammate, in each kind of one-side env."""

import gymnasium
import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_training import make_vec_env
from tests.envs.seeded import IDS
from tests.helpers import FirstLegal

DICEY = f"{__name__}:Dicey"


class Dicey:
    made = 0

    def __init__(self, game, seed):
        Dicey.made += 1
        self.rng = np.random.RandomState(seed)

    def act(self, state):
        return self.rng.choice(state.legal_actions())


class Driver:
    """One way to use the three envs."""

    def __init__(self, kind, **options):
        self.kind = kind
        self.env = {
            "single": lambda: gymnasium.make(IDS["trash_pandas"], **options).unwrapped,
            "vector": lambda: gymnasium.make_vec(IDS["trash_pandas"], 2, **options),
            "sb3": lambda: make_vec_env("trash_pandas", 2, **options),
        }[kind]()

    def reset(self, seed=None):
        if self.kind != "sb3":
            return self.env.reset(seed=seed)
        return self.env.seed(seed), self.env.reset()

    def step(self):
        return self.env.step(self.env.action_masks().argmax(axis=-1))[0].tolist()

    def play(self, seed):
        self.reset(seed)
        return [self.step() for _ in range(12)]


@pytest.fixture(params=["single", "vector", "sb3"])
def kind(request):
    return request.param


@pytest.mark.parametrize("role", ["opponent", "teammate"])
def test_a_seed_reaches_an_imported_player(kind, role):
    env, other = (Driver(kind, side="human_0", **{role: DICEY}) for _ in range(2))
    assert env.play(1) == env.play(1) == other.play(1) != env.play(2)


def test_an_imported_player_is_not_made_again_for_each_episode():
    env = Driver("single", opponent=DICEY)
    env.reset(0)
    made = Dicey.made
    env.reset()
    assert Dicey.made == made


@pytest.mark.parametrize("name", ["random", DICEY])
def test_envs_that_were_given_one_loaded_player_do_not_disturb_each_other(kind, name):
    player = bg.load_player(name, bg.load_game("trash_pandas"), 0)
    env, other = (Driver(kind, side="human_0", opponent=player) for _ in range(2))
    env.reset(1), other.reset(1)
    assert all(env.step() == other.step() for _ in range(12))


@pytest.mark.parametrize("error", [KeyError, StopIteration, KeyboardInterrupt])
@pytest.mark.parametrize("during", ["step", "reset"])
def test_the_learner_never_moves_for_a_player_that_raised(kind, error, during):
    class Fails(FirstLegal):
        armed = True

        def act(self, state):
            if self.armed:
                self.armed = False
                raise error("my own words")
            return super().act(state)

    first = bg.load_game("trash_pandas").new_state().current_player
    side = "raccoon" if (first == 2) == (during == "step") else "humans"
    env = Driver(kind, side=side, opponent=Fails())
    with pytest.raises(error, match="my own words"):
        env.play(0)
    assert not env.env.action_masks().any()
    with pytest.raises(RuntimeError, match="did not finish; call reset"):
        env.step()
    assert env.play(0) == Driver(kind, side=side, opponent=FirstLegal()).play(0)
