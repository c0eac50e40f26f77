"""Feeds damaged files to our own readers. Each must refuse in one line, or give something playable.

Usage: python -m tests.fuzz [CASES] [SEED]
"""

import copy
import json
import random
import sys
import tempfile
import warnings
from collections import Counter
from functools import cache
from pathlib import Path

import boardgame_envs as bg
from boardgame_envs.support.errors import BoardgameError
from tests.helpers import FIXTURES

ODD_VALUES = [
    *(None, True, False, -1, 0, 1, 2, 3, 5, 31, 64, 10_001, 2**31, 2**64, -(2**63), 10**400),
    *(0.5, 1e308, float("nan"), float("inf"), "", "x", "\ud800", "../x", "a\nb", "os:system"),
    *([], {}, [[]], [0, 0], [[0, 0]], [-1, 99], [None], {"a": 1}),
]


def damage_bytes(data, rng, alphabet=bytes(range(256))):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        at, size = rng.randrange(len(data) + 1), rng.choice([0, 1, 1, 1, 4, 40, len(data)])
        noise = bytes(rng.choices(alphabet, k=rng.choice([0, 1, 1, 3])))
        data[at : at + size] = rng.choice([noise, noise, data[at : at + size] * 2])
    return bytes(data)


def damage_json(document, rng):
    """Replace, nudge, repeat or remove one value, at any depth."""
    document = holder = copy.deepcopy(document)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        value = holder[key]
        if not (isinstance(value, dict | list) and value and rng.random() < 0.85):
            break
        holder = value
    way = rng.random()
    if way < 0.1:
        del holder[key]
    elif way < 0.6 and isinstance(value, int | list):
        holder[key] = value * 2 if isinstance(value, list) else value + rng.choice([-2, -1, 1, 2])
    else:
        holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return document


def play_on(state, rng, player="greedy"):
    player = bg.load_player(player, state.game, 0)
    try:
        _play(state, rng, player)
    except BoardgameError as error:
        raise AssertionError("what was accepted could not be played") from error


def _play(state, rng, player):
    for _ in range(12):
        assert (
            str(state) and state.game.state_from_dict(state.to_dict()).to_dict() == state.to_dict()
        )
        for kind in ("planes", "vector"):
            assert state.observe(0, kind) in state.game.observation_space(kind)
        if state.is_over:
            return
        outcomes = state.chance_outcomes()
        state.apply(rng.choice(outcomes)[0] if outcomes else player.act(state))


class Fuzzer:
    def __init__(self, folder, seed):
        self.path, self.rng = Path(folder) / "case", random.Random(seed)
        paths = sorted(FIXTURES.glob("playthroughs/[ft]*.json"))
        self.replays = [path.read_bytes() for path in paths]
        self.states = [state for path in paths for state in bg.Replay.load(path).states()]
        self.agent_file = (FIXTURES / "formats" / "agent-1.safetensors").read_bytes()
        self.farming, self.generate_board = (
            bg.load_game("farming", goal=30),
            cache(bg.generate_board),
        )

    def board(self):
        text = self.generate_board(self.rng.randrange(50), 6, 7)
        text = self.rng.choice(["", "", " ", ",", "\t"]).join(text)
        data = text.encode(self.rng.choice(["utf-8", "utf-8", "utf-16"]))
        self.path.write_bytes(damage_bytes(data, self.rng, b'-.DNCST06#,;" \t\r\n\0\xff\xe9'))
        play_on(bg.load_game("trash_pandas", board=self.path).new_state(), self.rng)

    def replay(self):
        data = self.rng.choice(self.replays)
        changed = json.dumps(damage_json(json.loads(data), self.rng)).encode()
        self.path.write_bytes(changed if self.rng.random() < 0.7 else damage_bytes(data, self.rng))
        *_, last = bg.Replay.load(self.path).states()
        play_on(last, self.rng)

    def position(self):
        state = self.rng.choice(self.states)
        play_on(state.game.state_from_dict(damage_json(state.to_dict(), self.rng)), self.rng)

    def agent(self):
        rng, end = self.rng, 8 + int.from_bytes(self.agent_file[:8], "little")
        header, way = json.loads(self.agent_file[8:end]), rng.random()
        if way < 0.4:
            about = damage_json(json.loads(header["__metadata__"]["boardgame_envs"]), rng)
            header["__metadata__"]["boardgame_envs"] = json.dumps(about)
        elif way < 0.7:
            header = damage_json(header, rng)
        text = json.dumps(header).encode()
        data = len(text).to_bytes(8, "little") + text + self.agent_file[end:]
        self.path.write_bytes(data if way < 0.7 else damage_bytes(data, rng))
        play_on(self.farming.new_state(), rng, self.path)


def fuzz(reader, cases, seed):
    """How many cases were accepted, and how many refused. Any other outcome raises."""
    outcomes = Counter()
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        attempt = getattr(Fuzzer(folder, seed), reader)
        for _ in range(cases):
            try:
                attempt()
                outcomes["accepted"] += 1
            except BoardgameError as error:
                assert len(str(error).splitlines()) == 1 and len(str(error)) < 600, error
                outcomes["refused"] += 1
    return outcomes


READERS = ("board", "replay", "position", "agent")

if __name__ == "__main__":
    cases, seed = map(int, sys.argv[1:] + ["20000", "1"][len(sys.argv) - 1 :])
    for reader in READERS:
        print(reader, dict(fuzz(reader, cases, seed)), flush=True)
