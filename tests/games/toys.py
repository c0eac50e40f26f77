"""Small games, unlike the shipped ones, that tests share so that each compiles only once."""

import importlib
import sys
from enum import IntEnum

import boardgame_envs as bg
from tests.helpers import ROOT

EXAMPLES = ROOT / "examples" / "games"
sys.path.append(str(EXAMPLES))
pig, connect_four, clobber = map(importlib.import_module, ("pig", "connect_four", "clobber"))
kuhn, leduc, goofspiel = map(importlib.import_module, ("kuhn", "leduc", "goofspiel"))
oh_hell = importlib.import_module("oh_hell")


class Stage(IntEnum):
    DEALING = 0
    DIGGING = 1


class Pit(bg.Position):
    stage: Stage
    digger: bg.Seat
    left: int = bg.field(high="depth")


@bg.register("mine-v0")
class Mine(bg.Rules[Pit]):
    """Chance picks who starts. Digging pays a float, and may go on; leaving is final and free.

    With `paired`, seats 0 and 2 are a team, and so are 1 and 3. With one seat, it is a solitaire.
    """

    miners: int = bg.field(3, low=1, high=6, counts_seats=True)
    depth: int = bg.field(12, low=1, high=1000)
    paired: bool = False
    gold: float = 2.5
    max_moves: int = bg.field(500)

    actions = ("dig", "pass", "leave")
    outcomes = 6

    def prepare(self):
        if self.paired:
            self.teams = [range(first, self.miners, 2) for first in range(min(2, self.miners))]

    def set_up(self, state):
        state.left, state.to_act = self.depth, bg.CHANCE

    def chance_weights(self, state, weights):
        weights[: self.miners if state.stage == Stage.DEALING else 3] = 1

    def apply_action(self, state, action):
        if action == 0:
            state.to_act = bg.CHANCE
            return
        state.finished[state.digger] = action == 2
        state.to_act = state.digger = self.next_seat(state, state.digger)
        if state.finished[state.digger]:
            state.to_act = bg.GAME_OVER

    def apply_outcome(self, state, outcome):
        if state.stage == Stage.DEALING:
            state.stage, state.digger = Stage.DIGGING, outcome
        else:
            state.left -= 1
            state.returns[state.digger] += self.gold if outcome else -0.75
            if not outcome:
                state.digger = self.next_seat(state, state.digger)
        state.to_act = state.digger if state.left else bg.GAME_OVER


class Heap(bg.Position):
    stones: int = bg.field(high="stones")


@bg.register("heap-v0")
class Heap0(bg.Rules[Heap]):
    """Take one or two stones. Whoever takes the last one wins."""

    stones: int = bg.field(10, low=1, high=100)
    actions = ("take 1", "take 2")

    def set_up(self, state):
        state.stones = self.stones

    def is_legal(self, state, action):
        return action < state.stones

    def apply_action(self, state, action):
        state.stones -= action + 1
        if state.stones == 0:
            self.win(state, self.winner(state))
        else:
            state.to_act = 1 - state.to_act

    def winner(self, state):
        return state.to_act

    def greedy_action(self, state):
        return 1 if state.stones % 3 == 2 else 0


@bg.register("heap-v1")
class Heap1(Heap0):
    """Whoever takes the last stone loses."""

    def winner(self, state):
        return 1 - state.to_act
