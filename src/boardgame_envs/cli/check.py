"""Play a game with every check on, and compile all that it will need."""

import argparse

from boardgame_envs.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    parser.add_argument("--games", type=int, default=200, metavar="N", help="default: 200")
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    common.add_json(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.checking.checker import check_game
    from boardgame_envs.engine.game import Game

    report = check_game(Game(args.game, **common.read_options(args)), args.games, args.seed)
    return common.Report(str(report), report.summary())
