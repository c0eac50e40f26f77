"""`ladder`: a round robin. Who meets whom, and what the results say."""

import itertools
import json
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from boardgame_envs.arena.charts import as_png
from boardgame_envs.arena.match.competitors import Competitor, Players, labelled
from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.match.matches import is_mostly_forfeited, sample_warning, with_ends
from boardgame_envs.arena.rating import cross_table
from boardgame_envs.arena.rating.bradley_terry import Meeting, fit_ratings
from boardgame_envs.arena.rating.cross_table import ANY_SIDE, MAX_PLAYERS
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.arena.study.outputs import Outputs
from boardgame_envs.arena.study.studies import Study, StudySettings
from boardgame_envs.engine.game import Game
from boardgame_envs.players.seating import by_seat
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import OptionError, PlayerError, brief, shortened
from boardgame_envs.support.files import StrPath

MAX_LINE_UPS = 10_000


def ladder(
    game: Game | str,
    players: Players,
    games: int = 1000,
    seed: int = 0,
    *,
    options: Mapping[str, Any] | None = None,
    noise: float = 0.0,
    on_illegal: str = "raise",
    out: StrPath | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = True,
) -> "LadderResult":
    """Rate some players on the Elo scale. They are a list, or go by names of your choice.

    `games` is for each group of players that meets, and is shared among its seatings. With `out`,
    the ratings and the cross-table are written there. `resume` carries on a stopped ladder.
    """
    settings, study = (
        StudySettings.read(games, seed, noise, on_illegal),
        Study.read(out, workers, ray, resume),
    )
    if not isinstance(options, Mapping | None):
        raise OptionError(f"options must be a dict, not {brief(options)}")
    build = game.with_options if isinstance(game, Game) else partial(Game, game)
    plan = Ladder(build(**options or {}), players, settings)
    files = {"ladder.json": is_ladder_json, "cross_table.png": cross_table.is_cross_table}
    outputs = Outputs(study.folder, files) if study.folder else None
    entered = (seat for match in plan.matches for seat in match.seats)
    with study.begun(entered, progress, sum(match.count for match in plan.matches)) as rounds:
        results = plan.results(rounds.play(plan.matches))
        result = LadderResult(plan.game, json.dumps(results, indent=1), [])
        if outputs:
            contents: list[str | bytes] = [result._summary, as_png(result.figure())]
            result.saved.extend(map(outputs.write, files, contents))
    dullest = min(
        results["matches"],
        key=lambda match: (
            not is_mostly_forfeited(match),
            match["distinct_games"] / match["games"],
        ),
    )
    if warning := sample_warning(dullest):
        names = " and ".join(team["player"] for team in dullest["teams"])
        warnings.warn(f"between {names}, {warning}", stacklevel=2)
    return result


@dataclass(frozen=True, eq=False, repr=False)
class LadderResult(RichDisplay):
    game: Game
    _summary: str
    saved: list[Path | None]
    """Where each file went, with None for one that could not be written."""

    def summary(self) -> dict[str, Any]:
        """What `boardgame ladder --json` prints."""
        return dict(json.loads(self._summary))

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each rating, with each side's strongest first."""
        return list(map(with_ends, self.summary()["ratings"]))

    def figure(self) -> Figure:
        return cross_table.draw(self.summary(), self.game.rules.title)

    def __repr__(self) -> str:
        rows = self.rows
        best = max(rows, key=lambda row: row["elo"])
        leader = f"{shortened(best['player'])} at {best['elo']:.0f}"
        return f"<Ladder of {self.game.name}: {len(rows)} ratings, led by {leader}>"


