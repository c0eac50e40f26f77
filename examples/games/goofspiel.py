"""Goofspiel: both bid at once, and are told only who won."""

import boardgame_envs as bg


class Table(bg.Position):
    hand: bg.Array = bg.field(True, per_seat=True, shape="cards", dtype=bool, seen_by=bg.OWNER)
    won_by: bg.Array = bg.field(shape="cards", dtype=bg.Seat)
    prize: int = bg.field(high="cards")
    points: bg.Array = bg.field(per_seat=True, high="all_points")


@bg.register("goofspiel-v0")
class Goofspiel(bg.Simultaneous[Table]):
    """Prizes come up from the highest to 1. For each, bid one of your cards, unseen: the higher bid
    takes it, and after a tie nobody does. The most points win."""

    cards: int = bg.field(4, low=2, high=13)

    def prepare(self) -> None:
        self.actions = [f"bid {card + 1}" for card in range(self.cards)]
        self.all_points, self.max_decisions = sum(range(self.cards + 1)), 2 * self.cards

    def set_up(self, state: Table) -> None:
        state.prize = self.cards

    def is_legal(self, state: Table, action: int) -> bool:
        return bool(state.hand[state.to_act, action])

    def apply_actions(self, state: Table, actions: bg.Array) -> None:
        self.award(state, actions[0], actions[1])
        if state.prize == 1:  # The last cards play themselves.
            self.award(state, int(state.hand[0].argmax()), int(state.hand[1].argmax()))
            state.to_act = bg.GAME_OVER
            if state.points[0] != state.points[1]:
                self.win(state, 0 if state.points[0] > state.points[1] else 1)

    def award(self, state: Table, first: int, second: int) -> None:
        state.hand[0, first] = state.hand[1, second] = False
        if first != second:
            winner = 0 if first > second else 1
            state.won_by[state.prize - 1] = winner
            state.points[winner] += state.prize
        state.prize -= 1
