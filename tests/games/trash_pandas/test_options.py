"""Which options and boards Trash Pandas refuses."""

import warnings
from pathlib import Path

import pytest

import boardgame_envs as bg
from tests.games.trash_pandas.alley import ALLEY

AUTHORS_BOARDS = Path(__file__).resolve().parents[4] / "shared" / "boards"
needs_authors_boards = pytest.mark.skipif(
    not AUTHORS_BOARDS.is_dir(), reason="the authors' level files are not beside this checkout"
)
AT_LEAST_ONE = ["trash_to_win", "raccoon_speed", "human_speed", "raccoon_capacity", "max_rounds"]
MAY_BE_ZERO = ["boost_hexes", "start_poop", "poop_capacity", "poop_tokens"]


@pytest.mark.parametrize("name", AT_LEAST_ONE + MAY_BE_ZERO)
def test_a_count_is_a_whole_number_up_to_ten_thousand(name):
    for value in (-1, 2.5, 10_001, "3", None, True, float("nan"), float("inf")):
        with pytest.raises(bg.OptionError, match=f"{name} must be a whole number"):
            bg.load_game("trash_pandas", **{name: value})


@pytest.mark.parametrize("name", AT_LEAST_ONE)
def test_zero_is_refused_for(name):
    with pytest.raises(bg.OptionError, match=name):
        bg.load_game("trash_pandas", **{name: 0})


def test_boosts_and_poop_can_be_turned_off():
    game = bg.load_game("trash_pandas", **dict.fromkeys(MAY_BE_ZERO, 0))
    assert game.new_state().to_dict()["poop_held"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start_poop": 6}, "above poop_capacity"),
        ({"poop_tokens": 2}, "above poop_tokens"),
        ({"trash_to_win": 11}, "10 Trash, less than trash_to_win"),
        ({"board": "DT.TN\n", "trash_to_win": 1, "random_trash": True}, "needs 2 streets"),
        ({"random_trash": "yes"}, "True or False"),
        ({"racoon_speed": 4}, "did you mean 'raccoon_speed'"),
    ],
)
def test_options_are_refused(options, message):
    with pytest.raises(bg.OptionError, match=message):
        bg.load_game("trash_pandas", **options)


@pytest.mark.parametrize(
    ("board", "message"),
    [
        (".T.N\n", "no Dump"),
        ("D.T.\n", "no Den"),
        ("DD.T.N\n", "Dump too many"),
        ("D.T.NN\n", "Den too many"),
        ("DSSSSSSSSSTN\n", "Sewer too many"),
        ("D.T?N\n", "not a tile"),
        ("DTN" + "." * 30 + "\n", "at most 32 columns"),
        ("DTN\n" + "...\n" * 32, "at most 32 rows"),
        ("D.-T.N\n", "reached from the Dump"),
        ("D.TC.N\n", "reached from the Den"),
        ("DS-STN\n", "reached from the Dump"),
    ],
)
def test_boards_are_refused(board, message):
    with pytest.raises(bg.BoardError, match=message):
        bg.load_game("trash_pandas", board=board, trash_to_win=1)


def test_the_raccoon_may_need_a_sewer_to_reach_trash():
    game = bg.load_game("trash_pandas", board="D.TS-SN\n", trash_to_win=1)
    assert game.plane_shape[:2] == (1, 7)


def test_the_largest_board_plays():
    board = "D" + "." * 31 + "\n" + ("." * 32 + "\n") * 30 + "." * 29 + "T.N\n"
    game = bg.load_game("trash_pandas", board=board, trash_to_win=1)
    assert bg.match(game, ["greedy", "greedy"], games=1).wins == [0, 1]


def test_a_board_that_can_strand_both_teams_gets_a_warning():
    with pytest.warns(UserWarning, match="stranded"):
        bg.load_game("trash_pandas", board=ALLEY, trash_to_win=6)
    with warnings.catch_warnings(action="error"):
        bg.load_game("trash_pandas", board=ALLEY, trash_to_win=5)


def test_a_level_file_in_digits_loads_and_plays(tmp_path):
    """As Team 303 write theirs, with no line break after the last row."""
    rows = ["0012100", "0161610", "5114115", "0161610", "0013100"]
    (path := tmp_path / "Level2.txt").write_bytes("\r\n".join(rows).encode())
    game = bg.load_game("trash_pandas", board=path, trash_to_win=2)
    assert game.options["board"].split() == ["--.D.--", "-.T.T.-", "S..C..S", "-.T.T.-", "--.N.--"]
    assert sum(bg.match(game, ["greedy", "greedy"], games=1).wins) == 1


def test_a_level_file_of_nothing_but_sewers_is_refused_at_the_first_too_many(tmp_path):
    (path := tmp_path / "sewers.txt").write_text("555555\n555555\n555551")
    with pytest.raises(bg.BoardError, match=r"sewers\.txt, line 2, column 3: one Sewer too many"):
        bg.load_game("trash_pandas", board=path)


@needs_authors_boards
def test_the_authors_first_level_loads_and_plays():
    game = bg.load_game("trash_pandas", board=AUTHORS_BOARDS / "Level1.txt")
    board = "".join(game.options["board"].split())
    assert (len(board) - board.count("-"), board.count("T")) == (97, 11)
    assert sum(bg.match(game, ["greedy", "greedy"], games=1).wins) == 1


@needs_authors_boards
def test_the_authors_scratch_level_is_refused():
    with pytest.raises(bg.BoardError, match=r"test\.txt, line 1"):
        bg.load_game("trash_pandas", board=AUTHORS_BOARDS / "test.txt")
