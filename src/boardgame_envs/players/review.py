"""`analyse`: how a recorded game's chances moved, what that owed to luck, and the mistakes."""

from collections.abc import Callable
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

_LEAST_COST = 0.01
_DISLIKED = 0.25
"""A move with less than this share of the favourite's weight is one that the player disputes."""
_LEAST_UNDISPUTED_COST = 0.25
"""A move that the player might have made itself is a mistake only if it is a gross one."""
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
    chances, mistakes = [], []
    for first in range(0, len(states), _AT_ONCE):
        part = states[first : first + _AT_ONCE]
        seen = analyst.look(part)
        chances.append(seen.win_chances)
        for at, move in enumerate(replay.moves[first : first + _AT_ONCE]):
            mistakes += _mistake(analyst, part[at], seen.priors[at], move, first + at)
        if progress:
            progress(len(part))
    curve = np.concatenate(chances)
    is_roll = np.array([state.current_player == CHANCE for state in states[:-1]], bool)
    luck = np.diff(curve.astype(float), axis=0)[is_roll].sum(axis=0)
    return Review(replay, analyst.name, curve, sorted(mistakes, key=lambda m: -m.cost), luck)


def _mistake(
    analyst: Analyst, state: State, weights: Array, move: int, index: int
) -> list[Mistake]:
    """Holds a move against the player's favourite, and against that of a search."""
    if len(state.legal_actions()) < 2 or weights[move] >= 0.5:
        return []
    judges = [analyst] if analyst.search else [analyst, analyst.searching(_SIMULATIONS)]
    favourites = [weights.argmax(), *(judge.look([state]).priors.argmax() for judge in judges[1:])]
    moves = list(dict.fromkeys([move, *map(int, favourites)]))
    if len(moves) == 1:
        return []
    following, seat = list(map(state.after, moves)), state.current_player
    opinions = [judge.look(following).win_chances for judge in judges]
    # What the search has proved is no matter of opinion.
    chances = np.where(np.isin(opinions[-1], (0, 1)), opinions[-1], np.mean(opinions, axis=0))
    gains = (chances - chances[0])[:, state.game.team_of(seat)]
    least = _LEAST_COST if weights[move] < _DISLIKED * weights.max() else _LEAST_UNDISPUTED_COST
    found = Mistake(index, move, moves[gains.argmax()], float(gains.max()), seat)
    return [found] if found.cost >= least else []
