"""A study replaces its own files, and no others."""

import csv
import json
import os

import pytest
from matplotlib.figure import Figure

from boardgame_envs.support import files

STUDY = ("farming", "--players", "greedy", "random", "--games", 4, "--workers", 1)
OUTPUTS = {"ladder": ("ladder.json", "cross_table.png"), "balance": ("balance.csv", "report.html")}


@pytest.mark.parametrize("command", OUTPUTS)
@pytest.mark.parametrize("content", ["", "mine", '{"ratings": []}', "games,draws\r\n1,2\r\n"])
def test_a_users_files_are_listed_and_kept(boardgame, tmp_path, command, content):
    for name in OUTPUTS[command]:
        (tmp_path / name).write_bytes(content.encode())
    status, _, err = boardgame(command, *STUDY, "--out", tmp_path)
    assert (status, err.count("\n")) == (2, 1) and all(name in err for name in OUTPUTS[command])
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content.encode()] * 2


def test_a_users_own_plot_is_not_taken_for_a_cross_table(boardgame, tmp_path):
    Figure().savefig(tmp_path / "cross_table.png")
    assert boardgame("ladder", *STUDY, "--out", tmp_path)[0] == 2


def test_a_csv_with_a_users_column_is_kept(boardgame, tmp_path):
    boardgame("balance", *STUDY, "--out", tmp_path)
    table = tmp_path / "balance.csv"
    table.write_bytes(table.read_bytes().replace(b"\r\n", b",my notes\r\n"))
    assert boardgame("balance", *STUDY, "--out", tmp_path)[0] == 2


@pytest.mark.parametrize("command", OUTPUTS)
def test_our_own_files_are_replaced_and_a_users_in_the_cache_stay(boardgame, tmp_path, command):
    mine = tmp_path / "pieces" / f"{'0' * 32}.json"
    mine.parent.mkdir()
    mine.write_text('{"results": [[1]]}')
    (mine.parent / ".partial-0123abcd.json").touch()
    written, folders = [], ["replays"] * (command == "balance")
    for games in (4, 6):
        players = ("--players", "greedy", "tests.helpers:FirstLegal")
        assert boardgame(command, *STUDY, *players, "--games", games, "--out", tmp_path)[0] == 0
        written.append((tmp_path / OUTPUTS[command][0]).read_bytes())
    assert written[0] != written[1] and set(os.listdir(tmp_path)) == {
        "pieces",
        *folders,
        *OUTPUTS[command],
    }
    assert list(mine.parent.iterdir()) == [mine]


def test_results_go_beside_a_file_that_is_open_elsewhere(boardgame, tmp_path, monkeypatch):
    def rename(source, target):
        if target.name == "balance.csv" or target.parent.name == "pieces":
            raise PermissionError(13, "Permission denied")
        os.replace(source, target)

    monkeypatch.setattr(files, "rename", rename)
    status, out, err = boardgame("balance", *STUDY, "--out", tmp_path)
    assert status == 0 and "greedy" in out and "balance-2.csv" in err
    assert (tmp_path / "balance-2.csv").exists() and (tmp_path / "report.html").exists()


def test_draws_are_shown(boardgame, tmp_path):
    drawn = (*STUDY, "--set", "max_rounds=1", "--out", tmp_path)
    assert "4 (100.0%)" in boardgame("balance", *drawn)[1]
    [row] = csv.DictReader((tmp_path / "balance.csv").read_text().splitlines())
    assert (row["draws"], row["draw_rate"]) == ("4", "1.0")
    cross = json.loads(boardgame("ladder", *drawn, "--json")[1])["cross_table"]
    assert cross["draw_rates"] == [[None, 1], [1, None]]


@pytest.mark.parametrize(
    ("command", "flag"), [("ladder", "--out"), ("balance", "--out"), ("match", "--record")]
)
def test_a_tilde_is_the_home_folder(boardgame, tmp_path, monkeypatch, command, flag):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    arguments = STUDY if command == "balance" else STUDY[:-2]  # The ladder picks its workers.
    assert boardgame(command, *arguments, f"{flag}=~/results")[0] == 0
    assert os.listdir(tmp_path) == ["home"] and os.listdir(tmp_path / "home" / "results")
