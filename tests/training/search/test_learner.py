"""The algorithm `search` learns any kind of game, and its run is like any other."""

import json

import numpy as np
import pytest
import torch

import boardgame_envs as bg
from boardgame_envs.players.loading import load_weights
from boardgame_training import load_policy, train
from tests.helpers import decisions, python

QUICK = {"algorithm": "search", "progress": False, "eval_games": 1, "eval_every": 10**9}
SMALL = QUICK | {"hidden": 32, "patch": 8, "tables": 64, "rollout": 256, "batch_size": 128}


class Heap(bg.Position):
    is_left: bg.Array = bg.field(True, shape=13, dtype=bool)


@bg.register("take_away-v0")
class TakeAway(bg.Rules[Heap]):
    """Take 1 to 3. Whoever takes the last is paid, and the rest are not: leave a multiple of 4."""

    prize: float = 1.0
    actions = ("one", "two", "three")

    def is_legal(self, state, action):
        return state.is_left[action]

    def apply_action(self, state, action):
        state.is_left[state.is_left.sum() - action - 1 :] = False
        if state.is_left[0]:
            state.to_act = 1 - state.to_act
        else:
            state.returns[state.to_act] += self.prize * (2 + state.to_act)
            state.to_act = bg.GAME_OVER


@pytest.mark.parametrize("prize", [1000.0, 0.001])
def test_it_learns_best_play_and_each_seats_value_with_rewards_of_any_size(tmp_path, prize):
    game = bg.load_game("take_away", prize=prize)
    train(game, tmp_path, steps=20_000, **SMALL)
    states = [game.new_state() for _ in range(4)]
    for state, left in zip(states, (5, 6, 7, 9), strict=True):
        state.position.is_left[left:] = False
    assert bg.load_player(tmp_path, game, 0).act_batch(states).tolist() == [0, 1, 2, 0]
    assert bg.evaluate(states[:2], tmp_path).values / prize == pytest.approx(
        np.array([[2, 0]] * 2), abs=0.4
    )


def test_it_learns_a_game_of_dice_for_three(tmp_path):
    game = bg.load_game("pig", goal=30, num_players=3)
    train(game, tmp_path, steps=20_000, **SMALL)
    assert bg.match(game, ["random", "random", tmp_path], 500).win_rates[2] > 0.5


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    train("connect_four", folder, steps=1024, **SMALL)
    return folder


def test_a_seed_decides_the_weights_and_a_run_resumes_as_it_was(run, tmp_path):
    train("connect_four", tmp_path, steps=1024, **SMALL)
    assert load_weights(tmp_path).to_bytes() == load_weights(run).to_bytes()
    result = train("connect_four", tmp_path, resume=True, steps=256, progress=False)
    assert (result.algorithm, result.steps) == ("search", 1280)
    assert json.loads((tmp_path / "settings.json").read_text())["settings"]["algorithm"] == "search"
    with pytest.raises(bg.OptionError, match="algorithm='search', and cannot resume with 'ppo'"):
        train("connect_four", tmp_path, resume=True, steps=256, algorithm="ppo")


def test_its_run_plays_and_guides_a_search_without_torch(run):
    code = """
import sys, boardgame_envs as bg, tests.games.toys
bg.match(bg.load_game("connect_four"), [sys.argv[1], "mcts:8@" + sys.argv[1]], 1)
print("torch" in sys.modules)"""
    assert python(code, run).stdout.split() == ["False"]


@pytest.mark.parametrize("size", [(2, 3), (5, 6), (9, 16)])
def test_patches_give_the_same_compiled_as_in_torch(tmp_path, size):
    game = bg.load_game("clobber", rows=size[0], cols=size[1])
    train(game, tmp_path, steps=256, **SMALL | {"patch": 20})
    seen = np.array([state.observe(0, "vector") for state in decisions(game)])
    ours = bg.load_player(tmp_path, game).network.evaluate(seen)
    for mine, theirs in zip(
        ours, load_policy(tmp_path, game).network(torch.tensor(seen)), strict=True
    ):
        assert mine == pytest.approx(theirs.detach().numpy(), abs=1e-4)


@pytest.mark.parametrize(("first", "second"), [("search", "ppo"), ("ppo", "search")])
def test_either_algorithm_starts_from_the_others_agent(tmp_path, first, second):
    game, states = bg.load_game("take_away"), decisions(bg.load_game("take_away"))
    train(game, tmp_path / "a", steps=256, **SMALL | {"algorithm": first})
    more = {"algorithm": second, "learning_rate": 0, "init": tmp_path / "a"}
    train(game, tmp_path / "b", steps=256, **SMALL | more)
    before, after = (bg.evaluate(states, tmp_path / name).priors for name in "ab")
    assert before == pytest.approx(after, abs=1e-5)
    assert bool(load_weights(tmp_path / "b").lookahead) == (second == "search")


def test_it_trains_among_opponents_and_in_a_league(tmp_path):
    asked = []
    train("take_away", tmp_path / "a", steps=256, opponent=lambda _: asked.append(1) or 0, **SMALL)
    train("take_away", tmp_path / "b", steps=2000, league_share=0.5, snapshot_every=256, **SMALL)
    [*_, progress] = sorted((tmp_path / "b").glob("checkpoints/*/progress.json"))
    assert asked and any(
        scores != [0.5] for scores in json.loads(progress.read_text())["pool_scores"]
    )
