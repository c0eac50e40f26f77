"""Kuhn poker: the smallest game with a secret."""

import boardgame_envs as bg

PASS, BET = 0, 1


class Table(bg.Position):
    card: bg.Array = bg.field(bg.EMPTY, per_seat=True, high=2, seen_by=bg.OWNER)
    shown: bg.Array = bg.field(bg.EMPTY, per_seat=True, high=2)
    stake: bg.Array = bg.field(1, per_seat=True, low=1, high=2)
    to_act: int = bg.CHANCE


@bg.register("kuhn-v0")
class Kuhn(bg.Rules[Table]):
    """Each stakes 1 and is dealt one of three cards. Bet 1 more, or pass. To pass a bet is to fold;
    otherwise the higher card takes the pot."""

    actions = announced = ("pass", "bet")
    outcomes = ("jack", "queen", "king")
    return_range, zero_sum, max_decisions = (-2, 2), True, 3

    def chance_weights(self, state: Table, weights: bg.Array) -> None:
        for card in range(3):
            weights[card] = card != state.card[0]

    def apply_outcome(self, state: Table, outcome: int) -> None:
        seat = 0 if state.card[0] == bg.EMPTY else 1
        state.card[seat] = outcome
        state.to_act = 0 if seat else bg.CHANCE

    def apply_action(self, state: Table, action: int) -> None:
        seat, rival = state.to_act, 1 - state.to_act
        state.stake[seat] += action == BET
        if state.stake[seat] < state.stake[rival]:
            self.take_pot(state, rival)
        elif state.stake[seat] > state.stake[rival] or (seat == 0 and action == PASS):
            state.to_act = rival
        else:
            state.shown[:] = state.card
            self.take_pot(state, 0 if state.card[0] > state.card[1] else 1)

    def take_pot(self, state: Table, winner: int) -> None:
        loser = 1 - winner
        state.returns[winner], state.returns[loser] = state.stake[loser], -state.stake[loser]
        state.to_act = bg.GAME_OVER
