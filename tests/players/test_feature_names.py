"""An agent knows what it learned: its features, its actions, its options and its rules' code."""

import shutil
import warnings
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import torch

import boardgame_envs as bg
from boardgame_envs.authoring import registry
from boardgame_envs.authoring.observations import SlotGroup
from boardgame_envs.players import weights as weights_module
from boardgame_envs.players.feature_names import Names
from boardgame_envs.players.loading import load_weights
from boardgame_envs.players.models import Network
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import FormatError, PlayerError
from boardgame_envs.support.untrusted import JsonValue
from boardgame_training import SB3Player, load_policy, train
from boardgame_training.run.folder import RunFolder
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.settings import TrainingSettings
from tests.games import race
from tests.helpers import FIXTURES
from tests.training.runs import shared_curves

SMALL = {"tables": 16, "rollout": 200, "hidden": 8, "snapshot_every": 200, "eval_games": 2}
PLANES = FIXTURES / "formats" / "agent-3-planes.safetensors"


class Swapped(bg.Position):
    runs: int = bg.field(high=12)
    pieces: bg.Array = bg.grid(6, 2)
    walks: int = bg.field(high=12)


class Reordered(bg.Rules[Swapped]):
    stride: int = bg.field(2, low=2, high=4)
    notes: str = bg.field("none\n", load=str)

    actions = ("run", "walk")
    WALK = 1
    set_up, apply_action = race.Race.set_up, race.Race.apply_action


def small_run(out, **kwargs):
    with shared_curves():
        return train("race", out, progress=False, **{"steps": 400, **SMALL, **kwargs})


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*not trained")
        small_run(out, learning_rate=0.05)
    return out


@pytest.fixture
def edit(monkeypatch):
    """Puts other code in the place of the game's."""

    def edit(rules=race.Race, **members):
        listing = registry.Listing("race", 0, type("Race", (rules,), members))
        monkeypatch.setitem(registry._listings, ("race", 0), listing)
        return bg.load_game("race")

    return edit


def told(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    return [str(each.message) for each in caught if "not trained" in str(each.message)]


def slotted(features, actions):
    members = {
        "observe_vector": lambda self, state, seat, out: None,
        "vector_names": features.split(),
        "actions": actions.split(),
        "slot_groups": [SlotGroup(2, 3, 2, 0, 2)],
    }
    return bg.Game(registry.Listing("race", 0, type("Race", (race.Race,), members)))


def play_in_env(run, game):
    env = gymnasium.make("boardgame_envs/Race-v0", opponent=run, side="player_1", **game.options)
    for seed in range(2):
        env.reset(seed=seed)


USES = {
    "load_player": bg.load_player,
    "match": lambda run, game: bg.match(game, [run, "random"], 4),
    "itself": lambda run, game: bg.match(game, [run, run], 4),
    "ladder": lambda run, game: bg.ladder(game, [run, "random", "mcts:2"], 4, progress=False),
    "balance": lambda run, game: bg.balance(
        game, players=[run, run], vary={"notes": ["none\n"]}, games=4, progress=False
    ),
    "guide": lambda run, game: bg.match(game, [f"mcts:2@{run}", "random"], 2),
    "search": lambda run, game: bg.search(race.some_states(game), run, 2),
    "evaluate": lambda run, game: bg.evaluate(race.some_states(game), run),
    "load_policy": load_policy,
    "env": play_in_env,
}


@pytest.mark.filterwarnings("ignore:.*not trained on these rules")
@pytest.mark.parametrize("way", ["path", "load_policy", "init", "resume"])
def test_a_reordered_game_is_played_as_before(run, edit, tmp_path, way):
    before, agent = bg.evaluate(race.some_states(), run), run
    game = edit(Reordered)
    if way == "load_policy":
        agent = SB3Player(load_policy(run, game))
    elif way != "path":
        agent = shutil.copytree(run, tmp_path / "run") if way == "resume" else tmp_path
        small_run(agent, init=run, resume=way == "resume", learning_rate=0)
    after = bg.evaluate(race.some_states(game), agent)
    assert np.allclose(after.priors[:, ::-1], before.priors, atol=1e-5)
    assert np.allclose(after.values, before.values, atol=1e-5)
    assert not np.allclose(after.priors, before.priors, atol=1e-2)


def test_a_reordered_runs_optimiser_and_pool_follow_its_weights(run, edit):
    before, names = RunFolder(run).load(), bg.load_game("race").observation_names("vector")
    order = [names.index(name) for name in edit(Reordered).observation_names("vector")]
    after = RunFolder(run).load()
    assert order != sorted(order)
    moments = (each.optimiser["first.weight.exp_avg"] for each in (before, after))
    snapshots = (each.pool[0].weights.tensors["first.weight"] for each in (before, after))
    for old, new in (moments, snapshots):
        assert np.array_equal(old[:, order], new) and not np.array_equal(old, new)


def test_a_loaded_agent_and_a_users_own_policy_refuse_a_reordered_game(run, edit):
    loaded = bg.load_player(run, bg.load_game("race"))
    with warnings.catch_warnings(action="ignore"):
        own = SB3Player(load_policy(PLANES, bg.load_game("race"), **race.CNN))
    game = edit(Reordered)
    with pytest.raises(PlayerError, match="the plane 'runs' where 'walks' was"):
        load_policy(PLANES, game, **race.CNN)
    for player in (loaded, own):
        with pytest.raises(PlayerError, match="'runs' where 'walks' was"):
            bg.match(game, [player, "random"], 1)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"actions": ("walk", "jump")}, "lacks the action 'run', and it adds the action 'jump'"),
        ({"actions": ("walk", "run", "rest")}, "now it adds the action 'rest'$"),
        ({"seats": 3}, r"adds the features 'cell\[0,0\].pieces.seat\[2\]', .* and 13 more"),
        ({"slot_groups": [SlotGroup(2, 2, 2, 0, 1)]}, "its slot_groups differ"),
    ],
)
def test_other_names_are_refused_by_name(run, edit, members, message):
    game = edit(**members)
    for load in (bg.load_player, load_policy, lambda path, _: small_run(path, resume=True)):
        with pytest.raises(PlayerError, match=message):
            load(run, game)


