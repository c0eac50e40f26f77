"""The variety of boards and rules that agents train on."""

from typing import Any

import numpy as np

from boardgame_envs.games.trash_pandas.boards.generator import generate_board, narrowed

_FIRST_BOARD_SEED = 2**32
"""Generated boards with smaller seeds are never trained on, so they are fair to test on."""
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
