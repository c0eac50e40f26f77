"""The variety of boards and rules that agents train on."""

from dataclasses import replace
from typing import Any

import numpy as np

from boardgame_envs import Array
from boardgame_envs.engine.compiled.layout import feature_names
from boardgame_envs.games.trash_pandas.board import Tile
from boardgame_envs.games.trash_pandas.board_generator import generate_board
from boardgame_envs.games.trash_pandas.board_text import parse_board
from boardgame_envs.games.trash_pandas.observations import VECTOR

# With no discount, a team that is sure to win stops hurrying, and in time forgets how to.
SETTINGS = {
    "slot": 48,
    "epochs": 3,
    "batch_size": 2048,
    "entropy": 0.012,
    "gamma": 0.998,
    "gae_lambda": 0.9,
    "truncation_reward": -1.0,
}
_FIRST_BOARD_SEED = 2**32
"""Generated boards with smaller seeds are never trained on, so they are fair to test on."""
_FEATURES = np.dtype([(name, "f4") for name in feature_names(VECTOR)])
_RULE_CHANGES = {
    "trash_to_win": (3, 4),
    "raccoon_speed": (4, 6),
    "human_speed": (3,),
    "boost_hexes": (0, 1, 3),
    "raccoon_capacity": (2, 3, 5),
    "start_poop": (0, 5),
}


def training_options(seed: int) -> list[dict[str, Any]]:
    """Three in eight on `park`, as many on generated boards, and the rest on narrow ones.

    A third of all have changed rules.
    """
    rng = np.random.default_rng(seed)
    variants: list[dict[str, Any]] = [{"random_trash": False}]
    for index in range(1, 64):
        options: dict[str, Any] = {"random_trash": True}
        if index % 8 >= 3:
            rows, cols = rng.integers(7, 13), rng.integers(9, 18)
            board_seed = _FIRST_BOARD_SEED + rng.integers(2**32)
            board = generate_board(int(board_seed), int(rows), int(cols))
            options["board"] = narrowed(board, rng) if index % 8 >= 6 else board
        if index % 3 == 0:
            for name, values in _RULE_CHANGES.items():
                if rng.random() < 0.3:
                    options[name] = int(rng.choice(values))
        variants.append(options)
    return variants


def narrowed(text: str, rng: np.random.Generator) -> str:
    """A board less some of its streets: a wall with a bridge or two, and lanes elsewhere."""
    board = parse_board(text)
    streets = rng.permutation(board.find(Tile.STREET)).tolist()
    axis, thickness = int(rng.integers(2)), int(rng.integers(1, 4))
    first = rng.integers(2, max(3, (board.rows, board.cols)[axis] - 1 - thickness))
    wall = [at for at in streets if 0 <= divmod(at, board.cols)[axis] - first < thickness]
    rest = [at for at in streets if at not in wall][: int(rng.uniform(0, 0.45) * len(streets))]
    for at in wall[rng.integers(4) :] + rest:
        less = replace(board, tiles=(*board.tiles[:at], Tile.NO_HEX, *board.tiles[at + 1 :]))
        vars(less)["neighbours"] = board.neighbours
        hexes = len(less.tiles) - less.tiles.count(Tile.NO_HEX)
        is_whole = all(
            len(less.distances(base)) == hexes for base in less.find(Tile.DUMP, Tile.DEN)
        )
        board = less if is_whole else board
    return str(board)


def warm_up_score(vectors: Array) -> Array:
    """A quarter for each Trash that the observer's team has delivered, and half that if carried."""
    seen = vectors.view(_FEATURES)[:, 0]
    humans_load = seen["human.carrying"] + seen["other_human.carrying"]
    load = np.where(seen["i_am_raccoon"], seen["raccoon.carrying"], humans_load)
    return load - 2 * seen["we_need"]
