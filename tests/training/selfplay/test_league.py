import dataclasses

import numpy as np
import pytest
import torch

import boardgame_envs as bg
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.selfplay.league import League
from boardgame_training.settings import TrainingSettings
from tests.training.mines import DIG, LEAVE
from tests.training.runs import shipped_weights


def test_the_league_favours_the_snapshots_that_the_learner_loses_to():
    shipped, league = shipped_weights("trash_pandas"), League(size=2)
    league.add(shipped)
    league.add(shipped)
    hard, easy = league.snapshots
    for result in [0, 0, 1] * 200:
        for role in (0, 1):
            hard.record(role, result if role else 1)
            easy.record(role, 1)
    rng = np.random.default_rng(0)
    draws = [league.draw(rng) for _ in range(100)]
    assert sum(snapshot is hard and role == 1 for snapshot, role in draws) > 90


def test_a_full_pool_spans_the_whole_run():
    league = League(size=5)
    for steps in range(1, 101):
        league.add(dataclasses.replace(shipped_weights("farming"), steps=steps))
    kept = [snapshot.weights.steps for snapshot in league.snapshots]
    assert (len(kept), kept[0], kept[-1]) == (5, 1, 100) and max(np.diff(kept)) < 60


@pytest.mark.parametrize(("action", "low", "high"), [(DIG, 0.7, 1), (LEAVE, 0.2, 0.35)])
def test_the_league_scores_who_won_and_not_by_how_much(action, low, high):
    class Scripted:
        def __init__(self, action):
            self.act = lambda state: action

    game = bg.load_game("mine", gold=100.0)
    learner = PPOLearner([game], TrainingSettings(tables=16, rollout=4000, league_share=1))
    league = learner.selfplay.league
    league.add(learner.export(game, {}))
    league.snapshots[0].player = bg.load_player(Scripted(DIG + LEAVE - action), game)
    learner.selfplay.collect(
        lambda seen, action_masks: (torch.full((len(seen),), action), *torch.zeros(2, len(seen)))
    )
    assert low < league.snapshots[0].scores[0] <= high
