"""Play many games, and report each side's win rate."""

import argparse
import warnings
from pathlib import Path

from boardgame_envs.cli import common
from boardgame_envs.core.errors import BoardgameError
from boardgame_envs.core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    common.add_players(parser)
    parser.add_argument("--games", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--record", type=Path, metavar="DIR", help="save each game as a replay")
    common.add_json(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.arena.matches import match, repetition_warning

    game = common.read_game(args)
    if args.record and args.record.exists() and not args.record.is_dir():
        raise BoardgameError(f"--record needs a folder, and {args.record} is a file")
    if args.record:
        require_writable(args.record / "game.json")
    with common.progress_bar(args.games, "games") as bar:
        recording = args.record is not None
        result = match(
            game, args.players, args.games, args.seed, replays=recording, progress=bar.update
        )
    if recording:
        # Numbering goes on from the replays that are there, so none is overwritten.
        taken = (path.stem.removeprefix("game-") for path in args.record.glob("game-*.json"))
        first = max((int(number) for number in taken if number.isdecimal()), default=-1) + 1
        for number, replay in enumerate(result.replays, first):
            replay.save(args.record / f"game-{number:06}.json")
    summary = result.summary()
    if warning := repetition_warning(summary):
        warnings.warn(warning, stacklevel=1)
    rows = [common.TEAM_COLUMNS, *map(common.team_cells, summary["teams"])]
    totals = "{games} games, {distinct_games} distinct, {draws} drawn".format_map(summary)
    return common.Report(f"{common.table(rows)}\n{totals}", summary)
