import boardgame_envs as bg
from tests.helpers import greedy_replay


def test_greedy_chooses_the_same_alone_as_in_bulk(game):
    replay, greedy = greedy_replay(game), bg.load_player("greedy", game)
    for state, move in zip(replay.states(), replay.moves, strict=False):
        assert state.current_player == bg.CHANCE or greedy.act(state) == move


def test_greedy_uses_every_kind_of_action(game):
    replays = bg.match(game, ["greedy"] * len(game.teams), 60, replays=True).replays
    used = {
        game.action_name(move)
        for replay in replays
        for state, move in zip(replay.states(), replay.moves, strict=False)
        if state.current_player >= 0
    }

    def kinds(names):
        return {name.rstrip("NESW0123456789, ") for name in names}

    assert kinds(used) == kinds(map(game.action_name, range(game.num_actions)))
