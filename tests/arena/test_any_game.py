"""Matches and studies of games unlike the shipped ones."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest

import boardgame_envs as bg
from tests.arena.test_studies import Page
from tests.games import toys
from tests.helpers import COMMAND, ROOT

FIRST = "tests.helpers:FirstLegal"


def report(tmp_path):
    return Page((tmp_path / "study" / "report.html").read_text(encoding="utf-8"))


def test_the_team_with_the_highest_mean_return_wins():
    result = bg.match(bg.load_game("mine", miners=4, paired=True), ["random"] * 2, 200)
    lead = result.returns[:, [0, 2]].sum(axis=1) - result.returns[:, [1, 3]].sum(axis=1)
    assert result.wins == [np.sum(lead > 0), np.sum(lead < 0)]
    assert result.summary()["draws"] == np.sum(lead == 0) > 0


@pytest.mark.filterwarnings("ignore:.*are distinct")
def test_a_lone_teams_losses_are_not_draws():
    result = bg.match(bg.load_game("mine", miners=1), ["random"], 200)
    assert result.wins == [np.sum(result.returns > 0)] and (result.returns < 0).any()
    assert result.summary()["draws"] == np.sum(result.returns == 0)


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


def test_a_study_varies_the_seats_and_a_float_and_draws_no_map_without_a_grid(study, tmp_path):
    grid = ("--vary", "miners=1,4", "gold=0.25,3", "--set", "max_moves=12")
    results, _ = study("balance", "mine", *grid, "--players", "random", "--games", 40)
    assert [len(row["teams"]) for row in results["rows"]] == [1, 1, 4, 4]
    assert results["rows"][3]["endings"]["the moves ran out"] > 0
    assert "polygon" not in report(tmp_path).tags and "heat map" not in report(tmp_path).text


def test_a_heat_map_counts_the_cells_that_are_filled(study, tmp_path):
    results, _ = study("balance", "connect_four", "--players", FIRST, "--games", 3)
    assert results["rows"][0]["first_player"]["win_rate"] == 1
    # Three columns fill up, and the first piece in the fourth makes a line.
    text = report(tmp_path).text
    assert "row 5, column 3: 10.0%" in text and "row 4, column 3: 10.0%" not in text


def test_a_games_own_words_stay_text(study, tmp_path, monkeypatch):
    words = "=<img src=x>$\\frac$"
    for name, value in {"title": words, "seats": (words, "b\nc")}.items():
        monkeypatch.setattr(toys.Heap0, name, value)
    monkeypatch.setattr(toys.Heap0, "interchangeable_seats", False)
    for command in ("ladder", "balance", "balance"):
        study(command, "heap-v0", "--players", "greedy", "random", "--games", 20)
    assert words in report(tmp_path).text and "img" not in report(tmp_path).tags
    with open(tmp_path / "study" / "balance.csv", encoding="utf-8-sig", newline="") as file:
        assert f"'{words}_wins" in next(csv.reader(file))


def test_a_study_is_of_the_rules_as_they_are_now(study, monkeypatch):
    def row(name):
        arguments = ("--set", "stones=1", "--players", "random", "--games", 2)
        return study("balance", name, *arguments)[0]["rows"][0]

    assert row("heap-v0")["endings"] == {"player_0 won": 2}
    assert row("heap-v1")["endings"] == {"player_1 won": 2}
    monkeypatch.setattr(toys.Heap0, "winner", toys.Heap1.winner)
    assert row("heap-v0")["endings"] == {"player_1 won": 2}
    monkeypatch.setattr(toys.Heap0, "ending", lambda self, state: "no stones")
    assert row("heap-v0")["endings"] == {"no stones": 2}


@pytest.mark.parametrize(
    ("name", "origin"),
    [("pig", "--import"), ("connect_four", "script"), ("pig", "no file")],
)
def test_workers_play_a_game_that_they_cannot_import(study, tmp_path, name, origin):
    arguments = ["ladder", name, "--players", "random", "mcts:3", "--games", "32"]
    expected, _ = study(*arguments)
    arguments += ["--workers", "2", "--json", "--out", str(tmp_path / "two")]
    source = toys.EXAMPLES / f"{name}.py"
    code = f"{source.read_text()}\nfrom boardgame_envs.cli.main import main\nmain({arguments})"
    (tmp_path / "unguarded.py").write_text(code)
    command = {
        "--import": [*COMMAND, *arguments, "--import", source],
        "script": [sys.executable, tmp_path / "unguarded.py"],
        "no file": [sys.executable, "-"],
    }[origin]
    done = subprocess.run(command, input=code, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout and json.loads(done.stdout) == expected, done.stderr
