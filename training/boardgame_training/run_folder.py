"""A run's folder: one writer at a time, and a pointer that always names a whole checkpoint."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

from boardgame_envs.core.errors import BoardgameError
from boardgame_envs.core.files import write_whole
from boardgame_envs.players import run_pointer
from boardgame_training.checkpoint import Checkpoint

SETTINGS, CSV, CURVE, TENSORBOARD = (
    "settings.json",
    "progress.csv",
    "learning_curve.png",
    "tensorboard",
)
_OUTPUTS = (run_pointer.POINTER, run_pointer.AGENT, SETTINGS, CSV, CURVE, TENSORBOARD)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._checkpoints = path / run_pointer.CHECKPOINTS

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees this lock however the process ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            raise BoardgameError(f"another process is training in {self.path}") from None
        try:
            yield
        finally:
            lock.release()

    def require_unused(self) -> None:
        if (self.path / run_pointer.POINTER).exists():
            raise BoardgameError(
                f"{self.path} already holds a run: pass --resume to carry it on, "
                "or --overwrite to replace it"
            )
        # A first checkpoint with no pointer is what a crash during start-up leaves.
        taken = [name for name in _OUTPUTS if (self.path / name).exists()]
        taken += [run_pointer.CHECKPOINTS] * any(self._numbers())
        if taken:
            raise BoardgameError(
                f"{self.path} already has {taken[0]}: choose another folder, or pass --overwrite"
            )

    def load(self) -> Checkpoint:
        number = run_pointer.current_checkpoint(self.path)
        return Checkpoint.load(run_pointer.checkpoint_folder(self.path, number))

    def save(self, checkpoint: Checkpoint) -> None:
        """Write a new checkpoint, swap the pointer, and only then remove older ones."""
        older, files = self._numbers(), checkpoint.files()
        number = max(older, default=-1) + 1
        scratch = self._checkpoints / ".partial"
        shutil.rmtree(scratch, ignore_errors=True)
        try:
            for name, content in files.items():
                write_whole(scratch / name, content)
            _sync_folder(scratch)
            scratch.rename(run_pointer.checkpoint_folder(self.path, number))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        _sync_folder(self._checkpoints)
        run_pointer.point_at(self.path, number, checkpoint.agent.game)
        _sync_folder(self.path)
        # The one before stays, since a reader may just have followed the old pointer.
        for stale in older[:-1]:
            shutil.rmtree(run_pointer.checkpoint_folder(self.path, stale), ignore_errors=True)
        write_whole(self.path / run_pointer.AGENT, files[run_pointer.AGENT])
        write_whole(self.path / SETTINGS, json.dumps(checkpoint.about(), indent=1) + "\n")

    def clear_logs(self) -> None:
        for events in (self.path / TENSORBOARD).glob("events.out.tfevents.*"):
            events.unlink()
        (self.path / CURVE).unlink(missing_ok=True)

    def _numbers(self) -> list[int]:
        return sorted(int(path.name) for path in self._checkpoints.glob("[0-9]" * 6))


def _sync_folder(folder: Path) -> None:
    """Make renames survive a power cut. Windows cannot, and need not."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
