import numpy as np
import pytest

import boardgame_envs as bg
from benchmarks import pig
from tests.games import toys
from tests.training.runs import small_run


def first_players_chance(goal, hold_at=None):
    """Straight from the rules, with none of the engine. By default, both play best."""
    chances = np.full((goal, goal), 0.5)

    def turn(mine, theirs):
        """The chance at the start of a turn, worked back from the stakes that win."""
        at = [1.0] * (goal + 6)
        for stake in reversed(range(goal - mine)):
            roll = (1 - chances[theirs, mine] + sum(at[stake + 2 : stake + 7])) / 6
            hold = 1 - chances[theirs, mine + stake] if stake else 0
            at[stake] = max(roll, hold) if hold_at is None else hold if stake >= hold_at else roll
        return at[0]

    for low, high in sorted(np.transpose(np.triu_indices(goal)), key=sum, reverse=True):
        for _ in range(50):
            chances[low, high] = turn(low, high)
            chances[high, low] = turn(high, low)
    return chances[0, 0]


def test_the_solver_agrees_with_independent_values():
    # With a goal of 2, any roll but a 1 wins: p = 5/6 + (1 - p)/6.
    assert pig.Solution(bg.load_game("pig", goal=2)).values[0] == pytest.approx(6 / 7)
    solution = pig.Solution(bg.load_game("pig", goal=15))
    assert solution.values[0] == pytest.approx(first_players_chance(15))
    timid = np.array([at_stake >= 6 for *_, at_stake in solution.turns], float)
    assert solution.first_players_chance(timid, timid) == pytest.approx(first_players_chance(15, 6))


def test_a_runs_exact_win_rate_is_what_a_match_gives(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(pig.runpy, "run_path", lambda _: toys.pig)
    game = bg.load_game("pig", goal=10)
    small_run(tmp_path, game, steps=100)
    pig.main([str(tmp_path), "--goal", "10"])
    cells = capsys.readouterr().out.splitlines()[-1].split("|")
    solution = pig.Solution(game)
    for seat, players in enumerate([[tmp_path, solution], [solution, tmp_path]]):
        exact = float(cells[2 + seat].strip(" %")) / 100
        assert bg.match(game, players, 3000).win_rates[seat] == pytest.approx(exact, abs=0.03)
