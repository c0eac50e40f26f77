"""A player with a version in its name never changes. Each digest is from its first release.

The search may improve, so those of `mcts-v1` and `champion-v1` are renewed when it is meant to.
"""

import hashlib

import pytest

import boardgame_envs as bg
from tests.helpers import decisions

GAMES = {
    "park": ("trash_pandas", {"random_trash": True}),
    "two farmers": ("farming", {"goal": 50}),
    "four farmers": ("farming", {"num_players": 4, "goal": 40, "start_money": 6}),
}
PINNED = {
    ("pretrained-v0", "park"): ("9390a5c376b13d39", "4cf5d2b03d880c5a"),
    ("pretrained-v0", "two farmers"): ("6db1515bf53e1e8e", "f3597a53dc0eff1d"),
    ("pretrained-v0", "four farmers"): ("beb6edcaff4e4d7e", "f62ab4fc8689fa85"),
    ("random-v0", "park"): ("1a201f19b5ce9274", "82cd28caf29fb60f"),
    ("random-v0", "two farmers"): ("fed9a93bcbf83200", "e700fc3325f36870"),
    ("random-v0", "four farmers"): ("275ed9fc937ee3e1", "e3830b6c83ee10a7"),
    ("mcts-v1:40", "park"): ("eb5b62e9950c555b", "83f56bf31270aa93"),
    ("mcts-v1:40", "two farmers"): ("7e5b7856d6d53764", "665b1c3c63b9a30b"),
    ("mcts-v1:40", "four farmers"): ("3ffa89b8d853b7fe", "b5d00de7ed120648"),
    ("pretrained-v1", "park"): ("b05d06e6f45e3d2e", "42ab4a93a147d345"),
    ("pretrained-v1", "two farmers"): ("bcf18c65b0aac4c2", "42f0654303b40d0b"),
    ("pretrained-v1", "four farmers"): ("f59d11ddafc4a392", "731c473e0cd5b2b1"),
    ("champion-v1:40", "park"): ("c1f7f5c823caa5f5", "42ab4a93a147d345"),
    ("champion-v1:40", "two farmers"): ("6bf2a0770bc8b1db", "5ed879948adff6f0"),
    ("champion-v1:40", "four farmers"): ("a97730dd9b6f0b7d", "fcbe362a451e5d71"),
    ("champion-v1:700", "park"): ("4e29d07c1c1fe812", "6cd0109d71b363fc"),
    ("greedy-v0", "park"): ("f9c11626f4a6f91f", "eb977fa4fbab3f9f"),
    ("greedy-v0", "two farmers"): ("5721b4d0e70707b1", "f6e1d57d6a62569f"),
    ("greedy-v0", "four farmers"): ("38f20244d369c8bb", "c28ae286827ef739"),
}


def digest(moves):
    return hashlib.sha256(repr(moves).encode()).hexdigest()[:16]


def what_it_plays(name, table):
    """In a match against itself and `random`, and alone on the positions of a random game."""
    game = bg.load_game(GAMES[table][0], **GAMES[table][1])
    players = [name, name, "random-v0", name][: len(game.teams)]
    replays = bg.match(game, players, 6, seed=1, replays=True).replays
    player = bg.load_player(name, game, seed=2)
    alone = [player.act(state) for state in decisions(game, seed=3)[:60]]
    return digest([replay.moves for replay in replays]), digest(alone)


@pytest.mark.parametrize(("name", "table"), PINNED)
def test_a_frozen_player_plays_as_it_was_released(name, table):
    assert what_it_plays(name, table) == PINNED[name, table]
