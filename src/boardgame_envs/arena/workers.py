"""Plays pieces here, on this machine's cores, or on a Ray cluster. Each yields them as they end."""

import contextlib
import itertools
import logging
import multiprocessing
import os
import signal
import socket
import threading
import warnings
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any

from boardgame_envs.arena.pieces import Piece, Tally
from boardgame_envs.core.errors import BoardgameError, MissingExtraError

Finished = Generator[tuple[Piece, Tally], None, None]
_CARRY_ON = "finished pieces are kept, so run the command again to carry on"
_RAY_RETRIES = 10
_RAY_IN_FLIGHT = 1024


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def on_cores(pieces: Sequence[Piece], workers: int) -> Finished:
    workers = min(workers, len(pieces))
    if workers <= 1:
        yield from ((piece, piece.play()) for piece in pieces)
        return
    context = multiprocessing.get_context("spawn")
    lifeline, held_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(lifeline,))
    try:
        futures = {pool.submit(Piece.play, piece): piece for piece in pieces}
        for future in as_completed(futures):
            yield futures[future], future.result()
    except BrokenProcessPool:
        raise BoardgameError(f"a worker process died; {_CARRY_ON}") from None
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        held_end.close()


def _start_worker(lifeline: Connection) -> None:
    """A worker ends as soon as its parent lets go of the lifeline, or dies."""

    def wait_for_parent() -> None:
        with contextlib.suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    # Ctrl-C, warnings about the options, and standard output are the parent's.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", UserWarning)
    os.dup2(2, 1)
    threading.Thread(target=wait_for_parent, daemon=True).start()


def on_ray(pieces: Sequence[Piece], address: str) -> Finished:
    """Ray runs a task again if its worker or node is lost."""
    try:
        import ray
    except ImportError:
        raise MissingExtraError.of("ray", "--ray") from None
    _connect(ray, address)
    try:
        play = ray.remote(max_retries=_RAY_RETRIES, scheduling_strategy="SPREAD")(_play)
        waiting, running = iter(pieces), dict[Any, Piece]()
        while True:
            for piece in itertools.islice(waiting, _RAY_IN_FLIGHT - len(running)):
                running[play.remote(piece)] = piece
            if not running:
                return
            [done], _ = ray.wait(list(running))
            yield running.pop(done), ray.get(done)
    except ray.exceptions.RayError as error:
        cause = str(getattr(error, "cause", error)).strip().splitlines()[-1]
        raise BoardgameError(f"on Ray: {cause}; {_CARRY_ON}") from None
    finally:
        ray.shutdown()


def _play(piece: Piece) -> Tally:
    return piece.play()


def _connect(ray: Any, address: str) -> None:
    host, _, port = address.rpartition("/")[2].rpartition(":")
    try:
        if host and port.isdecimal():  # Ray itself would keep trying for minutes.
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, OverflowError, RuntimeError) as error:
        reason = str(error).strip().splitlines()[0]
        raise BoardgameError(f"cannot reach a Ray cluster at {address}: {reason}") from None
