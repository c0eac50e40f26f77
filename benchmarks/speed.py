"""Measures this library and its peers in one run, and writes a table and a chart.

Usage: python -m benchmarks.speed [DIR]. Run it on an idle machine.
"""

import math
import multiprocessing
import os
import platform
import statistics
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

import boardgame_envs as bg
from benchmarks import ours, peers, scaling, screens
from benchmarks.tables import markdown

GAMES = {"trash_pandas": "Trash Pandas", "farming": "Farming"}
ROUNDS = 3
_LIBRARIES = ("numba", "pettingzoo", "open-spiel", "pgx", "jax", "sb3-contrib", "torch")


class Race(NamedTuple):
    title: str
    peer_title: str
    target: float
    ours: tuple[Any, ...]
    """A function, and its arguments after the game's name."""
    peer: tuple[Any, ...]


RACES = (
    Race(
        "AEC `env()`", "PettingZoo Connect Four", 8, (ours.aec,), (peers.pettingzoo_connect_four,)
    ),
    Race(
        "`State`",
        "OpenSpiel Connect Four",
        1,
        (ours.single_state,),
        (peers.openspiel_connect_four,),
    ),
    Race("`Batch`, planes", "Pgx hex", 3, (ours.batch, "planes"), (peers.pgx_batch, "hex")),
    Race(
        "`Batch`, vector",
        "Pgx Connect Four",
        1,
        (ours.batch, "vector"),
        (peers.pgx_batch, "connect_four"),
    ),
)
TRAINING = Race("`boardgame train`", "stock MaskablePPO", 25, (), (peers.stock_maskable_ppo,))
Speeds = dict[Race, list[float]]
"""For each race: each game's rate, and then the peer's."""


def alone(function: Callable[..., Any], *args: Any) -> Any:
    """Call it in a new process, where no other library has left threads or memory behind."""
    print(function.__name__, *args, file=sys.stderr)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def in_turns(calls: Sequence[tuple[Any, ...]]) -> list[float]:
    """Medians of rounds in which the calls take turns, so that they share the machine's moods."""
    rounds = [[alone(*call) for call in calls] for _ in range(ROUNDS)]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def run_race(race: Race) -> list[float]:
    return in_turns([*((race.ours[0], name, *race.ours[1:]) for name in GAMES), race.peer])


