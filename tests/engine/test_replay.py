import dataclasses
import json
import os

import pytest

import boardgame_envs as bg
from boardgame_envs.engine import replay as replay_format
from boardgame_envs.envs.aec import BoardGameEnv
from tests.games import toys
from tests.helpers import decisions, greedy_replay


@pytest.fixture
def saved(game, tmp_path):
    greedy_replay(game).save(tmp_path / "game.json")
    return tmp_path / "game.json"


def test_a_saved_replay_loads_equal(game, saved):
    replay = bg.Replay.load(saved)
    states = list(replay.states())
    assert replay == greedy_replay(game)
    assert len(states) == len(replay.moves) + 1
    assert states[0].to_dict() == game.new_state().to_dict()
    assert states[-1].is_over and states[-1].returns == list(replay.returns)


def test_a_replay_needs_no_board_file(tmp_path):
    board = tmp_path / "my board.txt"
    board.write_text(bg.generate_board(3))
    greedy_replay(bg.load_game("trash_pandas", board=board)).save(tmp_path / "game.json")
    board.unlink()
    assert bg.Replay.load(tmp_path / "game.json").game.options["board"] == bg.generate_board(3)


@pytest.mark.filterwarnings("ignore:.*forfeited")
def test_a_starting_position_and_a_forfeit_are_kept(game, tmp_path):
    start, env = decisions(game)[25], BoardGameEnv(game, on_illegal="forfeit")
    env.reset(seed=0, options={"state": start})
    env.step(start.legal_actions()[0])
    env.step(int(env.game_state.action_mask().argmin()))
    env.replay().save(tmp_path / "game.json")
    states = list(bg.Replay.load(tmp_path / "game.json").states())
    assert states[0].to_dict() == start.to_dict()
    assert states[-1].is_over and states[-1].to_dict() == env.game_state.to_dict()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_reformatted_replay_loads(game, saved, encoding):
    text = json.dumps(json.loads(saved.read_text(), parse_int=float), indent="\t", sort_keys=True)
    saved.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert bg.Replay.load(saved) == greedy_replay(game)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(format=2), "upgrade"),
        (lambda d: d.update(version=1), "newer"),
        (lambda d: d.update(game="os:system"), "is not registered"),
        (lambda d: d.pop("moves"), "lacks the key 'moves'"),
        (lambda d: d["moves"].__setitem__(17, 999), "at step 17"),
        (lambda d: d["moves"].__setitem__(3, 1.5), "at step 3"),
        (lambda d: d["moves"].append(0), "game is over"),
        (lambda d: d["returns"].__setitem__(0, float("nan")), "not a finite number"),
        (lambda d: d["returns"].__setitem__(0, 0), "not what the moves lead to"),
        (lambda d: d["options"].update(max_rounds=-1), "max_rounds"),
        (lambda d: d.update(players=["one"]), "list of 3"),
    ],
)
def test_a_damaged_replay_is_refused(saved, change, message):
    document = json.loads(saved.read_text())
    change(document)
    saved.write_text(json.dumps(document))
    with pytest.raises(ValueError, match=message):
        bg.Replay.load(saved)


def test_a_board_in_a_replay_is_never_opened_as_a_path(tmp_path):
    path, board = tmp_path / "game.json", tmp_path / "board.txt"
    greedy_replay(bg.load_game("trash_pandas")).save(path)
    document = json.loads(path.read_text())
    board.write_text(document["options"]["board"])
    document["options"]["board"] = str(board)
    path.write_text(json.dumps(document))
    with pytest.raises(ValueError, match="text itself"):
        bg.Replay.load(path)


def test_a_file_above_the_limit_is_refused_unread(saved):
    os.truncate(saved, replay_format.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="above the limit"):
        bg.Replay.load(saved)


@pytest.mark.parametrize("encoding", ["cp1252", "shift_jis"])
def test_a_name_in_another_encoding_is_refused_and_not_replaced(saved, encoding):
    document = json.loads(saved.read_text()) | {"players": ["§1", "b", "c"]}
    saved.write_text(json.dumps(document, ensure_ascii=False), encoding)
    with pytest.raises(ValueError, match="game.json, line 1: .* save the file as UTF-8"):
        bg.Replay.load(saved)


@bg.register("worded_heap-v0")
class WordedHeap(toys.Heap0):
    deck: str = bg.field("a\n", load=str)
    motto: str = ""


def test_a_replay_with_long_text_options_opens(tmp_path):
    game = bg.load_game("worded_heap", deck='["a\\"]\n' * 150_000, motto="{" * 150_000)
    greedy_replay(game).save(tmp_path / "game.json")
    assert bg.Replay.load(tmp_path / "game.json").game == game


def test_a_replay_that_could_not_be_opened_is_not_saved(tmp_path, monkeypatch):
    replay = greedy_replay(bg.load_game("worded_heap"))
    monkeypatch.setattr(replay_format, "MAX_BYTES", 20_000)
    for change, message in (
        ({"game": replay.game.with_options(motto="a" * 20_000)}, "above the limit"),
        ({"game": replay.game.with_options(deck="a")}, "taken for a path"),
        ({"players": ("a" * 10_001, "b")}, "longer than 10,000"),
    ):
        with pytest.raises(ValueError, match=f"cannot be saved: .*{message}"):
            dataclasses.replace(replay, **change).save(tmp_path / "game.json")
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_old_file(game, saved, monkeypatch):
    def disk_full(_):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        greedy_replay(game, seed=1).save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]
