import pickle

import pytest

import boardgame_envs as bg
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.loading import is_self_contained, parse_player
from boardgame_envs.players.seating import Seating


def test_players_move_until_it_is_the_callers_turn_or_the_caller_has_left():
    game = bg.load_game("farming", num_players=3)
    batch = StateBatch([game], 50, 0)
    batch.restart(batch.rows)
    seating = Seating.load(game, ["greedy", "me", "greedy"], 0, caller="me")
    rows, left_early = batch.rows, 0
    while len(rows):
        while step := seating.step(batch, rows):
            moved, actions = step
            assert set(moved) <= set(rows) and len(actions) == len(moved)
        is_mine = batch.to_act[rows] == 1
        assert (is_mine | batch.is_over(rows) | batch.finished[rows, 1]).all()
        left_early += (~is_mine & ~batch.is_over(rows)).sum()
        rows = rows[is_mine]
        batch.step(rows, batch.random_actions(rows, batch.player_dice))
    assert left_early


@pytest.mark.parametrize("name", ["random", "champion-v0:9", "mcts:9@pretrained"])
def test_a_parsed_name_travels_and_plays_as_the_name_does(game, name):
    spec = pickle.loads(pickle.dumps(parse_player(name)))
    states = [bg.Batch(game, 1, seed=0)] * 3
    states[0].reset()
    ours, theirs = spec.load(game, 3), bg.load_player(name, game, 3)
    assert ours.name == theirs.name
    assert [*map(list, map(ours.act_batch, states))] == [*map(list, map(theirs.act_batch, states))]


def test_a_saved_game_against_a_search_that_is_gone_opens_and_asks_for_a_player(
    boardgame, tmp_path, monkeypatch
):
    game, path = bg.load_game("trash_pandas"), tmp_path / "game.json"
    bg.Replay(game, (), (0, 0, 0), ("human", "human", "mcts-v0:50")).save(path)
    assert bg.Replay.load(path).players[2] == "mcts-v0:50" and not is_self_contained("mcts-v0:50")
    status, _, error = boardgame("play", path, "--text")
    assert status == 2 and "mcts-v0:50" in error and "--players" in error
    monkeypatch.setattr("sys.stdin.readline", lambda: "", raising=False)
    assert boardgame("play", path, "--text", "--players", "human", "mcts:5")[0] == 0
