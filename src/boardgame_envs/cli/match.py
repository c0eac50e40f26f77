"""Play many games, and report each side's win rate."""

import argparse
import warnings
from typing import TYPE_CHECKING

from boardgame_envs.cli import common
from boardgame_envs.support.files import as_path
from boardgame_envs.support.progress import counting_bar

if TYPE_CHECKING:
    from boardgame_envs.engine.state_batch import StateBatch
    from boardgame_envs.support.arrays import Array


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    common.add_players(parser)
    parser.add_argument("--games", type=int, default=100, metavar="N", help="default: 100")
    parser.add_argument("--record", type=as_path, metavar="DIR", help="save each game as a replay")
    common.add_on_illegal(parser)
    common.add_json(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.arena.match.matches import Match, sample_warning, summarise
    from boardgame_envs.arena.match.recording import ReplayFolder
    from boardgame_envs.engine.replay import Replay

    match = Match.between(
        common.read_game(args), args.players, args.games, args.seed, args.on_illegal
    )
    folder = ReplayFolder(args.record, args.games) if args.record else None
    with counting_bar(args.games, "games") as bar:

        def on_end(batch: "StateBatch", rows: "Array", first: int) -> None:
            if folder:
                for row in rows.tolist():
                    folder.save(first + row, Replay.of(batch.state(row), match.labels))
            bar.update(len(rows))

        counted = match.play(on_end, recorded=args.games if folder else 0)
    summary = summarise(match.game, match.labels, match.resolved, counted)
    if warning := sample_warning(summary):
        warnings.warn(warning, stacklevel=1)
    rows = [common.TEAM_COLUMNS, *map(common.team_cells, summary["teams"])]
    totals = "{games} games, {distinct_games} distinct, {draws} drawn".format_map(summary)
    if summary["forfeits"]:
        totals += f", {summary['forfeits']} forfeited"
    return common.Report(f"{common.table(rows)}\n{totals}", summary)
