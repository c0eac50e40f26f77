import json
import os

import pytest

import boardgame_envs as bg
from boardgame_envs.support.progress import counting_bar
from tests.helpers import python

PLAYERS = ["--players", "greedy", "random"]


def test_list_gives_games_options_boards_and_players(boardgame):
    listed = json.loads(boardgame("list", "--json")[1])
    assert listed["games"]["farming"]["options"]["goal"] == 100
    assert "park" in listed["games"]["trash_pandas"]["boards"]
    assert all(word in boardgame("list")[1] for word in ("random_trash", "park", "champion"))


def test_match_json_is_alone_on_standard_output(boardgame):
    players = ["--players", "greedy", "tests.helpers:Chatty"]
    status, out, err = boardgame("match", "farming", *players, "--games", 4, "--json")
    result = json.loads(out)
    assert status == 0 and "thinking" in err
    assert result["games"] == result["draws"] + sum(team["wins"] for team in result["teams"]) == 4
    assert [team["resolved"] for team in result["teams"]] == ["greedy-v0", "tests.helpers:Chatty"]


def test_match_warns_when_games_repeat(boardgame):
    assert "only 1 of 100" in boardgame("match", "trash_pandas", "--players", "greedy", "greedy")[2]


def test_recording_twice_keeps_both_sets_of_replays(boardgame, tmp_path):
    folder = tmp_path / "my répertoire"
    for seed in (0, 1):
        boardgame("match", "farming", *PLAYERS, "--games", 2, "--seed", seed, "--record", folder)
    assert len({bg.Replay.load(path).moves for path in folder.iterdir()}) == 4


@pytest.mark.parametrize(
    ("game", "setting", "option", "value"),
    [
        ("trash-pandas", "random_trash=True", "random_trash", True),
        ("Trash_Pandas", "random_trash=yes", "random_trash", True),
        ("TrashPandas", "random-trash=false", "random_trash", False),
        ("Farming", "spinner=2,2,1", "spinner", (2, 2, 1)),
        ("farming", "spinner=(0.5, 0.25, 0.25)", "spinner", (0.5, 0.25, 0.25)),
        ("farming", "variant=playtest_2", "goal", 200),
    ],
)
def test_the_command_takes_what_people_type(boardgame, tmp_path, game, setting, option, value):
    boardgame("match", game, "--set", setting, *PLAYERS, "--games", 1, "--record", tmp_path)
    assert bg.Replay.load(tmp_path / "game-000000.json").game.options[option] == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "COMMAND"),
        (["mach"], "did you mean 'match'"),
        (["match", "farmin", *PLAYERS], "did you mean 'farming'"),
        (["match", "farming"], "--players"),
        (["match", "farming", "--players", "greedy"], "needs 2 players"),
        (["match", "farming", *PLAYERS, "--games", "0"], "games must be"),
        (["match", "farming", *PLAYERS, "--seed", "-1"], "seed must be"),
        (["match", "farming", *PLAYERS, "--set", "goal"], "KEY=VALUE"),
        (["match", "farming", *PLAYERS, "--set", "gaol=5"], "did you mean 'goal'"),
        (["match", "farming", *PLAYERS, "--set", "goal=lots"], "goal must be a number"),
        (["match", "farming", *PLAYERS, "--set", "goal=nan"], "goal must be a whole"),
        (["match", "trash_pandas", *PLAYERS, "--set", "board=no/such.txt"], "no/such.txt"),
        (["board", "generate", "--rows", "2"], "rows must be"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(boardgame, arguments, message):
    status, out, err = boardgame(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_board_check_draws_counts_and_measures(boardgame):
    facts = json.loads(boardgame("board", "check", "park", "--json")[1])
    assert (facts["hexes"], facts["trash"], facts["sewers"]) == (97, 10, 3)
    assert facts["dump"]["nearest_trash"] == 3
    assert "S2" in boardgame("board", "check", "park")[1]


def test_board_generate_prints_the_librarys_board(boardgame):
    assert boardgame("board", "generate", "--seed", 5)[1] == bg.generate_board(5)


def test_importing_and_help_load_nothing_heavy():
    done = python(
        "import sys, boardgame_envs.cli.commands as cli; cli.make_parser().format_help();"
        "print(sorted({'torch', 'panda3d', 'numba', 'matplotlib'} & set(sys.modules)))"
    )
    assert done.stdout == "[]\n"


def test_a_missing_extra_gives_the_install_command(tmp_path):
    code = (
        "import sys; sys.modules['torch'] = None; from boardgame_envs.cli.main import main;"
        "sys.exit(main(['train', 'farming', '--out', sys.argv[1]]))"
    )
    done = python(code, tmp_path / "run", check=False)
    assert done.returncode == 2 and done.stderr.count("\n") == 1
    assert "pip install 'boardgame-envs[train]'" in done.stderr


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such file names")
def test_escape_codes_in_a_name_never_reach_the_terminal(boardgame, tmp_path):
    agent = tmp_path / "\x1b[2Jagent"
    bg.load_player("pretrained", bg.load_game("farming")).network.weights.save(agent)
    study = ("--games", 2, "--workers", 1, "--out", tmp_path / "\x1b[2J", "--set", "goal=60")
    for command in (("match", "--games", 2), ("ladder", *study), ("balance", *study)):
        for name in (agent, f"{agent}/missing"):
            _, out, err = boardgame(*command, "farming", "--players", name, "greedy")
            assert "\x1b" not in out + err and "\\x1b[2J" in out + err


@pytest.mark.parametrize(
    ("total", "start"),
    [(None, "2 moves played, 00:23 so far"), (1500, "2 of 1,500 moves played |")],
)
def test_a_slow_progress_line_reads_well(total, start):
    with counting_bar(total, "moves played") as bar:
        line = bar.format_meter(**bar.format_dict | {"n": 2, "elapsed": 23})
    assert line.startswith(start) and "s/" not in line
