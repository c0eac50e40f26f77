"""Edited positions of Trash Pandas."""

import pytest

import boardgame_envs as bg
from tests.games.trash_pandas.alley import (
    AROUND_MIDDLE,
    DEN,
    DUMP,
    MIDDLE,
    RACCOON,
    SEWERS,
    N,
    alley,
)

IMPOSSIBLE = {
    "two pawns on a hex": ({"human_0": N, "raccoon": N}, r"positions\[2\]"),
    "a Human on the Den": ({"human_0": DEN}, r"positions\[0\]"),
    "the Raccoon on the Dump": ({"raccoon": DUMP}, r"positions\[2\]"),
    "a pawn on a Cobbler": ({"human_1": [4, 0]}, r"positions\[1\]"),
    "a pawn on no hex": ({"human_0": [6, 6]}, r"positions\[0\]"),
    "a pawn off the board": ({"human_0": [7, 0]}, r"positions\[0\]"),
    "a pawn on Trash": ({"raccoon": N, "trash": [N]}, r"positions\[2\]"),
    "a Human on Poop": ({"human_0": N, "poop": [N]}, r"positions\[0\]"),
    "Trash on a Sewer": ({"trash": [SEWERS[0]]}, "must be a street"),
    "Poop on Trash": ({"trash": [N], "poop": [N]}, "already holds"),
    "more Trash than the board's": ({"trash": AROUND_MIDDLE, "score": [2, 2]}, "9 Trash"),
    "more Poop than tokens": ({"poop": AROUND_MIDDLE, "poop_held": 4}, "poop_tokens"),
    "six Poop held": ({"poop_held": 6}, "poop_held"),
    "a Human with two Trash": ({"carrying": [2, 0, 0]}, r"carrying\[0\]"),
    "a Raccoon with five Trash": ({"carrying": [0, 0, 5]}, r"carrying\[2\]"),
    "two boosts": ({"boosts": [2, 0]}, "boosts"),
    "too many moves": ({"moves_left": 5}, "moves_left"),
    "too many Raccoon moves": ({"turn": RACCOON, "moves_left": 6}, "moves_left"),
    "round 0": ({"round": 0}, "round"),
    "a round past the last": ({"round": 101}, "round"),
    "a fourth seat": ({"turn": 3}, "turn"),
    "a won game that goes on": ({"score": [5, 0]}, "would have ended"),
    "an end with no winner": ({"phase": "over"}, "nobody has won"),
    "a scare from afar": ({"phase": "scared", "raccoon": MIDDLE, "carrying": [0, 0, 1]}, "scares"),
    "scattering on a fixed board": ({"phase": "scatter"}, "random_trash"),
    "a mistyped key": ({"scores": [0, 0]}, "did you mean 'score'"),
}


@pytest.mark.parametrize(("edits", "message"), IMPOSSIBLE.values(), ids=IMPOSSIBLE)
def test_an_impossible_position_is_refused(edits, message):
    with pytest.raises(ValueError, match=message):
        alley(**edits)


def test_every_key_is_needed():
    game = bg.load_game("trash_pandas")
    position = game.new_state().to_dict()
    for missing in position:
        with pytest.raises(ValueError, match=f"lacks the key '{missing}'"):
            game.state_from_dict({key: position[key] for key in position if key != missing})


def test_hexes_come_back_sorted():
    assert alley(trash=AROUND_MIDDLE).to_dict()["trash"] == sorted(AROUND_MIDDLE)
