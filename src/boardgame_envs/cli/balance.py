"""Find out how fair a game is, and what changes when its options do."""

import argparse
import csv
import re
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.options import parse_typed
from boardgame_envs.cli import common, study_arguments
from boardgame_envs.support.errors import OptionError, brief

if TYPE_CHECKING:
    from boardgame_envs.arena.fairness.results import StudyResult


def add_arguments(parser: argparse.ArgumentParser, games: str = "for each combination") -> None:
    common.add_game(parser)
    parser.add_argument(
        "--vary",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=V1,V2",
        help="values to try; several options make a grid. A range is written 4..8 or 50..200..25, "
        "and a list of numbers 2:2:1",
    )
    common.add_players(parser, text="one for each team or seat, or one for all")
    parser.add_argument(
        "--weaker",
        metavar="PLAYER",
        help="to measure skill by (default: the same players, with slips)",
    )
    study_arguments.add_arguments(parser, games)


def run(args: argparse.Namespace) -> common.Report:
    from boardgame_envs.arena.fairness.balance import balance

    return as_report(balance(args.game, **read_arguments(args, "balance")), args.players)


def read_arguments(args: argparse.Namespace, command: str) -> dict[str, Any]:
    """Those that `bg.balance` and `bg.tune` share."""
    fixed = common.read_options(args)
    # For tune, --set gives the present value of an option that varies.
    varied = _read_grid(args, fixed if command == "balance" else {})
    if registry.find(args.game).declared.seats_option not in varied:
        fixed = common.with_seats(args.game, fixed, args.players)
    own = {"vary": varied, "options": fixed, "weaker": args.weaker}
    return own | study_arguments.settings(args, command)


def as_report(result: "StudyResult", players: list[str]) -> common.Report:
    ranking, played_by = result.ranking(), f"Played by {' and '.join(players)}."
    table = common.table([tuple(ranking[0]), *(tuple(row.values()) for row in ranking)])
    lines = [*result.answer, "", table, played_by]
    return study_arguments.report("\n".join(lines), result.summary(), "Report", result.saved)


def _read_grid(args: argparse.Namespace, fixed: dict[str, Any]) -> dict[str, list[Any]]:
    varied: dict[str, list[Any]] = {}
    for setting in args.vary:
        name, text, default = common.split_setting(args.game, setting, "--vary")
        if name in varied or name in fixed:
            raise OptionError(f"{name} is given twice: put all its values in one --vary")
        words = _split_values(name, text, is_tuple=isinstance(default, tuple))
        if not (words and all(words)):
            raise OptionError(f"--vary {name} has an empty value")
        if type(default) in (int, float):
            words = [each for word in words for each in _expand(name, word)]
        varied[name] = list(dict.fromkeys(parse_typed(name, word, default) for word in words))
    return varied


def _expand(name: str, word: str) -> list[str]:
    """FIRST..LAST, or FIRST..LAST..STEP, with both ends included."""
    from boardgame_envs.arena.fairness.grid import MAX_ROWS

    if ".." not in (word := word.replace("…", "..")):
        return [word]
    parts = [part.strip() for part in word.split("..")]
    if len(parts) > 3 or not all(
        re.fullmatch(r"-?[0-9]{1,12}(\.[0-9]{1,12})?", part) for part in parts
    ):
        raise OptionError(f"--vary {name} takes a range as 4..8 or 50..200..25, not {brief(word)}")
    first, last, step = map(Decimal, [*parts, "1"][:3])
    if not (step > 0 and 0 <= (last - first) / step < MAX_ROWS):
        raise OptionError(f"the range {word} of {name} must rise, in at most {MAX_ROWS:,} steps")
    return [str(first + index * step) for index in range(int((last - first) / step) + 1)]


def _split_values(name: str, text: str, is_tuple: bool) -> list[str]:
    """At commas, but not those in quotes or in a tuple's brackets."""
    if is_tuple:
        text = re.sub(r"[(\[](.*?)[)\]]", lambda found: found[1].replace(",", ":") + ":", text)
    if "\n" in text or "\r" in text:
        raise OptionError("a value in --vary is one line: give a file's path, not its text")
    words = [word.strip() for word in next(csv.reader([text], skipinitialspace=True), [])]
    if is_tuple and not any(":" in word or " " in word for word in words):
        raise OptionError(f"in --vary, write each list with colons or brackets: {name}=1:1:1,2:2:1")
    return words
