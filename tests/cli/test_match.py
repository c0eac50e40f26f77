import json

import boardgame_envs as bg

PLAYERS = ["--players", "greedy", "random"]


def test_match_json_is_alone_on_standard_output(boardgame):
    players = ["--players", "greedy", "tests.helpers:Chatty"]
    status, out, err = boardgame("match", "farming", *players, "--games", 4, "--json")
    result = json.loads(out)
    assert status == 0 and "thinking" in err
    assert result["games"] == result["draws"] + sum(team["wins"] for team in result["teams"]) == 4
    assert [team["resolved"] for team in result["teams"]] == ["greedy-v0", "tests.helpers:Chatty"]


def test_match_warns_when_games_repeat(boardgame):
    assert "only 1 of 100" in boardgame("match", "trash_pandas", "--players", "greedy", "greedy")[2]


def test_recording_twice_keeps_both_sets_of_replays(boardgame, tmp_path):
    folder = tmp_path / "my répertoire"
    for seed in (0, 1):
        boardgame("match", "farming", *PLAYERS, "--games", 2, "--seed", seed, "--record", folder)
    assert len({bg.Replay.load(path).moves for path in folder.iterdir()}) == 4
