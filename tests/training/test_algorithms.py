import pytest

import boardgame_envs as bg
from boardgame_training import train
from boardgame_training.algorithms import choose_algorithm, usual_settings
from tests.helpers import SMALL_RUN


@pytest.mark.parametrize(
    ("name", "options", "settings", "code", "algorithm"),
    [
        ("connect_four", {}, {}, {}, "search"),
        ("pig", {}, {}, {}, "search"),
        ("pig", {"goal": 5000}, {}, {}, "ppo"),
        ("pig", {"goal": 5000}, {"noise": 0.1}, {}, "search"),
        ("connect_four", {}, {}, {"policy": "MlpPolicy"}, "ppo"),
        ("connect_four", {}, {}, {"callback": print}, "ppo"),
        ("connect_four", {}, {"entropy": 0.1}, {"policy": None}, "ppo"),
        ("farming", {}, {}, {}, "ppo"),
        ("farming", {}, {"algorithm": "search"}, {}, "search"),
    ],
)
def test_auto_follows_its_rule(name, options, settings, code, algorithm):
    assert choose_algorithm(bg.load_game(name, **options), settings, code).algorithm == algorithm


def test_auto_says_what_it_chose(tmp_path, capsys):
    assert train("pig", tmp_path, **SMALL_RUN).algorithm == "search"
    assert "Training with search, since most random games end" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"algorithm": "search", "policy": "MlpPolicy"}, "policy is for the algorithm ppo"),
        ({"algorithm": "ppo", "lookahead": 4}, "lookahead is for the algorithm search"),
        ({"algorithm": "serch"}, "did you mean 'search'"),
    ],
)
def test_what_an_algorithm_would_ignore_is_refused(tmp_path, given, problem):
    with pytest.raises(bg.OptionError, match=problem):
        train("pig", tmp_path / "run", **SMALL_RUN | given)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("name", "gamma"), [("mine", 0.98), ("pig", 1), ("connect_four", 1)])
def test_search_discounts_only_where_players_can_go_round_in_circles(name, gamma):
    assert usual_settings(bg.load_game(name), "search").gamma == gamma
