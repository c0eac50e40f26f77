"""`balance`: a match for each combination of some options, and what each says of the game."""

import json
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from boardgame_envs.arena.fairness import findings
from boardgame_envs.arena.fairness.grid import Grid, combinations, read_vary
from boardgame_envs.arena.fairness.odds import FAIR, NOT_JUDGED, UNFAIR
from boardgame_envs.arena.fairness.results import StudyResult, plain
from boardgame_envs.arena.fairness.rows import Row, confirm, describe, examine
from boardgame_envs.arena.fairness.spreadsheet import flatten, is_balance_csv
from boardgame_envs.arena.match.competitors import Players
from boardgame_envs.arena.match.matches import sample_warning
from boardgame_envs.arena.study.studies import Rounds, Study, StudySettings
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.replay import Replay
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.support.errors import OptionError, brief
from boardgame_envs.support.files import StrPath

_MOST_CONFIRMED = 3


def balance(
    game: Game | str,
    vary: Mapping[str, Iterable[Any]] | None,
    players: Players,
    games: int = 1000,
    seed: int = 0,
    *,
    options: Mapping[str, Any] | None = None,
    weaker: PlayerLike | None = None,
    noise: float = 0.0,
    on_illegal: str = "raise",
    out: StrPath | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = True,
) -> "BalanceResult":
    """Play `games` games under each combination of the values in `vary`, with `options` fixed.

    `players` has one for each team or seat, or one for all, as a list or by names of your choice.
    With `out`, the report, its table and its replays go there. `resume` carries on a stopped study.
    """
    settings = StudySettings.read(games, seed, noise, on_illegal)
    study, varied = Study.read(out, workers, ray, resume), read_vary(vary)
    grid = Grid(game, options, players, weaker, settings)
    if varied.keys() & (options or {}):
        raise OptionError(f"options must be those that are not varied, not {brief(options)}")
    grid.add(combinations(varied))
    result = BalanceResult(grid, study.folder)
    known = grid.refusals() + grid.unfamiliar(grid.rows)
    for warning in known:
        warnings.warn(warning, stacklevel=2)
    with study.begun(grid.entered, progress, settings.games * len(grid.rows)) as rounds:
        examine(rounds, grid.rows, grid.weaker)
        if grid.rows[1:]:
            _confirm_the_fairest(rounds, grid.rows)
        result.save()
    for warning in result.summary()["warnings"][len(known) :]:
        warnings.warn(warning, stacklevel=2)
    return result


def _confirm_the_fairest(rounds: Rounds, rows: list[Row]) -> None:
    """The best of many rows is likely to have been the luckiest too."""
    judged = (row for row in rows if row.odds.verdict != NOT_JUDGED)
    for attempt, row in enumerate(sorted(judged, key=lambda row: row.odds.gap)[:_MOST_CONFIRMED]):
        if attempt and row.odds.verdict == UNFAIR:
            return
        confirm(rounds, row, attempt)
        if row.odds.verdict == FAIR:
            return


class BalanceResult(StudyResult):
    _KIND, _TABLE = "balance study", ("balance.csv", is_balance_csv)

    @property
    def _pick(self) -> Row | None:
        confirmed = (row for row in self._grid.rows if row.fresh.games)
        return min(
            confirmed, key=lambda row: (row.odds.verdict != FAIR, row.odds.gap), default=None
        )

    @property
    def answer(self) -> list[str]:
        rows, pick = self._grid.rows, self._pick
        if len(rows) == 1:
            return [findings.summarise(rows[0], self._weaker)["verdict"]]
        if pick is None:
            return [f"No row's fairness can be judged, since {rows[0].odds.obstacle}."]
        start, options = f"Of these {len(rows)} rows,", describe(pick.options)
        if pick.odds.verdict == FAIR:
            start = f"{start} the fairest has {options}"
        else:
            start = f"{start} none is confirmed to be fair, and the nearest has {options}"
        fresh = f"It played {pick.fresh.games:,} more games, on fresh dice"
        return [f"{start}. {fresh}. {pick.odds.in_words()}"]

    @cached_property
    def _summary(self) -> str:
        grid = self._grid
        rows = [findings.summarise(row, self._weaker) for row in grid.rows]
        verdict = [
            f"With {describe(row['options'])}: {row['verdict']}"
            if row["options"]
            else row["verdict"]
            for row in rows
        ]
        repeated = [
            f"with {describe(row['options']) or 'these options'}, {warning}"
            for row in rows
            if (warning := sample_warning(row))
        ]
        document = {
            "verdict": self.answer + verdict if rows[1:] else verdict,
            "rows": rows,
            "left_out": self._left_out(),
            "warnings": grid.refusals() + grid.unfamiliar(grid.rows) + repeated,
        }
        return json.dumps(document, default=plain)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each combination, as in balance.csv."""
        return flatten(self.summary()["rows"])

    @property
    def replays(self) -> list[dict[str, Replay]]:
        """For each row, a "typical", a "short" and a "long" game."""
        return [dict(row.replays) for row in self._grid.rows]

    def __repr__(self) -> str:
        size = f"{len(self._grid.rows):,} × {self._grid.settings.games:,} games"
        return f"<Balance study of {self._grid.listing.name}: {size}>"
