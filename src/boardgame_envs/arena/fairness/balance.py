"""`balance`: a match for each combination of some options, and what each says of the game."""

import itertools
import json
import math
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from boardgame_envs.arena.fairness import findings
from boardgame_envs.arena.fairness.spreadsheet import as_csv, flatten, is_balance_csv
from boardgame_envs.arena.match.competitors import Competitor, Players, labelled
from boardgame_envs.arena.match.counts import EXAMPLES, MatchCounts
from boardgame_envs.arena.match.matches import sample_warning
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.arena.study.outputs import Outputs
from boardgame_envs.arena.study.studies import Study, StudySettings
from boardgame_envs.authoring import registry
from boardgame_envs.authoring.options import as_typed
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.replay import Replay
from boardgame_envs.players.familiarity import unwarned
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.players.seating import by_seat
from boardgame_envs.support.display import RichDisplay
from boardgame_envs.support.errors import BoardgameError, OptionError, brief
from boardgame_envs.support.files import StrPath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ROWS = 1000
SLIPS = 0.1
"""By default, the weaker player is the same one, acting at random in this share of its moves."""
_HANDICAPPED_SHARE, _FEWEST_HANDICAPPED = 4, 200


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
    from boardgame_envs.arena.fairness.report import is_report

    settings, study = (
        StudySettings.read(games, seed, noise, on_illegal),
        Study.read(out, workers, ray, resume),
    )
    plan = Balance(game, options, vary, players, settings, weaker)
    examples = [
        f"replays/row-{row + 1}-{kind}.json" for row in range(len(plan.grid)) for kind in EXAMPLES
    ]
    files = {
        "balance.csv": is_balance_csv,
        **dict.fromkeys(examples, _is_replay),
        "report.html": is_report,
    }
    outputs = Outputs(study.folder, files) if study.folder else None
    for warning in plan.warnings:
        warnings.warn(warning, stacklevel=2)
    with study.played([*plan.matches, *itertools.chain(*plan.handicapped)], progress) as all_counts:
        rest = iter(all_counts[len(plan.matches) :])
        result = BalanceResult(
            plan,
            all_counts[: len(plan.matches)],
            [[next(rest) for _ in each] for each in plan.handicapped],
        )
        if outputs:
            replays = (row[kind].to_json() for row in result.replays for kind in EXAMPLES)
            result.saved += map(
                outputs.write,
                files,
                [as_csv(result.summary()["rows"]), *replays, result._as_html()],
            )
    for warning in result.summary()["warnings"][len(plan.warnings) :]:
        warnings.warn(warning, stacklevel=2)
    return result


def _is_replay(content: bytes) -> bool:
    return content.startswith(b'{\n "format": ') and b'\n "moves": [' in content


class Balance:
    """Every combination is checked here, before any game is played."""

    def __init__(
        self,
        game: Game | str,
        options: Mapping[str, Any] | None,
        vary: Mapping[str, Iterable[Any]] | None,
        players: Players,
        settings: StudySettings,
        weaker: PlayerLike | None = None,
    ) -> None:
        listing = game.listing if isinstance(game, Game) else registry.find(game)
        varied, given = _read_grid(vary), labelled(players)
        if not isinstance(options, Mapping | None) or varied.keys() & (options or {}):
            raise OptionError(
                f"options must be a dict of those that are not varied, not {brief(options)}"
            )
        fixed = (game.options_set() if isinstance(game, Game) else {}) | dict(options or {})
        self.fixed = {name: value for name, value in fixed.items() if name not in varied}
        self.players, self.settings = [label for label, _ in given], settings
        self.grid = [
            dict(zip(varied, row, strict=True)) for row in itertools.product(*varied.values())
        ]
        self.matches: list[Chunk] = []
        self.handicapped: list[list[Chunk]] = []
        """For each row, a match for each side in which that side has the weaker player."""
        seats_vary = listing.declared.seats_option in varied
        competitors: list[Competitor] = []
        for row in self.grid:
            try:
                game = Game(listing, **self.fixed | row)
                with unwarned():  # One warning, below, speaks for all the rows.
                    competitors = competitors or [Competitor.enter(*each, game) for each in given]
                    weak = (
                        None if weaker is None else Competitor.enter(*labelled([weaker])[0], game)
                    )
                for competitor in competitors:
                    if not competitor.spec.is_users_code:  # Making one may take long.
                        competitor.load(game, 0)
                # The last player fills the seats left over, if it is alone or their number varies.
                spare = len(game.agents) - len(given) if seats_vary or len(given) == 1 else 0
                seats = by_seat(game, competitors + competitors[-1:] * spare)
            except BoardgameError as error:
                raise type(error)(f"with {describe(row)}: {error}" if row else error) from None
            # Every row has the same dice, so that it is the options that differ.
            match = settings.match(game, seats, 0, settings.games)
            self.matches.append(replace(match, is_followed=True))
            self.handicapped.append(list(_handicapped(match, weak)))
        self.weaker = weak.label if weak else None
        games, rows = [match.game for match in self.matches], [self.fixed | r for r in self.grid]
        everyone = {each.label: each for each in (*competitors, weak) if each}
        self.warnings = [text for each in everyone.values() for text in each.warnings(games, rows)]


