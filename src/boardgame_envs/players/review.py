"""`analyse`: how a recorded game's chances moved, what that owed to luck, and the mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boardgame_envs.engine.compiled.layout import CHANCE, Array
from boardgame_envs.engine.display import Shown
from boardgame_envs.engine.errors import OptionError, brief
from boardgame_envs.engine.files import StrPath
from boardgame_envs.engine.game import State
from boardgame_envs.engine.replay import Replay
from boardgame_envs.players.analysis import Analyst
from boardgame_envs.players.loading import PlayerLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SMALLEST_COST = 0.04
"""Anything less is within a model's own error."""
_SIMULATIONS = 200
_AT_ONCE = 64


class Mistake(NamedTuple):
    index: int  # type: ignore[assignment]
    """In `replay.moves`."""
    played: int
    better: int
    cost: float
    """How much of the team's chance of winning it gave up, from 0 to 1."""
    seat: int


@dataclass(frozen=True, eq=False, repr=False)
class Review(Shown):
    replay: Replay
    player: str
    """Whose opinion this is."""
    win_chances: Array
    """(positions, teams), with a row for each of `replay.states()`."""
    mistakes: list[Mistake]
    """The costliest first."""
    luck: Array
    """For each team, the chance of winning that it gained at chance's steps, less what it lost."""

    @property
    def play(self) -> Array:
        """The same for everyone's decisions. With `luck`, it adds up to the whole change."""
        return np.asarray(self.win_chances[-1] - self.win_chances[0] - self.luck)

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The mistakes, as flat dicts."""
        game, wanted = self.replay.game, {mistake.index for mistake in self.mistakes}
        rounds = {
            index: int(game.rules.round_of(state.position))
            for index, state in enumerate(self.replay.states())
            if index in wanted
        }
        return [
            mistake._asdict()
            | {
                "round": rounds[mistake.index],
                "agent": game.agents[mistake.seat],
                "played_name": game.action_name(mistake.played),
                "better_name": game.action_name(mistake.better),
            }
            for mistake in self.mistakes
        ]

    def summary(self) -> dict[str, Any]:
        """What `boardgame analyse --json` prints."""
        return {
            "game": self.replay.game.name,
            "player": self.player,
            "teams": list(self.replay.game.rules.team_names),
            "win_chances": self.win_chances.tolist(),
            "mistakes": self.rows,
            "luck": self.luck.tolist(),
            "play": self.play.tolist(),
        }

    def accounts(self) -> list[str]:
        """For each team, a sentence on where its result came from."""
        teams = zip(self.replay.game.rules.team_names, self.luck, self.play, strict=True)
        return [
            f"{name}: from {self.win_chances[0, team]:.0%} to {self.win_chances[-1, team]:.0%}, "
            f"{round(100 * luck):+} points by luck and {round(100 * play):+} by play"
            for team, (name, luck, play) in enumerate(teams)
        ]

    def __repr__(self) -> str:
        about = f"{len(self.win_chances):,} positions, {len(self.mistakes):,} mistakes"
        return f"<Review of {self.replay.game.name} by {brief(self.player)}: {about}>"

    def figure(self) -> "Figure":
        from boardgame_envs.players.review_chart import draw

        return draw(self)

    def plot(self, path: StrPath) -> None:
        """Write the chart as a .png, .svg or .pdf."""
        from boardgame_envs.players.review_chart import save

        save(self, path)


def analyse(
    replay: Replay,
    player: PlayerLike | Analyst | None = None,
    *,
    progress: Callable[[int], object] | None = None,
) -> Review:
    """Review a game, as a model or a search sees it: by default `pretrained`, or else playouts.

    `progress` is called with the number of positions that have just been dealt with.
    """
    if not isinstance(replay, Replay):
        raise OptionError(f"analyse needs a Replay, such as Replay.load gives, not {brief(replay)}")
    analyst, states = Analyst.of(player, replay.game), list(replay.states())
    deeper, chances, mistakes = analyst.searching(_SIMULATIONS), [], []
    for first in range(0, len(states), _AT_ONCE):
        part = states[first : first + _AT_ONCE]
        chances.append(analyst.look(part).win_chances)
        mistakes += _mistakes(deeper, part, replay.moves[first : first + _AT_ONCE], first)
        if progress:
            progress(len(part))
    curve = np.concatenate(chances)
    is_roll = np.array([state.current_player == CHANCE for state in states[:-1]], bool)
    luck = np.diff(curve.astype(float), axis=0)[is_roll].sum(axis=0)
    return Review(replay, analyst.name, curve, sorted(mistakes, key=lambda m: -m.cost), luck)


def _mistakes(
    analyst: Analyst, states: Sequence[State], moves: Sequence[int], first: int
) -> list[Mistake]:
    """The search's choice and the move played each get a search of their own, to be fair."""
    choices = [at for at in range(len(moves)) if len(states[at].legal_actions()) > 1]
    best = analyst.look([states[at] for at in choices]).priors.argmax(axis=1) if choices else []
    doubts = [
        (at, int(better)) for at, better in zip(choices, best, strict=True) if better != moves[at]
    ]
    if not doubts:
        return []
    following = [states[at].after(move) for at, better in doubts for move in (moves[at], better)]
    chances = analyst.look(following).win_chances.reshape(len(doubts), 2, -1)
    found = []
    for (at, better), (played, improved) in zip(doubts, chances, strict=True):
        seat = states[at].current_player
        cost = float((improved - played)[states[at].game.team_of(seat)])
        found.append(Mistake(first + at, moves[at], better, cost, seat))
    return [mistake for mistake in found if mistake.cost >= SMALLEST_COST]
