"""Finds the current checkpoint of a training run's folder."""

import json
from pathlib import Path

from boardgame_envs.engine.game import Game
from boardgame_envs.support.errors import FormatError
from boardgame_envs.support.files import read_limited, write_whole
from boardgame_envs.support.untrusted import parse_json

FORMAT = 3
POINTER = "run.json"
CHECKPOINTS = "checkpoints"
AGENT = "agent.safetensors"
MAX_JSON_BYTES = 32 * 2**20


def checkpoint_folder(run: Path, number: int) -> Path:
    return run / CHECKPOINTS / f"{number:06}"


def current_checkpoint(run: Path) -> int:
    path = run / POINTER
    if not path.exists():
        raise FormatError(f"{run} is not a training run: it has no {POINTER}")
    pointer = parse_json(read_limited(path, MAX_JSON_BYTES), str(path))
    pointer.check_format(FORMAT)
    number = pointer["checkpoint"].integer(0, 10**9)
    pointer.require(
        checkpoint_folder(run, number).is_dir(), f"names checkpoint {number}, which is missing"
    )
    return number


def point_at(run: Path, number: int, game: Game) -> None:
    pointer = {"format": FORMAT, "checkpoint": number, **game.stamp()}
    write_whole(run / POINTER, json.dumps(pointer, indent=1) + "\n")