def _read_grid(vary: Any) -> dict[str, list[Any]]:
    if not isinstance(vary, Mapping | None):
        raise OptionError(f"vary must be a dict of options and their values, not {brief(vary)}")
    varied = {}
    for name, values in (vary or {}).items():
        is_list = isinstance(values, Iterable) and not isinstance(values, str | bytes)
        varied[name] = list(itertools.islice(values, MAX_ROWS + 1)) if is_list else []
        if not (varied[name] and isinstance(name, str)):
            raise OptionError(f"vary needs a list of values for {name}, not {brief(values)}")
    if math.prod(map(len, varied.values())) > MAX_ROWS:
        raise OptionError(f"a study has at most {MAX_ROWS:,} combinations of options")
    return varied


def _handicapped(match: Chunk, weaker: Competitor | None) -> Iterable[Chunk]:
    game = match.game
    count = min(match.count, max(_FEWEST_HANDICAPPED, match.count // _HANDICAPPED_SHARE))
    for team in game.teams[: 1 if game.rules.interchangeable_seats else None]:
        seats = (
            (
                replace(weaker, noise=own.noise)
                if weaker
                else replace(own, noise=min(1, own.noise + SLIPS))
            )
            if seat in team
            else own
            for seat, own in enumerate(match.seats)
        )
        yield replace(match, seats=tuple(seats), count=count)


@dataclass(eq=False, repr=False)
class BalanceResult(RichDisplay):
    _plan: Balance
    _all_counts: Sequence[MatchCounts]
    _handicapped: Sequence[Sequence[MatchCounts]]

    def __post_init__(self) -> None:
        self.saved: list[Any] = []
        """Where each file went, with None for one that could not be written."""

    @cached_property
    def _summary(self) -> str:
        plan = self._plan
        rows = [
            {
                "options": options,
                **match.summary(counted),
                **findings.figures(match.game, counted, weak),
            }
            for options, match, counted, weak in zip(
                plan.grid, plan.matches, self._all_counts, self._handicapped, strict=True
            )
        ]
        repeated = []
        for row in rows:
            if warning := sample_warning(row):
                repeated.append(f"with {describe(row['options']) or 'these options'}, {warning}")
            row["verdict"] = findings.verdict(
                row, plan.matches[0].game.rules.interchangeable_seats, plan.weaker
            )
        verdict = [
            f"With {describe(row['options'])}: {row['verdict']}"
            if row["options"]
            else row["verdict"]
            for row in rows
        ]
        judged = [row for row in rows if not sample_warning(row) and len(row["teams"]) > 1]
        if (
            len(rows) > 1
            and judged
            and findings.unfairness(fairest := min(judged, key=findings.unfairness)) < 1
        ):
            verdict.insert(
                0, f"Of these {len(rows)} rows, the fairest has {describe(fairest['options'])}."
            )
        document = {"verdict": verdict, "rows": rows, "warnings": plan.warnings + repeated}
        return json.dumps(document, default=_plain)

    def summary(self) -> dict[str, Any]:
        """What `boardgame balance --json` prints."""
        return dict(json.loads(self._summary))

    @property
    def verdict(self) -> list[str]:
        """In plain words: which row is the fairest, and then a line for each."""
        return list(self.summary()["verdict"])

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each combination, as in balance.csv."""
        return flatten(self.summary()["rows"])

    @property
    def replays(self) -> list[dict[str, Replay]]:
        """For each row, a "typical", a "short" and a "long" game."""
        return [
            {
                kind: counted.examples[kind].replay(
                    match.game, [seat.label for seat in match.seats]
                )
                for kind in EXAMPLES
            }
            for match, counted in zip(self._plan.matches, self._all_counts, strict=True)
        ]

    def figure(self) -> "Figure":
        from boardgame_envs.arena.charts import win_rates

        rows = self.summary()["rows"]
        return win_rates(rows, [describe(row["options"]) for row in rows])

    def _as_html(self) -> str:
        from boardgame_envs.arena.fairness.report import as_html

        plan, summary = self._plan, self.summary()
        return as_html(
            summary,
            plan.matches,
            self._all_counts,
            titles=[describe(row["options"]) for row in summary["rows"]],
            players=plan.players,
            fixed=describe(plan.fixed),
            noise=plan.settings.noise,
            weaker=plan.weaker or f"the same, with {SLIPS:.0%} more of its moves at random",
        )

    def __repr__(self) -> str:
        plan = self._plan
        size = f"{len(plan.grid):,} × {plan.settings.games:,} games"
        return f"<Balance study of {plan.matches[0].game.name}: {size}>"


def _plain(value: Any) -> Any:
    """An option as JSON: a NumPy number or array, or a path."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def describe(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={as_typed(value)}" for name, value in options.items())
