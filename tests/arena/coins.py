"""Games whose true odds are known."""

import boardgame_envs as bg

SLOTS = 100


class Tossed(bg.Position):
    call: int = bg.field(high=1)


@bg.register("coin-v0")
class Coin(bg.Rules[Tossed]):
    """Heads calls, and wins `odds - 7 * nudge` games in 100. To call 1 adds `edge` to that."""

    odds: int = bg.field(71, high=SLOTS)
    nudge: int = bg.field(0, high=10)
    edge: int = bg.field(0, high=SLOTS)
    salt: int = bg.field(0, high=SLOTS)
    """It changes which rolls win, and not how many."""

    seats, actions, outcomes = ("heads", "tails"), ("call 0", "call 1"), SLOTS
    interchangeable_seats = False

    def prepare(self):
        if self.odds < 7 * self.nudge:
            raise bg.OptionError("the odds are too short to nudge")

    def apply_action(self, state, action):
        state.call, state.to_act = action, bg.CHANCE

    def apply_outcome(self, state, outcome):
        odds = self.odds - 7 * self.nudge + self.edge * state.call
        self.win(state, 0 if (outcome + 37 * self.salt) % SLOTS < odds else 1)

    def greedy_action(self, state):
        return 0


class Drawn(bg.Position):
    first: bg.Seat = bg.EMPTY
    to_act: int = bg.CHANCE


@bg.register("lots-v0")
class Lots(bg.Rules[Drawn]):
    """Any of three seats may start, and the one that does wins `odds` games in 99."""

    odds: int = bg.field(51, high=99)
    is_rigged: bool = False
    """Then those odds are seat 0's, whoever starts."""

    seats, actions, outcomes = 3, ("go", "go on"), 99

    def apply_action(self, state, action):
        state.to_act = bg.CHANCE

    def apply_outcome(self, state, outcome):
        if state.first == bg.EMPTY:
            state.first = state.to_act = outcome % 3
        else:
            favourite = 0 if self.is_rigged else state.first
            self.win(state, favourite if outcome < self.odds else (favourite + 1 + outcome % 2) % 3)
