"""Training on games unlike the shipped ones."""

import csv
import io

import numpy as np
import pytest
import torch
from matplotlib.image import imread

import boardgame_envs as bg
from boardgame_envs.authoring.observations import SlotGroup
from boardgame_envs.authoring.registry import Listing
from boardgame_envs.players.loading import load_weights
from boardgame_envs.players.models import Network
from boardgame_training.run import logs
from boardgame_training.run.folder import RunFolder
from boardgame_training.sb3.learner import Learner
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.settings import TrainingSettings
from tests.games import toys
from tests.training.test_runs import FLAGS, small_run, weights

DIG, PASS, LEAVE = range(3)


def altered(rules, options=(), **members):
    """A game that is not registered, with some members replaced."""
    listing = Listing("altered", 0, type(rules.__name__, (rules,), members))
    return bg.Game(listing, **dict(options))


def collect(games, choose, **settings):
    """A rollout in which the learner's values are 0, and `choose` gives every action."""

    def policy(seen, action_masks):
        zeros = torch.zeros(len(seen))
        return torch.tensor([choose() for _ in seen]), zeros, zeros

    settings = TrainingSettings(**{"tables": 1, "rollout": 200, "gae_lambda": 1} | settings)
    selfplay = Learner(games, settings).selfplay
    selfplay.collect(policy)
    return selfplay, selfplay.buffer.returns * selfplay.reward_scale


def test_a_decision_gets_its_teams_mean_reward_from_then_on():
    game = bg.load_game("mine", miners=4, paired=True, depth=6)
    selfplay = Learner([game], TrainingSettings(tables=1, rollout=100, gae_lambda=1)).selfplay
    tables, step, under_way, expected = selfplay.batch, selfplay.batch.step, [], []

    def mean(team):
        return tables.returns[0, list(game.teams[team])].mean()

    def policy(seen, action_masks):
        team = game.teams.of(tables.to_act[0])
        under_way.append((team, mean(team)))
        return torch.tensor([DIG]), torch.zeros(1), torch.zeros(1)

    def watched_step(rows, actions):
        step(rows, actions)
        if tables.is_over(rows)[0]:
            expected.extend(mean(team) - before for team, before in under_way)
            under_way.clear()

    tables.step = watched_step
    selfplay.collect(policy)
    found = selfplay.buffer.returns[: len(expected)] * selfplay.reward_scale
    assert len(set(expected)) > 5
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_rewards_from_before_a_teams_first_decision_go_to_no_decision():
    def set_up(self, state):
        toys.Mine.set_up(self, state)
        state.returns[:] = 7

    _, returns = collect([altered(toys.Mine, set_up=set_up)], lambda: LEAVE)
    assert len(returns) >= 200 and not returns.any()


def test_only_a_team_that_has_not_finished_is_cut_short():
    # The first to act leaves, and the other passes until the moves run out.
    actions = iter([LEAVE, PASS, PASS] * 100)
    game = bg.load_game("mine", miners=2, max_moves=4)
    selfplay, returns = collect([game], actions.__next__, truncation_reward=-3, rollout=30)
    assert returns.tolist() == [0, -3, -3] * 10 and selfplay.games_truncated == 10


def test_by_default_being_cut_short_costs_nothing_and_the_discount_is_the_usual_one():
    game = bg.load_game("mine", miners=1, max_moves=5)
    selfplay, returns = collect([game], lambda: PASS, gamma=0.9)
    assert selfplay.games_truncated > 10 and not returns.any()


@pytest.mark.parametrize("gold", [1.0, 1e6])
def test_a_solitaire_is_learned_at_any_scale_with_values_in_its_own_unit(tmp_path, gold):
    game = bg.load_game("mine", miners=1, gold=gold, depth=4)
    result = small_run(tmp_path, game, steps=12_000, eval_every=10**9, learning_rate=0.01)
    assert list(result.win_rates) == ["player_0"] and not RunFolder(tmp_path).load().pool
    best = 4 * (2 * gold - 0.75) / 3
    assert bg.match(game, [tmp_path], 500).returns.mean() == pytest.approx(best, rel=0.1)
    state = game.new_state()
    state.apply(0)
    for _ in range(2):
        _, values = Network(load_weights(tmp_path), "run").evaluate(state.observe(0, "vector"))
        assert values[0] == pytest.approx(best, rel=0.4)
        small_run(tmp_path, game, steps=500, resume=True, learning_rate=0.01)


