"""The options of Trash Pandas, and what follows from them."""

import warnings

from boardgame_envs import Array, BoardError, OptionError, Rules, field
from boardgame_envs.games.trash_pandas.boards.board import Board, Tile
from boardgame_envs.games.trash_pandas.boards.files import load_board
from boardgame_envs.games.trash_pandas.position import Town

MOST = 10_000


class BoardOptionError(BoardError, OptionError):
    """The board and an option disagree, and changing either would mend it."""


class Setup(Rules[Town]):
    board: str = field("park", load=lambda given: str(load_board(given)))
    """A shipped board's name, a path, or a board's text."""
    random_trash: bool = False
    """Whether the Trash is scattered at random, over streets that touch neither base."""
    trash_to_win: int = field(5, low=1, high=MOST)
    """Trash that a team must deliver."""
    raccoon_speed: int = field(5, low=1, high=MOST)
    """The unloaded Raccoon's moves a turn."""
    human_speed: int = field(2, low=1, high=MOST)
    """A Human's moves a turn."""
    boost_hexes: int = field(2, high=MOST)
    """Moves that a Speed Boost adds."""
    raccoon_capacity: int = field(4, low=1, high=MOST)
    """Trash that the Raccoon can carry."""
    start_poop: int = field(3, high="poop_capacity")
    """Poop that the Raccoon begins with."""
    poop_capacity: int = field(5, high=MOST)
    """Poop that the Raccoon can hold."""
    poop_tokens: int = field(9, high=MOST)
    """Poop that can be in play, in hand and on the board together."""
    max_rounds: int = field(100, low=1, high=MOST)
    """Rounds before truncation."""

    most_moves: int
    """Of any pawn, in one turn."""
    # Worked out in geometry.py.
    cols: int
    places: int
    last_place: int
    num_sewers: int
    num_trash: int
    printed_trash: list[int]
    home: Array
    sewers: Array
    # For each place, and for one more that is off the board.
    tiles: Array
    walkable: Array
    may_scatter: Array
    neighbours: Array
    to_cobbler: Array
    grounds: Array
    distance: Array
    """Steps between any two places when no token or pawn is in the way."""


def check_options(setup: Setup, board: Board) -> None:
    if setup.start_poop > setup.poop_tokens:
        raise OptionError(
            f"start_poop ({setup.start_poop}) must not be above poop_tokens ({setup.poop_tokens})"
        )
    trash, goal = len(board.find(Tile.TRASH)), setup.trash_to_win
    if trash < goal:
        raise BoardOptionError(f"the board has {trash} Trash, less than trash_to_win ({goal})")
    if setup.random_trash and len(board.scatter_hexes()) < trash:
        raise BoardOptionError(
            f"random_trash needs {trash} streets that touch neither base, "
            f"and the board has {len(board.scatter_hexes())}"
        )
    if trash < 2 * goal - 1:
        warnings.warn(
            f"the board has {trash} Trash, so both teams can be stranded short of "
            f"trash_to_win ({goal}); {2 * goal - 1} would prevent that",
            stacklevel=6,
        )
