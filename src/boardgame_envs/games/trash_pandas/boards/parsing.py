"""Reads a board's text as its author saw it, in an editor or in a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from boardgame_envs import BoardError
from boardgame_envs.games.trash_pandas.boards.board import (
    DIGITS,
    LETTERS,
    MAX_SEWERS,
    MAX_SIDE,
    Board,
    Tile,
)
from boardgame_envs.inputs import brief

MAX_BYTES = 2**20
TILES = {
    symbol: tile for tile in Tile for symbol in (LETTERS[tile], LETTERS[tile].lower(), DIGITS[tile])
}
_MOST = {Tile.DUMP: 1, Tile.DEN: 1, Tile.SEWER: MAX_SEWERS}
_SEPARATORS = ",;\t"
_NOT_A_SYMBOL = re.compile(r'[\s,;"]')
_END_OF_FILE = "\x1a"
_ERROR_VALUE = re.compile(
    r"#[¡¿]?[^\W\d][\w./]*\s?[!?！？]"  # As #REF!, #DIV/0!, #¿NOMBRE? and #NOM ?.
    r"|#[^\W\d]/[^\W\d]"  # As #N/A and #I/T.
    r"|#[^\W\d_]+_\w+"  # As #GETTING_DATA.
    r"|#(?:NV|YOK|HIÁNYZIK|NEDOSTUPNÝ)\b"  # The languages in which #N/A is a bare word.
)
_ERROR_CODE = re.compile(r'(?:^|[,;\t])[ "]*([^\W\d]+ ?:[57]\d\d)[ "]*(?=[,;\t]|$)')
"""LibreOffice's, as Err:502."""


class _Line(NamedTuple):
    number: int
    text: str
    """Without its comment."""
    symbols: str
    has_comment: bool


class _Cell(NamedTuple):
    symbol: str
    line: int
    column: int


class _Row(NamedTuple):
    cells: list[_Cell]
    offsets: list[int]
    """Where an editor shows each cell. It is empty if separators say where they are."""


class _Mistake(Exception):
    def __init__(self, cell: _Cell, problem: str) -> None:
        super().__init__(f"line {cell.line}, column {cell.column}: {problem}")


def parse_board(text: str, source: str = "board") -> Board:
    if len(text) > MAX_BYTES:
        raise BoardError(f"{source}: the text is above the limit of {MAX_BYTES:,} characters")
    try:
        rows = _read_rows(_without_title(list(_lines(text))))
        _check_cells([cell for row in rows for cell in row if cell.symbol])
    except _Mistake as mistake:
        raise BoardError(f"{source}, {mistake}") from None
    if not rows:
        raise BoardError(f"{source}: the board has no rows")
    cols = max(map(len, rows))
    tiles: list[Tile] = []
    for row in rows:
        tiles += [TILES.get(cell.symbol, Tile.NO_HEX) for cell in row]
        tiles += [Tile.NO_HEX] * (cols - len(row))
    board = Board(len(rows), cols, tuple(tiles))
    board.check(source)
    return board


def _lines(text: str) -> Iterator[_Line]:
    text = text.lstrip("\ufeff").rstrip(_END_OF_FILE)
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        content, mark, _ = line.partition("#")
        if error := _error_value(line):
            raise _Mistake(
                _Cell("", number, line.find(error) + 1),
                f"{brief(error)} looks like a spreadsheet's error: put a tile in its cell, or "
                "start a comment with '# '",
            )
        symbols = _NOT_A_SYMBOL.sub("", content)
        if content.strip(" ") and not re.fullmatch(r"sep=.?", symbols, re.IGNORECASE):
            yield _Line(number, content, symbols, bool(mark))


def _error_value(line: str) -> str:
    """A cell that would pass for a comment or a title, and take the rest of its row with it."""
    content, mark, comment = line.partition("#")
    if code := _ERROR_CODE.search(content):
        return code[1]
    if not mark:
        return ""
    value = _ERROR_VALUE.match(mark + comment)
    if value and value[0] == value[0].upper():
        return value[0]
    # However it is spelled, a cell that has tiles after it is no comment.
    word, *cells = (cell.rstrip(' "') for cell in re.split(f"[{_SEPARATORS}]", comment))
    after = {cell.lstrip(' "') for cell in cells} - {""}
    is_a_cell = content.rstrip(' "').endswith(tuple(_SEPARATORS)) and bool(content.strip())
    is_row_left_out = not is_a_cell and len(word) <= 1
    if " " not in word and after and after <= TILES.keys() and not is_row_left_out:
        return mark + word
    # A column too narrow for its number shows only hashes.
    return mark + word if is_a_cell and len(word) > 1 and set(word) == {"#"} else ""


def _without_title(lines: list[_Line]) -> list[_Line]:
    """From the first row to the last."""
    clean = [line.symbols for line in lines if line.symbols and set(line.symbols) <= TILES.keys()]
    written = "".join(clean)
    letters = LETTERS.lower() if written.islower() else LETTERS
    notation = DIGITS if written.isdigit() else letters
    rows = [index for index, line in enumerate(lines) if line.symbols]
    widths = set(map(len, clean))
    first = next((at for at in rows if not _is_title(lines[at], notation, widths)), None)
    return [] if first is None else lines[first : rows[-1] + 1]