def test_tiny_rewards_teach_exactly_what_large_ones_do():
    def returns(unit):
        game = altered(toys.Mine, {"gold": unit}, apply_outcome=only_gold)
        return collect([game], lambda: DIG)[0].buffer.returns

    def only_gold(self, state, outcome):
        state.stage, state.left = toys.Stage.DIGGING, state.left - 1
        state.returns[0] += self.gold * outcome
        state.to_act = 0 if state.left else bg.GAME_OVER

    large = returns(1e4)
    np.testing.assert_allclose(returns(1e-4), large, atol=1e-5)
    assert 0.5 < large.max() <= 1.001


@pytest.mark.parametrize(("action", "low", "high"), [(DIG, 0.7, 1), (LEAVE, 0.2, 0.35)])
def test_the_league_scores_who_won_and_not_by_how_much(action, low, high):
    class Scripted:
        def __init__(self, action):
            self.act = lambda state: action

    game = bg.load_game("mine", gold=100.0)
    learner = Learner([game], TrainingSettings(tables=16, rollout=4000, league_share=1))
    league = learner.selfplay.league
    league.add(learner.export(game, {}))
    league.snapshots[0].player = bg.load_player(Scripted(DIG + LEAVE - action), game)
    learner.selfplay.collect(
        lambda seen, action_masks: (torch.full((len(seen),), action), *torch.zeros(2, len(seen)))
    )
    assert low < league.snapshots[0].scores[0] <= high


def test_teams_may_differ_from_one_variant_to_the_next():
    games = [bg.load_game("mine", miners=4, paired=paired) for paired in (True, False)]
    learner = Learner(games, TrainingSettings(tables=64, rollout=600, league_share=1))
    selfplay, seen = learner.selfplay, set()
    selfplay.league.add(learner.export(games[0], {}))
    for _ in range(3):
        learner.update(1.0)
        for variant, numbers in zip(
            selfplay.batch.variants, selfplay._seating.numbers, strict=True
        ):
            seen.add((variant, tuple(np.flatnonzero(numbers == 0))))
    teams = {(variant, team) for variant, game in enumerate(games) for team in game.teams}
    assert {pair for pair in seen if len(pair[1]) < 4} == teams


def test_variants_that_change_the_vector_are_left_out():
    varied = classmethod(lambda cls, seed: [{"miners": 2}, {"gold": 1.0}])
    with pytest.warns(UserWarning, match="leaves out 1 of the variants"):
        plan = Curriculum.plan(altered(toys.Mine, training_options=varied), (), True, 0)
    assert [(game.options["miners"], game.options["gold"]) for game in plan.training] == [(3, 1)]


def test_without_greedy_each_of_many_teams_meets_random_alone(boardgame, tmp_path):
    arguments = ("mine", "--set", "miners=5", "--out", tmp_path, "--steps", 1500, *FLAGS)
    status, out, _ = boardgame("train", *arguments)
    rows = [line.split()[:2] for line in out.splitlines()[2:]]
    assert status == 0 and rows == [[f"player_{n}", "random"] for n in range(5)]


@pytest.mark.parametrize(
    ("options", "settings", "message"),
    [
        ({"stones": 1}, {}, "nothing to learn"),
        ({"stones": 2}, {"opponent": "random", "side": "player_1"}, "nothing to learn"),
    ],
)
def test_a_learner_that_never_has_a_choice_is_refused(tmp_path, options, settings, message):
    with pytest.raises(ValueError, match=message):
        small_run(tmp_path, "heap", options=options, **settings)


