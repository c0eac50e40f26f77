"""Clobber: a game whose pieces move, with an action for each cell and direction."""

import boardgame_envs as bg

STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
DIRECTIONS = ("up", "right", "down", "left")


class Board(bg.Position):
    pieces: bg.Array = bg.grid("rows", "cols")


@bg.register("clobber-v0")
class Clobber(bg.Rules[Board]):
    """Move a piece onto a rival's piece beside it, which is taken. The last to move wins."""

    rows: int = bg.field(5, low=2, high=16)
    cols: int = bg.field(6, low=2, high=16)

    seats = ("white", "black")
    symmetric_seats = True
    symmetries = ("left_right", "up_down")

    def prepare(self) -> None:
        cells = [f"{row},{col}" for row in range(self.rows) for col in range(self.cols)]
        self.actions = [f"{cell} {direction}" for cell in cells for direction in DIRECTIONS]

    def set_up(self, state: Board) -> None:
        for row in range(self.rows):
            for col in range(self.cols):
                state.pieces[row, col] = (self.rows - 1 - row + col) % 2

    def cells_of(self, action: int) -> tuple[int, int, int, int]:
        """Where the piece stands, and where it goes."""
        row, col = divmod(action // 4, self.cols)
        down, right = STEPS[action % 4]
        return row, col, row + down, col + right

    def is_legal(self, state: Board, action: int) -> bool:
        row, col, to_row, to_col = self.cells_of(action)
        if state.pieces[row, col] != state.to_act:
            return False
        is_inside = 0 <= to_row < self.rows and 0 <= to_col < self.cols
        return is_inside and state.pieces[to_row, to_col] == 1 - state.to_act

    def apply_action(self, state: Board, action: int) -> None:
        seat = state.to_act
        row, col, to_row, to_col = self.cells_of(action)
        state.pieces[row, col], state.pieces[to_row, to_col] = bg.EMPTY, seat
        state.to_act = 1 - seat
        for reply in range(self.num_actions):
            if self.is_legal(state, reply):
                return
        self.win(state, seat)
