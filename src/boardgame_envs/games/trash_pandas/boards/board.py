"""The board: its tiles, how hexes touch, and what makes it playable."""

import math
from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

from boardgame_envs import BoardError

MAX_SIDE = 32
MAX_SEWERS = 8
LETTERS = "-.DNCST"
DIGITS = "0123456"
DIRECTIONS = ("N", "NE", "SE", "S", "SW", "NW")
# Odd columns sit half a hex lower, so a step depends on the column's parity.
_STEPS = (
    ((-1, 0), (-1, 1), (0, 1), (1, 0), (0, -1), (-1, -1)),
    ((-1, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)),
)


class Tile(IntEnum):
    """In the order of LETTERS, and of the digits in the authors' level files."""

    NO_HEX = 0
    STREET = 1
    DUMP = 2
    DEN = 3
    COBBLER = 4
    SEWER = 5
    TRASH = 6


WALKABLE = (Tile.STREET, Tile.SEWER, Tile.TRASH)


@dataclass(frozen=True)
class Board:
    """Tiles in reading order. A hex is the number `row * cols + col`."""

    rows: int
    cols: int
    tiles: tuple[Tile, ...]

    def __str__(self) -> str:
        letters = "".join(LETTERS[tile] for tile in self.tiles)
        return "".join(
            letters[at : at + self.cols] + "\n" for at in range(0, len(letters), self.cols)
        )

    def find(self, *tiles: Tile) -> list[int]:
        return [at for at, tile in enumerate(self.tiles) if tile in tiles]

    def neighbour(self, at: int, direction: int) -> int | None:
        row, col = divmod(at, self.cols)
        down, right = _STEPS[col % 2][direction]
        row, col = row + down, col + right
        return row * self.cols + col if 0 <= row < self.rows and 0 <= col < self.cols else None

    def corners(self, at: int) -> list[tuple[float, float]]:
        """A hex's outline, with y downwards and rows 1 apart."""
        (row, col), radius = divmod(at, self.cols), 3**-0.5
        x, y = 1.5 * radius * col, row + col % 2 / 2
        turns = (corner * math.pi / 3 for corner in range(6))
        return [(x + radius * math.cos(turn), y + radius * math.sin(turn)) for turn in turns]

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """For each place on the grid, the places that touch it."""
        around = ([self.neighbour(at, d) for d in range(6)] for at in range(len(self.tiles)))
        return [[near for near in places if near is not None] for places in around]

    def distances(self, start: int, *, teleport: bool = False) -> dict[int, int]:
        """Steps from `start` to each hex that can be entered or touched, a teleport being one."""
        steps, queue = {start: 0}, deque([start])
        sewers = self.find(Tile.SEWER) if teleport else []
        while queue:
            at = queue.popleft()
            for near in self.neighbours[at] + (sewers if at in sewers else []):
                if near not in steps and self.tiles[near] != Tile.NO_HEX:
                    steps[near] = steps[at] + 1
                    if self.tiles[near] in WALKABLE:
                        queue.append(near)
        return steps

    def scatter_hexes(self) -> list[int]:
        """Where `random_trash` may put Trash: the streets that touch neither base."""
        by_a_base = {near for at in self.find(Tile.DUMP, Tile.DEN) for near in self.neighbours[at]}
        return [at for at in self.find(Tile.STREET, Tile.TRASH) if at not in by_a_base]

    def check(self, source: str) -> None:
        """Refuse a board that no options can make playable."""
        bases = ((Tile.DUMP, "Dump (D or 2)"), (Tile.DEN, "Den (N or 3)"))
        for tile, name in bases:
            if not self.find(tile):
                raise BoardError(f"{source}: the board has no {name}")
        trash = set(self.find(Tile.TRASH))
        for tile, name in bases:
            if not trash & self.distances(self.find(tile)[0], teleport=tile == Tile.DEN).keys():
                raise BoardError(f"{source}: no Trash can be reached from the {name}")
