"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals.

A seat wins in proportion to its player's strength. With two seats that is the Bradley-Terry model,
and with more it is Luce's extension of it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from boardgame_envs.support.arrays import Array

MEAN_ELO = 1000.0
RESAMPLES = 1000
_ELO_PER_LOGIT = 400 / math.log(10)
_MOST_AT_ONCE, _MOST_STEPS = 2**22, 500
_WIDEST = 10_000
"""A gap in Elo that no number of games could show."""
_PRIOR_GAMES = 0.5
"""Each group of rivals also draws this much of a game, which keeps ratings finite."""


class Meeting(NamedTuple):
    rated: tuple[int, ...]
    """For each team, whose rating it plays for."""
    results: Counter[tuple[int, ...]]
    """Games, by each team's outcome. Teams that tie for the best share the win."""


def fit_ratings(
    meetings: Sequence[Meeting], seed: int = 0, resamples: int = RESAMPLES
) -> tuple[Array, Array]:
    """Each rating, and the two ends of its 95% interval."""
    seating = np.eye(1 + max(max(m.rated) for m in meetings))[[m.rated for m in meetings]]
    groups = Counter(frozenset(meeting.rated) for meeting in meetings)
    rng, wins, resampled = np.random.default_rng(seed), [], []
    for meeting in meetings:
        counts, shares = _with_prior(meeting, groups[frozenset(meeting.rated)])
        played, prior = meeting.results.total(), counts[-1]
        wins.append(counts @ shares)
        # The prior's games are resampled too, or winning every game would look certain.
        resampled.append(rng.multinomial(played, counts / counts.sum(), resamples) @ shares + prior)
    [strengths] = _fit(seating, np.array([wins]), np.zeros(seating.shape[2]))
    parts = math.ceil(resamples * seating.size / _MOST_AT_ONCE)
    again = np.array_split(np.stack(resampled, axis=1), min(parts, resamples))
    others = np.concatenate([_fit(seating, part, strengths) for part in again])
    ends = np.percentile(others, [2.5, 97.5], axis=0)
    intervals = np.stack([np.minimum(ends[0], strengths), np.maximum(ends[1], strengths)], axis=1)
    return MEAN_ELO + _ELO_PER_LOGIT * strengths, MEAN_ELO + _ELO_PER_LOGIT * intervals


def rate_newcomer(meetings: Sequence[Meeting], known: Sequence[float]) -> float:
    """The likeliest rating for the number that follows those of the `known` ratings."""
    groups = Counter(frozenset(meeting.rated) for meeting in meetings)
    rated = np.array([meeting.rated for meeting in meetings])
    wins = np.array([np.dot(*_with_prior(m, groups[frozenset(m.rated)])) for m in meetings])

    def surprise(rating: float) -> float:
        odds = scipy.special.softmax(np.array([*known, rating])[rated] / _ELO_PER_LOGIT, axis=1)
        return float((wins - odds * wins.sum(axis=1, keepdims=True))[rated == len(known)].sum())

    return float(scipy.optimize.brentq(surprise, min(known) - _WIDEST, max(known) + _WIDEST))


def _with_prior(meeting: Meeting, seatings: int) -> tuple[Array, Array]:
    """The games with each outcome, and each team's share of the win in it. The prior's are last."""
    teams, outcomes = len(meeting.rated), sorted(meeting.results)
    best = np.array(outcomes) == np.max(outcomes, axis=1, keepdims=True)
    prior = [_PRIOR_GAMES / seatings / teams] * teams
    counts = np.array([*(meeting.results[outcome] for outcome in outcomes), *prior])
    return counts, np.vstack([best / best.sum(axis=1, keepdims=True), np.eye(teams)])


def _fit(seating: Array, wins: Array, start: Array) -> Array:
    """The likeliest log-strengths that add up to 0, for many samples at once, by Newton's method.

    `seating` is (meetings, teams, ratings), and `wins` is (samples, meetings, teams).
    """
    games, won = wins.sum(axis=2, keepdims=True), np.tensordot(wins, seating, 2)
    strengths, identity = np.tile(start, (len(wins), 1)), np.eye(len(start))
    for _ in range(_MOST_STEPS):
        odds = scipy.special.softmax(np.tensordot(strengths, seating, (1, 2)), axis=2)
        shares = np.einsum("smt,mtr->smr", odds, seating)
        expected = (games * shares).sum(axis=1)
        slope = expected[:, None] * identity - shares.mT @ (games * shares) + 1
        surprise = expected - won + strengths.sum(axis=1, keepdims=True)
        step = np.linalg.solve(slope, surprise[..., None])[..., 0]
        # A longer step could overshoot.
        strengths -= step / np.maximum(1, abs(step).max(axis=1, keepdims=True))
        if abs(step).max() < 1e-6:
            break
    return strengths
