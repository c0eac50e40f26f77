import itertools
from collections import Counter

import numpy as np
import pytest

from boardgame_envs.arena.rating.bradley_terry import MEAN_ELO, Meeting, fit_ratings


def simulate(elos, line_ups, games, rng):
    meetings = []
    for rated in line_ups:
        strengths = 10 ** (elos[list(rated)] / 400)
        wins = rng.multinomial(games, strengths / strengths.sum())
        returns = map(tuple, (2 * np.eye(len(rated), dtype=int) - 1).tolist())
        meetings.append(Meeting(rated, +Counter(dict(zip(returns, wins, strict=True)))))
    return meetings


@pytest.mark.parametrize(
    "line_ups",
    [
        list(itertools.permutations(range(6), 2)),
        list(itertools.product(range(3), range(3, 6))),
        list(itertools.combinations(range(6), 3)),
    ],
    ids=["two farmers", "two sides", "three farmers"],
)
def test_about_95_percent_of_intervals_cover_the_truth(line_ups):
    rng, covered = np.random.default_rng(0), []
    for trial in range(70):
        elos = rng.normal(0, 150, 6)
        elos += MEAN_ELO - elos.mean()
        _, intervals = fit_ratings(simulate(elos, line_ups, 100, rng), trial, resamples=150)
        covered += list((intervals[:, 0] <= elos) & (elos <= intervals[:, 1]))
    assert 0.91 <= np.mean(covered) <= 0.98


def test_ten_wins_to_one_is_400_elo():
    elos, _ = fit_ratings([Meeting((0, 1), Counter({(1, -1): 100_000, (-1, 1): 10_000}))], 0, 10)
    assert elos == pytest.approx([1200, 800], abs=0.1)


def test_a_draw_counts_as_half_a_win():
    drawn, _ = fit_ratings([Meeting((0, 1), Counter({(1, -1): 30, (0, 0): 20}))], 0, 10)
    split, _ = fit_ratings([Meeting((0, 1), Counter({(1, -1): 40, (-1, 1): 10}))], 0, 10)
    assert drawn == pytest.approx(split)


@pytest.mark.parametrize("games", [1, 1000, 10**8])
def test_ratings_stay_finite_and_uncertain_when_the_better_player_wins_every_game(games):
    pairs = itertools.combinations(range(5), 2)
    elos, intervals = fit_ratings([Meeting(p, Counter({(1, -1): games})) for p in pairs], 0, 200)
    assert np.isfinite(intervals).all() and (np.diff(elos) < 0).all()
    assert elos.mean() == pytest.approx(MEAN_ELO) and (np.diff(intervals) > 20).all()
