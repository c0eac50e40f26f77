"""A game with long runs that leave no choice, and one that is a dead draw."""

import numpy as np
import pytest

import boardgame_envs as bg
from tests.games import toys  # noqa: F401

BLIND = bg.Model(lambda _, masks: (np.zeros(masks.shape), np.zeros(len(masks))), name="blind")
GUIDES = pytest.mark.parametrize("model", [None, BLIND], ids=["playouts", "a blind model"])
DICE, FORCED, CHOICES, WALK = range(4)
PLAY_ON, DRAW, RESIGN = range(3)


class Trail(bg.Position):
    is_strong: bool
    steps: int = bg.field(high=10**6)
    lead: int = bg.field(low=-(10**6), high=10**6)


@bg.register("trek-v0")
class Trek(bg.Rules[Trail]):
    """Pick a hero, of whom the second is far stronger. A long run then shows which was picked."""

    kind: int = bg.field(DICE, high=3)
    length: int = bg.field(300, high=10**5)
    max_moves: int = bg.field(10**6)
    seats, actions, outcomes = 1, 2, 4

    def is_legal(self, state, action):
        return action == 0 or state.steps == 0 or self.kind == CHOICES

    def apply_action(self, state, action):
        if state.steps == 0:
            state.is_strong = action == 1
        self.go_on(state, 1 if state.is_strong else -1)

    def apply_outcome(self, state, outcome):
        self.go_on(state, 1 if outcome >= (1 if state.is_strong else 3) else -1)

    def go_on(self, state, gain):
        state.lead += gain
        state.steps = 1 if self.kind == WALK else state.steps + 1
        state.to_act = bg.CHANCE if self.kind in (DICE, WALK) else 0
        if state.steps == self.length or abs(state.lead) == self.length:
            state.returns[0] += 1 if state.lead > 0 else -1
            state.to_act = bg.GAME_OVER


class Talks(bg.Position):
    turn: int = bg.field(high=100)
    said: int = bg.field(high=1008)


@bg.register("parley-v0")
class Parley(bg.Rules[Talks]):
    """Play on, agree a draw, or resign. The other actions all play on, each to its own position.

    At the last turn, it is a draw unless `has_winner`.
    """

    num_players: int = bg.field(2, low=2, high=3, counts_seats=True)
    turns: int = bg.field(4, high=100)
    width: int = bg.field(3, low=3, high=400)
    has_winner: bool = False
    offset: float = bg.field(0.0, low=-1000)
    stake: float = 1.0

    def prepare(self):
        self.actions = self.width

    def is_legal(self, state, action):
        return not self.has_winner or action > RESIGN

    def apply_action(self, state, action):
        state.turn, state.said = state.turn + 1, (31 * state.said + action) % 1009
        if action in (DRAW, RESIGN) or state.turn == self.turns:
            loser = state.said % self.num_players if self.has_winner else state.to_act
            for seat in range(self.num_players):
                state.returns[seat] += self.offset
                if action == RESIGN or self.has_winner:
                    state.returns[seat] += -self.stake if seat == loser else self.stake
            state.to_act = bg.GAME_OVER
        else:
            state.to_act = self.next_seat(state, state.to_act)


def replay_of(game, *moves):
    state = game.new_state()
    for move in moves:
        state.apply(move)
    return bg.Replay(game, moves, tuple(state.returns), tuple(game.agents))
