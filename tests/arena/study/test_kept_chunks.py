import contextlib
import json
from types import SimpleNamespace

import pytest

import boardgame_envs as bg
from boardgame_envs.arena.study.chunks import Chunk
from tests.arena.guests import GUEST


@pytest.fixture
def played(monkeypatch):
    """The chunks that are played. Ctrl-C comes in place of the one whose number is `stop`."""
    log, play = SimpleNamespace(chunks=[], stop=None), Chunk.play

    def counted(chunk):
        if len(log.chunks) == log.stop:
            log.chunks, log.stop = [], None
            raise KeyboardInterrupt
        log.chunks.append(chunk)
        return play(chunk)

    monkeypatch.setattr(Chunk, "play", counted)
    return log


@pytest.mark.parametrize("command", ["balance", "ladder"])
def test_resume_plays_only_missing_or_damaged_chunks(study, boardgame, played, tmp_path, command):
    arguments = (command, "farming", "--set", "goal=20", "--players", GUEST, "random")
    arguments += ("--games", 768)
    whole, _ = study(*arguments)
    count, games = len(played.chunks), sum(chunk.count for chunk in played.chunks)
    pieces = tmp_path / "study" / "pieces"
    assert not pieces.exists()
    played.chunks, played.stop = [], 5
    status, _, err = boardgame(*arguments, "--out", pieces.parent, "--workers", 1)
    assert status == 130 and err.endswith("interrupted; to carry on, run it again with --resume\n")
    lost, cut, wrong, *_ = pieces.iterdir()
    lost.unlink()
    cut.write_text(cut.read_text()[:100])
    wrong.write_text(json.dumps(json.loads(wrong.read_text()) | {"results": [[1, -1, 5]]}))
    resumed, err = study(*arguments, "--resume")
    assert resumed == whole and len(played.chunks) == count - 2
    assert f"reused 256 games of {games}." in err and not pieces.exists()


def test_only_the_same_study_resumes_and_only_when_asked(played, tmp_path, capsys):
    def run(stop=None, **more):
        played.chunks, played.stop = [], stop
        players = {"players": ["random", "greedy"], "games": 20, "progress": False}
        with pytest.raises(KeyboardInterrupt) if stop is not None else contextlib.nullcontext():
            bg.ladder("farming", **players, out=tmp_path, **more)
        return len(played.chunks), capsys.readouterr().err

    run(stop=1)
    assert run(resume=True) == (1, "Resuming: reused 10 games of 20.\n")
    assert run(resume=True) == (2, "Resuming: reused 0 games of 20.\n")
    for change in ({"seed": 1}, {"options": {"goal": 20}}, {"noise": 0.5}):
        run(stop=1)
        assert run(resume=True, **change)[0] == 2 and not (tmp_path / "pieces").exists()
    run(stop=1)
    count, err = run()
    assert count == 2 and "afresh" in err and "--resume" in err
    # What a fresh start has passed over cannot come back later.
    run(stop=1)
    run(stop=0)
    assert run(resume=True)[0] == 2


def test_resume_needs_a_folder():
    with pytest.raises(bg.OptionError, match="resume needs out"):
        bg.balance("farming", None, ["random"], 2, resume=True)
