import json


def test_list_gives_games_options_boards_and_players(boardgame):
    listed = json.loads(boardgame("list", "--json")[1])
    assert listed["games"]["farming"]["options"]["goal"] == 100
    assert "park" in listed["games"]["trash_pandas"]["boards"]
    assert all(word in boardgame("list")[1] for word in ("random_trash", "park", "champion"))
