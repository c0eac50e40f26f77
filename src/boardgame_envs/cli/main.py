"""Reads the command line, runs a subcommand, and turns a user's mistake into one line."""

import argparse
import contextlib
import json
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

import boardgame_envs
from boardgame_envs.cli import balance, board, ladder, listing, match, play, train, watch
from boardgame_envs.cli.common import INTERRUPTED, Report
from boardgame_envs.core.errors import BoardgameError, DisplayError, MissingExtraError, unknown

_COMMANDS = {
    "list": listing,
    "match": match,
    "train": train,
    "watch": watch,
    "play": play,
    "ladder": ladder,
    "balance": balance,
    "board": board,
}
_MISTAKE = 2


class _Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        # An abbreviation would stop working as soon as a later version adds a similar flag.
        super().__init__(allow_abbrev=False, **kwargs)

    def error(self, message: str) -> NoReturn:
        raise BoardgameError(f"{message} (see {self.prog} --help)")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="boardgame", description=boardgame_envs.__doc__)
    parser.add_argument("--version", action="version", version=boardgame_envs.__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in _COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run, json=False)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    # As with `python -m`, a `module:attribute` player may live in the current folder.
    if "" not in sys.path:
        sys.path.append("")
    try:
        if arguments and not arguments[0].startswith("-") and arguments[0] not in _COMMANDS:
            raise BoardgameError(unknown("command", arguments[0], _COMMANDS))
        args = make_parser().parse_args(arguments)
        # Whatever a user's player prints must not mix with the result.
        with warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
            warnings.showwarning = _show_warning
            report: Report = args.run(args)
        _print(json.dumps(report.document, indent=1) if args.json else report.text)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (BoardgameError, MissingExtraError, DisplayError, OSError, MemoryError) as error:
        print(f"boardgame: {_describe(error)}", file=sys.stderr)
        return _MISTAKE
    except KeyboardInterrupt:
        print("boardgame: interrupted", file=sys.stderr)
        return INTERRUPTED
    return report.status


def _print(text: str) -> None:
    if text:
        encoding = sys.stdout.encoding or "utf-8"
        print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines()) or "out of memory"


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"boardgame: warning: {message}", file=sys.stderr)
