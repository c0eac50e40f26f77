import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_training.sb3.learner import PPOLearner
from boardgame_training.selfplay.curriculum import Curriculum
from boardgame_training.settings import TrainingSettings
from tests.games import toys
from tests.training.mines import altered
from tests.training.runs import FLAGS


@pytest.mark.filterwarnings("ignore:.*stranded")
def test_a_users_board_that_gets_a_warning_is_still_trained_on_with_random_trash():
    game = bg.load_game("trash_pandas", trash_to_win=6)
    plan = Curriculum.plan(game, ("trash_to_win",), variety=True, seed=0)
    on_park = [v for v in plan.training if v.options["board"] == game.options["board"]]
    assert plan.evaluation.options["random_trash"] and len(on_park) >= 16


def test_training_varies_all_but_the_options_that_were_set():
    game = bg.load_game("trash_pandas", raccoon_speed=3)
    seen = Curriculum.plan(game, ("raccoon_speed",), variety=True, seed=0).trained_on({})
    assert seen["raccoon_speed"] == [3] and len(seen["board"]) > 40 and len(seen["start_poop"]) > 1
    seen = Curriculum.plan(bg.load_game("farming"), (), variety=True, seed=0).trained_on({})
    assert seen["num_players"] == [2, 3, 4]


def test_teams_may_differ_from_one_variant_to_the_next():
    games = [bg.load_game("mine", miners=4, paired=paired) for paired in (True, False)]
    learner = PPOLearner(games, TrainingSettings(tables=64, rollout=600, league_share=1))
    selfplay, seen = learner.selfplay, set()
    selfplay.league.add(learner.export(games[0], {}))
    for _ in range(3):
        learner.update(1.0)
        for variant, numbers in zip(selfplay.batch.variants, selfplay.seating.numbers, strict=True):
            seen.add((variant, tuple(np.flatnonzero(numbers == 0))))
    teams = {(variant, team) for variant, game in enumerate(games) for team in game.teams}
    assert {pair for pair in seen if len(pair[1]) < 4} == teams


def test_variants_that_change_the_vector_are_left_out():
    varied = classmethod(lambda cls, seed: [{"miners": 2}, {"gold": 1.0}])
    with pytest.warns(UserWarning, match="leaves out 1 of the variants"):
        plan = Curriculum.plan(altered(toys.Mine, training_options=varied), (), True, 0)
    assert [(game.options["miners"], game.options["gold"]) for game in plan.training] == [(3, 1)]


def test_without_greedy_each_of_many_teams_meets_random_and_a_search(boardgame, tmp_path):
    arguments = ("mine", "--set", "miners=5", "--out", tmp_path, "--steps", 1500, *FLAGS)
    status, out, _ = boardgame("train", *arguments)
    rows = [line.split()[:2] for line in out.splitlines()[2:-2]]
    assert status == 0 and rows == [
        [f"player_{n}", it] for it in ("random", "mcts:50") for n in range(5)
    ]
