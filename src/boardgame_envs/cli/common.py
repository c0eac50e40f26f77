"""The arguments and the output that subcommands share."""

import argparse
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.options import parse_typed
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.support.errors import OptionError, brief, printable
from boardgame_envs.support.validation import one_of

if TYPE_CHECKING:
    from boardgame_envs.engine.game import Game

MISTAKE = 2
TEAM_COLUMNS = ("side", "player", "wins", "win rate", "95% interval")


class Report(NamedTuple):
    """What a subcommand prints: `text` for people, and `document` with `--json`."""

    text: str
    document: object = None
    status: int = 0


def add_game(parser: argparse.ArgumentParser, name: str = "GAME", also: str = "") -> None:
    parser.add_argument(
        "game", metavar=name, help=f"{', '.join(registry.names())} or your own{also}"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a game option; may be repeated (see boardgame list GAME)",
    )


def add_players(
    parser: argparse.ArgumentParser,
    *,
    required: bool = True,
    text: str = "one for each team, or for each seat, in seat order",
) -> None:
    parser.add_argument("--players", nargs="+", required=required, metavar="PLAYER", help=text)
    parser.add_argument("--seed", type=int, default=0 if required else None, help="for the dice")


def add_on_illegal(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--on-illegal",
        choices=("raise", "forfeit"),
        default="raise",
        help="what your own player's illegal action does (default: raise)",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def split_setting(game: str, setting: str, flag: str) -> tuple[str, str, Any]:
    """The option that `KEY=VALUE` names, the text of its value, and its default."""
    key, equals, text = setting.partition("=")
    if not equals:
        raise OptionError(f"{flag} takes KEY=VALUE, not {brief(setting)}")
    defaults = registry.find(game).declared.defaults
    if not defaults:
        raise OptionError(f"{game} has no options, so {flag} {brief(setting)} cannot be used")
    name = one_of("option", key.strip().lower().replace("-", "_"), defaults)
    return name, text, defaults[name]


def read_options(args: argparse.Namespace) -> dict[str, Any]:
    settings = (split_setting(args.game, setting, "--set") for setting in args.set)
    return {name: parse_typed(name, text, default) for name, text, default in settings}


def read_game(args: argparse.Namespace) -> "Game":
    """The game, with a seat for each of `--players` where the number of players is free."""
    from boardgame_envs.engine.game import Game

    return Game(args.game, **with_seats(args.game, read_options(args), args.players))


def with_seats(game: str, options: dict[str, Any], players: Sequence[str] | None) -> dict[str, Any]:
    listing = registry.find(game)
    rules, option = listing.rules_type(), listing.declared.seats_option
    if option and players and option not in options and _needs_seats(rules, options, len(players)):
        return {option: len(players), **options}
    return options


def _needs_seats(rules: type[Rules[Any]], options: dict[str, Any], players: int) -> bool:
    """Not if there is a player for each team already, nor if one player is to fill every seat."""
    return players > 2 or (players == 2 and len(rules(**options).teams) != 2)


def table(rows: Iterable[Sequence[object]]) -> str:
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(c.ljust(w) for c, w in zip(row, widths, strict=True)) for row in cells)
    return "\n".join(line.rstrip() for line in lines)


def team_cells(team: dict[str, Any]) -> tuple[str, ...]:
    """One of a match's teams, under `TEAM_COLUMNS`."""
    interval = "{:.1%} to {:.1%}".format(*team["interval"])
    return team["side"], team["player"], str(team["wins"]), f"{team['win_rate']:.1%}", interval
