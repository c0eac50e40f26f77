"""`analyse`: how a recorded game's prospects moved, what that owed to luck, and the mistakes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.derived.grid_moves import brief_name
from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.engine.game import BaseState, State, View
from boardgame_envs.engine.replay import Replay
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players import review_chart
from boardgame_envs.players.analysis import Analyst, Opinion
from boardgame_envs.players.endings import endings_of
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.sampled_search import searcher_for
from boardgame_envs.players.seat_names import SeatNames, seat_titles
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import OptionError, brief, shortened
from boardgame_envs.support.files import StrPath
from boardgame_envs.support.validation import whole_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CHANCE_OF_WINNING, EXPECTED_RETURN = "chance of winning", "expected return"
MOST_MARKED = 5
"""Of the mistakes, on a chart or a timeline."""

_LEAST_COST = 0.01
"""As a share of the gap between a good result and a bad one."""
_DISLIKED = 0.25
"""A move with less than this share of the favourite's weight is one that the player disputes."""
_LEAST_UNDISPUTED_COST = 0.25
"""A move that the player might have made itself is a mistake only if it is a gross one."""
_ROUNDING = 1e-9
_SIMULATIONS = 200
_AT_ONCE = 64


class Mistake(NamedTuple):
    index: int  # type: ignore[assignment]
    """In `replay.moves`."""
    played: int
    better: int
    cost: float
    """How much the team gave up, in the review's measure."""
    seat: int


@dataclass(frozen=True, eq=False, repr=False)
class Review(RichDisplay):
    replay: Replay
    player: str
    """Whose opinion this is."""
    measure: str
    """What `mistakes`, `luck` and `play` count in: "chance of winning" or "expected return"."""
    win_chances: Array
    """(positions, teams), with a row for each of `replay.states()`. NaN where they are unknown."""
    expected_returns: Array
    """(positions, teams), at the end of the game."""
    mistakes: list[Mistake]
    """The costliest first."""
    luck: Array
    """For each team, what it gained at chance's steps, less what it lost."""

    @property
    def curve(self) -> Array:
        """(positions, teams), in the review's measure."""
        return self.win_chances if self.measure == CHANCE_OF_WINNING else self.expected_returns

    @property
    def play(self) -> Array:
        """The same for everyone's decisions. With `luck`, it adds up to the whole change."""
        return np.asarray(self.curve[-1] - self.curve[0] - self.luck)

    def format(self, amount: float, sign: str = "") -> str:
        """An amount of the review's measure, for people. With `sign="+"`, it is always signed."""
        if self.measure == CHANCE_OF_WINNING:
            return f"{amount:{sign}z.0%}"
        return format_return(amount, float(np.ptp(self.curve)), sign)

    @cached_property
    def _faced(self) -> dict[int, BaseState]:
        """What the mover saw at each mistake, by its index."""
        wanted = {mistake.index for mistake in self.mistakes}
        states = enumerate(self.replay.states())
        return {at: state.seen_by(state.current_player) for at, state in states if at in wanted}

    @cached_property
    def rows(self) -> list[dict[str, Any]]:
        """The mistakes, as flat dicts."""
        game = self.replay.game
        return [
            mistake._asdict()
            | {
                "round": int(game.rules.round_of(self._faced[mistake.index].position)),
                "agent": game.agents[mistake.seat],
                "played_name": game.action_name(mistake.played),
                "better_name": game.action_name(mistake.better),
            }
            for mistake in self.mistakes
        ]

    @cached_property
    def told(self) -> list[dict[str, Any]]:
        """The mistakes, as people read them everywhere: moves and seats count from 1."""
        rules, titles, told = self.replay.game.rules, seat_titles(self.replay.game), []
        for row in self.rows:
            position = self._faced[row["index"]].position
            played, better = (brief_name(rules, position, row[key]) for key in ("played", "better"))
            if played == better:  # One move of a piece, with some further choice.
                played, better = row["played_name"], row["better_name"]
            when = {"move": row["index"] + 1, "round": row["round"], "seat": titles[row["seat"]]}
            told.append(
                when | {"played": played, "better": better, "cost": self.format(row["cost"])}
            )
        return told

    def summary(self) -> dict[str, Any]:
        """What `boardgame analyse --json` prints."""
        return {
            "game": self.replay.game.name,
            "player": self.player,
            "teams": list(self.replay.game.rules.team_names),
            "measure": self.measure,
            "win_chances": [
                [None if math.isnan(chance) else chance for chance in row]
                for row in self.win_chances.tolist()
            ],
            "expected_returns": self.expected_returns.tolist(),
            "mistakes": self.rows,
            "luck": self.luck.tolist(),
            "play": self.play.tolist(),
        }

    def accounts(self) -> list[str]:
        """For each team, a sentence on where its result came from."""
        accounts = []
        for team, name in enumerate(SeatNames(self.replay.game).teams):
            first, last = map(self.format, self.curve[[0, -1], team])
            luck, play = (self.format(part[team], "+") for part in (self.luck, self.play))
            luck, play = luck.replace("%", " points"), play.removesuffix("%")
            accounts.append(f"{name}: from {first} to {last}, {luck} by luck and {play} by play")
        return accounts

    def __repr__(self) -> str:
        about = f"{len(self.win_chances):,} positions, {len(self.mistakes):,} mistakes"
        return f"<Review of {self.replay.game.name} by {brief(self.player)}: {about}>"

    def figure(self) -> "Figure":
        return review_chart.draw(
            self.curve,
            [shortened(account, 75) for account in self.accounts()],
            list(map(self._mark, self.mistakes[:MOST_MARKED], self.told)),
            title=f"{shortened(self.replay.game.rules.title)}, as {shortened(self.player)} sees it",
            measure=self.measure,
            is_percentage=self.measure == CHANCE_OF_WINNING,
        )

    def _mark(self, mistake: Mistake, told: dict[str, Any]) -> review_chart.Mark:
        who, played, better = (shortened(told[key]) for key in ("seat", "played", "better"))
        cost = "−" + told["cost"].replace("%", " points")
        label = f"Move {told['move']}, {who} played {played} ({cost}); better: {better}"
        return review_chart.Mark(told["move"], self.replay.game.teams.of(mistake.seat), label)

    def plot(self, path: StrPath) -> None:
        """Write the chart as a .png, .svg or .pdf."""
        review_chart.save(self.figure(), path)


