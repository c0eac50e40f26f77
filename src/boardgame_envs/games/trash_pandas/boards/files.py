"""Finds the board that a name, a path or a text means."""

import os
from importlib import resources

from boardgame_envs import BoardError
from boardgame_envs.games.trash_pandas.boards.board import Board
from boardgame_envs.games.trash_pandas.boards.parsing import MAX_BYTES, TILES, parse_board
from boardgame_envs.inputs import brief, read_text, unknown

_SHIPPED = resources.files(__package__)


def shipped_boards() -> list[str]:
    names = (file.name for file in _SHIPPED.iterdir())
    return sorted(name.removesuffix(".txt") for name in names if name.endswith(".txt"))


def load_board(board: object) -> Board:
    """The board that `board=` means: a shipped board's name, a path, or the text itself."""
    if isinstance(board, os.PathLike):
        return _load_file(board)
    if not isinstance(board, str) or "\0" in board:
        raise BoardError(f"board must be a name, a path or a board's text, not {brief(board)}")
    if "\n" in board or "\r" in board:
        return parse_board(board)
    if (name := board.strip().lower()) in shipped_boards():
        return parse_board((_SHIPPED / f"{name}.txt").read_text("utf-8"), name)
    if not (board and os.path.exists(os.path.expanduser(board))):
        if board and set(board) <= {*TILES, *" \t,;"}:
            return parse_board(board)
        if not (os.path.dirname(board) or os.path.splitext(board)[1]):
            raise BoardError(unknown("board", board, shipped_boards()))
    return _load_file(board)


def _load_file(given: str | os.PathLike[str]) -> Board:
    path = os.path.expanduser(given)
    try:
        text = read_text(path, MAX_BYTES, BoardError)
    except OSError as error:
        raise BoardError(f"{path}: cannot read this board file: {error.strerror}") from None
    return parse_board(text, path)
