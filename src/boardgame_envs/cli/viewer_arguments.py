"""What `watch` and `play` share."""

import argparse
import os
import re
from typing import TYPE_CHECKING

from boardgame_envs.authoring import registry
from boardgame_envs.support.errors import OptionError

if TYPE_CHECKING:
    from boardgame_envs.engine.game import Game
    from boardgame_envs.engine.replay import Replay
    from boardgame_envs.session.background import BackgroundPlayers
    from boardgame_viewer.scene.view import View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--thoughts",
        nargs="?",
        const="",
        metavar="PLAYER",
        help="show what an agent thinks: this one, or else the players themselves",
    )
    parser.add_argument("--size", metavar="WxH", help="in pixels, such as 960x720")
    parser.add_argument("--speed", type=float, default=1.0, help="1 is three moves a second")
    parser.add_argument("--heading", type=float, help="the camera's turn, in degrees")
    parser.add_argument("--pitch", type=float, help="the camera's tilt, from 15 to 89 degrees")
    parser.add_argument("--zoom", type=float, help="from 0.5 to 6; 1 frames the board")


def read_view(args: argparse.Namespace) -> "View":
    from boardgame_viewer.scene.view import CAMERA_LIMITS, SPEEDS, check_view

    if not SPEEDS[0] <= args.speed <= SPEEDS[1]:
        raise OptionError(f"--speed must be from 0.125 to 32, not {args.speed}")
    given = {key: getattr(args, key) for key in CAMERA_LIMITS if getattr(args, key) is not None}
    if args.size is None:
        return check_view(None, given)
    sides = re.fullmatch(r"\s*([0-9]{1,9})\s*[xX×,]\s*([0-9]{1,9})\s*", args.size)
    if not sides:
        raise OptionError(f"--size must be WIDTHxHEIGHT, such as 960x720, not {args.size!r}")
    return check_view((int(sides[1]), int(sides[2])), given)


def read_replay(args: argparse.Namespace) -> "Replay | None":
    """None if the argument is a game's name."""
    from boardgame_envs.engine.replay import Replay

    if not (os.path.isfile(args.game) or os.path.dirname(args.game) or "." in args.game):
        registry.find(args.game)
        return None
    if args.set:
        raise OptionError("a replay has its own options: drop --set")
    return Replay.load(args.game)


def read_thoughts(args: argparse.Namespace, game: "Game") -> "BackgroundPlayers":
    from boardgame_envs.session.background import BackgroundPlayers

    return BackgroundPlayers(game, chosen=args.thoughts or None)
