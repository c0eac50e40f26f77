"""Watch a live game or a replay in 3D, or write it as a web page, a video or a picture."""

import argparse
import contextlib
from typing import TYPE_CHECKING

from boardgame_envs.cli import common, viewer_arguments
from boardgame_envs.players.people import PERSON
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.files import as_path, require_writable, write_whole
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
    parser.add_argument("--html", type=as_path, metavar="FILE", help="write a web page")
    parser.add_argument("--video", type=as_path, metavar="FILE", help="write an .mp4 or a .gif")
    parser.add_argument("--image", type=as_path, metavar="FILE", help="write the last position")
    parser.add_argument("--moves", type=int, metavar="N", help="end the file after N moves")
    parser.add_argument("--seat", type=int, metavar="N", help="show only what this seat sees")
    viewer_arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.envs.rendering import viewer_extra
    from boardgame_envs.session.keyframes import check_seat
    from boardgame_viewer.scene.view import ENDINGS, check_ending

    paths = {kind: path for kind in ENDINGS if (path := getattr(args, kind))}
    for kind, path in paths.items():
        check_ending(kind, f"--{kind}", path)
    if args.moves is not None and not paths:
        raise OptionError("--moves goes with --html, --video or --image")
    view, timeline = viewer_arguments.read_view(args), _timeline(args)
    timeline.show_to(check_seat(timeline.game, args.seat, "--seat"))
    if paths:
        _write_files(args, timeline, view)
        return common.Report("\n".join(f"Wrote {path}" for path in paths.values()))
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


def _write_files(args: argparse.Namespace, timeline: "Timeline", view: "View") -> None:
    from boardgame_envs.envs.rendering import viewer_extra
    from boardgame_viewer.page.writing import page_of

    most = 2**62 if args.moves is None else whole_number("--moves", args.moves, high=None)
    for path in filter(None, (args.html, args.image, args.video)):
        require_writable(path)
    chosen = viewer_arguments.read_thoughts(args, timeline.game).beside(timeline.seated())
    background = None if args.thoughts is None else chosen
    with contextlib.ExitStack() as stack:
        if args.image or args.video:  # Better to hear that it cannot draw now than after the game.
            with viewer_extra():
                from boardgame_viewer.app import video
                from boardgame_viewer.render.offscreen import Renderer
            renderer = stack.enter_context(Renderer(view))
        with counting_bar(None, "moves played") as bar:
            timeline = timeline.up_to(most, bar.update)
        last = len(timeline.keyframes) - 1
        if args.html:
            with counting_bar(last + 1, "positions") as bar:
                page = page_of(
                    timeline, background, home=view.camera, speed=args.speed, on_move=bar.update
                )
            write_whole(args.html, page)
        if args.image:
            video.save_image(video.drawer(renderer, timeline, background), last, args.image)
        if args.video:
            with counting_bar(last, "moves drawn") as bar:
                draw = video.drawer(renderer, timeline, background)
                video.save_video(draw, last, args.video, args.speed, bar.update)
