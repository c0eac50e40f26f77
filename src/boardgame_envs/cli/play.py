"""Play with the mouse. The player `human` is you."""

import argparse
from pathlib import Path

from boardgame_envs.cli import common, viewing
from boardgame_envs.core.files import require_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    common.add_players(parser, required=False, text="for each team or seat (default: human greedy)")
    parser.add_argument("--save", type=Path, metavar="FILE", help="save the replay on closing")
    viewing.add_arguments(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.envs.rendering import viewer

    size, camera = viewing.read_view(args)
    timeline = viewing.live_timeline(args, [viewing.PERSON, "greedy"], people=True)
    if args.save:
        # Better to hear of a bad path now than after the game.
        require_writable(args.save)
    playing = viewer("playing").Playing(timeline, size, camera, args.speed, args.save)
    try:
        playing.run()
    finally:
        if args.save:
            playing.save()
    return common.Report(f"Saved as {playing.saved_to}" if playing.saved_to else "")
