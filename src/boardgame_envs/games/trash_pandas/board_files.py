"""Reads boards from names, paths and text, as editors and spreadsheets save them."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from boardgame_envs.core.errors import BoardError, brief, unknown
from boardgame_envs.core.files import decode, read_limited
from boardgame_envs.games.trash_pandas.board import (
    DIGITS,
    LETTERS,
    MAX_SEWERS,
    MAX_SIDE,
    Board,
    Tile,
)

MAX_BYTES = 2**20
_SHIPPED = Path(__file__).parent / "boards"
_TILES = {
    symbol: tile for tile in Tile for symbol in (LETTERS[tile], LETTERS[tile].lower(), DIGITS[tile])
}
_MOST = {Tile.DUMP: 1, Tile.DEN: 1, Tile.SEWER: MAX_SEWERS}
_END_OF_FILE = "\x1a"


class _Cell(NamedTuple):
    symbol: str
    line: int
    column: int


class _Mistake(Exception):
    def __init__(self, cell: _Cell, problem: str) -> None:
        super().__init__(f"line {cell.line}, column {cell.column}: {problem}")


def shipped_boards() -> list[str]:
    return sorted(path.stem for path in _SHIPPED.glob("*.txt"))


def load_board(board: object) -> Board:
    """The board that `board=` means: a shipped board's name, a path, or the text itself."""
    if isinstance(board, os.PathLike):
        return _load_file(Path(board))
    if not isinstance(board, str):
        raise BoardError(f"board must be a name, a path or a board's text, not {brief(board)}")
    if "\n" in board or "\r" in board:
        return parse_board(board)
    if board.strip().lower() in shipped_boards():
        return _load_file(_SHIPPED / f"{board.strip().lower()}.txt")
    path = os.path.expanduser(board)
    if not os.path.exists(path):
        if board and set(board) <= {*_TILES, *" \t,;"}:
            return parse_board(board)
        if not (os.path.dirname(board) or os.path.splitext(board)[1]):
            raise BoardError(unknown("board", board, shipped_boards()))
    return _load_file(Path(path))


def _load_file(path: Path) -> Board:
    try:
        data = read_limited(path, MAX_BYTES, BoardError)
    except OSError as error:
        raise BoardError(f"{path}: cannot read this board file: {error.strerror}") from None
    return parse_board(decode(data), str(path))


def parse_board(text: str, source: str = "board") -> Board:
    if len(text) > MAX_BYTES:
        raise BoardError(f"{source}: the text is above the limit of {MAX_BYTES:,} characters")
    try:
        rows = _read_rows(text.lstrip("\ufeff").rstrip(_END_OF_FILE))
        _check_cells([cell for row in rows for cell in row if cell.symbol])
    except _Mistake as mistake:
        raise BoardError(f"{source}, {mistake}") from None
    if not rows:
        raise BoardError(f"{source}: the board has no rows")
    cols = max(map(len, rows))
    tiles: list[Tile] = []
    for row in rows:
        tiles += [_TILES.get(cell.symbol, Tile.NO_HEX) for cell in row]
        tiles += [Tile.NO_HEX] * (cols - len(row))
    board = Board(len(rows), cols, tuple(tiles))
    board.check(source)
    return board


def _read_rows(text: str) -> list[list[_Cell]]:
    lines = {}
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        line = _without_comment(line)
        if line and not re.fullmatch(r"sep=.?", line, re.IGNORECASE):
            lines[number] = line
        if len(lines) > MAX_SIDE:
            raise _Mistake(_Cell("", number, 1), f"a board has at most {MAX_SIDE} rows")
    # Tabs before every row are indentation. Any more are a spreadsheet's empty cells.
    indent = min((len(line) - len(line.lstrip("\t")) for line in lines.values()), default=0)
    rows = [_split(line, number, indent) for number, line in lines.items()]
    if rows and not any(row[0].symbol for row in rows):
        raise _Mistake(
            rows[0][0],
            "the first column is empty in every row, and a column more or less changes which "
            "hexes touch: delete it, or fill it with '-'",
        )
    return rows


def _without_comment(line: str) -> str:
    """The line up to its last symbol, or to the quote that closes that symbol."""
    line = line.partition("#")[0]
    end = len(line)
    while end and (line[end - 1].isspace() or line[end - 1] in ',;"'):
        end -= 1
    return line[: end + line.startswith('"', end)] if end else ""


def _split(line: str, number: int, indent: int) -> list[_Cell]:
    separator = next((mark for mark in ",;\t" if mark in line.strip()), None)
    if separator:
        cells, start = [], indent
        for piece in line[indent:].split(separator, MAX_SIDE + 1):
            symbol = piece.strip().removeprefix('"').removesuffix('"').strip()
            cells.append(_Cell(symbol, number, start + piece.find(symbol) + 1))
            start += len(piece) + 1
    else:
        # Without gaps each character is a hex. With them, each word must be one.
        pattern = r'[^\s"]+' if len(line.split(maxsplit=1)) > 1 else r'[^\s"]'
        words = zip(range(MAX_SIDE + 1), re.finditer(pattern, line), strict=False)
        cells = [_Cell(word[0], number, word.start() + 1) for _, word in words]
    for cell in cells[:MAX_SIDE]:
        _check_symbol(cell)
    if len(cells) > MAX_SIDE:
        raise _Mistake(cells[MAX_SIDE], f"a board has at most {MAX_SIDE} columns")
    return cells


def _check_symbol(cell: _Cell) -> None:
    if len(cell.symbol) > 1:
        raise _Mistake(
            cell,
            f"{brief(cell.symbol)} is not one tile: split every hex of a row or none, write "
            "'-' for no hex, and start a comment with '#'",
        )
    if cell.symbol and cell.symbol not in _TILES:
        raise _Mistake(cell, f"{cell.symbol!r} is not a tile: use {' '.join(LETTERS)}, or 0 to 6")


def _check_cells(cells: list[_Cell]) -> None:
    seen: Counter[Tile] = Counter()
    for cell in cells:
        if cell.symbol.isdigit() != cells[0].symbol.isdigit():
            raise _Mistake(cell, "letters and digits are mixed: write the board in one of them")
        tile = _TILES[cell.symbol]
        seen[tile] += 1
        if seen[tile] > _MOST.get(tile, len(cells)):
            raise _Mistake(cell, f"one {tile.name.title()} too many: the most is {_MOST[tile]}")
