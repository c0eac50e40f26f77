"""Measures this library beside its peers and any commit, and writes tables and a chart.

Run it on an idle machine, in a Git clone.
"""

import argparse
import io
import math
import os
import platform
import subprocess
import tarfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.tables import markdown
from benchmarks.timing import Recipe, Side, in_turns

RELEASE = "6fc82ec"
GAMES = {"trash_pandas": "Trash Pandas", "farming": "Farming"}
_LIBRARIES = ("numba", "pettingzoo", "open-spiel", "pgx", "jax", "sb3-contrib", "torch")
_OPENINGS = ((), (3,), (3, 3), (2, 3, 4), (3, 2, 3, 3), (0, 3, 5, 3, 3, 4))


def short(rate: float) -> str:
    power = min(2, int(math.log10(max(1, rate))) // 3)
    return f"{float(f'{rate / 1000**power:.3g}'):g}{['', 'k', 'M'][power]}"


class Bench:
    """The workloads are imported late, since each side's process imports this module first."""

    def __init__(self, folder: Path, commit: str) -> None:
        self.folder, self.commit = folder, commit
        archive = subprocess.run(["git", "archive", commit], check=True, capture_output=True)
        release = folder.resolve() / commit
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(release, filter="data")
        self.ours, self.peers = Side(), Side()
        self.release = Side([str(release / part) for part in ("src", "training", "viewer")])

    def connect_four(self) -> Iterator[list[str]]:
        from benchmarks import fairness, ours, peers

        self.peers.call(fairness.require_same, self.ours.call(fairness.our_games))
        name, rates = "connect_four", {}
        yield ["Connect Four, a second", "Ours", "Peer", "Ratio"]
        for title, mine, peer, theirs in (
            ("`Batch`: decisions", (ours.batch, name, "planes"), "Pgx", (peers.pgx_batch,)),
            (
                "`State`: decisions",
                (ours.single_state, name),
                "OpenSpiel",
                (peers.openspiel_state,),
            ),
            ("AEC `env()`: decisions", (ours.aec, name), "PettingZoo", (peers.pettingzoo_aec,)),
            (
                "`mcts`: playouts",
                (ours.playouts, _OPENINGS),
                "OpenSpiel's `MCTSBot`",
                (peers.openspiel_playouts, _OPENINGS, ours.SIMULATIONS),
            ),
        ):
            rates[title, peer] = first, second, ratio = in_turns(
                (self.ours, mine), (self.peers, theirs)
            )
            yield [title, short(first), f"{peer}: {short(second)}", f"**{ratio:.1f}×**"]
        draw_chart(self.folder / "speed.png", rates)
        points, share = self.ours.call(at_equal_time, ratio)
        yield [
            f"`mcts` against `MCTSBot`, in {share:.0%} of its time",
            f"{points:.0%} of the points",
            "",
            "",
        ]

    def against_peers(self) -> Iterator[list[str]]:
        from benchmarks import ours, peers

        def row(title: str, mine: Recipe, side: Side, theirs: Recipe) -> list[str]:
            cells = [title]
            for name in GAMES:
                other = theirs if side is self.peers else (theirs[0], name, *theirs[1:])
                rate, _, ratio = in_turns((self.ours, (mine[0], name, *mine[1:])), (side, other))
                cells.append(f"{short(rate)}, **{ratio:.2f}×**")
            return cells

        yield ["Decisions a second", *GAMES.values()]
        yield row(
            "`Batch`, vector, against Pgx's Connect Four",
            (ours.batch, "vector"),
            self.peers,
            (peers.pgx_batch,),
        )
        yield row(
            "`State`, against OpenSpiel's Connect Four",
            (ours.single_state,),
            self.peers,
            (peers.openspiel_state,),
        )
        yield row(
            "AEC `env()`, against PettingZoo's Connect Four",
            (ours.aec,),
            self.peers,
            (peers.pettingzoo_aec,),
        )
        yield row(
            "`Batch`, planes, against a plain copy of them",
            (ours.batch, "planes"),
            self.ours,
            (ours.plain_copy,),
        )
        for kind in ("vector", "planes"):
            title = f"Two threads, {kind}, against two separate batches"
            yield row(title, (ours.batch, kind, 8192, 2), self.ours, (ours.separate_batches, kind))

    def against_release(self) -> Iterator[list[str]]:
        from benchmarks import ours

        for name in GAMES:
            for kind in ("vector", "planes"):
                now, was = (s.call(ours.last_step, name, kind) for s in (self.ours, self.release))
                if now != was:
                    raise SystemExit(f"a batch of {name} no longer gives the release's {kind}")
        yield [f"A second, and against {self.commit}", *GAMES.values()]
        for title, (function, *args) in {
            "`Batch` decisions, vector": (ours.batch, "vector"),
            "`Batch` decisions, planes": (ours.batch, "planes"),
            "The same, with 100,000 games": (ours.batch, "planes", 100_000),
            "The same, with 8,192 games on two threads": (ours.batch, "planes", 8192, 2),
            "`State` decisions": (ours.single_state,),
            "AEC `env()` decisions": (ours.aec,),
            "`state.clone()`": (ours.clones,),
            "Games of `random`": (ours.matches, "random"),
            "Games of `greedy`": (ours.matches, "greedy"),
            "Simulations of `mcts`": (ours.simulations, "mcts"),
            "Simulations of `champion-v1`": (ours.simulations, "champion-v1"),
            "An env's frames, at 640×480": (ours.env_frames,),
            "`bg.render`, a first call": (ours.pictures, True),
            "`bg.render`, later calls": (ours.pictures, False),
            "Starts of Python, to an env's first step": (ours.starts,),
        }.items():
            recipes = [(function, name, *args) for name in GAMES]
            found = [in_turns((self.ours, each), (self.release, each)) for each in recipes]
            yield [title, *(f"{short(rate)}, **{ratio:.2f}×**" for rate, _, ratio in found)]
        recipe = (ours.command, "-m", "boardgame_envs", "--help")
        rate, _, ratio = in_turns((self.ours, recipe), (self.release, recipe))
        yield ["`boardgame --help`", *[f"{short(rate)}, **{ratio:.2f}×**"] * 2]

    def training(self) -> Iterator[list[str]]:
        from benchmarks import ours

        yield [
            f"`boardgame train`, {ours.TRAINING_STEPS:,} steps",
            "Steps a second",
            f"Against {self.commit}",
            "Wins against `greedy`",
        ]
        for name, title in GAMES.items():
            sides = (self.ours, self.release)
            for side in sides:
                side.call(ours.training, name, 0, 2000)
            runs = [[side.call(ours.training, name, seed) for side in sides] for seed in range(3)]
            (rate, wins), (was, won) = np.mean(runs, axis=0)
            yield [
                title,
                short(rate),
                f"**{rate / was:.2f}×**",
                f"{wins:.0%}, and {won:.0%} for {self.commit}",
            ]

    def compiling(self) -> Iterator[list[str]]:
        from benchmarks import ours

        yield [
            "Compiling everything, from an empty cache",
            "CPU seconds",
            f"Share of {self.commit}'s",
        ]
        for name, title in GAMES.items():
            now, was = (side.call(ours.compiling, name) for side in (self.ours, self.release))
            yield [title, f"{now:.0f}", f"**{now / was:.0%}**"]

    def sizes(self) -> Iterator[list[str]]:
        from benchmarks import scaling, screens

        yield ["", *GAMES.values()]
        for title, function, layout in (
            (
                "Bytes that a batch holds for a game, besides observations",
                scaling.bytes_per_game,
                ",.0f",
            ),
            ("MB gained in three million decisions", scaling.growth_in_megabytes, ".1f"),
            ("A window's frames a second, on Xvfb", screens.window, ".0f"),
        ):
            yield [title, *(format(Side().call(function, name), layout) for name in GAMES)]


def at_equal_time(speed_ratio: float) -> tuple[float, float]:
    """Our share of the points in 200 games, and our time as a share of the peer's."""
    import boardgame_envs as bg
    from benchmarks import ours, peers

    game = ours.load("connect_four")
    player = bg.load_player(f"mcts:{int(0.9 * speed_ratio * ours.SIMULATIONS)}", game)
    returns, (mine, theirs) = peers.play_openspiel_mcts(game, player, ours.SIMULATIONS, 200)
    return (1 + sum(returns) / len(returns)) / 2, mine / theirs


def draw_chart(path: Path, rates: dict[tuple[str, str], Any]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.05 * len(rates)), layout="constrained")
    for axes, ((title, peer), (*both, ratio)) in zip(
        figure.subplots(len(rates)), rates.items(), strict=True
    ):
        bars = axes.barh(["boardgame-envs", peer.replace("`", "")], both, color=["#2a7ab0", "#aaa"])
        axes.bar_label(bars, [f"{short(both[0])}  ({ratio:.1f}×)", short(both[1])], padding=4)
        axes.set_title(f"{title.replace('`', '')} a second", loc="left", fontsize=11, weight="bold")
        axes.set(xticks=[], xlim=(0, 1.25 * max(both)), ylim=(1.5, -0.5))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.suptitle("The same game of Connect Four", fontsize=11)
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


def main() -> None:
    sections = [name for name in vars(Bench) if name[0] != "_"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default="runs/bench", metavar="DIR")
    parser.add_argument("--against", default=RELEASE, metavar="COMMIT")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    bench, tables = Bench(args.out, args.against), []
    for section in args.only:
        rows = []
        for row in getattr(bench, section)():
            print(*row, sep=" | ", flush=True)
            rows.append(row)
        tables.append(markdown(rows))
    (args.out / "speed.md").write_text("\n\n".join([*tables, hardware()]) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