def test_a_slots_features_and_kinds_are_matched_too(monkeypatch):
    monkeypatch.setattr(bg.Game, "fingerprint", "same")
    game = slotted("p q x0 y0 x1 y1 x2 y2", "a0 a1 a2 b0 b1 b2 stop pass")
    learner = PPOLearner([game], TrainingSettings(tables=1, hidden=8, slot=8))
    generator = torch.Generator().manual_seed(0)
    for parameter in learner.policy.parameters():
        torch.nn.init.normal_(parameter, generator=generator)
    weights, vectors = learner.export(game, {}), np.random.default_rng(0).random((3, 8))
    logits, values = Network(weights, "it").evaluate(vectors)
    other = slotted("q p y0 x0 y1 x1 y2 x2", "b0 b1 b2 a0 a1 a2 pass stop")
    found = Network(weights.fitted(other, "it"), "it").evaluate(vectors[:, np.arange(8) ^ 1])
    assert np.allclose(found[0], logits[:, [3, 4, 5, 0, 1, 2, 7, 6]], atol=1e-3)
    assert np.allclose(found[1], values, atol=1e-3)
    with pytest.raises(PlayerError, match="the action 'a2' where 'a1' was"):
        weights.fitted(slotted("p q x0 y0 x1 y1 x2 y2", "a0 a2 a1 b0 b1 b2 stop pass"), "it")


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_strange_option_or_changed_code_is_told_once_wherever_it_plays(run, monkeypatch, use):
    assert told(lambda: use(run, bg.load_game("race"))) == []
    assert told(lambda: use(run, bg.load_game("race", stride=3))) == [
        f"{run} was not trained with stride=3, and may play worse there"
    ]
    monkeypatch.setattr(bg.Game, "fingerprint", "edited")
    (warning,) = told(lambda: use(run, bg.load_game("race")))
    assert "the code of race-v0 has changed" in warning


def test_a_loaded_agent_warns_once_of_an_option_that_it_meets_in_play(run):
    game = bg.load_game("race")
    games = [game, game.with_options(stride=3), game.with_options(stride=4)]
    for player in (bg.load_player(run, game), SB3Player(load_policy(run, game))):
        found = [told(lambda: player.act(each.new_state())) for each in games]  # noqa: B023
        assert list(map(len, found)) == [0, 1, 0]


def test_resuming_under_changed_code_warns_once_and_then_knows_it(run, monkeypatch, tmp_path):
    out = shutil.copytree(run, tmp_path / "run")
    monkeypatch.setattr(bg.Game, "fingerprint", "edited")
    assert len(told(lambda: small_run(out, resume=True))) == 1
    assert told(lambda: small_run(out, resume=True)) == []


def test_any_names_are_stored_whole(run):
    odd = ("", "a\nb", "\\n", "青\ud800", "\0", "[" * 20_000)
    many = tuple(f"cell[{n // 400},{n % 400}].seat[0]" for n in range(160_000))
    names = Names(odd + many, tuple(f"move [{n}]" for n in range(32_767)))
    weights = replace(load_weights(PLANES, may_be_own=True), names=names)
    assert Weights.from_bytes(weights.to_bytes(), "it", may_be_own=True).names == names


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"features": 3}, "features is damaged"),
        ({"features": "AAAA"}, "features is damaged"),
        ({"actions": Names(("x",), ("",) * 40_000).write()["actions"]}, "at most 32,767 names"),
        ({"slot_groups": [[1, 5, 5, 0, 1]]}, "lies outside"),
    ],
)
def test_damaged_names_are_refused(changes, message):
    with pytest.raises(FormatError, match=message):
        Names.read(JsonValue(Names(("x", "y"), ("a",)).write() | changes, "it"))


def test_a_run_with_a_long_option_opens(tmp_path):
    game = bg.load_game("race", notes="word\n" * 5000)
    small_run(tmp_path, options={"notes": game.options["notes"]})
    assert load_weights(tmp_path).game == game


def test_many_long_values_of_an_option_are_remembered(run):
    game = bg.load_game("race")
    games = [game.with_options(notes=f"{n}\n" + "[" * 9000) for n in range(600)]
    seen = Curriculum(game, (), games[1:], game).trained_on({})
    weights = Weights.from_bytes(replace(load_weights(run), trained_on=seen).to_bytes(), "it")
    assert [weights.unfamiliar_options(each) for each in games[:2]] == [["notes"], []]


@pytest.mark.parametrize(
    ("notes", "most", "message"),
    [
        ("x\n" * 2**21, None, "is over 4 MiB"),
        ("one line", None, "notes must be the text itself"),
        ("none\n", 2**22 + 100, "MiB of weights"),
    ],
    ids=["long", "no line break", "wide"],
)
def test_a_run_that_would_not_open_is_not_begun(tmp_path, monkeypatch, notes, most, message):
    monkeypatch.setattr(weights_module, "MAX_BYTES", most or weights_module.MAX_BYTES)
    with pytest.raises(bg.OptionError, match=f"cannot be stored: .*{message}"):
        small_run(tmp_path / "run", options={"notes": notes})
    assert not (tmp_path / "run").exists()
