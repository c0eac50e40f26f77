import shutil
from pathlib import Path

import numpy as np
import pytest

import boardgame_envs as bg
from tests.helpers import FIXTURES, FirstLegal, decisions, greedy_replay, random_states


def shipped_farmer():
    return bg.load_player("pretrained-v0", bg.load_game("farming")).network.weights


@pytest.mark.parametrize("name", ["random", "greedy", "mcts:20", "pretrained", "champion:20"])
def test_an_action_is_legal_and_leaves_the_state_alone(game, name):
    player = bg.load_player(name, game, seed=0)
    for state in decisions(game)[::7]:
        before = state.to_dict()
        assert player.act(state) in state.legal_actions()
        assert state.to_dict() == before


@pytest.mark.parametrize("name", ["random", "mcts:20", "pretrained"])
def test_a_seed_fixes_a_players_choices(game, name):
    def choices(seed):
        player = bg.load_player(name, game, seed)
        return [player.act(state) for state in decisions(game)[:120]]

    assert choices(0) == choices(0)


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


def test_a_player_cannot_act_in_a_finished_game(game):
    *_, finished = random_states(game)
    with pytest.raises(ValueError, match="game is over"):
        bg.load_player("random", game).act(finished)


def test_bare_names_resolve_to_frozen_ones(game):
    names = ["greedy", "greedy-v0", "mcts-v1:7", "Random"]
    resolved = ["greedy-v0", "greedy-v0", "mcts-v1:7", "random-v0"]
    assert [bg.load_player(name, game).name for name in names] == resolved


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("greedy-v9", "newest is greedy-v0"),
        ("mcts:0", "simulations"),
        ("mcts:many", "simulations"),
        ("greedy:3", "nothing after"),
        ("no_such_module:player", "cannot load"),
        ("runs/none", "no training run"),
        (3, "act"),
        (FirstLegal, "the class FirstLegal"),
    ],
)
def test_a_bad_player_is_refused(game, player, message):
    with pytest.raises(ValueError, match=message):
        bg.load_player(player, game)


def test_a_users_player_is_given_whole_batches_if_it_likes(game):
    class Bulk(FirstLegal):
        sizes = []  # noqa: RUF012

        def act_batch(self, states):
            self.sizes.append(len(states))
            return np.array([state.legal_actions()[0] for state in states])

    others = ["random"] * (len(game.teams) - 1)
    bulk = bg.match(game, [Bulk(), *others], 5)
    named = bg.match(game, ["tests.helpers:FirstLegal", *others], 5)
    assert max(Bulk.sizes) == 5
    np.testing.assert_array_equal(bulk.returns, named.returns)


def test_a_users_illegal_action_names_the_player(game):
    class Cheat:
        def act(self, state):
            return state.action_mask().argmin()

    with pytest.raises(bg.IllegalActionError, match="player Cheat"):
        bg.match(game, [Cheat()] * len(game.teams), 2)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_built_in_name_that_is_also_a_player_here_gets_a_warning(tmp_path, monkeypatch):
    game = bg.load_game("farming")
    monkeypatch.chdir(tmp_path)
    shipped_farmer().save("pretrained")
    shutil.copytree(FIXTURES / "formats" / "run-1", "champion")
    (tmp_path / "greedy").mkdir()
    (tmp_path / "random").write_text("notes")
    for name in ("pretrained", "champion"):
        with pytest.warns(UserWarning, match=rf"write \./{name}"):
            assert bg.load_player(name, game).name.startswith(f"{name}-v1")
        assert bg.load_player(f"./{name}", game).name == f"./{name}"
    for name in ("greedy", "random", "champion:5"):
        bg.load_player(name, game)


def test_a_players_path_may_start_at_home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    shipped_farmer().save(tmp_path / "mine")
    for path in ("~/mine", Path("~/mine")):
        assert bg.load_player(path, bg.load_game("farming")).network


def test_a_loaded_player_takes_a_new_seed_without_losing_its_own(game):
    def choices(player):
        return [player.act(state) for state in decisions(game)[:40]]

    first = bg.load_player("random", game, 1)
    assert choices(bg.load_player(first, game, 2)) == choices(bg.load_player("random", game, 2))
    assert choices(first) == choices(bg.load_player("random", game, 1))


@pytest.mark.parametrize("error", ["AttributeError", "ImportError", "TypeError", "ValueError"])
@pytest.mark.parametrize("where", ["", "def make(game, seed): "])
def test_what_a_module_or_its_factory_raises_keeps_its_message(error, where, tmp_path, monkeypatch):
    name = f"broken_{error}_{len(where)}"
    (tmp_path / f"{name}.py").write_text(f"{where}raise {error}('my own words')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(Exception, match="my own words"):
        bg.load_player(f"{name}:make", bg.load_game("farming"))


@pytest.mark.parametrize("name", ["pretrained", "champion-v0:8", "champion:8"])
def test_a_farming_agent_plays_a_land_of_any_size(name):
    player = bg.load_player(name, bg.load_game("farming"))
    for rows, cols in ((4, 4), (7, 6)):
        game = bg.load_game("farming", rows=rows, cols=cols, goal=40)
        assert bg.match(game, [player, "random"], 10).wins[0] >= 8
