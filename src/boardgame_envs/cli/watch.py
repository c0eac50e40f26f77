"""Watch a live game or a replay in 3D, or write it as a video or a picture."""

import argparse
from typing import TYPE_CHECKING

from boardgame_envs.cli import common, viewer_arguments
from boardgame_envs.players.people import PERSON
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import as_path, require_writable
from boardgame_envs.support.progress import counting_bar
from boardgame_envs.support.validation import check_seed, whole_number

if TYPE_CHECKING:
    from boardgame_envs.session.timelines import Timeline
    from boardgame_viewer.scene.view import View


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser, "GAME_OR_REPLAY", ", or a replay file")
    common.add_players(
        parser, required=False, text="for each team or seat (default: greedy, or random)"
    )
    parser.add_argument("--video", type=as_path, metavar="FILE", help="write an .mp4 or a .gif")
    parser.add_argument("--image", type=as_path, metavar="FILE", help="write the last position")
    parser.add_argument("--moves", type=int, metavar="N", help="end the file after N moves")
    parser.add_argument("--seat", type=int, metavar="N", help="show only what this seat sees")
    viewer_arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.envs.rendering import viewer_extra
    from boardgame_envs.session.keyframes import check_seat
    from boardgame_viewer.scene.view import ENDINGS, check_ending

    for kind in ENDINGS:
        if path := getattr(args, kind):
            check_ending(kind, f"--{kind}", path)
    if args.moves is not None and not (args.video or args.image):
        raise OptionError("--moves goes with --video or --image")
    view, timeline = viewer_arguments.read_view(args), _timeline(args)
    timeline.show_to(check_seat(timeline.game, args.seat, "--seat"))
    if args.video or args.image:
        return _write_files(args, timeline, view)
    with viewer_extra():
        from boardgame_viewer.app.watching import WatchLoop
        from boardgame_viewer.render.window import GameWindow
    background = viewer_arguments.read_thoughts(args, timeline.game)
    loop = WatchLoop(GameWindow(timeline.game, view), timeline, args.speed, background)
    loop.shows_thoughts = args.thoughts is not None
    loop.run()
    return common.Report("")


def _timeline(args: argparse.Namespace) -> "Timeline":
    from boardgame_envs.players.loading import DEFAULT_PLAYER
    from boardgame_envs.session.timelines import LiveTimeline, Timeline

    if args.players and PERSON in map(str.lower, args.players):
        raise OptionError(f"to take a seat as {PERSON!r}, use boardgame play")
    if replay := viewer_arguments.read_replay(args):
        if args.players:
            raise OptionError("a replay has its own players: drop --players")
        return Timeline(replay)
    game = common.read_game(args)
    names = args.players or [DEFAULT_PLAYER] * len(game.teams)
    return LiveTimeline.between(game, names, check_seed(args.seed))


def _write_files(args: argparse.Namespace, timeline: "Timeline", view: "View") -> common.Report:
    from boardgame_envs.envs.rendering import viewer_extra
    from boardgame_envs.session.timelines import LiveTimeline

    last = 2**62 if args.moves is None else whole_number("--moves", args.moves, high=None)
    with viewer_extra():
        from boardgame_viewer.app import video
        from boardgame_viewer.render.offscreen import Renderer
    for path in filter(None, (args.image, args.video)):
        require_writable(path)
    background = viewer_arguments.read_thoughts(args, timeline.game).beside(timeline.seated())
    with Renderer(view) as renderer:
        if isinstance(timeline, LiveTimeline):
            with counting_bar(None, "moves played") as bar:
                while timeline.can_extend() and len(timeline.keyframes) <= last:
                    timeline.play(timeline.think())
                    bar.update()
        last = min(last, len(timeline.keyframes) - 1)
        draw = video.drawer(renderer, timeline, None if args.thoughts is None else background)
        if args.image:
            video.save_image(draw, last, args.image)
        if args.video:
            with counting_bar(last, "moves drawn") as bar:
                video.save_video(draw, last, args.video, args.speed, bar.update)
    return common.Report("\n".join(f"Wrote {path}" for path in (args.image, args.video) if path))
