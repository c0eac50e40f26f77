import json
import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import boardgame_envs as bg
from tests.arena import coins  # noqa: F401 (registers its games)
from tests.arena.pages import report


def test_a_study_varies_the_seats_and_a_float_and_draws_no_map_without_a_grid(study, tmp_path):
    grid = ("--vary", "miners=1,4", "gold=0.25,3", "--set", "max_moves=12")
    results, _ = study("balance", "mine", *grid, "--players", "random", "--games", 40)
    assert [len(row["teams"]) for row in results["rows"]] == [1, 1, 4, 4]
    assert results["rows"][3]["endings"]["the moves ran out"] > 0
    assert "polygon" not in report(tmp_path).tags and "heat map" not in report(tmp_path).text


def test_a_balance_row_is_what_match_would_say(study, boardgame):
    players = ["--players", "greedy", "random", "--games", 1500, "--seed", 4]
    results, _ = study(
        "balance", "farming", "--vary", "goal=20,30", "spinner=1:1:1,2:2:1", *players
    )
    assert [row["options"] for row in results["rows"]] == [
        {"goal": goal, "spinner": spinner}
        for goal in (20, 30)
        for spinner in ([1, 1, 1], [2, 2, 1])
    ]
    options = ["--set", "goal=30", "--set", "spinner=2,2,1"]
    match = json.loads(boardgame("match", "farming", *options, *players, "--json")[1])
    assert match.items() <= results["rows"][3].items()


def test_lengths_endings_and_first_player_wins_are_those_of_the_games(study):
    results, _ = study(
        "balance", "farming", "--vary", "num_players=3", "--players", "greedy", "--games", 40
    )
    replays = bg.match(
        bg.load_game("farming", num_players=3), ["greedy"] * 3, 40, replays=True
    ).replays
    ends = [list(replay.states())[-1] for replay in replays]
    [row] = results["rows"]
    assert row["rounds"]["mean"] == pytest.approx(sum(end.to_dict()["round"] for end in ends) / 40)
    assert row["endings"] == Counter(end.ending() for end in ends)
    first_wins = [end.returns[end.position.starter] > 0 for end in ends if max(end.returns) > 0]
    assert row["first_player"]["win_rate"] == sum(first_wins) / len(first_wins)


def test_a_trained_player_outside_its_options_gets_a_warning(study):
    arguments = ("balance", "farming", "--players", "pretrained", "greedy", "--games", 4, "--vary")
    results, err = study(*arguments, "goal=100,60")
    assert "pretrained was not trained with goal=60," in err and len(results["warnings"]) == 1
    assert study(*arguments, "num_players=2,3")[0]["warnings"] == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("balance farming --vary goal=5,6 --players greedy", "with goal=5: goal .* above"),
        ("tune farming --vary goal=5,6 --players greedy", "with goal=5: goal .* above"),
        ("tune mine --set miners=1 --players random", "only one side"),
        ("tune farming --players greedy --check-with nobody", "nobody"),
        ("balance farming --vary gaol=50 --players greedy", "did you mean 'goal'"),
        ("balance farming --vary goal=50, --players greedy", "empty value"),
        ("balance farming --vary goal=50 --set goal=60 --players greedy", "given twice"),
        ("balance farming --vary spinner=2,2,1 --players greedy", "with colons"),
        ("balance farming --vary goal=50..20 --players greedy", "must rise"),
        ("balance farming --vary goal=20..1000000000 --players greedy", "at most 1,000"),
        ("balance farming --vary goal=20..x --players greedy", "takes a range"),
        ("balance farming --noise 2 --players greedy", "noise must be"),
        ("ladder farming --players greedy", "takes 2 to"),
        ("ladder farming --players greedy greedy", "twice"),
        ("ladder farming --players greedy random --workers 0", "workers must be"),
    ],
)
def test_a_mistake_is_found_before_anything_is_written(boardgame, tmp_path, arguments, message):
    status, out, err = boardgame(*arguments.split(), "--out", tmp_path / "study")
    assert (status, out, err.count("\n")) == (2, "", 1) and re.search(message, err)
    assert not (tmp_path / "study").exists()


