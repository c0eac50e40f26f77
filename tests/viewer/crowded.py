"""Games with more seats, actions and text than a picture has room for.

Window tests play them uncompiled, and other tests only draw their first positions.
"""

from collections.abc import Sequence

import boardgame_envs as bg

ODD_TEXT = "a\nb\x00\x1b[31m \u202e $x^2$ <b> 猫 \ud800 🎲"


class Purse(bg.Record):
    coins: int = bg.field(high=1000)
    in_debt: bool


class Stall(bg.Position):
    purses: Sequence[Purse] = bg.field(per_seat=True)
    drawn: bg.Array = bg.field(shape=(5,), high=1000)
    share_of_the_pot: float


@bg.register("raffle-v0")
class Raffle(bg.Rules[Stall]):
    """Each seat buys a ticket, and then a prize is drawn."""

    buyers: int = bg.field(2, low=1, high=16, counts_seats=True)
    tickets: int = bg.field(7, low=1, high=400)
    label: str = "ticket"

    outcomes = ("a goldfish", "nothing")

    def prepare(self):
        self.actions = [f"{self.label} {number}" for number in range(self.tickets)]
        self.seats = [f"{self.label} holder {seat}" for seat in range(self.buyers)]

    def apply_action(self, state, action):
        state.purses[state.to_act].coins = state.drawn[state.to_act % 5] = action
        state.to_act = state.to_act + 1 if state.to_act + 1 < self.buyers else bg.CHANCE

    def apply_outcome(self, state, outcome):
        state.share_of_the_pot = state.returns[0] = 1 / 3
        state.to_act = bg.GAME_OVER


class Field(bg.Position):
    cells: bg.Array = bg.grid("side", "side")
    kept: bg.Array = bg.field(per_seat=True, high=1000)


@bg.register("flags-v0")
class Flags(bg.Rules[Field]):
    """Plant a small or a large flag on an empty cell, or roll a die."""

    side: int = bg.field(3, low=1, high=19)
    planters: int = bg.field(2, low=1, high=16, counts_seats=True)

    title = ODD_TEXT
    outcomes = range(1, 7)

    def prepare(self):
        cells = [divmod(cell, self.side) for cell in range(self.side**2)]
        self.actions = [*(f"{size} at {at}" for at in cells for size in ("small", "large")), "roll"]

    def is_legal(self, state, action):
        row, col = divmod(action // 2, self.side)
        return row == self.side or state.cells[row, col] == bg.EMPTY

    def apply_action(self, state, action):
        row, col = divmod(action // 2, self.side)
        if row == self.side:
            state.to_act = bg.CHANCE
            return
        state.cells[row, col] = state.to_act
        state.kept[state.to_act] += 1 + action % 2
        state.to_act = self.next_seat(state, state.to_act)

    def apply_outcome(self, state, outcome):
        state.to_act = bg.GAME_OVER if outcome == 1 else 0


class Mountain(bg.Position):
    dice: bg.Array = bg.field(1, shape=3, low=1, high=6)
    owners: bg.Array = bg.field(shape=4, dtype=bg.Seat)
    heights: bg.Array = bg.field(per_seat=True, shape=4, high=7)
    score: bg.Array = bg.field(per_seat=True, high=30)


@bg.register("climb-v0")
class Climb(bg.Rules[Mountain]):
    """A field of each kind."""

    actions, outcomes = ("give up",), range(1, 7)

    def apply_action(self, state, action):
        state.to_act = bg.CHANCE

    def apply_outcome(self, state, outcome):
        state.to_act = bg.GAME_OVER
