"""Play with the mouse, or at the terminal. The player `human` is you."""

import argparse
import sys
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boardgame_envs.cli import common, viewer_arguments
from boardgame_envs.players.people import LEVELS, PERSON
from boardgame_envs.support.errors import OptionError, brief, printable
from boardgame_envs.support.files import as_path, require_writable
from boardgame_envs.support.interrupts import INTERRUPTED
from boardgame_envs.support.validation import check_seed

if TYPE_CHECKING:
    from boardgame_envs.engine.game import Game
    from boardgame_envs.engine.replay import Replay
    from boardgame_envs.session.autosave import Autosave
    from boardgame_envs.session.timelines import LiveTimeline


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser, "GAME", ", or a saved game to carry on")
    common.add_players(
        parser, required=False, text="for each team or seat (default: choose in the window)"
    )
    parser.add_argument(
        "--save", type=as_path, metavar="FILE", help="save there; beside FILE, if it exists"
    )
    parser.add_argument("--text", action="store_true", help="type moves, with no window")
    viewer_arguments.add_arguments(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.cli import terminal
    from boardgame_envs.players.loading import DEFAULT_PLAYER
    from boardgame_envs.session.autosave import Autosave
    from boardgame_envs.session.timelines import LiveTimeline

    seed, saved = check_seed(args.seed), viewer_arguments.read_replay(args)
    game, own_players = saved.game if saved else common.read_game(args), _players_of(saved, args)
    usual = [PERSON, *[DEFAULT_PLAYER] * (len(game.teams) - 1)] * args.text
    names = args.players or own_players or usual
    timeline = (
        LiveTimeline.between(game, names, seed, saved, knows_levels=not args.players)
        if names
        else None
    )
    if args.save:
        # Better to hear of a bad path now than after the game.
        require_writable(args.save)
    autosave = Autosave(args.save, as_path(args.game) if own_players else None, _flags(args))
    try:
        if timeline and args.text:
            terminal.play(timeline, autosave, args.stdout)
        else:
            _play_in_a_window(args, saved or game, timeline, autosave)
    except BaseException as error:
        kept = autosave.close()
        if kept and isinstance(error, KeyboardInterrupt):
            return common.Report(kept, status=INTERRUPTED)
        if kept:
            print(printable(kept), file=sys.stderr)
        raise
    return common.Report(autosave.close())


def _flags(args: argparse.Namespace) -> list[str]:
    """What a saved game cannot hold, or may not load."""
    players = args.players or ()
    flags = ["--text"] * args.text + [word for name in args.imports for word in ("--import", name)]
    return flags + ([] if all(map(_may_be_stored, players)) else ["--players", *players])


def _may_be_stored(player: str) -> bool:
    from boardgame_envs.players.loading import is_self_contained

    return player.lower() == PERSON or player in LEVELS or is_self_contained(player)


def _play_in_a_window(
    args: argparse.Namespace,
    start: "Game | Replay",
    timeline: "LiveTimeline | None",
    autosave: "Autosave",
) -> None:
    from boardgame_envs.engine.replay import Replay
    from boardgame_envs.envs.rendering import viewer_extra
    from boardgame_envs.session.timelines import LiveTimeline

    view = viewer_arguments.read_view(args)
    with viewer_extra():
        from boardgame_viewer.app.lobby import LobbyLoop
        from boardgame_viewer.app.playing import PlayLoop
        from boardgame_viewer.render.window import GameWindow
    so_far = start if isinstance(start, Replay) else Replay(start, (), (), ())
    game, [state] = so_far.game, deque(so_far.states(), maxlen=1)
    _ = game.compiled  # Or the window would stand still at first.
    background, window = viewer_arguments.read_thoughts(args, game), GameWindow(game, view)

    def begin(players: Sequence[str] = ()) -> PlayLoop:
        played = timeline or LiveTimeline.between(
            game, players, args.seed, so_far, knows_levels=True
        )
        loop = PlayLoop(window, played, autosave, args.speed, background)
        loop.shows_thoughts = args.thoughts is not None
        loop.new_game = None if timeline or so_far.moves else lobby.reopened
        return loop

    lobby = LobbyLoop(window, state, begin)
    (begin() if timeline else lobby).run()


def _players_of(saved: "Replay | None", args: argparse.Namespace) -> Sequence[str]:
    """Those of a game that a person saved. A file is data, so it opens and imports no player."""
    if not saved or PERSON not in map(str.lower, saved.players):
        return ()
    for name in () if args.players else saved.players:
        if not _may_be_stored(name):
            raise OptionError(
                f"this game was played against {brief(name)}, which a file cannot load: "
                "name the players again, with --players"
            )
    return saved.players
