"""How even a match was, and whether that shows its rules to be fair."""

import math
from typing import Any, NamedTuple

from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.match.matches import is_mostly_forfeited, sample_warning
from boardgame_envs.arena.statistics import wilson_interval
from boardgame_envs.arena.study.chunks import Chunk

FAIR_WITHIN = 0.05
"""Of an even share of the games that have a winner."""
FAIR, UNFAIR, IN_DOUBT, NOT_JUDGED = "fair", "unfair", "in doubt", "cannot be judged"
FIRST_PLAYER = "first player"


class Share(NamedTuple):
    side: str
    wins: int
    decided: int

    @property
    def rate(self) -> float:
        return self.wins / self.decided

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.wins, self.decided)

    def in_words(self) -> str:
        who = f"the {self.side}" if self.side == FIRST_PLAYER else f"the “{self.side}” side"
        return f"{who} wins {self.rate:.1%} ({self.interval[0]:.1%} to {self.interval[1]:.1%})"


class Odds(NamedTuple):
    shares: tuple[Share, ...]
    """Each team's or, where the seats are alike, the first player's. None, if nobody won."""
    even: float
    games: int
    obstacle: str
    """Why the match says nothing of fairness, if so."""
    is_mixed: bool
    """Whether the sides had different players."""

    @classmethod
    def of(cls, match: Chunk, counted: MatchCounts) -> "Odds":
        summary, teams = match.summary(counted), len(match.game.teams)
        is_mixed = len({team["player"] for team in summary["teams"]}) > 1
        decided = counted.games if teams == 1 else counted.starters.total()
        shares = [Share(team["side"], team["wins"], decided) for team in summary["teams"]]
        if teams > 1 and match.game.rules.interchangeable_seats and not is_mixed:
            shares = _among_alike(shares, counted) if decided else []
        obstacle = ""
        if is_mostly_forfeited(summary):
            obstacle = str(sample_warning(summary))
        elif not decided:
            obstacle = "nobody ever wins"
        elif teams == 1:
            obstacle = "the game has only one side"
        elif sample_warning(summary):
            obstacle = "the games repeat each other, and need noise"
        return cls(tuple(shares) if decided else (), 1 / teams, counted.games, obstacle, is_mixed)

    @property
    def shown(self) -> Share | None:
        """The one to tabulate: of two teams the first, and otherwise the farthest from even."""
        shares = self.shares[:1] if len(self.shares) == 2 else self.shares
        return max(shares, key=lambda share: abs(share.rate - self.even), default=None)

    @property
    def gap(self) -> float:
        """From an even share."""
        return math.inf if self.obstacle or not self.shown else abs(self.shown.rate - self.even)

    @property
    def error(self) -> float:
        """The standard error of a share that is near even."""
        return math.sqrt(self.even * (1 - self.even) / self.shares[0].decided) if self.shares else 0

    @property
    def verdict(self) -> str:
        """Fair or unfair only if the whole interval says so."""
        if self.obstacle:
            return NOT_JUDGED
        least, most = self.even - FAIR_WITHIN, self.even + FAIR_WITHIN
        intervals = [share.interval for share in self.shares]
        if any(high < least or low > most for low, high in intervals):
            return UNFAIR
        return FAIR if all(least <= low and high <= most for low, high in intervals) else IN_DOUBT

    @property
    def told(self) -> Share | None:
        """The one to speak of: of two teams, the leader's."""
        return max(self.shares, key=lambda it: it.wins) if len(self.shares) == 2 else self.shown

    def figure(self) -> str:
        return (
            f"{self.told.in_words()} of the games that have a winner"
            if self.told
            else "nobody wins"
        )

    def in_words(self) -> str:
        if self.even == 1 and self.shown:
            return f"The game is won {self.shown.rate:.0%} of the time."
        if self.obstacle:
            return f"It cannot be judged, since {self.obstacle}."
        start = {
            FAIR: "It is about fair",
            UNFAIR: "It is unfair",
            IN_DOUBT: "There are too few games to say whether it is fair",
        }[self.verdict]
        mixed = " between these different players" if self.is_mixed else ""
        return f"{start}{mixed}: {self.figure()}."

    def summary(self) -> dict[str, Any]:
        share = self.shown
        return {
            "games": self.games,
            "side": share and share.side,
            "share": share and share.rate,
            "interval": list(share.interval if share else (0.0, 1.0)),
            "even": self.even,
            "verdict": self.verdict,
        }


def _among_alike(teams: list[Share], counted: MatchCounts) -> list[Share]:
    """The first player's share, unless seats that were taken to be alike plainly are not."""
    first, even = first_player(counted), 1 / len(teams)
    if len({team for team, _ in counted.starters}) == 1:
        return [first]
    least_gap = max(max(team.interval[0] - even, even - team.interval[1]) for team in teams)
    return teams if least_gap > max(FAIR_WITHIN / 2, abs(first.rate - even)) else [first]


def first_player(counted: MatchCounts) -> Share:
    wins = sum(count for (_, has_won), count in counted.starters.items() if has_won)
    return Share(FIRST_PLAYER, wins, counted.starters.total())
