from collections import Counter

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import boardgame_envs as bg
from boardgame_envs.arena.rating.ladder import Ladder
from boardgame_envs.arena.study.studies import StudySettings
from tests.games import toys

FIRST = "tests.helpers:FirstLegal"


def test_a_ladder_of_one_team_is_refused(boardgame, tmp_path):
    arguments = ("mine", "--set", "miners=1", "--players", "random", FIRST, "--out", tmp_path)
    status, _, err = boardgame("ladder", *arguments)
    assert (status, err.count("\n")) == (2, 1) and "rival teams" in err


def test_three_unlike_sides_are_each_rated(study, monkeypatch):
    monkeypatch.setattr(toys.Mine, "interchangeable_seats", False)
    results, _ = study("ladder", "mine", "--players", "random", FIRST, "--games", 30)
    assert [(rating["side"], rating["player"]) for rating in results["ratings"]] == [
        (f"player_{seat}", player) for seat in range(3) for player in (FIRST, "random")
    ]
    matches = [m["teams"] for m in results["matches"] if m["teams"][2]["player"] == "random"]
    wins = sum(teams[0]["wins"] for teams in matches if teams[0]["player"] == FIRST)
    assert results["cross_table"]["win_rates"][1][0] == wins / 60


def test_trash_pandas_rates_each_player_once_for_each_side(study, tmp_path):
    results, _ = study(
        "ladder",
        "trash-pandas",
        "--set",
        "random_trash=yes",
        "--players",
        "random",
        "greedy",
        "--games",
        50,
    )
    assert [(rating["side"], rating["player"]) for rating in results["ratings"]] == [
        (side, player) for side in ("humans", "raccoon") for player in ("greedy", "random")
    ]
    assert all(r["interval"][0] < r["elo"] < r["interval"][1] for r in results["ratings"])
    assert (
        results["cross_table"]["win_rates"][1][0]
        > 0.9
        > 0.1
        > results["cross_table"]["win_rates"][0][1]
    )
    assert Image.open(tmp_path / "study" / "cross_table.png").width > 400


@pytest.mark.parametrize("seats", [2, 3, 4, 5])
def test_every_farmer_sits_in_every_seat_equally_often(seats):
    game = bg.load_game("farming", num_players=seats)
    matches = Ladder(game, ["random", "greedy", "mcts:1"], StudySettings(120, 0)).matches
    sat = Counter()
    for match in matches:
        sat.update({(seat, entrant.label): match.count for seat, entrant in enumerate(match.seats)})
    assert len(sat) == 3 * seats and len(set(sat.values())) == 1
    numbers = [n for match in matches for n in range(match.first, match.first + match.count)]
    assert len(numbers) == len(set(numbers)) == (360 if seats == 2 else 120)


def test_a_ladder_takes_objects_under_names_and_its_command_is_the_same(study):
    model = bg.Model(lambda _, masks: (np.zeros(masks.shape), np.zeros(len(masks))))
    players = {"flat": model, "first": lambda state: state.legal_actions()[0], "script": "greedy"}
    frame = pd.DataFrame(bg.ladder("farming", players, games=20).rows)
    assert frame.player[0] == "script" and set(frame.player) == set(players)
    assert (frame.low < frame.elo).all() and frame.elo.dtype == float
    printed, _ = study("ladder", "farming", "--players", "greedy", "random", "--games", 20)
    assert printed == bg.ladder("farming", ["greedy", "random"], 20).summary()
