"""How games went, move by move. That is slow to follow, so a study follows only a sample."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from boardgame_envs.arena.match.leads import are_behind
from boardgame_envs.authoring.position import Position
from boardgame_envs.authoring.teams import LOST, WON
from boardgame_envs.engine.game import Game, State
from boardgame_envs.support.arrays import Array

Counts = Counter[tuple[Any, ...]]
THOUSANDTHS = 1000
"""Scores are added up as whole numbers, so that the order of adding cannot matter."""
_MOST_ROUNDS = 300
"""Of a score's curve."""


@dataclass
class MoveStatistics:
    """A side is a team's number. Where teams are alike, all count as side 0."""

    heat: Counts = field(default_factory=Counter)
    """Actions, by activity, row and column."""
    sides: Counts = field(default_factory=Counter)
    """Teams followed, by side and outcome."""
    uses: Counts = field(default_factory=Counter)
    """Their actions, by side, outcome and kind."""
    margins: Counts = field(default_factory=Counter)
    """Games with a winner, by its lead over the best of the rest."""
    comebacks: Counts = field(default_factory=Counter)
    """Their sides that were clearly behind at halfway, by whether they won."""
    scores: Counts = field(default_factory=Counter)
    """Summed, by side, outcome and round."""
    scored: Counts = field(default_factory=Counter)
    """How many are in each of those sums."""

    def follow_all(self, game: Game, ends: Iterable[State]) -> None:
        if won := list(filter(None, map(self._follow, ends))):
            behind = are_behind(game, [halfway for halfway, _ in won])
            pairs = zip(behind.tolist(), won, strict=True)
            for teams, (_, winner) in pairs:
                self.comebacks.update(
                    (team == winner,) for team, is_behind in enumerate(teams) if is_behind
                )

    def _follow(self, end: State) -> tuple[Array, int] | None:
        """Gives the first decision of its second half and the winner, if the game had both."""
        game, (state, moves) = end.game, end.start_and_moves()
        rules, position = game.rules, state.position
        outcomes = game.teams.results(np.array([end.returns]))[0].tolist()
        keys = [
            (0 if rules.interchangeable_seats else team, outcome)
            for team, outcome in enumerate(outcomes)
        ]
        self.sides.update(keys)
        by_round, halfway, now = [], None, rules.round_of(position)
        last_round = rules.round_of(end.position)
        for move in moves:
            if state.current_player >= 0:
                self.uses[*keys[game.teams.of(state.current_player)], rules.action_kinds[move]] += 1
                if place := rules.place_of(position, move):
                    self.heat[rules.activity_of(position, move), int(place[0]), int(place[1])] += 1
            state.apply(move)
            if now != (now := rules.round_of(position)) and now > 1:
                by_round.append(_scores(game, position))
            if halfway is None and now > max(1, last_round // 2) and state.current_player >= 0:
                halfway = state.data.copy()
        by_round.append(_scores(game, position))
        for number, scores in enumerate(by_round[:_MOST_ROUNDS], 1):
            for key, score in zip(keys, scores, strict=True):
                self.scores[*key, number] += score
                self.scored[*key, number] += 1
        if not (WON in outcomes and LOST in outcomes):
            return None
        last, winner = by_round[-1], outcomes.index(WON)
        self.margins[last[winner] - max(x for team, x in enumerate(last) if team != winner),] += 1
        return None if halfway is None else (halfway, winner)


def _scores(game: Game, position: Position) -> list[int]:
    return [
        round(THOUSANDTHS * float(game.rules.score_of(position, team)))
        for team in range(len(game.teams))
    ]
