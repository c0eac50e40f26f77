"""Rate players by a round robin, on the Elo scale."""

import argparse

from boardgame_envs.cli import common, study_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    common.add_players(parser, text="two or more")
    study_arguments.add_arguments(parser, "for each pairing")


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.arena.rating.ladder import ladder

    options = common.read_options(args)
    result = ladder(args.game, options=options, **study_arguments.settings(args, "ladder"))
    results = result.summary()
    rows = [("side", "player", "Elo", "95% interval")] + [
        (
            row["side"],
            row["player"],
            f"{row['elo']:.0f}",
            "{:.0f} to {:.0f}".format(*row["interval"]),
        )
        for row in results["ratings"]
    ]
    return study_arguments.report(common.table(rows), results, "Cross-table", result.saved)
