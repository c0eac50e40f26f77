"""Connect Four: a whole game on a grid, as one class."""

import boardgame_envs as bg

ROWS, COLS, LINE = 6, 7, 4


class Rack(bg.Position):
    pieces: bg.Array = bg.grid(ROWS, COLS)


@bg.register("connect_four-v0")
class ConnectFour(bg.Rules[Rack]):
    """Take turns to drop a piece into a column. Four of yours in any straight line wins."""

    actions = tuple(f"column {col}" for col in range(COLS))
    symmetric_seats = True
    symmetries = ("left_right",)

    def is_legal(self, state: Rack, action: int) -> bool:
        return bool(state.pieces[0, action] == bg.EMPTY)

    def apply_action(self, state: Rack, action: int) -> None:
        seat, row = state.to_act, ROWS - 1
        while state.pieces[row, action] != bg.EMPTY:
            row -= 1
        state.pieces[row, action] = seat
        if makes_a_line(state, row, action):
            self.win(state, seat)
        elif row == 0 and bg.EMPTY not in state.pieces[0]:
            state.to_act = bg.GAME_OVER
        else:
            state.to_act = 1 - seat


@bg.kernel
def makes_a_line(state: Rack, row: int, col: int) -> bool:
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        if run(state, row, col, down, right) + 1 + run(state, row, col, -down, -right) >= LINE:
            return True
    return False


@bg.kernel
def run(state: Rack, row: int, col: int, down: int, right: int) -> int:
    """How many of the mover's pieces follow this cell, in one direction."""
    length, row, col = 0, row + down, col + right
    while 0 <= row < ROWS and 0 <= col < COLS and state.pieces[row, col] == state.to_act:
        length, row, col = length + 1, row + down, col + right
    return length
