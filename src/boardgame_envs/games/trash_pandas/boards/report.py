"""What `boardgame board check` says of a board: a drawing, its counts and its distances."""

from statistics import mean
from typing import Any, cast

from boardgame_envs import Game
from boardgame_envs.games.trash_pandas.boards.board import Board, Tile
from boardgame_envs.games.trash_pandas.boards.parsing import parse_board
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import Litter
from boardgame_envs.games.trash_pandas.text import draw_board


def report_on(game: Game) -> tuple[str, dict[str, Any]]:
    """The report as text, and as JSON values."""
    board = parse_board(game.options["board"])
    start = game.new_state().position
    start.litter[board.find(Tile.TRASH)] = Litter.TRASH
    facts: dict[str, Any] = {
        "board": str(board),
        "rows": board.rows,
        "cols": board.cols,
        "hexes": len(board.tiles) - len(board.find(Tile.NO_HEX)),
        "trash": len(board.find(Tile.TRASH)),
        "sewers": len(board.find(Tile.SEWER)),
        "cobblers": len(board.find(Tile.COBBLER)),
        "dump": _distances(board, Tile.DUMP),
        "den": _distances(board, Tile.DEN),
    }
    counts = (
        "{rows} rows, {cols} columns: {hexes} hexes, {trash} Trash, {sewers} Sewers, "
        "{cobblers} Cobblers."
    )
    steps = (
        "Steps from the {base} to the {reachable_trash} Trash that it can reach: "
        "nearest {nearest_trash}, mean {mean_trash}, farthest {farthest_trash}."
    )
    apart = facts["dump"]["other_base"]
    lines = [
        draw_board(cast(Setup, game.rules), start),
        counts.format_map(facts),
        *(steps.format(base=base.title(), **facts[base]) for base in ("dump", "den")),
        f"The bases are {apart} steps apart." if apart else "No street joins the bases.",
    ]
    return "\n".join(lines), facts


def _distances(board: Board, base: Tile) -> dict[str, Any]:
    steps = board.distances(board.find(base)[0], teleport=base == Tile.DEN)
    to_trash = [steps[at] for at in board.find(Tile.TRASH) if at in steps]
    return {
        "reachable_trash": len(to_trash),
        "nearest_trash": min(to_trash),
        "mean_trash": round(mean(to_trash), 1),
        "farthest_trash": max(to_trash),
        "other_base": steps.get(board.find(Tile.DEN if base == Tile.DUMP else Tile.DUMP)[0]),
    }
