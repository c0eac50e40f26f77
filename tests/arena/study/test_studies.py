import gc
import os
import signal
import subprocess
import time

import psutil
import pytest

import boardgame_envs as bg
from tests.games import toys
from tests.helpers import COMMAND, ROOT, hear_ctrl_c


def test_a_study_is_of_the_rules_as_they_are_now(study, monkeypatch):
    def row(name):
        arguments = ("--set", "stones=1", "--players", "random", "--games", 2)
        return study("balance", name, *arguments)[0]["rows"][0]

    assert row("heap-v0")["endings"] == {"player_0 won": 2}
    assert row("heap-v1")["endings"] == {"player_1 won": 2}
    monkeypatch.setattr(toys.Heap0, "winner", toys.Heap1.winner)
    assert row("heap-v0")["endings"] == {"player_1 won": 2}
    monkeypatch.setattr(toys.Heap0, "ending", lambda self, state: "no stones")
    assert row("heap-v0")["endings"] == {"no stones": 2}


def test_a_study_holds_a_few_positions_at_a_time(monkeypatch):
    def alive():
        return sum(type(each) is bg.State for each in gc.get_objects())

    def counted(state):
        if state.is_over:
            counts.append(alive())
        return returns(state)

    counts, before, returns = [], alive(), bg.State.returns.fget
    monkeypatch.setattr(bg.State, "returns", property(counted))
    study = bg.balance("farming", {"goal": [20]}, ["random"], 8, progress=False)
    assert len(study.replays[0]["long"].moves) > 20 and 0 < max(counts) - before < 8


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_study_keeps_its_chunks_and_leaves_no_worker(tmp_path, name):
    stop = getattr(signal, name)
    arguments = ["ladder", "farming", "--players", "random", "greedy", "--games", "4000000"]
    command = [*COMMAND, *arguments, "--out", str(tmp_path), "--workers", "2"]
    running = subprocess.Popen(
        command, cwd=ROOT, stderr=subprocess.PIPE, text=True, preexec_fn=hear_ctrl_c
    )
    while len(list(tmp_path.glob("pieces/[!.]*"))) < 3 and running.poll() is None:
        time.sleep(0.05)
    workers = psutil.Process(running.pid).children()
    os.kill(running.pid, stop)
    # The workers hold this pipe too, so it ends only when they have.
    _, err = running.communicate(timeout=60)
    assert len(workers) >= 2 and "Traceback" not in err
    assert running.returncode == (-stop if name == "SIGKILL" else 130)
    assert len(list(tmp_path.glob("pieces/[!.]*"))) >= 3