def test_a_row_in_which_nobody_wins_is_reported(study, tmp_path):
    results, _ = study(
        "balance", "trash_pandas", "--set", "max_rounds=2", "--players", "random", "--games", 2
    )
    assert results["rows"][0]["first_player"]["win_rate"] is None
    assert "No game had a winner" in (tmp_path / "study" / "report.html").read_text("utf-8")


def test_spinners_may_be_written_either_way(study):
    results, _ = study(
        "balance",
        "farming",
        "--vary",
        "spinner=[1, 1, 1],2:2:1,(3,1,1)",
        "--players",
        "random",
        "--games",
        2,
    )
    assert [row["options"]["spinner"] for row in results["rows"]] == [
        [1, 1, 1],
        [2, 2, 1],
        [3, 1, 1],
    ]


def test_a_studys_figures_are_those_of_its_games():
    game = bg.load_game("farming", goal=40)
    study = bg.balance("farming", {"goal": np.array([40])}, ["greedy"], 60)
    ([row], [full], [examples]) = study.rows, study.summary()["rows"], study.replays
    margins, buys, lengths = [], [], []
    for replay in bg.match(game, ["greedy"] * 2, 60, replays=True).replays:
        states = list(replay.states())
        lengths.append(states[-1].position.round_number)
        if 1 in replay.returns:
            winner, ends = (
                replay.returns.index(1),
                [farm.money for farm in states[-1].position.farms],
            )
            margins.append(ends[winner] - ends[1 - winner])
            buys.append(
                sum(
                    s.current_player == winner and move < 25
                    for s, move in zip(states, replay.moves, strict=False)
                )
            )
    assert row["goal"] == 40 and row["margin"] == pytest.approx(np.mean(margins))
    assert row["uses: plant basic, by winners"] == pytest.approx(np.mean(buys))
    assert full["scores"]["winners"][-1] > full["scores"]["losers"][-1]
    rounds = {
        kind: list(each.states())[-1].position.round_number for kind, each in examples.items()
    }
    assert rounds == {"typical": sorted(lengths)[30], "short": min(lengths), "long": max(lengths)}
    assert pd.DataFrame(study.rows).shape == (1, len(row))
    json.dumps(study.summary())


def test_a_refused_combination_is_left_out_and_named(study, tmp_path):
    results, err = study(
        "balance", "farming", "--vary", "goal=20,5", "--players", "greedy", "--games", 4
    )
    assert [row["options"] for row in results["rows"]] == [{"goal": 20}]
    assert [each["options"] for each in results["left_out"]] == [{"goal": 5}]
    for text in (err, report(tmp_path).text):
        assert "1 combination is refused, and left out: with goal=5: goal (5) must be" in text


def test_the_luckiest_of_many_unfair_rows_is_not_called_fair():
    """Every row gives the first side 57%. In 200 games, one or another may look even."""
    nearest = []
    for seed in range(5):
        found = bg.balance(
            "coin", {"salt": range(0, 96, 8)}, ["random"], 200, seed, options={"odds": 57}
        )
        rows = found.rows
        nearest += [abs(row["heads_win_rate"] - 0.5) for row in rows]
        assert "none is confirmed" in found.verdict[0] and "about fair" not in " ".join(
            found.verdict
        )
        fresh = [f"{max(x, 1 - x):.1%}" for row in rows if (x := row["fresh_share"])]
        assert any(f"wins {share}" in found.verdict[0] for share in fresh)
    assert min(nearest) < 0.025


def test_a_fair_row_is_confirmed_and_the_present_one_marked():
    found = bg.balance("coin", {"odds": [30, 50, 71]}, ["random"])
    assert found.verdict[0].startswith("Of these 3 rows, the fairest has odds=50.")
    assert [(row["is_present"], bool(row["fresh_games"])) for row in found.rows] == [
        (False, False),
        (False, True),
        (True, False),
    ]