def short(rate: float) -> str:
    power = min(2, int(math.log10(max(1, rate))) // 3)
    return f"{float(f'{rate / 1000**power:.3g}'):g}{['', 'k', 'M'][power]}"


def race_table(speeds: Speeds) -> str:
    rows = [["Decisions a second", *GAMES.values(), "Peer", "Target"]]
    for race, (*rates, peer) in speeds.items():
        cells = [f"{short(rate)} (**{rate / peer:.1f}×**)" for rate in rates]
        rows.append([race.title, *cells, f"{race.peer_title}: {short(peer)}", f"{race.target}×"])
    return markdown(rows)


def other_figures(name: str, env_share: float) -> dict[tuple[str, str], str]:
    """Each figure, under its title and its target."""
    game, figures = bg.load_game(name), {}
    for kind in ("planes", "vector"):
        space = game.observation_space(kind)
        size = math.prod(space.shape) * space.dtype.itemsize
        figures[f"Size of the {kind}", ""] = f"{'×'.join(map(str, space.shape))}, {size:,} bytes"
        shared = [(ours.batch, name, kind, 8192, threads) for threads in (1, 2)]
        one, two, apart = in_turns([*shared, (ours.separate_batches, name, kind)])
        figures[f"8,192 games on two threads, {kind}", "≥ 1.6×"] = f"{short(two)}, {two / one:.2f}×"
        figures[f"Two separate batches of 4,096 at once, {kind}", ""] = f"{apart / one:.2f}×"
        few, many = (alone(ours.batch, name, kind, games) for games in (1024, 100_000))
        title = f"Time for a decision with 100,000 games against 1,024, {kind}"
        figures[title, "≤ 2×"] = f"{few / many:.2f}×"
        if kind == "planes":
            share = few / alone(ours.plain_copy, name)
            figures["Planes rate, as a share of a plain copy's", ""] = f"{share:.0%}"
    held = (alone(scaling.bytes_per_game, name, games) for games in (1024, 100_000))
    searches = (alone(ours.simulations, name, searcher) for searcher in ("mcts", "champion"))
    frames = (alone(draw, name) for draw in (screens.offscreen, screens.window))
    return figures | {
        ("Bytes a game besides observations, at 1,024 and 100,000", "< 4,096"): ", ".join(
            f"{size:,.0f}" for size in held
        ),
        ("Memory gained in ten million decisions", "flat"): (
            f"{alone(scaling.growth_in_megabytes, name):.1f} MB"
        ),
        ("Env and opponents, as a share of training time", "≤ 15%"): f"{env_share:.0%}",
        ("A match of 100,000 `greedy` games", "< 60 s"): f"{alone(ours.match_seconds, name):.1f} s",
        ("Random playouts a second", ""): short(alone(ours.playouts, name)),
        ("Simulations a second: `mcts`, `champion`", ""): ", ".join(map(short, searches)),
        ("`state.clone()`", ""): f"{alone(ours.clone_seconds, name) * 1e6:.2f} µs",
        ("Frames a second at 640×480: no display, window", "≥ 30"): ", ".join(
            f"{rate:.0f}" for rate in frames
        ),
        ("Warm start to the first step", "< 2 s"): f"{alone(ours.start_seconds, name):.2f} s",
    }


def figure_table(env_shares: Sequence[float]) -> str:
    columns = [other_figures(*pair) for pair in zip(GAMES, env_shares, strict=True)]
    rows = [[key[0], *(column[key] for column in columns), key[1]] for key in columns[0]]
    for kind in ("planes", "vector"):
        hexes, cost = alone(scaling.board_cost, kind)
        rows.append(
            [f"A board of {hexes:.1f}× the hexes, {kind}", f"{cost:.1f}×", "", "≤ the hexes"]
        )
    rows.append(["`boardgame --help`", *[f"{ours.help_seconds():.2f} s"] * 2, "< 0.5 s"])
    return markdown([["", *GAMES.values(), "Target"], *rows])


def draw_chart(path: Path, speeds: Speeds) -> None:
    figure = Figure(figsize=(8, 1.15 * len(speeds)), layout="constrained")
    for axes, (race, rates) in zip(figure.subplots(len(speeds)), speeds.items(), strict=True):
        bars = axes.barh(
            [*GAMES.values(), race.peer_title], rates, color=["#2a7ab0"] * 2 + ["#aaa"]
        )
        axes.bar_label(bars, list(map(short, rates)), padding=4)
        axes.set_title(race.title.replace("`", ""), loc="left", fontsize=11, weight="bold")
        axes.set(xticks=[], xlim=(0, 1.1 * max(rates)), ylim=(2.5, -0.5))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("Decisions a second. The peers run other games.", fontsize=11)
    figure.savefig(path, dpi=110)


def hardware() -> str:
    about = Path("/proc/cpuinfo")
    lines = about.read_text().splitlines() if about.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    libraries = ", ".join(f"{name} {version(name)}" for name in _LIBRARIES)
    return (
        f"{os.cpu_count()} cores of {names[0] if names else platform.processor()}, "
        f"{platform.system()}, Python {platform.python_version()}, {libraries}."
    )


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    speeds = {race: run_race(race) for race in RACES}
    rates, env_shares = zip(*(alone(ours.training, name) for name in GAMES), strict=True)
    speeds[TRAINING] = [*rates, alone(*TRAINING.peer)]
    draw_chart(folder / "speed.png", speeds)
    report = "\n\n".join([race_table(speeds), figure_table(env_shares), hardware()]) + "\n"
    (folder / "speed.md").write_text(report, encoding="utf-8")
    print(report)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "runs/bench"))
