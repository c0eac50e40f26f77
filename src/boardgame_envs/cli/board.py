"""Check a Trash Pandas board, or generate a new one."""

import argparse

from boardgame_envs.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(required=True, dest="action", metavar="ACTION")
    check = actions.add_parser("check", help="validate and draw a board")
    check.add_argument("file", metavar="FILE", help="a board's file, or a shipped board's name")
    check.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="check under this option"
    )
    check.set_defaults(game="trash_pandas")
    generate = actions.add_parser("generate", help="print a new board")
    generate.add_argument("--seed", type=int, default=0, help="default: 0")
    generate.add_argument("--rows", type=int, default=9, help="default: 9")
    generate.add_argument("--cols", type=int, default=13, help="default: 13")
    common.add_json(check)
    common.add_json(generate)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.engine.game import Game
    from boardgame_envs.games.trash_pandas.boards.generator import generate_board
    from boardgame_envs.games.trash_pandas.boards.report import report_on

    if args.action == "generate":
        board = generate_board(args.seed, args.rows, args.cols)
        return common.Report(board.rstrip("\n"), {"board": board})
    game = Game(args.game, **common.read_options(args) | {"board": args.file})
    return common.Report(*report_on(game))
