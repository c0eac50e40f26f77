import gc
import tracemalloc

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.engine.compiled.dice import make_dice
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.players.compiled.search import advance_searches
from tests.players.odd_games import BLIND, GUIDES

SEARCHERS = ["mcts:300", "champion:300"]


def finish_turn(player, state):
    seat = state.current_player
    while state.current_player == seat:
        state.apply(player.act(state))


def openings(player, dice):
    """How it opens on the same position, under different dice to come."""
    batch = StateBatch([bg.load_game("farming", num_players=3)], 6, seed=0)
    batch.restart(batch.rows)
    played = []
    # Set-up has no dice, so only a look ahead could tell these games apart.
    for _ in range(11):
        played.append(player.choose(batch, batch.rows, dice))
        batch.step(batch.rows, played[-1])
    return set(map(tuple, np.transpose(played).tolist()))


@pytest.fixture
def small_memory(monkeypatch):
    """A limit of 6 MB, and a function that gives the most that has been in use."""
    monkeypatch.setattr("boardgame_envs.players.search._MOST_BYTES", 6_000_000)
    bg.search([bg.load_game("parley").new_state()], BLIND, 2)
    bg.search([bg.load_game("connect_four").new_state()], BLIND, 2)
    gc.collect()
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


@pytest.mark.parametrize("name", SEARCHERS)
def test_it_finds_a_win_that_takes_several_actions_in_a_row(name):
    game = bg.load_game("trash_pandas", max_rounds=1)
    position = game.new_state().to_dict()
    position |= {"trash": [], "score": [4, 4], "carrying": [1, 0, 1]}
    position["positions"] = [[4, 5], [4, 1], [7, 6]]
    state = game.state_from_dict(position)
    finish_turn(bg.load_player(name, game, 0), state)
    assert state.returns == [1, 1, -1]


def test_a_human_steps_aside_so_that_its_teammate_can_win():
    board = "--D--\n--.--\n-...-\nTTTTT\nTT.TT\n--N--\n"
    game = bg.load_game("trash_pandas", board=board, max_rounds=1)
    position = game.new_state().to_dict()
    position |= {"trash": [], "score": [4, 0], "carrying": [0, 1, 0], "boosts": [0, 0]}
    position["positions"] = [[1, 2], [3, 2], [5, 2]]
    state, player = game.state_from_dict(position), bg.load_player("mcts:2000", game, 0)
    finish_turn(player, state)
    finish_turn(player, state)
    assert state.returns == [1, 1, -1]


@pytest.mark.parametrize("name", ["mcts:50", "champion:50"])
def test_the_dice_to_come_make_no_difference_to_it(name):
    player = bg.load_player(name, bg.load_game("farming"), 0)
    all_alike, the_games_own = np.tile(make_dice(1, 1), (6, 1)), make_dice(0, 6)
    assert len(openings(player, all_alike)) == 1 < len(openings(player, the_games_own))


def test_a_long_search_hears_ctrl_c(monkeypatch):
    game = bg.load_game("trash_pandas")
    game.compile()
    player, call, calls = bg.load_player("mcts:1000000", game), advance_searches.call, []

    def interrupted(*arguments):
        calls.append(call(*arguments))
        if len(calls) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(advance_searches, "call", interrupted)
    with pytest.raises(KeyboardInterrupt):
        player.act(game.new_state())


@pytest.mark.parametrize("name", ["mcts:5", "champion:5"])
def test_it_plays_whole_games_among_four_farmers(name):
    game = bg.load_game("farming", num_players=4, goal=30)
    replays = bg.match(game, [name, "random", name, "greedy"], 3, replays=True).replays
    assert all(list(replay.states())[-1].is_over for replay in replays)


@GUIDES
def test_all_of_a_players_graphs_keep_within_the_limit(small_memory, model):
    game = bg.load_game("parley", width=300, turns=30, has_winner=True)
    player = bg.load_player("mcts:60", game, 0, model=model)
    for batch in [bg.Batch(game, 12, seed=0) for _ in range(3)]:
        batch.reset()
        for _ in range(2):
            batch.step(player.act_batch(batch))
    assert 3_000_000 < small_memory() < 7_000_000


def test_graphs_that_outgrow_memory_together_are_searched_in_turn(monkeypatch):
    states = [bg.load_game("parley", width=300, turns=30, has_winner=True).new_state()] * 6
    roomy = bg.search(states, BLIND, 60, seed=0, gumbel=True)
    monkeypatch.setattr("boardgame_envs.players.search._MOST_BYTES", 6_000_000)
    monkeypatch.setattr("boardgame_envs.players.search.SearchSettings.at_once", lambda *_: 6)
    assert all(map(np.array_equal, roomy, bg.search(states, BLIND, 60, seed=0, gumbel=True)))


def test_a_search_too_large_for_memory_still_finds_the_move(small_memory):
    state = bg.load_game("connect_four").new_state()
    for column in (2, 2, 3):  # Any reply but these loses to three in a row with both ends open.
        state.apply(column)
    found = bg.search([state], None, 60_000, seed=0)
    assert found.actions[0] in (1, 4) and found.visits.sum() >= 50_000
    assert small_memory() < 7_000_000
