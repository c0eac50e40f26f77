"""One combination of options in a study, and the games that are played under it."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from boardgame_envs.arena.fairness.odds import FAIR_WITHIN, IN_DOUBT, Odds
from boardgame_envs.arena.match.competitors import Competitor
from boardgame_envs.arena.match.counts import EXAMPLES, MatchCounts
from boardgame_envs.arena.match.matches import MAX_GAMES
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.arena.study.studies import Rounds
from boardgame_envs.authoring.options import as_typed
from boardgame_envs.engine.replay import Replay

SLIPS = 0.1
"""By default, the weaker player is the same one, acting at random in this share of its moves."""
_HANDICAPPED_SHARE, _FEWEST_HANDICAPPED = 4, 200
_CONFIRMING_TIMES, _MOST_TO_CONFIRM = 8, 8000
"""A confirmation plays at most this many times a row's games, and this many in all."""


def describe(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={as_typed(value)}" for name, value in options.items())


@dataclass(eq=False)
class Row:
    options: dict[str, Any]
    match: Chunk
    is_present: bool
    """Whether these are the rules as they stand."""
    counts: MatchCounts = field(default_factory=MatchCounts)
    handicapped: Sequence[MatchCounts] = ()
    """A match for each side, in which it has the weaker player."""
    fresh: MatchCounts = field(default_factory=MatchCounts)
    """Games on fresh dice, which had no part in picking this row."""

    def __post_init__(self) -> None:
        self.title = describe(self.options)

    @property
    def shown(self) -> MatchCounts:
        """Its games on fresh dice, if it has had any."""
        return self.fresh if self.fresh.games else self.counts

    @property
    def odds(self) -> Odds:
        return Odds.of(self.match, self.shown)

    @cached_property
    def replays(self) -> dict[str, Replay]:
        players = [seat.label for seat in self.match.seats]
        examples = self.counts.examples
        return {kind: examples[kind].replay(self.match.game, players) for kind in EXAMPLES}


def examine(rounds: Rounds, rows: Sequence[Row], weaker: Competitor | None) -> None:
    """Play each row's match, following its games, and the matches that measure skill."""
    handicapped = [list(_handicapped(row.match, weaker)) for row in rows]
    followed = (replace(row.match, is_followed=True) for row in rows)
    found = iter(rounds.play([*followed, *itertools.chain(*handicapped)]))
    for row in rows:
        row.counts = next(found)
    for row, matches in zip(rows, handicapped, strict=True):
        row.handicapped = [next(found) for _ in matches]


def _handicapped(match: Chunk, weaker: Competitor | None) -> Iterator[Chunk]:
    game = match.game
    count = min(match.count, max(_FEWEST_HANDICAPPED, match.count // _HANDICAPPED_SHARE))
    for team in game.teams[: 1 if game.rules.interchangeable_seats else None]:
        seats = list(match.seats)
        for seat in team:
            own = seats[seat]
            slips = replace(own, noise=min(1, own.noise + SLIPS))
            seats[seat] = replace(weaker, noise=own.noise) if weaker else slips
        yield replace(match, seats=tuple(seats), count=count)


def confirm(rounds: Rounds, row: Row, attempt: int, affordable: int = 0) -> None:
    """Play on dice that no other match has had, until it is fair or is unlikely to prove so.

    The games are doubled each time. `affordable` raises their limit.
    """
    games, first = row.match.count, (attempt + 1) * MAX_GAMES
    most = max(games, affordable, min(_CONFIRMING_TIMES * games, _MOST_TO_CONFIRM))
    while (so_far := row.fresh.games) < most:
        total = min(max(games, 2 * so_far), most)
        row.fresh.add(
            *rounds.play([replace(row.match, first=first + so_far, count=total - so_far)])
        )
        odds = row.odds
        last_margin = 2 * odds.error * (total / most) ** 0.5
        if odds.verdict != IN_DOUBT or odds.gap - 1.5 * odds.error > FAIR_WITHIN - last_margin > 0:
            return