class Ladder:
    def __init__(self, game: Game, players: Players, settings: StudySettings) -> None:
        given, games = labelled(players), settings.games
        labels = [label for label, _ in given]
        if len(game.teams) < 2:
            raise OptionError(
                f"a ladder needs rival teams, and {game.name} has one; use match or balance"
            )
        if not 2 <= len(given) <= MAX_PLAYERS:
            raise PlayerError(f"a ladder takes 2 to {MAX_PLAYERS} players, not {len(given)}")
        for label in labels:
            if labels.count(label) > 1:
                raise PlayerError(f"{label} is in the ladder twice")
        self.game, self.seed = game, settings.seed
        self.competitors = [Competitor.enter(*each, game) for each in given]
        self._pooled = game.rules.interchangeable_seats
        self.sides = (ANY_SIDE,) if self._pooled else game.rules.team_names
        self.matches: list[Chunk] = []
        self._line_ups: list[tuple[int, ...]] = []
        for number, seatings in enumerate(self._pairings()):
            # No two matches share dice, so that their results are independent.
            blocks = np.linspace(number * games, (number + 1) * games, len(seatings) + 1, dtype=int)
            for line_up, first, stop in zip(seatings, blocks, blocks[1:], strict=False):
                if first < stop:
                    seats = tuple(by_seat(game, [self.competitors[index] for index in line_up]))
                    self.matches.append(settings.match(game, seats, int(first), int(stop - first)))
                    self._line_ups.append(line_up)
            if len(self.matches) > MAX_LINE_UPS:
                raise PlayerError(f"these players make over {MAX_LINE_UPS:,} seatings; give fewer")

    def _pairings(self) -> Iterator[list[tuple[int, ...]]]:
        """For each group that meets, every way that it sits: a player's number for each team."""
        numbers, teams = range(len(self.competitors)), len(self.game.teams)
        if not self._pooled:
            yield from ([line_up] for line_up in itertools.product(numbers, repeat=teams))
            return
        size = min(teams, len(numbers))
        for group in itertools.combinations(numbers, size):
            # Both ways round the table, since it may matter who follows whom.
            seatings = (
                tuple(order[(seat + shift) % size] for seat in range(teams))
                for order in (group, group[::-1])
                for shift in range(size)
            )
            yield list(dict.fromkeys(seatings))

    def results(self, all_counts: Sequence[MatchCounts]) -> dict[str, Any]:
        rated = [(side, competitor) for side in self.sides for competitor in self.competitors]
        stride = 0 if self._pooled else len(self.competitors)
        meetings = [
            Meeting(tuple(team * stride + n for team, n in enumerate(line_up)), counted.results)
            for line_up, counted in zip(self._line_ups, all_counts, strict=True)
        ]
        elos, intervals = fit_ratings(meetings, self.seed)
        forfeits = Counter[int]()
        for meeting, counted in zip(meetings, all_counts, strict=True):
            for (team,), count in counted.forfeits.items():
                forfeits[meeting.rated[team]] += count
        ratings: list[dict[str, Any]] = [
            {
                "player": competitor.label,
                "resolved": competitor.resolved,
                "side": side,
                "elo": round(float(elo), 1),
                "interval": [round(float(end), 1) for end in interval],
                "forfeits": forfeits[number],
            }
            for number, ((side, competitor), elo, interval) in enumerate(
                zip(rated, elos, intervals, strict=True)
            )
        ]
        ratings.sort(key=lambda rating: (self.sides.index(rating["side"]), -rating["elo"]))
        summaries = [
            match.summary(counted) for match, counted in zip(self.matches, all_counts, strict=True)
        ]
        return {
            **self.game.stamp(),
            "seed": self.seed,
            "ratings": ratings,
            "cross_table": self._cross(summaries),
            "matches": summaries,
        }

    def _cross(self, summaries: Sequence[dict[str, Any]]) -> dict[str, Any]:
        """The share of the games between two players that the row's won, and that nobody won.

        Where sides differ, the row plays the first side and the column the last.
        """
        wins, draws, games = np.zeros((3, len(self.competitors), len(self.competitors)))
        for line_up, summary in zip(self._line_ups, summaries, strict=True):
            won = np.bincount(line_up, [team["wins"] for team in summary["teams"]])
            ends = [(line_up[0], line_up[-1])]
            for row, col in itertools.permutations(set(line_up), 2) if self._pooled else ends:
                wins[row, col] += won[row] if self._pooled else summary["teams"][0]["wins"]
                draws[row, col] += summary["draws"]
                games[row, col] += summary["games"]
        return {
            "row_side": self.sides[0],
            "column_side": self.sides[-1],
            "players": [competitor.label for competitor in self.competitors],
            "win_rates": _rates(wins, games),
            "draw_rates": _rates(draws, games),
        }


def _rates(counts: Array, games: Array) -> list[list[float | None]]:
    return [
        [float(count / met) if met else None for count, met in zip(*row, strict=True)]
        for row in zip(counts, games, strict=True)
    ]


def is_ladder_json(content: bytes) -> bool:
    """Whether a file holds what `Ladder.results` gives."""
    keys = {"game", "version", "options", "seed", "ratings", "cross_table", "matches"}
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        return False
    return isinstance(document, dict) and document.keys() == keys
