"""Rate groups of training runs against each other, and plot their learning curves."""

import argparse
from pathlib import Path

from boardgame_envs.cli import common
from boardgame_envs.support import overwriting
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import as_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="+", metavar="DIR", help="a run, or a folder of seeds")
    parser.add_argument("--plot", type=as_path, metavar="FILE.png", help="draw the curves")
    parser.add_argument(
        "--by", choices=("seconds", "steps"), default="seconds", help="the plot's x axis"
    )
    parser.add_argument(
        "--games",
        type=int,
        default=400,
        metavar="N",
        help="for each agent and side, shared among its rivals (default: 400)",
    )
    parser.add_argument("--seed", type=int, default=0, help="for the dice")
    common.add_json(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_training.comparison import curves, groups, ratings

    if args.plot:
        _require_free(args.plot, curves.is_ours)
    read = groups.read_groups(args.folders)
    document = ratings.rate_groups(read, args.games, args.seed)
    rows = [("run", "seeds", "steps", "seconds", "Elo", "95% interval")]
    for row in document["rows"]:
        rating = ("", "")
        if row["elo"] is not None:
            rating = f"{row['elo']:.0f}", "{:.0f} to {:.0f}".format(*row["interval"])
        rows.append(
            (row["run"], row["seeds"], f"{row['steps']:,}", f"{row['seconds']:.0f}", *rating)
        )
    lines = [common.table(rows)]
    if any(row["seeds"] == 1 and row["elo"] is not None for row in document["rows"]):
        lines.append("With one seed, an interval has only the luck of the games in it.")
    if args.plot:
        args.plot.parent.mkdir(parents=True, exist_ok=True)
        overwriting.replace(args.plot, curves.draw(read, args.by), curves.is_ours)
        lines.append(f"Curves: {args.plot}")
    return common.Report("\n".join(lines), document)


def _require_free(plot: Path, is_ours: overwriting.Recogniser) -> None:
    if plot.suffix.lower() != ".png":
        raise OptionError(f"--plot needs a name that ends in .png, not {plot}")
    if overwriting.in_the_way(plot.parent, {plot.name: is_ours}):
        raise OptionError(f"{plot} was not written by this command: move it, or name another file")
