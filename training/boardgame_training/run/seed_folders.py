"""Where the runs of several seeds lie."""

import re
from pathlib import Path

from boardgame_envs.players.run_pointer import POINTER


def seed_folder(group: Path, number: int) -> Path:
    return group / f"seed-{number}"


def seeds_in(group: Path) -> list[int]:
    """The numbers of those that hold a run."""
    names = (re.fullmatch(r"seed-(0|[1-9][0-9]{0,8})", path.name) for path in group.glob("seed-*"))
    numbers = sorted(int(name[1]) for name in names if name)
    return [number for number in numbers if (seed_folder(group, number) / POINTER).exists()]
