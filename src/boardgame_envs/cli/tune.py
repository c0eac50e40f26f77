"""Find the smallest change of options that makes a game fair."""

import argparse

from boardgame_envs.cli import balance, common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    balance.add_arguments(parser, "the most for a candidate, before it is confirmed")
    parser.add_argument(
        "--check-with",
        metavar="PLAYER",
        help="a second kind of player, to check the answer (default: greedy, or another built-in)",
    )


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.arena.fairness.tune import tune

    given = balance.read_arguments(args, "tune")
    return balance.as_report(tune(args.game, check_with=args.check_with, **given), args.players)
