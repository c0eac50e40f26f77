"""Reads the command line, runs a subcommand, and turns a user's mistake into one line."""

import argparse
import contextlib
import json
import os
import sys
import traceback
import warnings
from typing import Any, NoReturn

import boardgame_envs
from boardgame_envs.cli import (
    analyse,
    balance,
    board,
    check,
    compare,
    exploit,
    importing,
    ladder,
    listing,
    match,
    play,
    train,
    tune,
    watch,
)
from boardgame_envs.cli.common import MISTAKE, Report
from boardgame_envs.support.errors import (
    BoardgameError,
    DisplayError,
    MissingExtraError,
    printable,
    unknown,
)
from boardgame_envs.support.interrupts import Interrupts

_COMMANDS = {
    "list": listing,
    "match": match,
    "train": train,
    "compare": compare,
    "exploit": exploit,
    "watch": watch,
    "play": play,
    "analyse": analyse,
    "ladder": ladder,
    "balance": balance,
    "tune": tune,
    "check": check,
    "board": board,
}
_FAILURE = 1


class _Parser(argparse.ArgumentParser):
    def __init__(self, **kwargs: Any) -> None:
        # An abbreviation would stop working as soon as a later version adds a similar flag.
        super().__init__(allow_abbrev=False, **kwargs)
        importing.add_flag(self)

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


def run(arguments: list[str], interrupts: Interrupts) -> int:
    # As with `python -m`, a `module:attribute` player may live in the current folder.
    if "" not in sys.path:
        sys.path.append("")
    args = None
    try:
        if arguments and not arguments[0].startswith("-") and arguments[0] not in _COMMANDS:
            raise BoardgameError(unknown("command", arguments[0], _COMMANDS))
        args = make_parser().parse_args(arguments)
        args.stdout = sys.stdout
        # Whatever a user's player prints must not mix with the result.
        with warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
            warnings.showwarning = _show_warning
            # The flag may stand before or after a subcommand, whose own list would hide the rest.
            args.imports = _Parser(add_help=False).parse_known_args(arguments)[0].imports
            for name in args.imports:
                importing.import_code(name)
            report: Report = args.run(args)
        is_read = _print(json.dumps(report.document, indent=1) if args.json else report.text)
    except (Exception, SystemExit) as error:
        if interrupts.requested:  # The error is an interrupt in disguise.
            raise
        if args is None and isinstance(error, SystemExit):  # --help and --version.
            raise
        return _explain(error)
    return report.status if is_read else _FAILURE


def _explain(error: BaseException) -> int:
    """A mistake is one line. A fault in code, such as a user's player, needs its traceback."""
    if isinstance(error, BoardgameError | MissingExtraError | DisplayError | OSError | MemoryError):
        print(printable(f"boardgame: {_describe(error)}"), file=sys.stderr)
        return MISTAKE
    print(printable("".join(traceback.format_exception(error))), end="", file=sys.stderr)
    return _FAILURE


def _print(text: str) -> bool:
    """False if the reader has gone, as `head` does."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        if text:
            print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def _describe(error: Exception) -> str:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror)
    unexplained = "out of memory" if isinstance(error, MemoryError) else type(error).__name__
    return " ".join(message.splitlines()) or unexplained


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(printable(f"boardgame: warning: {message}"), file=sys.stderr)