def format_return(amount: float, spread: float, sign: str = "") -> str:
    """With enough decimals to tell apart returns that lie `spread` apart."""
    decimals = max(0, 2 - math.floor(math.log10(spread))) if spread > 1e-6 else 2
    return f"{amount:{sign}z,.{decimals}f}"


def analyse(
    replay: Replay,
    player: PlayerLike | Analyst | None = None,
    *,
    seat: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Review:
    """Review a game, as a model or a search sees it: by default `pretrained`, or else playouts.

    In a game with secrets, `seat` keeps the review to what that seat knew, and to its own moves.
    `progress` is called with the number of positions that have just been dealt with.
    """
    if not isinstance(replay, Replay):
        raise OptionError(f"analyse needs a Replay, such as Replay.load gives, not {brief(replay)}")
    if seat is not None:
        seat = whole_number("seat", seat, 0, len(replay.game.agents) - 1)
    analyst, states = Analyst.of(player, replay.game), list(replay.states())
    opinions, suspects = [], []
    at_once = 1 if replay.game.has_secrets else _AT_ONCE
    for first in range(0, len(states), at_once):
        part = states[first : first + at_once]
        seen = _as_known(analyst, part[0], seat) if replay.game.has_secrets else analyst.look(part)
        opinions.append(seen)
        for at, move in enumerate(replay.moves[first : first + at_once]):
            suspects += _suspect(analyst, part[at], seen.priors[at], move, first + at)
        if progress:
            progress(len(part))
    chances = np.concatenate([seen.win_chances for seen in opinions])
    returns = np.concatenate([seen.expected_returns for seen in opinions])
    endings, (lowest, highest) = endings_of(replay.game), replay.game.return_range
    # Even a decisive game may near one of its rare draws, where odds cannot tell it from a loss.
    nears_a_draw = len(replay.game.teams) > 1 and (chances.sum(axis=1) < 0.5).any()
    if endings.is_decisive and not nears_a_draw:
        measure, curve, unit, spread = CHANCE_OF_WINNING, chances, highest - lowest, 1.0
    else:
        measure, curve, unit = EXPECTED_RETURN, returns, 1.0
        spread = endings.spread or float(np.ptp(returns, axis=0).max())
    mistakes = [
        mistake._replace(cost=mistake.cost / unit)
        for mistake, least in sorted(suspects, key=lambda suspect: -suspect[0].cost)
        if mistake.cost / unit >= least * spread
    ]
    is_roll = np.array([state.current_player == CHANCE for state in states[:-1]], bool)
    luck = np.diff(curve, axis=0)[is_roll].sum(axis=0)
    return Review(replay, analyst.name, measure, chances, returns, mistakes, luck)


def _as_known(analyst: Analyst, state: State, seat: int | None) -> Opinion:
    """Each team's prospects in `seat`'s view, or else in that of its own first seat.

    The priors are 0 unless the mover's view may be used.
    """
    if seat is not None:
        return analyst.look_from(state.view(seat))
    firsts, mover = [team[0] for team in state.game.teams], state.current_player
    seen = {each: analyst.look_from(state.view(each)) for each in {*firsts, max(0, mover)}}
    returns = [seen[first].expected_returns[0, team] for team, first in enumerate(firsts)]
    chances = [seen[first].win_chances[0, team] for team, first in enumerate(firsts)]
    return seen[max(0, mover)]._replace(
        expected_returns=np.array([returns]), win_chances=np.array([chances])
    )


def _suspect(
    analyst: Analyst, state: State, weights: Array, move: int, index: int
) -> list[tuple[Mistake, float]]:
    """Holds a move against the player's favourite, and against that of a search.

    If it gave up some expected return: that, and the least share of the spread that is a mistake.
    """
    if len(state.legal_actions()) < 2 or weights[move] > 0.5 or not weights.any():
        return []
    seat = state.current_player
    known = state.seen_by(seat)
    judges = [analyst] if analyst.search else [analyst, analyst.searching(_SIMULATIONS)]
    favourites = [weights.argmax(), *(judge.look([known]).priors.argmax() for judge in judges[1:])]
    moves = list(dict.fromkeys([move, *map(int, favourites)]))
    if len(moves) == 1:
        return []
    if isinstance(known, View):
        returns = _returns_expected(judges[-1], known)[moves]
    else:
        returns = _returns_after(judges, state, moves)
    gains = returns - returns[0]
    if gains.max() <= _ROUNDING * max(1, abs(returns[0])):
        return []
    least = _LEAST_COST if weights[move] < _DISLIKED * weights.max() else _LEAST_UNDISPUTED_COST
    return [(Mistake(index, move, moves[gains.argmax()], float(gains.max()), seat), least)]


def _returns_after(judges: list[Analyst], state: State, moves: list[int]) -> Array:
    following, team = list(map(state.after, moves)), state.game.teams.of(state.current_player)
    opinions = [judge.look(following) for judge in judges]
    returns = np.array([seen.expected_returns[:, team] for seen in opinions])
    # What the search has proved is no matter of opinion.
    return np.asarray(np.where(opinions[-1].is_proven, returns[-1], returns.mean(axis=0)))


def _returns_expected(judge: Analyst, view: View) -> Array:
    """Of each action, over all that the mover could have faced. What followed is hindsight."""
    assert judge.search
    batch = StateBatch.of([view], seed=0, rolls=False)
    found = searcher_for(batch, judge.search).search(batch, batch.rows, batch.player_dice)
    return np.asarray(found.result.action_values[0])
