import json


def test_list_gives_games_options_boards_and_players(boardgame):
    listed = json.loads(boardgame("list", "--json")[1])
    assert listed["games"]["farming"]["options"]["goal"] == 100
    assert "park" in listed["games"]["trash_pandas"]["boards"]
    assert all(word in boardgame("list")[1] for word in ("random_trash", "park", "champion"))


def test_a_games_options_are_explained(boardgame):
    for name in ("trash_pandas", "farming", "pig"):
        options = json.loads(boardgame("list", name, "--json")[1])["options"]
        assert all(option["meaning"] and option["limits"] for option in options.values())
    assert options["goal"] == {
        **{"default": 100, "low": 1, "high": 10_000},
        **{"limits": "1 to 10,000", "meaning": "The score that wins."},
    }
    assert "0 to poop_capacity  Poop that the Raccoon" in boardgame("list", "trash_pandas")[1]
    assert boardgame("list", "pgi")[0] == 2
