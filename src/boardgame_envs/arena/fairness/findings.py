"""What a row of a balance study says of a game's design, in figures and in plain words."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from boardgame_envs.arena.fairness.odds import first_player
from boardgame_envs.arena.fairness.rows import Row
from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.match.matches import is_mostly_forfeited
from boardgame_envs.arena.match.move_statistics import THOUSANDTHS, MoveStatistics
from boardgame_envs.arena.statistics import wilson_interval
from boardgame_envs.authoring.teams import LOST, WON
from boardgame_envs.engine.game import Game

_MANY_DRAWS, _SELDOM_USED = 0.1, 0.05
_GROUPS = {"winners": WON, "losers": LOST}


def summarise(row: Row, weaker: str | None) -> dict[str, Any]:
    """Of a row that has been examined."""
    found = {
        "options": row.options,
        "is_present": row.is_present,
        **row.match.summary(row.counts),
        **_figures(row.match.game, row.counts, row.handicapped),
        "fairness": row.odds.summary() | {"is_fresh": row.fresh.games > 0},
    }
    remarks = [] if is_mostly_forfeited(found) else _remarks(found, weaker)
    return found | {"verdict": " ".join([row.odds.in_words(), *remarks])}


def _figures(
    game: Game, counted: MatchCounts, handicapped: Sequence[MatchCounts]
) -> dict[str, Any]:
    sample, first = counted.sample, first_player(counted)
    lengths, counts = np.array(sorted((*key, count) for key, count in counted.rounds.items())).T
    low, median, high = np.quantile(
        lengths, [0.05, 0.5, 0.95], weights=counts, method="inverted_cdf"
    )
    return {
        "rounds": {
            "mean": counted.mean_rounds,
            "median": int(median),
            "middle_90": [int(low), int(high)],
        },
        "endings": {ending: count for (ending,), count in sorted(counted.endings.items())},
        "first_player": {
            "win_rate": first.rate if first.decided else None,
            "interval": list(first.interval),
            "fair_share": 1 / len(game.teams),
        },
        "actions": list(_uses(game, sample)),
        "margin": _mean([(lead / THOUSANDTHS, count) for (lead,), count in sample.margins.items()]),
        "comebacks": {
            "rate": _mean([(is_one, count) for (is_one,), count in sample.comebacks.items()]),
            "interval": list(wilson_interval(sample.comebacks[True,], sample.comebacks.total())),
        },
        "scores": dict(_curves(game, sample)),
        "skill": _skill(counted, handicapped),
    }


def _mean(counted: Sequence[tuple[float, int]]) -> float | None:
    total = sum(count for _, count in counted)
    return math.fsum(value * count for value, count in counted) / total if total else None


def _sides(game: Game) -> Sequence[str]:
    return ["any"] if game.rules.interchangeable_seats else game.rules.team_names


def _uses(game: Game, sample: MoveStatistics) -> Iterator[dict[str, Any]]:
    """Uses a game. A side leaves out the kinds that only other sides use."""
    used = {(side, kind) for side, _, kind in sample.uses}
    for side, name in enumerate(_sides(game)):
        for kind in dict.fromkeys(game.rules.action_kinds):
            if (side, kind) in used or (side == 0 and kind not in {kind for _, kind in used}):
                teams = {
                    outcome: count
                    for (each, outcome), count in sample.sides.items()
                    if each == side
                }
                rates = {
                    outcome: sample.uses[side, outcome, kind] / count
                    for outcome, count in teams.items()
                }
                yield {
                    "side": name if (side, kind) in used else "any",
                    "kind": kind,
                    "per_game": _mean(
                        [(rates[outcome], count) for outcome, count in teams.items()]
                    ),
                    **{group: rates.get(outcome) for group, outcome in _GROUPS.items()},
                }


def _curves(game: Game, sample: MoveStatistics) -> Iterator[tuple[str, list[float]]]:
    """The mean score after each round, while a tenth of the games or more are still going."""
    if game.rules.interchangeable_seats and len(game.teams) > 1:
        lines = {group: [(0, outcome)] for group, outcome in _GROUPS.items()}
    else:
        names = enumerate(game.rules.team_names)
        lines = {
            name: [(side, outcome) for outcome in range(LOST, WON + 1)] for side, name in names
        }
    for name, keys in lines.items():
        curve: list[float] = []
        fewest = max(1, sum(sample.sides[key] for key in keys) / 10)
        while (count := sum(sample.scored[*key, len(curve) + 1] for key in keys)) >= fewest:
            curve.append(
                sum(sample.scores[*key, len(curve) + 1] for key in keys) / count / THOUSANDTHS
            )
        if curve:
            yield name, curve


def _skill(counted: MatchCounts, handicapped: Sequence[MatchCounts]) -> dict[str, Any]:
    """How much more often a side wins as it plays here than with the weaker player in its place."""
    pairs = [
        ((counted.wins(team), counted.games), (weak.wins(team), weak.games))
        for team, weak in enumerate(handicapped)
    ]
    gain = float(
        np.mean(
            [won / games - weak_won / weak_games for (won, games), (weak_won, weak_games) in pairs]
        )
    )
    errors = [np.ptp(wilson_interval(*each)) / 2 for pair in pairs for each in pair]
    error = float(np.linalg.norm(errors)) / len(pairs)
    return {"gain": gain, "interval": [gain - error, gain + error]}


def _remarks(row: dict[str, Any], weaker: str | None) -> Iterator[str]:
    if _MANY_DRAWS <= (draws := row["draws"] / row["games"]) < 1:
        yield f"Many games are drawn: {draws:.0%}."
    gain, (low, _) = row["skill"]["gain"], row["skill"]["interval"]
    change = f"giving its seat to {weaker}" if weaker else "making more of its moves at random"
    if low > 0:
        yield f"Skill matters: a side loses {100 * gain:.0f} points by {change}."
    else:
        yield f"A side loses nothing clear by {change}."
    if (rate := row["comebacks"]["rate"]) is not None:
        yield f"A side that is clearly behind at halfway wins {rate:.0%} of the time."
    if seldom := [use["kind"] for use in row["actions"] if use["per_game"] < _SELDOM_USED]:
        yield f"Hardly ever used: {', '.join(seldom[:5])}{', and others' if seldom[5:] else ''}."
