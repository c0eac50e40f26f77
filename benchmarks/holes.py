"""Looks for an agent's holes: how it can be exploited, whether it stalls, and how honest it is.

Usage: python -m benchmarks.holes AGENT [exploited stalling calibration blunders]
"""

import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import boardgame_envs as bg
from benchmarks.ours import load
from benchmarks.tables import percent


def exploited(agent: str, name: str) -> Iterator[str]:
    for row in bg.exploit(load(name, True), agent).rows:
        attack, alone = (
            percent(round(row[key] * row["games"]), row["games"])
            for key in ("win_rate", "self_play")
        )
        yield f"an attack as {row['side']} wins {attack}, and self-play {alone}"


def stalling(agent: str, name: str) -> Iterator[str]:
    """Self-play's draws that `greedy`, taking every seat at halfway, would have ended."""
    if name != "trash_pandas":
        return
    drawn = sorted(Path(__file__).with_name("boards").glob("*.txt"))
    counts = []
    for board in [*drawn, *map(bg.generate_board, range(20 - len(drawn)))]:
        game = bg.load_game(name, board=board, random_trash=True)
        replays = bg.match(game, [agent] * 2, 100, replays=True).replays
        halfway = [list(r.states())[len(r.moves) // 2] for r in replays if not any(r.returns)]
        ended = bg.match(game, ["greedy"] * 2, len(halfway), starts=halfway).wins if halfway else []
        counts.append((len(halfway), sum(ended)))
    draws, stalls = np.sum(counts, axis=0)
    yield f"draws {percent(draws, 2000)}, and stalls {percent(stalls, 2000)}; by board {counts}"


def calibration(agent: str, name: str, games: int = 3000) -> Iterator[str]:
    """The first team's chance at every tenth decision of self-play, against how games end."""
    model, forecasts, outcomes = bg.load_player(agent, load(name, True)), [], []
    for number, replay in enumerate(
        bg.match(load(name, True), [agent] * 2, games, 1, replays=True).replays
    ):
        states = [state for state in replay.states() if state.current_player >= 0][
            number % 10 :: 10
        ]
        if states:
            forecasts += bg.evaluate(states, model).win_chances[:, 0].tolist()
            outcomes += [replay.returns[0] > 0] * len(states)
    errors, tenths = (
        np.subtract(forecasts, outcomes),
        np.minimum(np.multiply(forecasts, 10), 9).astype(int),
    )
    gaps = 100 * np.bincount(tenths, errors) / np.bincount(tenths)
    yield f"Brier score {np.mean(errors**2):.4f}; points too high, by tenth: {gaps.round(1)}"


def blunders(agent: str, name: str, wanted: int = 100) -> Iterator[str]:
    """One random move is planted in a game of self-play, in which it turns a win into a loss."""
    if name != "trash_pandas":
        return
    game, rng, found = load(name, True), np.random.default_rng(1), []
    replays = bg.match(game, [agent] * 2, 12 * wanted, 1, replays=True).replays
    plans, starts = [], []
    for replay in filter(lambda replay: any(replay.returns), replays):
        states = list(replay.states())
        at = rng.choice(
            [
                i
                for i, s in enumerate(states)
                if s.legal_actions()[1:] and replay.returns[s.current_player] > 0
            ]
        )
        blunder = int(rng.choice([a for a in states[at].legal_actions() if a != replay.moves[at]]))
        if not states[at].after(blunder).is_over:
            plans.append(((*replay.moves[:at], blunder), states[at].current_player))
            starts.append(states[at].after(blunder))
    endings = bg.match(game, [agent] * 2, len(starts), starts=starts, replays=True).replays
    for (moves, seat), ending in zip(plans, endings, strict=True):
        if ending.returns[seat] < 0 and len(found) < wanted:
            whole = bg.Replay(game, moves + ending.moves, ending.returns, ending.players)
            found.append(
                [m.index for m in bg.analyse(whole, agent).mistakes[:1]] == [len(moves) - 1]
            )
    yield f"the blunder is ranked first in {percent(sum(found), len(found))} of {len(found)} games"


def main(agent: str, *sections: str) -> None:
    warnings.simplefilter("ignore", UserWarning)
    for section in sections or ("exploited", "stalling", "calibration", "blunders"):
        section, _, only = section.partition(":")
        for name in [only] if only else ("trash_pandas", "farming"):
            for line in globals()[section](agent, name):
                print(f"{agent}, {name}: {line}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
