import codecs
import itertools
import re

import pytest

import boardgame_envs as bg
from boardgame_envs.games.trash_pandas.boards.parsing import MAX_BYTES

CLEAN = "-.D.T\nT.C.S\n..-T.\nS.N--\n"
ROWS = CLEAN.split()


def board(source):
    return bg.load_game("trash_pandas", board=source, trash_to_win=2).options["board"]


def split_by(separator, quote=""):
    return "".join(separator.join(quote + cell + quote for cell in row) + "\r\n" for row in ROWS)


SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "no last line break": CLEAN.strip().encode(),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "blank lines": ("\n\n" + CLEAN.replace("\n", "\n \n")).encode(),
    "comments": ("# café, v2; Dump on top\n" + CLEAN.replace("\n", "  # N\n")).encode(),
    "comments with no space": ("#TODO\n#D,.,T\n####\n#____\n# was #REF!\n#why?\n" + CLEAN).encode(),
    "comments in cells": split_by(",").replace("\r", ",#note, one\r").encode(),
    "indented": "".join(f"    {row}\n" for row in ROWS).encode(),
    "indented by tabs": "".join(f"\t{row}\n" for row in ROWS).encode(),
    "trailing spaces": CLEAN.replace("\n", " \t \n").encode(),
    "lower case": CLEAN.lower().encode(),
    "short rows": CLEAN.replace("--\n", "\n").encode(),
    "digits": CLEAN.translate(str.maketrans("-.DNCST", "0123456")).encode(),
    "spaces": split_by(" ").encode(),
    "tabs": split_by("\t").encode("utf-16"),
    "commas": split_by(",").encode("utf-8-sig"),
    "commas and spaces": split_by(", ").encode(),
    "semicolons": ("sep=;\r\n" + split_by(";")).encode(),
    "quoted cells": split_by(",", quote='"').encode(),
    "empty cells": split_by(",").replace("-", "").encode(),
    "empty cells between tabs": split_by("\t").replace("-", "").encode(),
    "a no-break space": split_by("\xa0").encode(),
    "a cell that holds only one": split_by(";").replace("-", "\xa0").encode(),
    "utf-32": CLEAN.encode("utf-32"),
    "commas, indented by tabs": "".join(f"\t{','.join(row)}\n" for row in ROWS).encode(),
    "tabs, indented by spaces": "".join(f"  {chr(9).join(row)}\n" for row in ROWS).encode(),
    "commas and tabs": split_by(",\t").encode(),
    "a blank line after each row of cells": split_by(",").replace("\r", "\r\r").encode(),
    "empty rows around": ("\t\t\t\n" + split_by("\t") + "\t\t\t\n").encode(),
    "each row in one cell": "".join(f'"{row}",,\n' for row in ROWS).encode(),
    "staggered like hexes": b"- . D . T\n T . C . S\n. . - T .\n S . N\n",
    "a first line that is not indented": CLEAN.replace("--", "").replace("\n", "\n    ").encode(),
    **{
        f"titled {title}": (f"{title}\n\n" + CLEAN).encode()
        for title in ("Harbour level", "Docks", "Test", "Level 1", "MY TOWN", "Café, v2; final")
    },
    "a spreadsheet's title": ('"Harbour, v2",,,,\n,,,,\n' + split_by(",")).encode(),
    "a spreadsheet's comment and spare cells": (
        '"# mine, v2",,,,,,\r\n,,,,,,\r\n' + split_by(",").replace("\r", ",,\r")
    ).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_board_saved_another_way_is_the_same_board(tmp_path, way):
    path = tmp_path / "mön board.txt"
    path.write_bytes(SAVED[way])
    assert board(path) == board(str(path)) == CLEAN


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# top\nD.T\n.X.\nTTN\n", "line 3, column 2: 'X' is not a tile"),
        ("D,.,T\n.,é,.\nT,T,N\n", "line 2, column 3: 'é' is not a tile"),
        ("D.T\n.1.\nTTN\n", "line 2, column 2: letters and digits are mixed"),
        ("D.T\n..D\nTTN\n", "line 2, column 3: one Dump too many"),
        ("DSSSS\nSSSSS\nTTTN.\n", "line 2, column 5: one Sewer too many"),
        ("D.T\n.. T\nTTN\n", "line 2, column 1: '..' is not one tile"),
        (",D,T\n,T,.\n,T,N\n", "line 1, column 1: the first column is empty"),
        ("DTTTN" + "." * 28 + "\n", "line 1, column 33: a board has at most 32 columns"),
        ("DTTTN\n" + ".\n" * 32, "line 33, column 1: a board has at most 32 rows"),
        ("\tD\tT\n\tT\t.\n\tT\tN\n", "line 1, column 1: the first column is empty"),
        ("D.X.T\nT.T.T\n..N..\n", "line 1, column 3: 'X' is not a tile"),
        (",T,.,the harbour side\nD,T,N\n", "line 1, column 6: 'the harbour side' is not one tile"),
        ("T.T the harbour side\nDTN\n", "line 1, column 1: 'T.T' is not one tile"),
        ("xxTxx\nT.D.T\n..N.T\n", "line 1, column 1: 'x' is not a tile"),
        ("Harbour\nT,o,T\nD,T,N\n", "line 2, column 3: 'o' is not a tile"),
        ("D.T\nHarbour\nTTN\n", "line 2, column 1: 'H' is not a tile"),
        ("  D\nT.T.T\n..N..\n", "line 1, column 3: the space before this hex"),
        ("D   T\nT . T\n. N .\n", "line 1, column 5: the space before this hex"),
        ("# nothing\n", "the board has no rows"),
        ("D.T\nTT.\n", "the board has no Den"),
    ],
)
def test_a_mistake_is_placed_by_file_line_and_column(tmp_path, text, message):
    path = tmp_path / "town.txt"
    path.write_text(text, encoding="utf-8")
    with pytest.raises(bg.BoardError, match=rf"^{re.escape(str(path))}[,:] {re.escape(message)}"):
        board(path)


