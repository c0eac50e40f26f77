"""Review a replay: each team's prospects, the costliest mistakes, and the part that luck played."""

import argparse

from boardgame_envs.cli import common
from boardgame_envs.support.files import as_path, require_writable
from boardgame_envs.support.progress import counting_bar

_MOST_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("replay", type=as_path, metavar="REPLAY")
    parser.add_argument("--player", help="a model or a search (default: pretrained, or playouts)")
    parser.add_argument("--plot", type=as_path, metavar="FILE", help="draw a .png, .svg or .pdf")
    parser.add_argument("--seat", type=int, metavar="N", help="use only what this seat knew")
    common.add_json(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.engine.replay import Replay
    from boardgame_envs.players.review import analyse
    from boardgame_envs.players.review_chart import chart_path

    replay = Replay.load(args.replay)
    if args.plot:
        require_writable(chart_path(args.plot))
    with counting_bar(len(replay.moves) + 1, "positions") as bar:
        review = analyse(replay, args.player, seat=args.seat, progress=bar.update)
    rows = [tuple(row.values()) for row in review.told[:_MOST_SHOWN]]
    lines = [f"The {review.measure}, as {review.player} sees it", *review.accounts(), ""]
    lines.append(common.table([tuple(review.told[0]), *rows]) if rows else "It finds no mistake.")
    if args.plot:
        review.plot(args.plot)
        lines.append(f"Wrote {args.plot}")
    return common.Report("\n".join(lines), review.summary())
