import shutil
from pathlib import Path

import pytest

import boardgame_envs as bg
from tests.helpers import FIXTURES, FirstLegal, decisions


def shipped_farmer():
    return bg.load_player("pretrained-v0", bg.load_game("farming")).network.weights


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
