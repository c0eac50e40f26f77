import errno
import os

import pytest

import boardgame_envs as bg
from boardgame_envs.support import files
from tests.helpers import greedy_replay


def fail(number):
    def call(*_):
        raise OSError(number, os.strerror(number))

    return call


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"


def test_a_tilde_is_the_home_folder_in_every_path(home, boardgame):
    replay = greedy_replay(bg.load_game("farming"))
    replay.save("~/g.json")
    assert bg.Replay.load("~/g.json") == bg.Replay.load(home / "g.json") == replay
    (home / "town.txt").write_text(bg.generate_board(1))
    game = bg.load_game("trash_pandas", board=files.Path("~/town.txt"))
    assert game.options["board"] == bg.generate_board(1)
    assert boardgame("watch", "~/g.json", "--moves", 1, "--image", "~/g.png")[0] == 0
    assert (home / "g.png").exists() and os.listdir() == ["home"]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no colon in a name")
@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_a_colon_in_a_videos_path_is_no_protocol(home, boardgame):
    arguments = ("--moves", 1, "--size", "128x128", "--video", "15:30/game.mp4")
    assert boardgame("watch", "farming", *arguments)[0] == 0
    assert os.listdir("15:30") == ["game.mp4"]


@pytest.mark.parametrize("has_links", [True, False])
def test_a_new_file_never_replaces_one_that_has_just_appeared(tmp_path, monkeypatch, has_links):
    (tmp_path / "a").write_text("theirs")
    monkeypatch.setattr(os.path, "lexists", lambda _: False)
    if not has_links:
        monkeypatch.setattr(os, "link", fail(errno.EPERM))
    assert files.write_new([tmp_path / "a", tmp_path / "b"], "ours") == tmp_path / "b"
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "a": "theirs",
        "b": "ours",
    }


def test_a_system_that_cannot_sync_and_a_passing_lock_are_no_obstacle(tmp_path, monkeypatch):
    attempts = iter([fail(errno.EACCES), fail(errno.EACCES), os.replace])
    monkeypatch.setattr(os, "fsync", fail(errno.EINVAL))
    monkeypatch.setattr(os, "replace", lambda *paths: next(attempts)(*paths))
    files.write_whole(tmp_path / "a", "text")
    files.sync(tmp_path)
    assert (tmp_path / "a").read_text() == "text"
