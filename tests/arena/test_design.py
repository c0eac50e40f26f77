"""Ladders and studies from Python, and what a study says of a game's design."""

import json

import numpy as np
import pandas as pd
import pytest

import boardgame_envs as bg
from tests.arena.test_studies import Page
from tests.games import toys  # noqa: F401
from tests.helpers import decisions


def test_a_ladder_takes_objects_under_names_and_its_command_is_the_same(study):
    model = bg.Model(lambda _, masks: (np.zeros(masks.shape), np.zeros(len(masks))))
    players = {"flat": model, "first": lambda state: state.legal_actions()[0], "script": "greedy"}
    frame = pd.DataFrame(bg.ladder("farming", players, games=20).rows)
    assert frame.player[0] == "script" and set(frame.player) == set(players)
    assert (frame.low < frame.elo).all() and frame.elo.dtype == float
    printed, _ = study("ladder", "farming", "--players", "greedy", "random", "--games", 20)
    assert printed == bg.ladder("farming", ["greedy", "random"], 20).summary()


def test_workers_are_sent_a_lambda():
    players = {"last": lambda state: state.legal_actions()[-1], "dice": "random"}
    here, there = (bg.ladder("pig", players, 20, workers=count).rows for count in (1, 2))
    assert here == there


def test_a_studys_figures_are_those_of_its_games():
    game = bg.load_game("farming", goal=40)
    study = bg.balance("farming", {"goal": np.array([40])}, ["greedy"], 60)
    ([row], [full], [examples]) = study.rows, study.summary()["rows"], study.replays
    margins, comebacks, buys, lengths = [], [], [], []
    for replay in bg.match(game, ["greedy"] * 2, 60, replays=True).replays:
        states = list(replay.states())
        money = {
            s.position.round_number: [farm.money for farm in s.position.farms]
            for s in reversed(states)
        }
        lengths.append(last := max(money))
        if 1 in replay.returns:
            winner, ends = (
                replay.returns.index(1),
                [farm.money for farm in states[-1].position.farms],
            )
            margins.append(ends[winner] - ends[1 - winner])
            halfway = money[last // 2 + 1]
            comebacks += [halfway[winner] < max(halfway)] * (halfway[0] != halfway[1])
            buys.append(
                sum(
                    s.current_player == winner and move < 25
                    for s, move in zip(states, replay.moves, strict=False)
                )
            )
    assert row["goal"] == 40 and row["margin"] == pytest.approx(np.mean(margins))
    assert row["comeback_rate"] == pytest.approx(np.mean(comebacks))
    assert row["uses: plant basic, by winners"] == pytest.approx(np.mean(buys))
    assert full["scores"]["winners"][-1] > full["scores"]["losers"][-1]
    rounds = {
        kind: list(each.states())[-1].position.round_number for kind, each in examples.items()
    }
    assert rounds == {"typical": sorted(lengths)[30], "short": min(lengths), "long": max(lengths)}
    assert pd.DataFrame(study.rows).shape == (1, len(row))
    json.dumps(study.summary())


def test_skill_is_what_a_weaker_player_loses():
    rows = [
        bg.balance("farming", None, ["greedy"], 200, weaker=each).rows[0]
        for each in ("greedy", None, "random")
    ]
    assert rows[0]["skill_gain"] == 0 < rows[1]["skill_gain"] < rows[2]["skill_gain"]


def test_noise_lets_a_board_without_dice_be_judged(study, tmp_path):
    arguments = ("balance", "trash_pandas", "--players", "greedy", "--games", 60)
    [still] = study(*arguments)[0]["rows"]
    assert still["distinct_games"] == 1 and "cannot be judged" in still["verdict"]
    results, _ = study(*arguments, "--noise", 0.1, "--vary", "raccoon_speed=1..7..6")
    slow, quick = results["rows"]
    assert slow["distinct_games"] > 50 and quick["options"] == {"raccoon_speed": 7}
    assert slow["verdict"].startswith("It is unfair: the “humans” side")
    text = Page((tmp_path / "study" / "report.html").read_text(encoding="utf-8")).text
    assert text.index(results["verdict"][0]) < text.index("Who wins") < text.index("place poop")
    replay = bg.Replay.load(tmp_path / "study" / "replays" / "row-2-long.json")
    assert replay.game.options["raccoon_speed"] == 7


def test_a_match_starts_from_given_positions_in_turn():
    game = bg.load_game("farming")
    starts = decisions(game)[20:40:10]
    result = bg.match(game, ["greedy", "random"], 5, replays=True, starts=starts)
    for number, replay in enumerate(result.replays):
        first, *_, last = replay.states()
        assert first.key() == starts[number % 2].key()
        assert last.returns == result.returns[number].tolist()
    with pytest.raises(bg.OptionError, match=r"starts\[0\] is of"):
        bg.match(game.with_options(goal=50), ["random"] * 2, starts=starts)