def test_what_is_not_a_board_file_is_refused(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    for name, message in (
        ("huge.txt", "above the limit"),
        ("", "not a regular"),
        ("x.txt", "No such"),
    ):
        with pytest.raises(bg.BoardError, match=message):
            board(tmp_path / name)


@pytest.mark.parametrize("separator", ",;\t")
def test_every_separator_keeps_empty_cells_and_refuses_an_empty_row(separator):
    assert board(",,D,,\nT,.,T,.,T\n,,N,,\n".replace(",", separator)) == "--D--\nT.T.T\n--N--\n"
    islands = "D,.,T,.,S\n,,,,\nS,.,T,.,N\nT,.,T,.,T\n".replace(",", separator)
    with pytest.raises(bg.BoardError, match="line 2, .* delete it, or fill it with '-'"):
        board(islands)


@pytest.mark.parametrize(
    "data",
    [
        *(f"D,T,T\n{row}\nT,T,N\n".encode("cp1252") for row in (".,é,.", "# café", ".,\xa0,.")),
        "D,T,T\nT,T,N".encode("utf-16") + b"\0",
    ],
)
def test_bytes_that_are_not_text_are_refused(tmp_path, data):
    (tmp_path / "town.csv").write_bytes(data)
    with pytest.raises(bg.BoardError, match="town.csv, line 2: .* save the file as UTF-8"):
        board(tmp_path / "town.csv")


@pytest.mark.parametrize(
    "error",
    [
        *("#REF!", "#N/A", "#DIV/0!", "#NAME?", "#VALUE!", "#SPILL!", "#GETTING_DATA", "#ERROR!"),
        *("#BEZUG!", "#NV", "#¡REF!", "#¿NOMBRE?", "#NOM ?", "#ССЫЛКА!", "#Н/Д", "#YOK", "#名前?"),
        "Err:502",
    ],
)
def test_a_spreadsheets_error_is_refused_in_any_cell(error):
    rows = ([error, ".", "T"], [".", error, "T"], [".", "T", error], [error] * 3)
    for row, separator, quote in itertools.product(rows, ",;\t", ("", '"')):
        line = separator.join(quote + cell + quote for cell in row)
        for number, text in ((1, f"{line}\nDTT\nTTN\n"), (3, f"DTT\nTTN\n{line}\n")):
            with pytest.raises(bg.BoardError, match=f"line {number}, .* spreadsheet's error"):
                board(text)


@pytest.mark.parametrize("row", [".,#ref!,T", "#Nieznany,.,T", ".,#,T", ".,T,###", ". #N/A T"])
def test_no_comment_swallows_the_cells_of_a_row(row):
    with pytest.raises(bg.BoardError, match="line 2, .* spreadsheet's error"):
        board(f"D,T,T\n{row}\nT,T,N\n")
