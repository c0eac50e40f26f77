"""Pig: a whole game with dice, as one class."""

import boardgame_envs as bg

ROLL, HOLD = 0, 1


class Table(bg.Position):
    scores: bg.Array = bg.field(per_seat=True, high="goal")
    at_stake: int = bg.field(high="goal")
    roller: bg.Seat


@bg.register("pig-v0")
class Pig(bg.Rules[Table]):
    """Roll to add to what is at stake; hold to bank it. A 1 loses it. Reach the goal to win."""

    goal: int = bg.field(100, low=1, high=10_000)
    """The score that wins."""
    num_players: int = bg.field(2, low=2, high=8, counts_seats=True)

    actions = ("roll", "hold")
    outcomes = range(1, 7)

    def prepare(self) -> None:
        self.max_moves = 10_000 + 20 * self.goal * self.num_players

    def is_legal(self, state: Table, action: int) -> bool:
        return action == ROLL or state.at_stake > 0

    def apply_action(self, state: Table, action: int) -> None:
        if action == ROLL:
            state.to_act = bg.CHANCE
        else:
            state.scores[state.roller] += state.at_stake
            self.pass_the_die(state)

    def apply_outcome(self, state: Table, outcome: int) -> None:
        if outcome == 1:
            self.pass_the_die(state)
        elif state.scores[state.roller] + state.at_stake + outcome >= self.goal:
            state.scores[state.roller], state.at_stake = self.goal, 0
            self.win(state, state.roller)
        else:
            state.at_stake += outcome
            state.to_act = state.roller

    def pass_the_die(self, state: Table) -> None:
        state.at_stake = 0
        state.to_act = state.roller = self.next_seat(state, state.roller)
