"""Makes boards: a rounded town with a few buildings, and the bases at opposite ends."""

import math
import random
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from boardgame_envs.games.trash_pandas.boards.board import MAX_SEWERS, MAX_SIDE, Board, Tile
from boardgame_envs.games.trash_pandas.boards.parsing import parse_board
from boardgame_envs.inputs import whole_number

MIN_SIDE = 6


def generate_board(seed: int, rows: int = 9, cols: int = 13) -> str:
    """The text of a playable board, at most `rows` by `cols`. A seed always gives the same one."""
    seed = whole_number("seed", seed, high=None)
    rows = whole_number("rows", rows, MIN_SIDE, MAX_SIDE)
    cols = whole_number("cols", cols, MIN_SIDE, MAX_SIDE)
    # Only random() is used: Python promises its sequence, and no other method's.
    draw = random.Random(seed).random
    while True:
        town = _Town(rows, cols, draw)
        if town.build():
            return str(town.board())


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


class _Town:
    def __init__(self, rows: int, cols: int, draw: Callable[[], float]) -> None:
        self.rows, self.cols, self.draw = rows, cols, draw
        self.tiles = [Tile.NO_HEX] * (rows * cols)
        self.grid = self.board()
        # With an even number of columns, a mirror image would change which hexes touch.
        self.mirrored = cols % 2 == 1 and draw() < 0.6

    def board(self) -> Board:
        return Board(self.rows, self.cols, tuple(self.tiles))

    def build(self) -> bool:
        """Lay out every tile, and say whether the result is fit to play."""
        self._pave()
        self._raise_buildings()
        streets = len(self._streets())
        if streets < max(24, len(self.tiles) // 2):
            return False
        dump, den = self._place_bases()
        for _ in range(1 + streets // 160):
            spread = 0.0 if Tile.COBBLER not in self.tiles else 0.7
            x, y = ((self.draw() - 0.5) * (0.5 + 2 * spread) for _ in range(2))
            self.tiles[self._street_nearest(x, y)] = Tile.COBBLER
        sewers = min(MAX_SEWERS, 2 + int(streets / 70 + self.draw() * min(streets / 60, 1.5)))
        self._spread(Tile.SEWER, sewers, away_from=(Tile.SEWER, Tile.DUMP, Tile.DEN), tries=12)
        trash = max(9, round(streets / 9.5 + self.draw()))
        self._spread(Tile.TRASH, trash, away_from=(Tile.TRASH, Tile.DUMP, Tile.DEN), tries=4)
        board = self.board()
        hexes = len(self.tiles) - self.tiles.count(Tile.NO_HEX)
        return self.tiles.count(Tile.TRASH) == trash and all(
            len(board.distances(base)) == hexes and self._streets_around(base) >= 2
            for base in (dump, den)
        )

    def _point(self, at: int) -> tuple[float, float]:
        """Where a hex is, from -1 to 1 each way."""
        row, col = divmod(at, self.cols)
        return (2 * col + 1) / self.cols - 1, (2 * row + col % 2 + 1) / (self.rows + 0.5) - 1

    def _set(self, at: int, tile: Tile) -> None:
        self.tiles[at] = tile
        if self.mirrored:
            row, col = divmod(at, self.cols)
            self.tiles[row * self.cols + self.cols - 1 - col] = tile

    def _streets(self) -> list[int]:
        return [at for at, tile in enumerate(self.tiles) if tile == Tile.STREET]

    def _streets_around(self, at: int) -> int:
        return sum(self.tiles[near] == Tile.STREET for near in self.grid.neighbours[at])

    def _pick(self, hexes: list[int]) -> int:
        return hexes[int(self.draw() * len(hexes))]

    def _street_nearest(self, x: float, y: float) -> int:
        return min(self._streets(), key=lambda at: round(math.dist(self._point(at), (x, y)), 9))

    def _pave(self) -> None:
        squareness = 2 + 2.5 * self.draw()
        lobes, phase, swell = 2 + int(3 * self.draw()), 6.3 * self.draw(), 0.14 * self.draw()
        for at in range(len(self.tiles)):
            x, y = self._point(at)
            radius = (abs(x) ** squareness + abs(y) ** squareness) ** (1 / squareness)
            inside = radius < 1.02 + swell * math.sin(lobes * math.atan2(y, x) + phase)
            self._set(at, Tile.STREET if inside else Tile.NO_HEX)
        for at in self._streets():
            if self._streets_around(at) < 2:
                self._set(at, Tile.NO_HEX)

    def _raise_buildings(self) -> None:
        for _ in range(int(self.draw() * len(self.tiles) / (40 if self.mirrored else 22))):
            # Building only where there is street all round leaves no dead ends.
            plots = [at for at in self._streets() if self._streets_around(at) == 6]
            if plots:
                first = self._pick(plots)
                wings = [at for at in self.grid.neighbours[first] if at in plots]
                for at in [first, *(at for at in wings if self.draw() < 0.2)]:
                    self._set(at, Tile.NO_HEX)

    def _place_bases(self) -> tuple[int, int]:
        sway = self.draw() - 0.5
        x, y = (0.0 if self.mirrored else sway), -1.0
        if not self.mirrored and self.draw() < 0.35:
            x, y = y, x
        dump, den = self._street_nearest(x, y), self._street_nearest(-x, -y)
        self.tiles[dump], self.tiles[den] = Tile.DUMP, Tile.DEN
        return dump, den

    def _spread(self, tile: Tile, count: int, away_from: tuple[Tile, ...], tries: int) -> None:
        """Place each tile on the loneliest of a few streets, which looks even but not ruled."""
        free = [at for at in self.board().scatter_hexes() if self.tiles[at] == Tile.STREET]
        taken = self.board().find(*away_from)
        for _ in range(min(count, len(free))):
            candidates = [self._pick(free) for _ in range(tries)]
            best = max(candidates, key=lambda at: min(self._gap(at, other) for other in taken))
            self.tiles[best] = tile
            free.remove(best)
            taken.append(best)

    def _gap(self, first: int, second: int) -> int:
        """The straight-line distance, squared and scaled to be whole."""
        (row, col), (other_row, other_col) = divmod(first, self.cols), divmod(second, self.cols)
        return 3 * (col - other_col) ** 2 + (2 * (row - other_row) + col % 2 - other_col % 2) ** 2
