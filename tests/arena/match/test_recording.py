import pytest

import boardgame_envs as bg
from boardgame_envs.arena.match.recording import ReplayFolder
from tests.helpers import FirstLegal, greedy_replay


class Tiring(FirstLegal):
    """Is interrupted once some games of its match have ended, and others have not."""

    def act_batch(self, states):
        if any(self.folder.iterdir()):
            raise KeyboardInterrupt
        return [self.act(state) for state in states]


def test_two_matches_that_record_in_one_folder_keep_every_game(tmp_path):
    replay = greedy_replay(bg.load_game("farming"))
    folders = ReplayFolder(tmp_path, 3), ReplayFolder(tmp_path, 3)
    for number in (2, 0, 1):
        for folder in folders:
            folder.save(number, replay)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"game-{number:06}.json" for number in range(6)
    ]


def test_each_file_has_the_number_of_its_game(boardgame, tmp_path):
    players = ["greedy", "random"]
    boardgame("match", "farming", "--players", *players, "--games", 9, "--record", tmp_path)
    replays = bg.match(bg.load_game("farming"), players, 9, replays=True).replays
    assert [bg.Replay.load(path) for path in sorted(tmp_path.iterdir())] == replays


@pytest.mark.parametrize("games", [50, 100_000_000])
def test_a_game_is_saved_as_it_ends(boardgame, tmp_path, monkeypatch, games):
    monkeypatch.setattr(Tiring, "folder", tmp_path, raising=False)
    players = ("--players", "greedy", f"{__name__}:Tiring")
    result = boardgame("match", "farming", *players, "--games", games, "--record", tmp_path)
    assert result[:2] == (130, "") and result[2].endswith("boardgame: interrupted\n")
    saved = [bg.Replay.load(path) for path in tmp_path.iterdir()]
    assert 0 < len(saved) < min(games, 2048)
