"""Recorded games and their digests, which catch any drift in the rules, observations or greedy.

In this folder, `python -m playthroughs` prints the digests of the files as they are, and `--record`
plays and pins the games anew. A released version's digests must never change.
"""

import argparse
import hashlib
import json
from pathlib import Path

import boardgame_envs as bg

FOLDER = Path(__file__).resolve().parents[1] / "fixtures" / "playthroughs"
DIGESTS = FOLDER / "digests.json"
CRAMPED = "D.T.S\n.T.T.\nC.-..\nS.T.S\n.TTSN\n"

# A file's name: its game, options and players.
RECIPES = {
    "trash_pandas_park": ("trash_pandas", {}, ["greedy", "greedy"]),
    "trash_pandas_random_trash": ("trash_pandas", {"random_trash": True}, ["greedy", "greedy"]),
    "trash_pandas_cramped": (
        "trash_pandas",
        {"board": CRAMPED, "trash_to_win": 3, "raccoon_speed": 3, "max_rounds": 25},
        ["random", "random"],
    ),
    "farming_short": ("farming", {"goal": 50}, ["greedy", "greedy"]),
    "farming_advanced_floor": (
        "farming",
        {
            "rows": 4,
            "cols": 4,
            "goal": 170,
            "spinner": (1, 0, 0),
            "basic_price": 3,
            "basic_floor": 2,
        },
        ["greedy", "greedy"],
    ),
    "farming_five_farmers": (
        "farming",
        {
            "num_players": 5,
            "rows": 3,
            "cols": 3,
            "start_money": 5,
            "pest_entry": "any_edge",
            "max_rounds": 5,
        },
        ["random", "greedy", "random", "greedy", "random"],
    ),
    "farming_playtest_2": (
        "farming",
        {"variant": "playtest_2", "rows": 8, "cols": 8, "spinner": (3, 1, 1), "max_rounds": 4},
        ["greedy", "greedy"],
    ),
}


def load(name: str) -> bg.Replay:
    return bg.Replay.load(FOLDER / f"{name}.json")


def digest(replay: bg.Replay) -> str:
    """A hash of what a caller can learn about each position. The seats take turns to observe."""
    greedy, hashed = bg.load_player("greedy-v0", replay.game), hashlib.sha256()
    for step, state in enumerate(replay.states()):
        choice = int(greedy.act(state)) if state.current_player >= 0 else None
        facts = [state.current_player, state.legal_actions(), state.chance_outcomes(), choice]
        facts += [state.to_dict(), state.returns, state.truncated]
        hashed.update(json.dumps(facts, sort_keys=True).encode())
        seat = step % len(replay.game.agents)
        hashed.update(state.observe(seat, "planes").tobytes())
        # Adding zero turns -0.0 into 0.0.
        hashed.update((state.observe(seat, "vector") + 0.0).astype("<f4").tobytes())
    return hashed.hexdigest()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true", help="overwrite the files and digests")
    record = parser.parse_args().record
    if record:
        for name, (game, options, players) in RECIPES.items():
            result = bg.match(bg.load_game(game, **options), players, 1, seed=0, replays=True)
            result.replays[0].save(FOLDER / f"{name}.json")
    digests = json.dumps({name: digest(load(name)) for name in RECIPES}, indent=1)
    if record:
        DIGESTS.write_text(digests + "\n")
    print(digests)


if __name__ == "__main__":
    main()
