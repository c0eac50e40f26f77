import csv
import random
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import boardgame_envs as bg
from boardgame_envs.arena.rating.duels import Duel, OutOfTimeError
from boardgame_training.run import allowance, evaluation
from boardgame_training.run.folder import RunFolder
from boardgame_training.settings import TrainingSettings
from tests.helpers import FIXTURES
from tests.training.runs import shipped_weights, small_run, tiny_run, weights


def rows_of(run):
    with open(run / "progress.csv", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def unhurried(monkeypatch):
    """So that no result depends on the machine's speed."""
    for name in ("_FIRST_SECONDS", "_LAST_SECONDS", "_SHARE_ON_THE_WAY"):
        monkeypatch.setattr(evaluation, name, 1e6)


@pytest.mark.parametrize("seconds_a_game", [1e-4, 0.02, 0.4, 30])
def test_all_evaluation_takes_a_tenth_of_the_time_however_slow_the_game(
    monkeypatch, seconds_a_game
):
    clock = SimpleNamespace(now=0.0)

    def play_duels(game, player, rivals, teams, numbers, seed, *, varies_openings, deadline):
        end = clock.now + seconds_a_game * (2 + len(numbers))
        clock.now = min(end, deadline)
        if end > deadline:
            raise OutOfTimeError
        drawn = np.zeros((len(numbers), 2))
        return [Duel(rival, team, drawn) for rival in range(len(rivals)) for team in teams]

    monkeypatch.setattr(evaluation, "play_duels", play_duels)
    monkeypatch.setattr(allowance, "time", SimpleNamespace(perf_counter=lambda: clock.now))
    agent = shipped_weights("farming")
    measure = evaluation.Evaluation(agent.game, TrainingSettings(), repr, {}, (), False)
    measure.remember(agent, measure.first(agent, 200, 100)["rating"])
    for elapsed in range(5, 100, 5):
        if measure.has_time(200, elapsed):
            measure.on_the_way(agent, 200, elapsed)
    last = measure.last(agent, 200, 100)
    assert clock.now <= 11
    assert ("games/evaluated" in last) == (seconds_a_game < 1)
    assert (last.get("games/rated") == 200) == (seconds_a_game < 0.001)


def test_the_rating_rises_without_dice_and_goes_on_after_resuming(tmp_path, unhurried):
    settings = {"algorithm": "search", "hidden": 32, "eval_every": 10_000, "eval_games": 60}
    before = small_run(tmp_path, "connect_four", steps=30_000, **settings)
    rows = rows_of(tmp_path)
    assert float(rows[0]["rating"]) == 0 and float(rows[-1]["rating"]) == before.rating > 100
    assert before.games["player_1_vs_mcts:50"] == 60
    assert RunFolder(tmp_path).load().selves[-1].rating == before.rating
    after = small_run(tmp_path, "connect_four", steps=16, resume=True, **settings)
    assert after.rating == pytest.approx(before.rating, abs=60)
    assert len(list((tmp_path / "checkpoints").iterdir())) == 2


def test_an_older_run_is_rated_from_where_it_stands(tmp_path, unhurried):
    shutil.copytree(FIXTURES / "formats" / "run-1", tmp_path, dirs_exist_ok=True)
    saved = RunFolder(tmp_path).load()
    widths = {"hidden": saved.settings.hidden, "slot": saved.settings.slot}
    result = small_run(tmp_path, saved.weights.game.name, steps=64, resume=True, **widths)
    assert result.rating is not None and rows_of(tmp_path)[0]["rating"] == ""


def test_a_lone_team_is_rated_and_compared_by_its_return(tmp_path, unhurried):
    game, idle = bg.load_game("mine", miners=1), {"idle": lambda state: 2}
    result = small_run(tmp_path, game, steps=6000, learning_rate=0.01, eval_against=idle)
    assert list(result.win_rates) == ["player_0", "player_0_vs_idle"]
    assert result.win_rates["player_0_vs_idle"] > 0.5 and result.rating is not None


def test_an_opponent_that_draws_from_global_generators_changes_no_weights(tmp_path):
    def restless(state):
        torch.rand(1), np.random.rand()
        return random.choice(state.legal_actions())

    tiny_run(tmp_path / "a", algorithm="ppo", eval_every=100, eval_against=[restless, "mcts:2"])
    tiny_run(tmp_path / "b", algorithm="ppo")
    np.testing.assert_array_equal(weights(tmp_path / "a"), weights(tmp_path / "b"))
    assert all(row["win_rate/player_0_vs_mcts:2"] for row in rows_of(tmp_path / "a"))


def test_an_odd_name_stays_text_and_is_never_opened(tmp_path):
    tiny_run(tmp_path, eval_against={'=1,"x"\n\x1b': "random", "os:abort": "greedy"})
    assert 'win_rate/player_0_vs_=1,"x" \\x1b' in rows_of(tmp_path)[0]
    with pytest.warns(UserWarning, match="os:abort: .* give --eval-against again"):
        tiny_run(tmp_path, resume=True)
    assert rows_of(tmp_path)[-1]["win_rate/player_0_vs_os:abort"] == ""


@pytest.mark.parametrize("players", ["nobody", ["mcts:2", "mcts:2"], {"random": "greedy"}, [3]])
def test_a_bad_opponent_is_refused_before_anything_is_written(tmp_path, players):
    with pytest.raises(ValueError, match="player"):
        tiny_run(tmp_path / "run", eval_against=players)
    assert not (tmp_path / "run").exists()
