"""A game from outside that uses what the shipped ones do."""

import boardgame_envs as bg
from boardgame_envs import intrinsics


class Lamps(bg.Position):
    lit: int = bg.field(0b0110, high="all_lit")


@intrinsics.unchecked
def doubled(number):
    return number * 2


@bg.register("lamps-v0")
class Switches(bg.Rules[Lamps]):
    defaults: int = 4
    has_greedy: bool = False
    seat_range: int = 2

    actions = ("switch off",)
    vector_names = ("lit", "first", "wraps")

    def prepare(self):
        self.all_lit = 2**self.defaults - 1

    def apply_action(self, state, action):
        self.win(state, 0)

    def observe_vector(self, state, seat, out):
        out[0], out[1] = intrinsics.count_bits(state.lit) / 4, intrinsics.first_bit(state.lit) / 4
        out[2] = doubled(state.lit << 60) < 0

    def write_position(self, state):
        return {"lamps": state.lit}

    def read_position(self, position, state):
        self.read_field(state, "lit", position["lamps"])
