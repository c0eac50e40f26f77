"""Train an agent by self-play. The run's folder is then a player."""

import argparse
import atexit
import dataclasses
import gc
import os
import shlex
import subprocess

import boardgame_training
from boardgame_envs.cli import common
from boardgame_envs.players.people import PERSON
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.interrupts import INTERRUPTED
from boardgame_training.settings import DEFAULT_MINUTES, TrainingSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    # A game that follows --opponent is first read as one more of them.
    next(action for action in parser._actions if action.dest == "game").required = False
    parser.add_argument("--out", required=True, metavar="DIR", help="the run's folder")
    budget = parser.add_mutually_exclusive_group()
    budget.add_argument("--minutes", type=float, help=f"default: {DEFAULT_MINUTES:g}")
    budget.add_argument("--steps", type=int, help="with a seed, this gives the same weights")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="the budget is additional")
    existing.add_argument("--overwrite", action="store_true", help="replace the run in DIR")
    parser.add_argument(
        "--init", metavar="AGENT", help="start from pretrained, a run or an exported agent"
    )
    common.add_json(parser)
    group = parser.add_argument_group(
        "settings",
        "A game may have its own defaults. A run's settings.json has those that it used.",
    )
    for setting in dataclasses.fields(TrainingSettings):
        name, default = f"--{setting.name.replace('_', '-')}", setting.default
        text = setting.metadata["help"] + (f" (default: {default})" if default != "" else "")
        if isinstance(default, bool):
            group.add_argument(name, action=argparse.BooleanOptionalAction, help=text)
        elif setting.name == "opponent":
            group.add_argument(name, nargs="+", metavar="X", help=text)
        else:
            group.add_argument(name, type=type(default), metavar="X", help=text)


def run(args: argparse.Namespace) -> common.Report:
    if args.game is None:
        if len(args.opponent or ()) < 2:
            raise OptionError("the following arguments are required: GAME")
        args.game = args.opponent.pop()
    given = {
        setting.name: getattr(args, setting.name)
        for setting in dataclasses.fields(TrainingSettings)
    }
    options = common.read_options(args)
    # Collecting torch's objects at exit takes longer than stopping and saving do.
    atexit.register(gc.freeze)
    result = boardgame_training.train(
        args.game,
        args.out,
        options=options,
        minutes=args.minutes,
        steps=args.steps,
        resume=args.resume,
        overwrite=args.overwrite,
        init=args.init,
        **{name: value for name, value in given.items() if value is not None},
    )
    document = dataclasses.asdict(result)
    state = (
        f"{result.steps:,} steps, in {result.seconds:.0f} s. The player is {_as_player(args.out)}"
    )
    if result.interrupted:
        return common.Report(f"Interrupted and saved at {state}", document, INTERRUPTED)
    rows = [("side", "against", "win rate")]
    for key, rate in result.win_rates.items():
        side, versus, baseline = key.rpartition("_vs_")
        rows.append((side or key, baseline if versus else "nobody", f"{rate:.1%}"))
    return common.Report(f"Trained to {state}\n{common.table(rows)}", document)


def _as_player(folder: str) -> str:
    """What to type after `--players` to get this run, and not a built-in player or a flag."""
    from boardgame_envs.players.loading import is_built_in

    if is_built_in(folder) or folder.strip().lower() == PERSON or folder.startswith("-"):
        folder = os.path.join(os.curdir, folder)
    return subprocess.list2cmdline([folder]) if os.name == "nt" else shlex.quote(folder)
