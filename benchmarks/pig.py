"""Solves two-player Pig by value iteration, and says how near trained runs come to optimal play.

Usage: python -m benchmarks.pig [RUN ...]. With a goal of 100, the first player should win 53.06%
(Neller and Presser, "Optimal Play of the Dice Game Pig", 2004).
"""

import argparse
import itertools
import runpy
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

import boardgame_envs as bg
from benchmarks.tables import markdown

EXAMPLE = Path(__file__).parent.parent / "examples" / "games" / "pig.py"
_TOLERANCE = 1e-8
_ASKED_AT_ONCE = 50_000


class Solution:
    """Every turn of Pig, as the rules play it, and the best choice in each. It is also a player.

    A turn is the roller's score, the other's, and what is at stake. A policy is an array with the
    probability of holding in each turn.
    """

    def __init__(self, game: bg.Game) -> None:
        self.game, goal = game, game.options["goal"]
        self.roll, self.hold = game.parse_action("roll"), game.parse_action("hold")
        scores = itertools.product(range(goal), repeat=2)
        self.turns = [(a, b, c) for a, b in scores for c in (0, *range(2, goal - a))]
        self._numbers = {turn: number for number, turn in enumerate(self.turns)}
        self._after_hold = np.full(len(self.turns), -1)
        self._after_roll = np.empty((6, len(self.turns)), np.int64)
        self._odds = np.empty(self._after_roll.shape)
        for number, state in enumerate(self.states(seat=0)):
            if self.hold in state.legal_actions():
                self._after_hold[number] = self._follow(state, self.hold)
            state.apply(self.roll)
            for face, (outcome, odds) in enumerate(state.chance_outcomes()):
                self._after_roll[face, number] = self._follow(state, outcome)
                self._odds[face, number] = odds
        self.values = self._settle(lambda v: np.maximum(*self._choices(v, v)), len(self.turns))
        """The roller's chance of winning, if both play best."""
        self.policy = np.less(*self._choices(self.values, self.values)).astype(float)

    def states(self, seat: int) -> Iterator[bg.State]:
        """Each turn, with `seat` as the roller."""
        start = self.game.new_state().to_dict() | {"to_act": seat, "roller": seat}
        at: dict[int, bg.State] = {}
        for mine, theirs, at_stake in self.turns:
            if at_stake:  # Rolling on from a smaller stake is quicker than reading a dict.
                die = 3 if at_stake == 3 else 2
                at[at_stake] = state = at[at_stake - die].clone()
                state.apply(self.roll)
                state.apply(die)
            else:
                scores = [theirs, mine] if seat else [mine, theirs]
                at[0] = self.game.state_from_dict(start | {"scores": scores})
            yield at[at_stake].clone()

    def act(self, state: bg.State) -> int:
        return self.hold if self.policy[self._number(state)] else self.roll

    def first_players_chance(self, first: bg.Array, second: bg.Array) -> float:
        """Exactly, when these two policies meet."""

        def improve(values: bg.Array) -> bg.Array:
            choices = (self._choices(values[seat], values[1 - seat]) for seat in (0, 1))
            pairs = zip((first, second), choices, strict=True)
            return np.array([(1 - holds) * roll + holds * hold for holds, (roll, hold) in pairs])

        return float(self._settle(improve, (2, len(self.turns)))[0, 0])

    def _number(self, state: bg.State) -> int:
        table, seat = state.position, state.current_player
        scores = table.scores.tolist()
        return self._numbers[scores[seat], scores[1 - seat], table.at_stake]

    def _follow(self, state: bg.State, move: int) -> int:
        """Where seat 0's move leads, as an index into the table of `_choices`."""
        state = state.clone()
        state.apply(move)
        if state.is_over:
            return -2 if state.returns[0] > 0 else -1
        return self._number(state) + state.current_player * len(self.turns)

    def _choices(self, mine: bg.Array, theirs: bg.Array) -> tuple[bg.Array, bg.Array]:
        """The roller's chance after rolling and after holding, from each player's as the roller."""
        chances = np.concatenate([mine, 1 - theirs, [1, 0]])
        return np.einsum("ij,ij->j", self._odds, chances[self._after_roll]), chances[
            self._after_hold
        ]

    @staticmethod
    def _settle(improve: Callable[[bg.Array], bg.Array], shape: int | tuple[int, int]) -> bg.Array:
        values = np.full(shape, 0.5)
        while np.abs((better := improve(values)) - values).max() > _TOLERANCE:
            values = better
        return better


def trained_policy(run: Path, states: list[bg.State], solution: Solution) -> bg.Array:
    """As the run plays. It is asked once of each turn, or more often if they are few."""
    player, draws = bg.load_player(run, solution.game, 0), max(1, _ASKED_AT_ONCE // len(states))
    actions = [
        player.act_batch(states[start : start + _ASKED_AT_ONCE] * draws)
        for start in range(0, len(states), _ASKED_AT_ONCE)
    ]
    return np.asarray(np.mean(np.concatenate(actions).reshape(draws, -1) == solution.hold, axis=0))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="trained on pig-v0")
    parser.add_argument("--goal", type=int, default=100)
    args = parser.parse_args(arguments)
    runpy.run_path(str(EXAMPLE))
    solution = Solution(bg.load_game("pig-v0", goal=args.goal))
    best, hold_at_20 = solution.policy, np.array([turn[2] >= 20 for turn in solution.turns], float)
    players = {"optimal": [best, best], "hold at 20": [hold_at_20, hold_at_20]}
    for seat in (0, 1) if args.runs else ():
        states = list(solution.states(seat))
        for run in args.runs:
            players.setdefault(str(run), []).append(trained_policy(run, states, solution))
    table = [["Wins against optimal play", "Going first", "Going second", "Mean"]]
    for name, (as_first, as_second) in players.items():
        first = solution.first_players_chance(as_first, best)
        second = 1 - solution.first_players_chance(best, as_second)
        table.append([name, *(f"{rate:.2%}" for rate in (first, second, (first + second) / 2))])
    print(markdown(table))


if __name__ == "__main__":
    main()
