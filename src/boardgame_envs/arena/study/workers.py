"""Plays chunks here, on this machine's cores, or on a Ray cluster. Each yields them as they end."""

import contextlib
import functools
import itertools
import logging
import multiprocessing
import os
import pickle
import socket
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from boardgame_envs.arena.match.counts import MatchCounts
from boardgame_envs.arena.study.chunks import Chunk
from boardgame_envs.support.errors import BoardgameError, MissingExtraError
from boardgame_envs.support.interrupts import (
    handlers_restored,
    leave_ctrl_c_to_parent,
    starting_children,
)

Finished = Iterator[tuple[Chunk, MatchCounts]]
Workers = Callable[[Iterator[Chunk]], Finished]
"""They serve a study for as many rounds of matches as it needs."""
_CARRY_ON = "to carry on from the chunks that are kept under --out, add --resume"
_MAX_WINDOWS_WORKERS = 61
_IN_FLIGHT_PER_WORKER = 3
_RAY_RETRIES = 10
_RAY_IN_FLIGHT = 1024


class WorkerError(Exception):
    """The traceback of what was raised in a worker, as text, which can always be pickled."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def on_cores(workers: int, needs_main: bool = False) -> Iterator[Workers]:
    """With `needs_main`, each worker imports the user's script, for a player that is in it."""
    if sys.platform == "win32":
        workers = min(workers, _MAX_WINDOWS_WORKERS)

    def play(chunks: Iterator[Chunk]) -> Finished:
        first = list(itertools.islice(chunks, workers))
        waiting = itertools.chain(first, chunks)
        if len(first) <= 1:
            yield from ((chunk, chunk.play()) for chunk in waiting)
            return
        running: dict[Future[MatchCounts | Exception], Chunk] = {}
        while True:
            for chunk in itertools.islice(waiting, _IN_FLIGHT_PER_WORKER * workers - len(running)):
                sent, started = pickle.dumps(chunk), pool()
                with starting_children(), _main_hidden(not needs_main):
                    running[started.submit(_play, sent)] = chunk
            if not running:
                return
            # Windows hears Ctrl-C only between waits.
            for future in wait(running, 0.25, FIRST_COMPLETED).done:
                yield running.pop(future), _counts_of(future.result())

    try:
        with contextlib.ExitStack() as stack:
            pool = functools.cache(lambda: stack.enter_context(_pool(workers)))
            yield play
    except BrokenProcessPool:
        raise BoardgameError(f"a worker process died; {_CARRY_ON}") from None


@contextlib.contextmanager
def _pool(workers: int) -> Iterator[ProcessPoolExecutor]:
    """Its workers end with it at once, even those that are still starting."""
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    others = set(context.active_children())
    with starting_children():
        pool = ProcessPoolExecutor(workers, context, _start_worker, (lifeline,))
    try:
        yield pool
    finally:
        for worker in set(context.active_children()) - others:
            worker.kill()
        held_end.close()
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def _main_hidden(is_hidden: bool) -> Iterator[None]:
    """A worker that starts in here does not run the script, which may have no file or guard."""
    main = sys.modules["__main__"]
    try:
        sys.modules["__main__"] = ModuleType("__main__") if is_hidden else main
        yield
    finally:
        sys.modules["__main__"] = main


def _play(sent: bytes) -> MatchCounts | Exception:
    """A failure is returned as text: a user's own exception may not survive the way back.

    The chunk is unpickled here, since a pool's worker that fails to do so dies without a word.
    """
    try:
        chunk: Chunk = pickle.loads(sent)
        return chunk.play()
    except BoardgameError as error:
        return BoardgameError(str(error))
    except BaseException:
        return WorkerError(f"in a worker:\n{traceback.format_exc().rstrip()}")


def _counts_of(result: MatchCounts | Exception) -> MatchCounts:
    if isinstance(result, Exception):
        raise result
    return result


def _start_worker(lifeline: Connection) -> None:
    """A worker ends as soon as its parent lets go of the lifeline, or dies."""

    def wait_for_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    # Ctrl-C, warnings about the options, and standard output are the parent's.
    leave_ctrl_c_to_parent()
    warnings.simplefilter("ignore", UserWarning)
    os.dup2(2, 1)
    threading.Thread(target=wait_for_parent, daemon=True).start()


@contextlib.contextmanager
def on_ray(address: str) -> Iterator[Workers]:
    """Ray runs a task again if its worker or node is lost."""
    try:
        import ray
    except ImportError:
        raise MissingExtraError.of("ray", "--ray") from None

    def play(chunks: Iterator[Chunk]) -> Finished:
        running: dict[Any, Chunk] = {}
        while True:
            for chunk in itertools.islice(chunks, _RAY_IN_FLIGHT - len(running)):
                running[task.remote(pickle.dumps(chunk))] = chunk
            if not running:
                return
            [done], _ = ray.wait(list(running))
            yield running.pop(done), _counts_of(ray.get(done))

    _connect(ray, address)
    try:
        task = ray.remote(max_retries=_RAY_RETRIES, scheduling_strategy="SPREAD")(_play)
        yield play
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        raise BoardgameError(f"on Ray: {_describe(cause)}; {_CARRY_ON}") from None
    finally:
        ray.shutdown()


def _describe(error: BaseException) -> str:
    return " ".join("".join(traceback.format_exception_only(error)).split())


def _connect(ray: Any, address: str) -> None:
    host, _, port = address.rpartition("/")[2].rpartition(":")
    try:
        if host and port.isdecimal():  # Ray itself would keep trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        with handlers_restored():  # Ray takes SIGTERM for itself.
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise BoardgameError(f"cannot reach a Ray cluster at {address}: {reason}") from None
