"""What `ladder`, `balance` and `tune` share: where and how their games are played."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from boardgame_envs.authoring import registry
from boardgame_envs.cli import common
from boardgame_envs.support.files import as_path


def add_arguments(parser: argparse.ArgumentParser, games: str) -> None:
    parser.add_argument(
        "--games", type=int, default=1000, metavar="N", help=f"{games} (default: 1000)"
    )
    parser.add_argument(
        "--out", type=as_path, metavar="DIR", help="for the results (default: runs/COMMAND-GAME)"
    )
    parser.add_argument(
        "--resume", action="store_true", help="carry on the interrupted study that is in --out"
    )
    parser.add_argument(
        "--noise", type=float, default=0.0, metavar="P", help="the share of moves made at random"
    )
    common.add_on_illegal(parser)
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--workers", type=int, metavar="N", help="default: one for each core")
    where.add_argument("--ray", metavar="ADDRESS", help="play on this Ray cluster")
    common.add_json(parser)


def settings(args: argparse.Namespace, command: str) -> dict[str, Any]:
    """The arguments that every study takes."""
    from boardgame_envs.arena.study.studies import MAX_WORKERS
    from boardgame_envs.arena.study.workers import available_cores

    return {
        name: getattr(args, name)
        for name in ("players", "games", "seed", "noise", "on_illegal", "ray", "resume")
    } | {
        "out": args.out or Path("runs", f"{command}-{registry.find(args.game).name}"),
        "workers": min(available_cores(), MAX_WORKERS) if args.workers is None else args.workers,
    }


def report(
    rows: str, document: object, caption: str, saved: Sequence[Path | None]
) -> common.Report:
    """The results are printed even if a file could not be written. The last is the one to open."""
    text = f"{rows}\n{caption}: {saved[-1]}" if saved[-1] else rows
    return common.Report(text, document, 0 if all(saved) else common.MISTAKE)
