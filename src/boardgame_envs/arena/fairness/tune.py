"""`tune`: the smallest change of options that makes a game fair."""

import json
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from boardgame_envs.arena.fairness import findings
from boardgame_envs.arena.fairness.changes import by_size, changes_in, neighbours
from boardgame_envs.arena.fairness.grid import Grid, combinations, read_vary
from boardgame_envs.arena.fairness.odds import FAIR, FAIR_WITHIN, NOT_JUDGED, UNFAIR, Odds
from boardgame_envs.arena.fairness.results import StudyResult, plain
from boardgame_envs.arena.fairness.rows import Row, confirm, describe, examine
from boardgame_envs.arena.fairness.spreadsheet import is_tune_csv, with_options
from boardgame_envs.arena.match.competitors import Competitor, Players, labelled
from boardgame_envs.arena.study.studies import Rounds, Study, StudySettings
from boardgame_envs.engine.game import Game
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.support.errors import BoardgameError, OptionError, PlayerError
from boardgame_envs.support.files import StrPath

_FIRST_GAMES, _ENOUGH_TO_CONFIRM = 64, 4000
_PROVABLE, _ERRORS = 0.03, 2.5
"""A candidate is dropped this many standard errors beyond a gap that could be confirmed."""
_SECOND_KINDS = ("greedy", "pretrained", "mcts:25", "random")
_SECOND_GAMES, _SECOND_NOISE = 500, 0.05


def tune(
    game: Game | str,
    vary: Mapping[str, Iterable[Any]] | None,
    players: Players,
    games: int = 1000,
    seed: int = 0,
    *,
    options: Mapping[str, Any] | None = None,
    check_with: PlayerLike | None = None,
    weaker: PlayerLike | None = None,
    noise: float = 0.0,
    on_illegal: str = "raise",
    out: StrPath | None = None,
    resume: bool = False,
    workers: int = 1,
    ray: str | None = None,
    progress: bool = True,
) -> "TuneResult":
    """Find the smallest change from the rules that `options` give, among the values in `vary`.

    With no `vary`, it tries the neighbours of each numeric option. A candidate plays `games` games
    at most, and is then confirmed on fresh dice. `check_with` is the second kind of player.
    The rest is as in `balance`.
    """
    settings = StudySettings.read(games, seed, noise, on_illegal)
    study, varied = Study.read(out, workers, ray, resume), read_vary(vary)
    grid = Grid(game, options, players, weaker, settings)
    present = _fill(grid, varied)
    second = _second_kind(grid, present, check_with)
    result = TuneResult(grid, study.folder, present)
    for warning in grid.refusals():
        warnings.warn(warning, stacklevel=2)
    with study.begun([*grid.entered, second], progress) as rounds:
        result.pick = pick = _search(rounds, by_size(grid.rows, present))
        examine(rounds, [row for row in grid.rows if row.is_present or row is pick], grid.weaker)
        if pick and pick.odds.verdict == FAIR:
            result.second_opinion = second.label, _second_opinion(rounds, pick, second)
        result.games = rounds.games
        result.save()
    return result


def _fill(grid: Grid, varied: Mapping[str, Sequence[Any]]) -> Game:
    """With the candidates, and the present rules once. Gives those."""
    present = grid.present()
    if len(present.teams) == 1:
        raise OptionError(f"{present.name} has only one side, so there is nothing to make fair")
    grid.add([{}])
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of rules nobody chose.
        grid.add(combinations(varied) if varied else neighbours(present))
    if not varied:
        grid.left_out.clear()
    elif len(grid.left_out) == len(combinations(varied)):
        raise OptionError(grid.refusals()[0])
    if any(row.is_present for row in grid.rows[1:]):
        del grid.rows[0]
    for row in grid.rows:
        row.title = describe(changes_in(row, present))
    return present


def _second_kind(grid: Grid, game: Game, given: PlayerLike | None) -> Competitor:
    """By default, the first built-in kind that the game has, and that is not playing."""
    playing = {player.resolved.partition("-v")[0] for player in grid.players}
    kinds = [kind for kind in _SECOND_KINDS if kind.partition(":")[0] not in playing]
    *earlier, last = labelled([*kinds, _SECOND_KINDS[-1]] if given is None else [given])
    with unwarned():
        for each in earlier:
            try:
                return Competitor.enter(*each, game)
            except PlayerError:
                continue
        return Competitor.enter(*last, game)


def _search(rounds: Rounds, groups: Sequence[Sequence[Row]]) -> Row | None:
    """The first that is confirmed to be fair, or else the nearest, on fresh dice too."""
    attempt = 0
    for group in groups:
        for row in sorted(_race(rounds, group), key=lambda row: row.odds.gap):
            confirm(rounds, row, attempt, _ENOUGH_TO_CONFIRM)
            attempt += 1
            if row.odds.verdict == FAIR:
                return row
    judged = [row for group in groups for row in group if row.odds.verdict != NOT_JUDGED]
    # One that was dropped early has few games, and may only look near.
    nearest = min(judged, key=lambda row: row.odds.gap + row.odds.error, default=None)
    if nearest and not nearest.fresh.games:
        confirm(rounds, nearest, attempt, _ENOUGH_TO_CONFIRM)
    return nearest


def _race(rounds: Rounds, rows: Sequence[Row]) -> list[Row]:
    """Double the games of those that are still in doubt. Gives those that are worth confirming."""
    games, played = rows[0].match.count, 0
    while rows and played < games:
        total = max(_FIRST_GAMES, 2 * played)
        total = games if total > 0.75 * games else total
        found = rounds.play(
            [replace(row.match, first=played, count=total - played) for row in rows]
        )
        for row, counted in zip(rows, found, strict=True):
            row.counts.add(counted)
        rows, played = (
            [it for it in rows if it.odds.gap - _ERRORS * it.odds.error <= _PROVABLE],
            total,
        )
    return [row for row in rows if row.odds.gap - row.odds.error <= _PROVABLE]


