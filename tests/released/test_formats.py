"""Released files keep opening. Never edit or remove one of these fixtures: add another."""

import csv
import hashlib
import shutil

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.engine import replay
from boardgame_envs.players import run_pointer, weights
from boardgame_training import SB3Player, load_policy, train
from tests.games import race
from tests.helpers import FIXTURES

FORMATS = FIXTURES / "formats"


OWN = {"policy": "MlpPolicy", "policy_kwargs": {"net_arch": [2]}}


def opinions(model):
    seen = bg.evaluate(race.some_states(), model)
    return np.hstack([seen.priors, seen.values])


def read_log(run):
    rows = csv.DictReader((run / "progress.csv").read_text().splitlines())
    return [{key: float(value) for key, value in row.items() if value} for row in rows]


def test_every_format_version_has_a_fixture():
    for kind, module in (("replay", replay), ("agent", weights), ("run", run_pointer)):
        for version in range(1, module.FORMAT + 1):
            assert list(FORMATS.glob(f"{kind}-{version}*"))


def test_a_replay_of_format_1_opens_whole():
    loaded = bg.Replay.load(FORMATS / "replay-1.json")
    assert loaded.game == bg.load_game(
        "trash_pandas", board=bg.generate_board(5), random_trash=True
    )
    assert loaded.players == ("Zoë", "greedy", "random") and loaded.start["round"] == 3
    assert loaded.forfeited and len(loaded.moves) == 20
    assert tuple(list(loaded.states())[-1].returns) == loaded.returns != (0, 0, 0)


@pytest.mark.parametrize("name", ["agent-1.safetensors", "run-1"])
def test_an_agent_of_format_1_gives_the_same_logits(name):
    game = bg.load_game("farming")
    network = bg.load_player(FORMATS / name, game).network
    logits, _ = network.evaluate(game.new_state().observe(0, "vector"))
    assert np.allclose(logits[0], np.loadtxt(FORMATS / "agent-1-logits.txt"), atol=1e-5)


@pytest.mark.parametrize("name", [FORMATS / "run-1", "pretrained-v0"])
def test_an_agent_older_than_an_option_knows_its_default(name):
    game = bg.load_game("farming")
    trained = bg.load_player(name, game).network.weights
    assert "water_cost" not in trained.unfamiliar_options(game)
    assert "water_cost" in trained.unfamiliar_options(game.with_options(water_cost=2))


@pytest.mark.parametrize("name", ["agent-2.safetensors", "run-2"])
def test_an_agent_of_format_2_gives_the_same_logits(name):
    game = bg.load_game("farming")
    model = SB3Player(load_policy(FORMATS / name, game, **OWN)).as_model(game)
    seen = game.new_state().observe(0, "vector")[None]
    logits, _ = model.forward(seen, np.ones((1, game.num_actions), bool))
    assert np.allclose(logits[0], np.loadtxt(FORMATS / "agent-2-logits.txt"), atol=1e-5)


def test_a_run_of_format_2_resumes_with_its_pool(tmp_path):
    run = shutil.copytree(FORMATS / "run-2", tmp_path / "run")
    given = {"steps": 2, "learning_rate": lambda left: left / 100, "progress": False, **OWN}
    assert train("farming", run, resume=True, **given).steps > 300
    assert len(list(max((run / "checkpoints").iterdir()).glob("pool-*"))) == 2


@pytest.mark.filterwarnings("ignore:.*not trained on these rules")
@pytest.mark.parametrize(
    ("name", "expected", "own"),
    [
        ("agent-2-planes.safetensors", "agent-2-planes", race.CNN),
        ("run-2-planes", "agent-2-planes", race.CNN),
        ("agent-3-planes.safetensors", "agent-3-planes", race.CNN),
        ("agent-3.safetensors", "agent-3", {}),
    ],
)
def test_a_stored_agent_of_a_game_with_a_grid_has_the_same_opinions(name, expected, own):
    player = SB3Player(load_policy(FORMATS / name, bg.load_game("race"), **own))
    expected = np.loadtxt(FORMATS / f"{expected}-opinions.txt")
    assert np.allclose(opinions(player), expected, atol=1e-5)
    assert player.act_batch(race.some_states()) == expected[:, :2].argmax(axis=1).tolist()


@pytest.mark.parametrize("resume", [True, False])
def test_a_run_whose_planes_had_no_seat_is_carried_on_without_it(tmp_path, resume):
    old, run = FORMATS / "run-2-planes", tmp_path / "run"
    if resume:
        shutil.copytree(old, run)
    small = {"tables": 16, "rollout": 200, "eval_games": 2, "learning_rate": 0}
    train("race", run, steps=200, resume=resume, init=old, progress=False, **small, **race.CNN)
    player = SB3Player(load_policy(run, bg.load_game("race"), **race.CNN))
    expected = np.loadtxt(FORMATS / "agent-2-planes-opinions.txt")
    assert np.allclose(opinions(player)[:, :2], expected[:, :2], atol=1e-5)


def test_a_run_of_format_1_resumes_with_its_pool_and_log(tmp_path):
    run = shutil.copytree(FORMATS / "run-1", tmp_path / "run")
    before = bg.load_player(run, bg.load_game("farming")).network.weights.steps
    log = read_log(run)
    result = train("farming", run, steps=300, resume=True, progress=False)
    assert result.steps >= before + 300 and result.algorithm == "ppo"
    assert read_log(run)[: len(log)] == log != read_log(run)
    assert len(list(max((run / "checkpoints").iterdir()).glob("pool-*"))) == 2


@pytest.mark.filterwarnings("ignore:.*not trained on these rules")
def test_a_run_of_format_3_plays_by_lookahead_and_resumes_so(tmp_path):
    run, states = shutil.copytree(FORMATS / "run-3", tmp_path / "run"), race.some_states()
    expected = np.loadtxt(FORMATS / "run-3-opinions.txt")
    assert np.allclose(opinions(run), expected, atol=1e-5)
    assert bg.load_player(run, states[0].game).network.weights.lookahead == 32
    result = train("race", run, steps=64, resume=True, progress=False)
    assert (result.algorithm, result.steps) == ("search", 320)


@pytest.mark.parametrize(
    ("player", "name", "digest"),
    [
        ("pretrained-v0", "trash_pandas", "414c450513669229"),
        ("pretrained-v0", "farming", "1405c2320c6471f3"),
        ("pretrained-v1", "trash_pandas", "ed9dd0b1075dfe4d"),
        ("pretrained-v1", "farming", "b05f2002b7f87b65"),
    ],
)
def test_a_shipped_agent_has_the_weights_that_it_was_released_with(player, name, digest):
    tensors = bg.load_player(player, bg.load_game(name)).network.weights.tensors
    weights = b"".join(tensors[key].tobytes() for key in sorted(tensors))
    assert hashlib.sha256(weights).hexdigest()[:16] == digest
