"""Damaged and oversized files are refused quickly, and in little memory."""

import json
import math
import shutil

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import FormatError
from boardgame_envs.support.untrusted import JsonValue
from tests.fuzz import READERS, fuzz
from tests.helpers import FIXTURES, python

AGENT = FIXTURES / "formats" / "agent-1.safetensors"
FARMING = bg.load_game("farming")


def with_about(**changes):
    data = AGENT.read_bytes()
    end = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:end])
    about = json.loads(header["__metadata__"]["boardgame_envs"]) | changes
    text = json.dumps(header | {"__metadata__": {"boardgame_envs": json.dumps(about)}}).encode()
    return len(text).to_bytes(8, "little") + text + data[end:]


CAPPED = """
import resource, sys, psutil
import boardgame_envs as bg
from boardgame_envs.support.errors import BoardgameError
game = bg.load_game("farming")
readers = {
    "board": lambda path: bg.load_game("trash_pandas", board=path),
    "replay": bg.Replay.load,
    "agent": lambda path: bg.load_player(path, game),
}
bg.load_player("random", game), bg.load_game("trash_pandas")
memory = psutil.Process().memory_info().vms + 400 * 2**20
seconds = int(psutil.Process().cpu_times().user) + 30
resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
for path in sys.argv[1:]:
    for read in readers.values():
        try:
            read(path)
        except BoardgameError:
            print("refused")
"""


@pytest.mark.parametrize("reader", READERS)
def test_a_damaged_file_is_refused_or_playable(reader):
    outcomes = fuzz(reader, cases=300, seed=0)
    assert outcomes["accepted"] >= 10 and outcomes["refused"] >= 100


@pytest.mark.parametrize(
    ("value", "read", "message"),
    [
        (True, lambda field: field.integer(0, 5), "a.b must be a whole number from 0 to 5"),
        (10**400, lambda field: field.number(0, math.inf), "a.b must be a number"),
        ("n/a", lambda field: field.number(-math.inf, math.inf), "a.b must be a number, not"),
        (1, JsonValue.boolean, "a.b must be True or False"),
        ("dyr", lambda field: field.choice(["wet", "dry"]), "unknown a.b 'dyr'; did you mean"),
    ],
    ids=["integer", "number", "unbounded", "boolean", "choice"],
)
def test_a_refused_value_is_named_by_its_file_and_path(value, read, message):
    with pytest.raises(FormatError, match=f"^game.json: {message}"):
        read(JsonValue({"a": {"b": value}}, "game.json")["a"]["b"])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: b"", "not an exported agent"),
        (lambda: b"\x80\x04cos\nsystem\n.", "not an exported agent"),
        (lambda: AGENT.read_bytes()[:-5], "cut short"),
        (lambda: AGENT.read_bytes()[:-4] + np.float32("nan").tobytes(), "NaN"),
        (lambda: with_about(format=4), "newer than the 3"),
        (lambda: with_about(version=1), "'farming-v1', which is not registered.* newer package"),
        (lambda: with_about(hidden=9), "shape must be"),
        (lambda: with_about(hidden=10**9), "hidden must be"),
    ],
)
def test_a_damaged_agent_is_refused_with_the_cause(tmp_path, data, message):
    (tmp_path / "agent").write_bytes(data())
    with pytest.raises(ValueError, match=message):
        bg.load_player(tmp_path / "agent", FARMING)


def test_an_agent_with_absurd_weights_still_plays_legally(tmp_path):
    agent = Weights.load(AGENT)
    huge = {name: np.sign(tensor) * np.float32(3e38) for name, tensor in agent.tensors.items()}
    Weights(agent.game, agent.widths, huge, agent.names, {}, 0).save(tmp_path / "agent")
    assert len(bg.match(FARMING, [tmp_path / "agent", "random"], 5, replays=True).replays) == 5


@pytest.mark.parametrize(
    ("pointer", "message"),
    [
        ({"format": 4, "checkpoint": 0}, "newer than the 3"),
        ({"format": 1, "checkpoint": "../../elsewhere"}, "checkpoint must be a whole number"),
        ({"format": 1, "checkpoint": 77}, "checkpoint 77, which is missing"),
    ],
)
def test_a_runs_pointer_is_a_number_and_never_a_path(tmp_path, pointer, message):
    run = shutil.copytree(FIXTURES / "formats" / "run-1", tmp_path / "run")
    (run / "run.json").write_text(json.dumps(pointer))
    with pytest.raises(ValueError, match=message):
        bg.load_player(run, FARMING)


def test_the_worst_files_are_refused_under_a_cap_on_memory_and_time(tmp_path):
    fill = 31 * 2**20
    contents = {
        "deep": b"[" * 90_000,
        "lists": b"[" + b"[]," * (fill // 3),
        "numbers": b'{"moves": [' + b"1.5," * (fill // 4) + b"0]}",
        "strings": b"[" + b'"ab",' * (fill // 5) + b"0]",
        "digits": b"1" * fill,
        "header": (2**60).to_bytes(8, "little") + b"{}",
        "one row": b"." * (2**20 - 1),
        "blank lines": b"\n" * (2**20 - 1),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    with open(tmp_path / "sparse", "wb") as file:
        file.truncate(2**36)
    paths = [*tmp_path.iterdir(), "/dev/zero"]
    assert python(CAPPED, *paths).stdout.split() == ["refused"] * 3 * len(paths)
