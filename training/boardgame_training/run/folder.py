"""A run's folder: one writer at a time, and a pointer that always names a whole checkpoint.

Nothing in it is replaced or removed unless a run wrote it.
"""

import contextlib
import errno
import inspect
import json
import os
import re
import secrets
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import filelock

from boardgame_envs.players import run_pointer
from boardgame_envs.players.run_pointer import AGENT, CHECKPOINTS, POINTER
from boardgame_envs.support import overwriting
from boardgame_envs.support.errors import BoardgameError, FormatError
from boardgame_envs.support.files import rename, sync, write_whole
from boardgame_training.run import files as run_files
from boardgame_training.run import logs
from boardgame_training.run.checkpoint import Checkpoint
from boardgame_training.run.page import is_page

SETTINGS, CSV, CURVE, TENSORBOARD, LOCK = (
    "settings.json",
    "progress.csv",
    "learning_curve.png",
    "tensorboard",
    ".lock",
)
PAGE = "game.html"
_NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)
_MOST_LISTED = 10


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_in_a_hurry = False
        """If so, a side file that has failed before is not waited for again."""
        self._checkpoints = path / CHECKPOINTS
        self._failed: set[str] = set()
        self._side_files: dict[str, overwriting.Recogniser] = {
            AGENT: lambda content: bool(self._sources_of(content)),
            SETTINGS: run_files.is_settings,
            CSV: run_files.is_csv,
            CURVE: run_files.is_curve,
            PAGE: is_page,
        }

    @contextlib.contextmanager
    def claimed(self, may_hold_a_run: bool) -> Iterator[None]:
        """Be the only writer, or refuse before anything is written."""
        if not overwriting.is_ours(self.path / LOCK, run_files.is_lock):
            self.require_free(may_hold_a_run)
        self.path.mkdir(parents=True, exist_ok=True)
        with _locked(self.path / LOCK):
            self.require_free(may_hold_a_run)
            yield

    def remove_run(self) -> None:
        """Only what a run wrote. The pointer goes last, since it shows the rest to be ours."""
        with self.claimed(may_hold_a_run=True):
            self.clear_logs()
            for name, recognises in self._side_files.items():
                overwriting.remove(self.path / name, recognises)
            self._remove(self._numbered())
            overwriting.remove(self.path / POINTER, run_files.is_pointer)

    def holds_a_run(self) -> bool:
        """A crash during start-up leaves an untrained checkpoint and no pointer, which is none."""
        return overwriting.is_ours(self.path / POINTER, run_files.is_pointer) or any(
            map(run_files.checkpoint_steps, self._numbered())
        )

    def require_free(self, may_hold_a_run: bool) -> None:
        holds_a_run = self.holds_a_run()
        if taken := self._in_the_way(holds_a_run):
            names = ", ".join(p.relative_to(self.path).as_posix() for p in taken[:_MOST_LISTED])
            more = f" and {len(taken) - _MOST_LISTED:,} more" if taken[_MOST_LISTED:] else ""
            raise BoardgameError(
                f"{self.path} has files in the way that training did not write: {names}{more}; "
                "move them, or choose another folder"
            )
        if holds_a_run and not may_hold_a_run:
            raise BoardgameError(
                f"{self.path} already holds a run: pass --resume to carry it on, "
                "or --overwrite to replace it"
            )

    def _in_the_way(self, holds_a_run: bool) -> list[Path]:
        files = {POINTER: run_files.is_pointer, **self._side_files}
        del files[PAGE]  # A run does without one, so a user's own may stay.
        if holds_a_run:
            taken = overwriting.in_the_way(self.path, files)
        else:  # Side files come after the pointer, so with no run here they were put here.
            taken = [self.path / name for name in files if os.path.lexists(self.path / name)]
        taken += overwriting.in_the_way(self.path, {LOCK: run_files.is_lock})
        for folder in (self._checkpoints, self.path / TENSORBOARD):
            if os.path.lexists(folder) and not folder.is_dir():
                taken.append(folder)
        has_pointer = os.path.lexists(self.path / POINTER)
        if self._checkpoints.is_symlink() and self._numbered() and not has_pointer:
            taken.append(self._checkpoints)
        elif not holds_a_run:
            for path in self._numbered():
                if run_files.checkpoint_steps(path) is None:
                    taken += (sorted(path.iterdir()) if path.is_dir() else []) or [path]
        return taken

    def load(self) -> Checkpoint:
        number = run_pointer.current_checkpoint(self.path)
        return Checkpoint.load(run_pointer.checkpoint_folder(self.path, number))

    def save(self, checkpoint: Checkpoint) -> None:
        """Write a new checkpoint, swap the pointer, and only then remove older ones."""
        older, files = self._numbered(), checkpoint.files()
        try:
            number = run_pointer.current_checkpoint(self.path)
        except FormatError:
            number = -1
        # The one before stays, since a reader may just have followed the old pointer.
        kept = [run_pointer.checkpoint_folder(self.path, number)]
        while os.path.lexists(new := run_pointer.checkpoint_folder(self.path, number + 1)):
            number += 1
        with self._scratch() as scratch:
            scratch.mkdir(parents=True)
            for name, content in files.items():
                write_whole(scratch / name, content)
            sync(scratch)
            rename(scratch, new)
        sync(self._checkpoints)
        run_pointer.point_at(self.path, number + 1, checkpoint.weights.game)
        sync(self.path)
        if not self.write_side_file(AGENT, files[AGENT]):
            # The checkpoint that an outdated copy came from is the proof that it is ours.
            with contextlib.suppress(PermissionError):
                kept += self._sources_of(overwriting.content_of(self.path / AGENT))[:1]
        self._remove([folder for folder in older if folder not in kept])
        self.write_side_file(SETTINGS, json.dumps(checkpoint.about(), indent=1) + "\n")
        self.write_side_file(CSV, logs.as_csv(checkpoint.progress.log))

    def clear_logs(self) -> None:
        """Of the run that was replaced. A linked folder may hold other runs' events too."""
        folder = self.path / TENSORBOARD
        with self.optional(TENSORBOARD):
            for path in () if folder.is_symlink() else folder.glob("events.*"):
                if run_files.EVENTS_NAME.fullmatch(path.name):
                    overwriting.remove(path, run_files.is_events)
        self.remove_side_file(CURVE)
        self.remove_side_file(PAGE)

    def remove_side_file(self, name: str) -> None:
        with self.optional(name):
            overwriting.remove(self.path / name, self._side_files[name])

    @contextlib.contextmanager
    def optional(self, name: str) -> Iterator[None]:
        """Training goes on without a file that another program has open, with one warning."""
        try:
            yield
        except PermissionError as error:
            if name not in self._failed:
                reason = error.strerror or error
                warnings.warn(f"{self.path / name} is not up to date: {reason}", stacklevel=1)
            self._failed.add(name)

    def write_side_file(self, name: str, content: str | bytes) -> bool:
        if self.is_in_a_hurry and name in self._failed:
            return False
        with self.optional(name):
            overwriting.replace(self.path / name, content, self._side_files[name])
            return True
        return False

    def _sources_of(self, weights: bytes | None) -> list[Path]:
        """The checkpoints that hold these very weights."""
        if not weights:
            return []
        return [f for f in self._numbered() if overwriting.content_of(f / AGENT) == weights]

    def _remove(self, checkpoints: list[Path]) -> None:
        """One that cannot be removed now is tried again after the next save."""
        for folder in checkpoints:
            with contextlib.suppress(OSError), self._scratch() as scratch:
                if run_files.is_untouched_checkpoint(folder):
                    # Half of a checkpoint would no longer be known for ours.
                    folder.rename(scratch)
        for folder in self._checkpoints.glob(".partial-*"):
            with contextlib.suppress(OSError):
                if run_files.is_unfinished_checkpoint(folder):
                    shutil.rmtree(folder)

    @contextlib.contextmanager
    def _scratch(self) -> Iterator[Path]:
        folder = self._checkpoints / f".partial-{secrets.token_hex(4)}"
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def _numbered(self) -> list[Path]:
        paths = self._checkpoints.glob("*")
        return sorted(path for path in paths if re.fullmatch("[0-9]{6}|[1-9][0-9]{6,8}", path.name))


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system frees this lock however the process ends, which a marker file would not be."""
    has_fallback = "fallback_to_soft" in inspect.signature(filelock.FileLock.__init__).parameters
    no_marker: dict[str, Any] = {"fallback_to_soft": False} if has_fallback else {}
    lock = filelock.FileLock(path, **no_marker)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise BoardgameError(f"another process is training in {path.parent}") from None
    except (OSError, NotImplementedError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_LOCKS:
            raise
        message = f"{path.parent} cannot be locked, so do not start a second run in it"
        warnings.warn(message, stacklevel=1)
    try:
        yield
    finally:
        lock.release()
