import hashlib

import pytest

import boardgame_envs as bg
from boardgame_envs.games.trash_pandas.boards.board import Tile
from boardgame_envs.games.trash_pandas.boards.files import shipped_boards
from boardgame_envs.games.trash_pandas.boards.parsing import parse_board

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.mark.parametrize("size", [(6, 6), (6, 32), (32, 6), (9, 13), (12, 16), (32, 32)])
def test_a_generated_board_is_whole_and_playable(size):
    for seed in range(3 if size == (32, 32) else 12):
        text = bg.generate_board(seed, *size)
        board = parse_board(text)
        assert (board.rows, board.cols) == size
        hexes = len(board.tiles) - len(board.find(Tile.NO_HEX))
        assert len(board.distances(board.find(Tile.DUMP)[0])) == hexes
        assert len(board.find(Tile.SEWER)) >= 2 and board.find(Tile.COBBLER)
        bg.load_game("trash_pandas", board=text, random_trash=True)


def test_boards_differ_and_a_seed_always_gives_the_same_one():
    boards = [bg.generate_board(seed) for seed in range(40)]
    outlines = {"".join(cell if cell == "-" else "." for cell in text) for text in boards}
    assert len(set(boards)) == 40 and len(outlines) > 30
    assert hashlib.sha256("".join(boards).encode()).hexdigest()[:16] == "2fbff79b10fa178a"


@pytest.mark.parametrize("arguments", [(-1,), (1.5,), (0, 5, 9), (0, 9, 33)])
def test_a_bad_seed_or_size_is_refused(arguments):
    with pytest.raises(bg.OptionError, match="must be a whole number"):
        bg.generate_board(*arguments)


@pytest.mark.parametrize("name", shipped_boards())
def test_each_shipped_board_can_be_won_by_both_sides(name):
    game = bg.load_game("trash_pandas", board=name, random_trash=True)
    assert min(bg.match(game, ["greedy", "greedy"], 200).wins) > 0
