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
_OPENING = (3, 3, 2, 3, 4)
_CLOBBER_OPENINGS = {"5 × 6": (0, (11, 68, 107)), "8 × 8": (8, (32, 130, 224))}
"""For each board: its size as an option, and some first moves."""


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

    def against_peers(self) -> Iterator[list[str]]:
        from benchmarks import fairness, ours, peers

        self.peers.call(fairness.require_same, self.ours.call(fairness.our_games))
        four, search = "connect_four", (peers.openspiel_playouts,)
        pgx, spiel, zoo, bot = "Pgx", "OpenSpiel", "PettingZoo", "OpenSpiel's `MCTSBot`"
        batch, state, aec = (peers.pgx_batch,), (peers.openspiel_state,), (peers.pettingzoo_aec,)
        same: dict[tuple[str, str], tuple[Recipe, Recipe]] = {
            ("Connect Four, `Batch` decisions", pgx): ((ours.batch, four, "planes"), batch),
            ("Connect Four, `State` decisions", spiel): ((ours.single_state, four), state),
            ("Connect Four, AEC `env()` decisions", zoo): ((ours.aec, four), aec),
            ("Connect Four, `mcts` playouts", bot): (
                (ours.playouts, four, _OPENING),
                (*search, four, _OPENING, ours.SIMULATIONS),
            ),
        }
        for board, (size, opening) in _CLOBBER_OPENINGS.items():
            theirs = f"clobber(rows={size},columns={size})" if size else "clobber"
            same[f"Clobber {board}, `mcts` playouts", bot] = (
                (ours.playouts, "clobber", opening, size),
                (*search, theirs, opening, ours.SIMULATIONS),
            )
        others: dict[tuple[str, str], tuple[Recipe, Recipe]] = {}
        for name, title in GAMES.items():
            for path, peer, recipes in (
                ("`Batch` decisions, vector", pgx, ((ours.batch, name, "vector"), batch)),
                ("`State` decisions", spiel, ((ours.single_state, name), state)),
                ("AEC `env()` decisions", zoo, ((ours.aec, name), aec)),
            ):
                others[f"{title}, {path}", f"{peer}'s Connect Four"] = recipes
        yield ["A second", "Ours", "Peer", "Ratio"]
        rates = {}
        for (title, peer), (mine, theirs) in (same | others).items():
            rates[title, peer] = found = in_turns((self.ours, mine), (self.peers, theirs))
            yield [title, short(found[0]), f"{peer}: {short(found[1])}", f"**{found[2]:.1f}×**"]
        draw_chart(self.folder / "speed.png", {key: rates[key] for key in same})
        points, share = self.ours.call(
            at_equal_time, rates["Connect Four, `mcts` playouts", bot][2]
        )
        title = f"Connect Four, `mcts` in {share:.0%} of `MCTSBot`'s time"
        yield [title, f"{points:.0%} of the points", "", ""]

    def threads(self) -> Iterator[list[str]]:
        from benchmarks import ours

        yield ["`Batch` decisions a second on two threads, and against one", *GAMES.values()]
        for kind in ("vector", "planes"):
            found = [
                in_turns(*((self.ours, (ours.batch, name, kind, 8192, count)) for count in (2, 1)))
                for name in GAMES
            ]
            yield [kind, *(f"{short(rate)}, **{ratio:.2f}×**" for rate, _, ratio in found)]

    def models(self) -> Iterator[list[str]]:
        from benchmarks import ours

        yield ["One position searched with a torch model", "A second", f"Against {self.commit}"]
        for simulations in (200, 1000):
            recipe = (ours.guided_search, simulations)
            rate, _, ratio = in_turns((self.ours, recipe), (self.release, recipe))
            yield [f"{simulations:,} simulations", short(rate), f"**{ratio:.1f}×**"]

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

    def waiting(self) -> Iterator[list[str]]:
        from benchmarks import ours

        yield ["Seconds to wait", "Now", f"Sooner than {self.commit}"]
        recipes: dict[str, Recipe] = {
            f"A first match of `{player}`, {title}": (
                ours.first_match,
                name,
                player,
            )
            for name, title in GAMES.items()
            for player in ("greedy", "pretrained")
        }
        recipes["`boardgame check` after an edit, Connect Four"] = (ours.check_after_an_edit,)
        for title, recipe in recipes.items():
            now, was = (side.call(*recipe) for side in (self.ours, self.release))
            yield [title, f"{now:.1f}", f"**{was / now:.1f}×**"]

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