def test_a_lone_team_cannot_have_an_opponent(tmp_path):
    with pytest.raises(ValueError, match="has one team"):
        small_run(tmp_path / "run", "mine", options={"miners": 1}, opponent="random")
    assert not (tmp_path / "run").exists()


def test_a_run_is_for_one_version_and_a_bare_name_resumes_it(tmp_path):
    small_run(tmp_path, "heap-v0", steps=100)
    assert small_run(tmp_path, "heap", steps=100, resume=True).steps >= 200
    assert load_weights(tmp_path).game.id == "heap-v0"
    with pytest.raises(ValueError, match="'heap-v0', and cannot resume with 'heap-v1'"):
        small_run(tmp_path, "heap-v1", resume=True)
    with pytest.raises(ValueError, match="plays heap-v0, not heap-v1"):
        bg.load_player(tmp_path, bg.load_game("heap"))


def test_weights_fit_any_options_that_keep_the_vector_and_the_actions():
    game = bg.load_game("mine")
    trained = Learner([game], TrainingSettings(tables=1)).export(game, {})
    trained.require_fit(game.with_options(gold=9.0, depth=3), "it")
    with pytest.raises(ValueError, match="^it was trained with miners=3, not 4$"):
        trained.require_fit(game.with_options(miners=4), "it")


def test_a_games_own_settings_give_way_to_the_users(tmp_path, monkeypatch):
    monkeypatch.setattr(toys.Mine, "training_settings", {"epochs": 2, "entropy": 0.5})
    small_run(tmp_path, "mine", steps=100, entropy=0.25)
    settings = RunFolder(tmp_path).load().settings
    assert (settings.epochs, settings.entropy) == (2, 0.25)
    monkeypatch.setattr(toys.Mine, "training_settings", {"epoch": 2})
    with pytest.raises(bg.RulesError, match="training_settings of mine-v0.*'epochs'"):
        small_run(tmp_path, "mine", overwrite=True)


def test_a_games_names_stay_text_in_a_run_that_resumes(tmp_path, monkeypatch):
    names = (r"_$\red, team$", "=青\n_vs_")
    monkeypatch.setattr(toys.Heap1, "title", r"$\oops$")
    monkeypatch.setattr(toys.Heap1, "team_names", names)
    small_run(tmp_path, "heap", steps=100)
    before = weights(tmp_path)
    small_run(tmp_path, "heap", steps=100, resume=True)
    with open(tmp_path / "progress.csv", encoding="utf-8", newline="") as file:
        assert f"win_rate/{names[1]}_vs_greedy" in next(csv.reader(file))
    assert not np.array_equal(weights(tmp_path), before)


def test_a_curve_of_many_teams_keeps_the_size_by_which_it_is_known():
    row = {"steps": 0} | {f"win_rate/player_{n}_vs_random": 0.5 for n in range(16)}
    picture = logs.draw_learning_curve([row], "Many", logs.WIN_RATE)
    assert imread(io.BytesIO(picture)).shape[:2] == (540, 960)


@pytest.mark.parametrize(
    "groups",
    [
        [],
        [SlotGroup(20, 4, 3, 3, 1)],
        [SlotGroup(2, 7, 12, 0, 1)],
        [SlotGroup(40, 2, 5, 5, 1), SlotGroup(10, 1, 7, 0, 2)],
    ],
)
def test_torch_and_compiled_code_agree_wherever_the_plain_actions_lie(groups):
    game = altered(toys.connect_four.ConnectFour, slot_groups=groups)
    learner = Learner([game], TrainingSettings(tables=1, hidden=16, slot=16))
    for parameter in learner.policy.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    vectors = torch.rand(5, game.vector_size)
    found = Network(learner.export(game, {}), "test").evaluate(vectors.numpy())
    for ours, torchs in zip(found, learner.policy.network(vectors), strict=True):
        np.testing.assert_allclose(ours, torchs.detach().squeeze(-1), atol=1e-4)