def _is_title(line: _Line, notation: str, widths: set[int]) -> bool:
    """Words, where a row with a typo is still mostly tiles, and has one kind of wrong symbol."""
    tiles = sum(symbol in notation for symbol in line.symbols)
    strangers = {symbol for symbol in line.symbols if symbol.isalpha() and symbol not in notation}
    could_be_a_row = set(line.symbols) <= TILES.keys() or (
        tiles > 0 and len(line.symbols) in widths and line.symbols.isupper()
    )
    # A row with a note beside it must not vanish with the note.
    cells = [cell.strip(' "') for cell in re.split(f"[{_SEPARATORS}]", line.text)]
    start = line.symbols[: len(line.symbols) - len(line.symbols.lstrip(notation))]
    if sum(cell in set(notation) for cell in cells) > 1 or len(start.strip("-")) > 1:
        return False
    has_a_word = re.search(r"[^\W\d_]{2}", line.text) is not None
    is_wordy = 2 * tiles < len(line.symbols) or len(strangers) > 3
    return has_a_word and len(strangers) > 1 and is_wordy and not could_be_a_row


def _read_rows(lines: list[_Line]) -> list[list[_Cell]]:
    filled = [line for line in lines if line.symbols]
    if len(filled) > MAX_SIDE:
        place = _Cell("", filled[MAX_SIDE].number, 1)
        raise _Mistake(place, f"a board has at most {MAX_SIDE} rows")
    separators = _SEPARATORS if _tabs_separate(filled) else _SEPARATORS[:-1]
    rows = [_split(line, separators) for line in filled]
    cols = max((len(row.cells) for row in rows), default=0)
    for line in lines:
        # A comment may be indented. One that follows a whole row of cells is beside that row.
        gaps = sum(map(line.text.count, separators))
        if not line.symbols and gaps >= (cols if line.has_comment else 1):
            raise _Mistake(
                _Cell("", line.number, 1),
                "this row is empty, and a row more or less changes which hexes touch: "
                "delete it, or fill it with '-'",
            )
    if rows and not any(row.cells[0].symbol for row in rows):
        raise _Mistake(
            rows[0].cells[0],
            "the first column is empty in every row, and a column more or less changes which "
            "hexes touch: delete it, or fill it with '-'",
        )
    _check_alignment(rows, cols)
    return [row.cells for row in rows]


def _tabs_separate(lines: list[_Line]) -> bool:
    """Otherwise they are indentation, or padding beside another separator."""
    bare = [line.text.strip().rstrip(',;" \t') for line in lines]
    if any("\t" in text and not {",", ";"} & set(text) for text in bare):
        return True
    indents = {len(line.text) - len(line.text.lstrip("\t")) for line in lines}
    return len(indents) > 1 and all(len(text.strip('"')) == 1 for text in bare)


def _split(line: _Line, separators: str) -> _Row:
    text = re.sub(r"\s", lambda space: space[0] if space[0] in separators else " ", line.text)
    inner = text.rstrip(',;" \t')
    separator = next((mark for mark in separators if mark in inner), None)
    if separator is None:
        row = _split_plain(line)
    else:
        try:
            [fields] = csv.reader([inner], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise _Mistake(_Cell("", line.number, 1), str(error)) from None
        row, at = _Row([], []), 0
        for field in fields[: MAX_SIDE + 1]:
            at = max(at, text.find(field.strip(), at))
            row.cells.append(_Cell(field.strip(), line.number, at + 1))
            at = text.find(separator, at) + 1
    for cell in row.cells[:MAX_SIDE]:
        _check_symbol(cell)
    if len(row.cells) > MAX_SIDE:
        raise _Mistake(row.cells[MAX_SIDE], f"a board has at most {MAX_SIDE} columns")
    return row


def _split_plain(line: _Line) -> _Row:
    """Without gaps each character is a hex. With them, each word must be one."""
    text = re.sub(r'[,;"]', " ", line.text)
    words = re.finditer(r"\S+" if len(text.split(maxsplit=1)) > 1 else r"\S", text)
    cells = [
        _Cell(word[0], line.number, word.start() + 1)
        for _, word in zip(range(MAX_SIDE + 1), words, strict=False)
    ]
    shown = (line.text[: cell.column - 1].replace('"', "").expandtabs() for cell in cells)
    return _Row(cells, list(map(len, shown)))


def _check_alignment(rows: list[_Row], cols: int) -> None:
    """In a short row, spaces that push a hex under a later column may stand for missing ones."""
    whole = [row.offsets for row in rows if len(row.offsets) == cols]
    if not whole:
        return
    for row in (row for row in rows if len(row.cells) < cols):
        for col, offset in enumerate(row.offsets):
            if all(offset >= offsets[col + 1] for offsets in whole):
                raise _Mistake(
                    row.cells[col],
                    "the space before this hex may stand for missing ones: "
                    "delete it, or write '-' for each",
                )


def _check_symbol(cell: _Cell) -> None:
    if len(cell.symbol) > 1:
        raise _Mistake(
            cell,
            f"{brief(cell.symbol)} is not one tile: split every hex of a row or none, write "
            "'-' for no hex, and start a comment with '#'",
        )
    if cell.symbol and cell.symbol not in TILES:
        raise _Mistake(cell, f"{cell.symbol!r} is not a tile: use {' '.join(LETTERS)}, or 0 to 6")


def _check_cells(cells: list[_Cell]) -> None:
    seen: Counter[Tile] = Counter()
    for cell in cells:
        if cell.symbol.isdigit() != cells[0].symbol.isdigit():
            raise _Mistake(cell, "letters and digits are mixed: write the board in one of them")
        tile = TILES[cell.symbol]
        seen[tile] += 1
        if seen[tile] > _MOST.get(tile, len(cells)):
            raise _Mistake(cell, f"one {tile.name.title()} too many: the most is {_MOST[tile]}")
