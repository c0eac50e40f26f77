"""What may stand in place of a seat."""

CHANCE = -1
GAME_OVER = -2
EMPTY = -1
"""Nobody, as on a cell with no piece."""
MAX_SEATS = 16
