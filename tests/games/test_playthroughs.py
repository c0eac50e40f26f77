"""Version 0 of each game plays as it did when it was recorded."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from tests.games.playthroughs import DIGESTS, FOLDER, RECIPES, digest, load

PINNED = json.loads(DIGESTS.read_text())


def test_every_file_has_a_recipe_and_a_digest():
    assert {path.stem for path in FOLDER.glob("*.json")} - {DIGESTS.stem} == {*RECIPES} == {*PINNED}


@pytest.mark.parametrize("name", RECIPES)
def test_a_recorded_game_has_its_pinned_digest(name):
    assert digest(load(name)) == PINNED[name]


def test_the_rules_give_the_same_digests_uncompiled_and_without_warnings():
    result = subprocess.run(
        [sys.executable, "-W", "error", "-m", "playthroughs"],
        cwd=Path(__file__).parent,
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert json.loads(result.stdout) == PINNED


def test_the_recordings_reach_the_rare_rules():
    farms = [state.to_dict()["players"][0] for state in load("farming_advanced_floor").states()]
    assert any(farm["advanced_price"] == 6 and farm["advanced_sold"] for farm in farms)
    assert any(
        -1 in state.returns and not state.is_over for state in load("farming_five_farmers").states()
    )
    played = {
        state.game.action_name(move).split()[0]
        for replay in (load(name) for name in RECIPES if name.startswith("trash_pandas"))
        for state, move in zip(replay.states(), replay.moves, strict=False)
        if state.current_player != bg.CHANCE
    }
    assert played == {
        "move",
        "pick",
        "place",
        "remove",
        "drop",
        "boost",
        "deliver",
        "end",
        "teleport",
    }


def test_seed_0_scatters_the_same_trash():
    env = trash_pandas_v0.raw_env(random_trash=True)
    env.reset(seed=0)
    assert env.replay().moves == (43, 101, 99, 16, 48, 70, 33, 22, 85, 38)


def test_seed_0_rolls_the_same_farming_dice():
    env = farming_v0.raw_env(num_players=4, max_rounds=3)
    env.reset(seed=0)
    while not env.game_state.is_over:
        env.step(env.game_state.legal_actions()[0])
    replay = env.replay()
    steps = zip(replay.states(), replay.moves, strict=False)
    rolls = "".join(str(move) for state, move in steps if state.current_player == bg.CHANCE)
    assert rolls == "12311121122112111443231141142414233123"
