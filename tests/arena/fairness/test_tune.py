import csv
from collections import Counter

import pytest

import boardgame_envs as bg
from boardgame_envs.arena.study.chunks import Chunk
from tests.arena import coins  # noqa: F401 (registers its games)
from tests.arena.pages import report


def tune(vary, seed=0, players=("random",), **options):
    return bg.tune("coin", vary, players, seed=seed, options=options, progress=False)


def test_it_changes_the_fewest_options_and_then_by_the_fewest_steps():
    found = tune({"odds": range(43, 72, 7), "nudge": range(3)})
    assert found.changes == {"odds": 50}
    assert tune({"odds": [71, 64], "nudge": [0, 1, 2]}).changes == {"odds": 64, "nudge": 2}
    assert tune({"odds": range(43, 72, 7), "nudge": [0, 3]}).changes == {"nudge": 3}
    rows = {(row["odds"], row["nudge"]): row for row in found.rows}
    assert len(rows) == 15 and rows[71, 0]["is_present"] and rows[50, 0]["fresh_games"]
    assert rows[64, 0]["games"] <= 256 and rows[57, 1]["verdict"] == "not needed"
    assert sum(row["games"] + row["fresh_games"] for row in found.rows) < found.games < 20_000


@pytest.mark.parametrize(
    ("values", "present", "answer"),
    [
        ([30, 43, 57, 64], 70, None),
        ([44, 56], 70, None),
        ([40, 50, 57, 64], 70, {"odds": 50}),
        ([48, 60], 70, {"odds": 48}),
        ([45, 50], 51, {}),
    ],
)
def test_it_is_seldom_wrong_where_the_odds_are_known(values, present, answer):
    found = [tune({"odds": values}, seed, odds=present).changes for seed in range(10)]
    assert found.count(answer) >= 9
    assert all(abs(each.get("odds", present) - 50) <= 5 for each in found if each is not None)


def test_when_nothing_is_fair_it_shows_the_nearest():
    found = tune({"odds": [20, 62, 80]})
    assert found.changes is None and found.summary()["nearest"] == {"odds": 62}
    assert found.verdict[0].startswith(
        "Nothing that was tried is confirmed to be fair. The nearest is odds=62"
    )


def test_with_no_vary_it_tries_the_neighbours_that_the_rules_allow():
    found = tune(None, odds=63)
    assert found.changes in ({"odds": 51}, {"nudge": 2}) and not found.summary()["warnings"]
    assert Counter(row["nudge"] for row in found.rows).keys() == {0, 1, 2}


def test_alike_seats_are_fair_if_the_first_player_has_no_edge():
    found = bg.tune("lots", {"odds": [15, 33, 42]}, ["random"], progress=False)
    assert found.changes == {"odds": 33} and "the first player wins" in found.verdict[0]


def test_it_says_when_a_second_kind_of_player_disagrees_and_when_skill_is_gone():
    """`random` has half of the edge, and `greedy` none."""
    found = tune({"odds": [35]}, edge=30)
    assert found.changes == {"odds": 35} and "greedy, disagrees" in found.verdict[1]
    agreed = tune({"odds": [50]})
    assert "greedy, agrees" in agreed.verdict[1] and "luck may be all" in agreed.verdict[-1]


def test_it_says_when_the_agent_never_trained_under_the_answer():
    found = bg.tune("farming", {"goal": [17]}, ["pretrained"], 20, options={"goal": 16})
    assert any("pretrained was not trained with goal=1" in line for line in found.verdict)


def test_the_command_skips_what_is_refused_and_gives_the_same_on_two_workers(study, tmp_path):
    arguments = ("tune", "coin", "--vary", "odds=10,57", "nudge=1,2", "--players", "random")
    found, err = study(*arguments)
    assert found == study(*arguments, out="two", workers=2)[0]
    assert found["changes"] == {"odds": 57, "nudge": 1} and "too short to nudge" in err
    text = report(tmp_path).text
    assert (
        text.index("Change to odds=57, nudge=1")
        < text.index("the present rules")
        < text.index("by nudge")
    )
    with open(tmp_path / "study" / "tune.csv", encoding="utf-8") as file:
        assert len(list(csv.DictReader(file))) == len(found["rows"]) == 4
    assert study(*arguments)[0] == found, "it replaces its own files"


def test_an_interrupted_tuning_carries_on_to_the_same_answer(monkeypatch, tmp_path):
    def run(**more):
        return bg.tune("coin", {"odds": [40, 50, 60]}, ["random"], progress=False, **more).summary()

    def play(chunk):
        played.append(chunk)
        if len(played) == 6:
            raise KeyboardInterrupt
        return original(chunk)

    unbroken, played, original = run(), [], Chunk.play
    monkeypatch.setattr(Chunk, "play", play)
    with pytest.raises(KeyboardInterrupt):
        run(out=tmp_path)
    assert run(out=tmp_path, resume=True) == unbroken and played[6].name == played[5].name


def test_seats_that_were_taken_to_be_alike_are_not_fair_if_one_wins_more():
    found = bg.tune("lots", {"odds": [33]}, ["random"], options={"is_rigged": True}, progress=False)
    assert found.changes == {"odds": 33} and "rules, the “player_0” side" in found.verdict[0]


def test_few_games_for_each_candidate_still_confirm_an_answer():
    assert bg.tune("coin", {"odds": [50]}, ["random"], 30, progress=False).changes == {"odds": 50}


def test_the_answer_stands_if_the_second_player_cannot_play():
    found = bg.tune("coin", {"odds": [50]}, ["random"], check_with=lambda _: 7, progress=False)
    assert found.changes == {"odds": 50} and "cannot judge it" in found.verdict[1]