def _second_opinion(rounds: Rounds, row: Row, player: Competitor) -> Odds:
    """With a little noise, if its games would only repeat."""
    for noise in (row.match.seats[0].noise, _SECOND_NOISE):
        seats = (replace(player, noise=noise),) * len(row.match.seats)
        match = replace(row.match, seats=seats, count=min(row.match.count, _SECOND_GAMES))
        try:
            odds = Odds.of(match, *rounds.play([match]))
        except BoardgameError as error:  # The answer stands without it.
            return Odds((), 1 / len(match.game.teams), 0, str(error), is_mixed=False)
        if odds.verdict != NOT_JUDGED:
            break
    return odds


class TuneResult(StudyResult):
    _KIND, _TABLE = "tuning", ("tune.csv", is_tune_csv)

    def __init__(self, grid: Grid, folder: Path | None, present: Game) -> None:
        super().__init__(grid, folder)
        self._rules_now, self._now = present, next(row for row in grid.rows if row.is_present)
        self.pick: Row | None = None
        self.second_opinion: tuple[str, Odds] | None = None
        self.games = 0
        """Played in all."""

    @property
    def _pick(self) -> Row | None:
        return self.pick

    @property
    def changes(self) -> dict[str, Any] | None:
        """Empty if the game is fair already, and None if nothing was confirmed to be fair."""
        is_fair = self.pick and self.pick.odds.verdict == FAIR
        return changes_in(self.pick, self._rules_now) if self.pick and is_fair else None

    @property
    def answer(self) -> list[str]:
        now, pick = self._now, self.pick
        if pick is None:
            return [f"Nothing can be judged, since {now.odds.obstacle}."]
        change = pick.title
        if self.changes is None:
            nearest = f"The nearest is {change}" if change else "The present rules are the nearest"
            start = f"Nothing that was tried is confirmed to be fair. {nearest}"
        else:
            start = f"Change to {change}" if change else "Change nothing: the game is fair already"
        lines = [f"{start}. In {pick.fresh.games:,} games on fresh dice, {pick.odds.figure()}."]
        if change and now.odds.told:
            lines[0] += f" Under the present rules, {now.odds.told.in_words()}."
        return [*lines, *self._cautions(pick), self._effects(now, pick)]

    def _cautions(self, pick: Row) -> Iterator[str]:
        if self.second_opinion:
            name, odds = self.second_opinion
            if odds.obstacle:
                yield f"A second kind of player, {name}, cannot judge it, since {odds.obstacle}."
            else:
                stance = "agrees" if odds.gap <= FAIR_WITHIN else "leaves it in doubt"
                stance = "disagrees" if odds.verdict == UNFAIR else stance
                yield f"A second kind of player, {name}, {stance}: {odds.figure()}."
        yield from (f"Take care: {text}." for text in self._grid.unfamiliar([pick]))

    def _effects(self, now: Row, pick: Row) -> str:
        """A coin toss is fair too."""
        rows = [self._measures(row) for row in dict.fromkeys([now, pick])]
        rounds, draws, skill = (
            " → ".join(form.format(row[key]) for row in rows)
            for key, form in (
                ("mean_rounds", "{:.1f}"),
                ("draw_rate", "{:.1%}"),
                ("skill_points", "{:.0f}"),
            )
        )
        text = f"Mean rounds: {rounds}. Draws: {draws}. The worth of skill: {skill} points."
        if findings.summarise(pick, self._weaker)["skill"]["interval"][0] > 0:
            return text
        return f"{text} That is no clear worth, so luck may be all that decides the game."

    def _measures(self, row: Row) -> dict[str, float]:
        return {
            "mean_rounds": row.shown.mean_rounds,
            "draw_rate": row.shown.draws / row.shown.games,
            "skill_points": 100 * findings.summarise(row, self._weaker)["skill"]["gain"],
        }

    @cached_property
    def _summary(self) -> str:
        now, pick = self._now, self.pick
        second = self.second_opinion
        document = {
            "changes": self.changes,
            "nearest": pick and changes_in(pick, self._rules_now),
            "verdict": self.answer,
            "games": self.games,
            "confirmation": pick and pick.odds.summary(),
            "second_opinion": second and {"player": second[0], **second[1].summary()},
            "before": self._measures(now),
            "after": pick and self._measures(pick),
            "rows": list(map(self._flat, self._grid.rows)),
            "left_out": self._left_out(),
            "warnings": self._grid.refusals(),
        }
        return json.dumps(document, default=plain)

    def _flat(self, row: Row) -> dict[str, Any]:
        names = dict.fromkeys(name for each in self._grid.rows for name in each.options)
        values = self._rules_now.listing.declared.defaults | self._grid.given | row.options
        loaded = self._rules_now.listing.declared.loaded
        options = {
            name: (values if name in loaded else row.match.game.options)[name] for name in names
        }
        odds = row.odds.summary() if row.counts.games else {"verdict": "not needed"}
        low, high = row.odds.summary()["interval"] if row.counts.games else (None, None)
        line = {
            "games": row.counts.games,
            "fresh_games": row.fresh.games,
            "is_present": row.is_present,
            **{key: odds.get(key) for key in ("side", "share")},
            **{"low": low, "high": high, "verdict": odds["verdict"]},
        }
        return with_options(options, line)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each candidate, as in tune.csv."""
        return list(self.summary()["rows"])

    def __repr__(self) -> str:
        found = (
            "nothing is fair" if self.changes is None else describe(self.changes) or "it is fair"
        )
        return f"<Tuning of {self._rules_now.name}, in {self.games:,} games: {found}>"
