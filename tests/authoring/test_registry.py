"""Games are found by name and version, wherever they were defined."""

import json

import gymnasium
import pettingzoo
import pytest

import boardgame_envs as bg
from tests.games import toys
from tests.helpers import python


def test_two_versions_both_play_and_load_their_replays(tmp_path):
    assert bg.load_game("heap") == bg.load_game("heap-v1") != bg.load_game("Heap_v0")
    for version, returns in ((0, (1, -1)), (1, (-1, 1))):
        game = bg.load_game(f"heap-v{version}", stones=1)
        bg.match(game, ["random"] * 2, 1, replays=True).replays[0].save(tmp_path / "game.json")
        replay = bg.Replay.load(tmp_path / "game.json")
        assert (replay.game, replay.returns) == (game, returns)
        assert eval(f"bg.{game!r}") == game
        assert gymnasium.make(f"boardgame_envs/Heap-v{version}").unwrapped.game.version == version
        assert pettingzoo.make("aec", f"boardgame_envs/heap-v{version}").game.version == version


@pytest.mark.parametrize("id", ["pig", "Pig-v0", "pig-v01", "my game-v0", None, toys.Heap0])
def test_an_id_has_a_name_and_a_version(id):
    with pytest.raises(bg.RulesError, match="name and a version"):
        bg.register(id)


@pytest.mark.parametrize("id", ["farming-v0", "trashpandas-v0", "pig-v0"])
def test_an_id_cannot_be_taken_from_another_game(id):
    with pytest.raises(bg.RulesError, match="is taken"):
        bg.register(id)(toys.Heap0)


def test_a_missing_version_lists_the_others():
    with pytest.raises(bg.OptionError, match="heap-v0, heap-v1"):
        bg.load_game("heap-v2")


def test_a_replay_of_an_unregistered_game_says_what_to_do_and_imports_nothing(tmp_path):
    replay = bg.match(bg.load_game("pig", goal=5), ["random"] * 2, 1, replays=True).replays[0]
    replay.save(tmp_path / "game.json")
    (tmp_path / "pig.py").write_text("raise SystemExit('imported')")
    code = "import boardgame_envs as bg; bg.Replay.load('game.json')"
    assert "'pig-v0', which is not registered" in (
        said := python(code, cwd=tmp_path, check=False).stderr
    )
    assert "--import" in said


def test_an_installed_game_is_imported_only_when_wanted(tmp_path):
    about = tmp_path / "piggery-1.dist-info"
    about.mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: piggery\nVersion: 1\n")
    (about / "entry_points.txt").write_text(
        "[boardgame_envs.games]\npig-v0 = piggery:Pig\nmore = racks\nbroken-v0 = nowhere:Game\n"
    )
    (tmp_path / "piggery.py").write_text((toys.EXAMPLES / "pig.py").read_text())
    (tmp_path / "racks.py").write_text((toys.EXAMPLES / "connect_four.py").read_text())
    code = """
import json, sys, gymnasium, boardgame_envs as bg
def loaded(): return sorted({"piggery", "racks"} & set(sys.modules))
bg.load_game("farming")
steps = [loaded()]
gymnasium.make("boardgame_envs/Pig-v0").reset()
steps += [loaded(), bg.load_game("connect_four").id]
try: bg.load_game("broken")
except bg.RulesError as error: steps.append(str(error)[:47])
print(json.dumps(steps))
"""
    assert json.loads(python(code, cwd=tmp_path).stdout) == [
        [],
        ["piggery"],
        "connect_four-v0",
        "the installed game broken-v0 cannot be imported",
    ]


def test_a_cell_can_be_run_again_and_its_game_sent_to_another_process(tmp_path):
    code = f"""
import pickle, subprocess, sys
cell = open({str(toys.EXAMPLES / "pig.py")!r}).read()
exec(cell)
first = bg.load_game("pig")
exec(cell.replace("field(100,", "field(50,"))
state = bg.load_game("pig").new_state()
state.apply(0)
child = "import pickle, sys; s = pickle.load(sys.stdin.buffer); s.apply(6); "
child += "print(s.to_dict()['at_stake'])"
print(first.options["goal"], state.game.options["goal"], flush=True)
subprocess.run([sys.executable, "-c", child], input=pickle.dumps(state))
"""
    assert python(code, cwd=tmp_path).stdout.split() == ["100", "50", "6"]


@pytest.mark.parametrize("name", ["nowhere.py", "nowhere", "no/where"])
def test_an_import_that_is_not_there_is_one_line(boardgame, name):
    status, _, err = boardgame("list", "--import", name)
    assert status == 2 and err.count("\n") == 1 and "--import" in err
