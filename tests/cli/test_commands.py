import os

import pytest

import boardgame_envs as bg
from tests.helpers import python

PLAYERS = ["--players", "greedy", "random"]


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
