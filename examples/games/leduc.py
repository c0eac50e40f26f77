"""Leduc poker: six cards, a private one each and one for both, and two rounds of betting."""

import boardgame_envs as bg

FOLD, CALL, RAISE = range(3)
CARDS = tuple(
    f"{rank} of {suit}" for rank in ("jack", "queen", "king") for suit in ("hearts", "spades")
)


class Table(bg.Position):
    card: bg.Array = bg.field(bg.EMPTY, per_seat=True, high=5, seen_by=bg.OWNER)
    shown: bg.Array = bg.field(bg.EMPTY, per_seat=True, high=5)
    common: int = bg.field(bg.EMPTY, high=5)
    stake: bg.Array = bg.field(1, per_seat=True, low=1, high=13)
    raises: int = bg.field(high=2)
    to_act: int = bg.CHANCE


@bg.register("leduc-v0")
class Leduc(bg.Rules[Table]):
    """Each stakes 1 and is dealt a card. After a round of betting, a common card is turned up, and
    there is another. A raise is 2 in the first and 4 in the second, and each allows two. A pair
    with the common card wins, or else the higher rank."""

    actions = announced = ("fold", "call", "raise")
    outcomes = CARDS
    return_range, zero_sum, max_decisions = (-13, 13), True, 8

    def chance_weights(self, state: Table, weights: bg.Array) -> None:
        for card in range(6):
            weights[card] = card != state.card[0] and card != state.card[1]

    def apply_outcome(self, state: Table, outcome: int) -> None:
        if state.card[0] == bg.EMPTY:
            state.card[0] = outcome
        elif state.card[1] == bg.EMPTY:
            state.card[1], state.to_act = outcome, 0
        else:
            state.common, state.raises, state.to_act = outcome, 0, 0

    def is_legal(self, state: Table, action: int) -> bool:
        if action == FOLD:
            return state.raises > 0
        return action == CALL or state.raises < 2

    def apply_action(self, state: Table, action: int) -> None:
        seat, rival = state.to_act, 1 - state.to_act
        if action == FOLD:
            return self.take_pot(state, rival)
        state.stake[seat] = state.stake[rival]
        if action == RAISE:
            state.stake[seat] += 2 if state.common == bg.EMPTY else 4
            state.raises += 1
        if action == RAISE or (seat == 0 and state.raises == 0):
            state.to_act = rival
        elif state.common == bg.EMPTY:
            state.to_act = bg.CHANCE
        else:
            self.show_down(state)

    def show_down(self, state: Table) -> None:
        state.shown[:], state.to_act = state.card, bg.GAME_OVER
        first, second = self.strength(state, 0), self.strength(state, 1)
        if first != second:
            self.take_pot(state, 0 if first > second else 1)

    def strength(self, state: Table, seat: int) -> int:
        rank = int(state.card[seat]) // 2
        return 3 if rank == state.common // 2 else rank

    def take_pot(self, state: Table, winner: int) -> None:
        loser = 1 - winner
        state.returns[winner], state.returns[loser] = state.stake[loser], -state.stake[loser]
        state.to_act = bg.GAME_OVER
