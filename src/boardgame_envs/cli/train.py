"""Train an agent by self-play. The run's folder is then a player."""

import argparse
import atexit
import dataclasses
import gc
import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import boardgame_training
from boardgame_envs.authoring import registry
from boardgame_envs.cli import common
from boardgame_envs.players.people import PERSON
from boardgame_envs.support.errors import OptionError
from boardgame_envs.support.interrupts import INTERRUPTED
from boardgame_training.run.columns import VERSUS
from boardgame_training.settings import DEFAULT_MINUTES, TrainingSettings

if TYPE_CHECKING:
    from boardgame_training.run.loop import TrainingResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_game(parser)
    # A game that follows --opponent or --eval-against is first read as one more of them.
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
    parser.add_argument(
        "--eval-against", nargs="+", metavar="PLAYER", help="each evaluation also plays these"
    )
    parser.add_argument(
        "--seeds",
        type=int,
        metavar="N",
        help="N runs, in DIR/seed-0..., each with the whole budget",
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
        lists = [names for names in (args.opponent, args.eval_against) if len(names or ()) > 1]
        if not lists:
            raise OptionError("the following arguments are required: GAME")
        args.game = max(lists, key=lambda names: names[-1] in registry.names()).pop()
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
        eval_against=args.eval_against,
        seeds=args.seeds,
        **{name: value for name, value in given.items() if value is not None},
    )
    document = dataclasses.asdict(result)
    state = f"{result.steps:,} steps, in {result.seconds:.0f} s"
    if result.seeds and result.interrupted:
        done = sum(not each.interrupted for each in result.seeds)
        text = f"Interrupted and saved, with {done} of {args.seeds} seeds done; --resume goes on"
        return common.Report(text, document, INTERRUPTED)
    if result.seeds:
        from boardgame_training.run.seed_folders import seed_folder

        first = _as_player(os.fspath(seed_folder(Path(args.out), 0)))
        state = f"{state}, as the mean of {args.seeds} seeds. The first player is {first}"
    else:
        state = f"{state}. The player is {_as_player(args.out)}"
    if result.interrupted:
        return common.Report(f"Interrupted and saved at {state}", document, INTERRUPTED)
    page = (result.seeds or [result])[0].page
    to_watch = [f"To watch it play, open {page}"] if page else []
    return common.Report(
        "\n".join([f"Trained to {state}", *_strength(result), *to_watch]), document
    )


def _strength(result: "TrainingResult") -> list[str]:
    def spread(values: Sequence[float | None], form: str) -> str:
        known = [value for value in values if value is not None]
        return f" ({min(known):{form}} to {max(known):{form}})" if len(known) > 1 else ""

    rows = [("side", "against", "win rate", "games")]
    for key, rate in result.win_rates.items():
        side, _, opponent = key.partition(VERSUS)
        by_seed = spread([each.win_rates[key] for each in result.seeds], ".1%")
        rows.append((side, opponent or "nobody", f"{rate:.1%}{by_seed}", f"{result.games[key]:,}"))
    lines = [common.table(rows)]
    if not result.win_rates:
        lines = ["No game ended in the time for evaluation; --eval-games N waits for N of them."]
    if result.rating is not None:
        by_seed = spread([each.rating for each in result.seeds], "+.0f")
        lines.append(f"Rating against its earlier selves: {result.rating:+.0f} Elo{by_seed}")
    return lines


def _as_player(folder: str) -> str:
    """What to type after `--players` to get this run, and not a built-in player or a flag."""
    from boardgame_envs.players.loading import is_built_in

    if is_built_in(folder) or folder.strip().lower() == PERSON or folder.startswith("-"):
        folder = os.path.join(os.curdir, folder)
    return subprocess.list2cmdline([folder]) if os.name == "nt" else shlex.quote(folder)
