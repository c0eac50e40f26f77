"""Play with the mouse. The player `human` is you."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boardgame_envs.cli import common, viewing
from boardgame_envs.engine.errors import OptionError, brief, printable
from boardgame_envs.engine.files import as_path, require_writable
from boardgame_envs.engine.options import check_seed

if TYPE_CHECKING:
    from boardgame_envs.engine.replay import Replay


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser, "GAME_OR_REPLAY", ", or a saved game to carry on")
    common.add_players(
        parser, required=False, text="for each team or seat (default: choose in the window)"
    )
    parser.add_argument(
        "--save", type=as_path, metavar="FILE", help="save there; beside FILE, if it exists"
    )
    viewing.add_arguments(parser)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.envs.rendering import viewer_extra
    from boardgame_viewer.saving import Keeper
    from boardgame_viewer.timelines import LiveTimeline

    view, seed, saved = viewing.read_view(args), check_seed(args.seed), viewing.read_replay(args)
    game, own_players = saved.game if saved else common.read_game(args), _players_of(saved, args)
    names = args.players or own_players
    timeline = LiveTimeline.between(game, names, seed, saved) if names else None
    with viewer_extra():
        from boardgame_viewer.lobby import LobbyLoop
        from boardgame_viewer.playing import PlayLoop
        from boardgame_viewer.window import GameWindow
    if args.save:
        # Better to hear of a bad path now than after the game.
        require_writable(args.save)
    thinker = viewing.read_thinker(args, game)
    keeper = Keeper(args.save, as_path(args.game) if own_players else None)
    *_, start = saved.states() if saved else [game.new_state()]
    game.compile()  # Or the window would stand still at the first click.
    window = GameWindow(game, view)

    def begin(players: Sequence[str] = ()) -> PlayLoop:
        played = timeline or LiveTimeline.between(game, players, seed, saved)
        loop = PlayLoop(window, played, keeper, args.speed, thinker)
        loop.shows_thoughts = args.thoughts is not None
        loop.new_game = None if timeline or saved else lobby.reopened
        return loop

    lobby = LobbyLoop(window, start, begin)
    try:
        (begin() if timeline else lobby).run()
    except BaseException as error:
        kept = keeper.close()
        if kept and isinstance(error, KeyboardInterrupt):
            return common.Report(kept, status=common.INTERRUPTED)
        print(printable(kept), end="\n" * bool(kept), file=sys.stderr)
        raise
    return common.Report(keeper.close())


def _players_of(saved: "Replay | None", args: argparse.Namespace) -> Sequence[str]:
    """Those of a game that a person saved. A file is data, so it opens and imports no player."""
    from boardgame_envs.players.loading import is_self_contained
    from boardgame_viewer.names import PERSON

    if not saved or PERSON not in map(str.lower, saved.players):
        return ()
    for name in () if args.players else saved.players:
        if not (name.lower() == PERSON or is_self_contained(name)):
            raise OptionError(
                f"this game was played against {brief(name)}, which a file may not load: "
                "name the players again, with --players"
            )
    return saved.players
