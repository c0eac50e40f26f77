import json

import boardgame_envs as bg


def test_board_check_draws_counts_and_measures(boardgame):
    facts = json.loads(boardgame("board", "check", "park", "--json")[1])
    assert (facts["hexes"], facts["trash"], facts["sewers"]) == (97, 10, 3)
    assert facts["dump"]["nearest_trash"] == 3
    assert "S2" in boardgame("board", "check", "park")[1]


def test_board_generate_prints_the_librarys_board(boardgame):
    assert boardgame("board", "generate", "--seed", 5)[1] == bg.generate_board(5)
