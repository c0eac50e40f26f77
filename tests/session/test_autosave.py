import boardgame_envs as bg
from boardgame_envs.session.autosave import Autosave, SaveFile
from boardgame_envs.session.timelines import LiveTimeline
from tests.helpers import greedy_replay


def test_a_save_replaces_only_its_own_last_one(tmp_path):
    first, second, third = (greedy_replay(bg.load_game("farming"), seed) for seed in range(3))
    mine, theirs = SaveFile(tmp_path / "g.json"), SaveFile(tmp_path / "g.json")
    assert mine.write(first) == mine.write(second) == tmp_path / "g.json"
    assert theirs.write(third) == tmp_path / "g-1.json"
    first.save(tmp_path / "g.json")
    assert mine.write(second) == tmp_path / "g-2.json"
    assert [bg.Replay.load(path) for path in sorted(tmp_path.iterdir())] == [third, second, first]


def test_an_unfinished_game_is_kept_and_a_finished_one_only_if_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    game, autosave = bg.load_game("farming", goal=16), Autosave()
    for moves, is_wanted in ((10_000, False), (0, False), (5, False), (10_000, True)):
        timeline = LiveTimeline.between(game, ["greedy", "greedy"], 0)
        autosave.follow(timeline)
        while timeline.can_extend() and len(timeline.keyframes) <= moves:
            timeline.play(timeline.think())
        if moves > 5:
            autosave.save(is_wanted)
    assert autosave.close().splitlines() == [
        "Saved as farming-1.json. To carry on: boardgame play farming-1.json",
        "Saved as farming-2.json",
    ]
    assert len(bg.Replay.load("farming-1.json").moves) == 5 and len(list(tmp_path.iterdir())) == 2
