"""A run replaces only what it wrote, and survives other people's machines."""

import errno
import os
import shutil
import stat

import pytest

from boardgame_envs.players.loading import load_weights
from tests.helpers import FIXTURES
from tests.training.runs import contents, shipped_weights, small_run

SIDE_FILES = ["agent.safetensors", "settings.json", "progress.csv", "learning_curve.png"]


def put(path, content=b"mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def refuse_renames(monkeypatch, is_refused):
    replace = os.replace

    def refusing(source, target):
        if is_refused(target):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr("time.sleep", lambda _: None)


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "name",
    [*SIDE_FILES, "run.json", ".lock", "tensorboard", "checkpoints", "checkpoints/000000/model.pt"],
)
def test_a_users_file_in_the_way_is_listed_and_nothing_is_written(tmp_path, name, overwrite):
    put(tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"in the way.*{name}"):
        small_run(tmp_path, overwrite=overwrite)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("flag", ["resume", "overwrite"])
def test_a_users_files_in_place_of_a_runs_own_are_all_listed(run, flag):
    shipped_weights("farming").save(run / "agent.safetensors")
    put(run / "settings.json", b'{"format": 1}')
    put(run / "progress.csv", (run / "progress.csv").read_bytes() + b"a note\n")
    put(run / "learning_curve.png")
    before = contents(run)
    with pytest.raises(ValueError, match=", ".join(SIDE_FILES)):
        small_run(run, **{flag: True})
    assert contents(run) == before


@pytest.mark.skipif(os.name != "posix", reason="links need a privilege on Windows")
@pytest.mark.parametrize("name", ["checkpoints", "run.json", ".lock", "progress.csv"])
def test_a_link_into_another_run_is_in_the_way(run, tmp_path, name):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / name).symlink_to(run / name)
    before = contents(run)
    with pytest.raises(ValueError, match="in the way"):
        small_run(tmp_path / "new", overwrite=True)
    assert contents(run) == before


@pytest.mark.parametrize("flag", ["resume", "overwrite"])
def test_a_users_files_among_a_runs_own_are_kept(run, flag):
    names = [
        max((run / "checkpoints").iterdir()) / "notes.txt",
        "checkpoints/000004/model.pt",
        "checkpoints/999999/model.pt",
        "checkpoints/.partial/agent.safetensors",
        "checkpoints/.partial-0123abcd/model.pt",
        "tensorboard/events.out.tfevents.1700000000.laptop.1.0",
    ]
    mine = [put(run / name) for name in names]
    for _ in range(2):
        small_run(run, steps=1100, checkpoint_seconds=0, **{flag: True})
    assert all(path.read_bytes() == b"mine" for path in mine)
    assert len(list(run.glob("checkpoints/*/optimiser.safetensors"))) == 3
    assert len(list(run.glob("tensorboard/*"))) == (2 if flag == "overwrite" else 4)


def test_a_file_that_the_user_replaces_during_a_run_is_kept(tmp_path):
    def shaping(seen):
        put(tmp_path / "settings.json")
        return seen[:, 0]

    with pytest.warns(UserWarning, match="settings.json is not up to date"):
        small_run(tmp_path, steps=100, shaping=shaping)
    assert (tmp_path / "settings.json").read_bytes() == b"mine"


def test_a_released_run_can_be_overwritten(tmp_path):
    run = shutil.copytree(FIXTURES / "formats" / "run-1", tmp_path / "run")
    assert small_run(run, steps=100, overwrite=True).steps == load_weights(run).steps < 200
    assert not (run / "checkpoints" / "000002").exists()


def test_what_a_crash_at_the_start_leaves_is_cleared(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("boardgame_envs.players.run_pointer.point_at", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            small_run(tmp_path)
    put(tmp_path / "checkpoints" / ".partial-0123abcd" / "agent.safetensors")
    small_run(tmp_path, steps=100)
    assert len(list((tmp_path / "checkpoints").iterdir())) == 2


@pytest.mark.parametrize("name", SIDE_FILES)
def test_a_side_file_that_is_open_elsewhere_warns_once(run, monkeypatch, name):
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match=name) as warned:
        refuse_renames(patch, lambda target: target == run / name)
        steps = small_run(run, steps=1100, resume=True, checkpoint_seconds=0).steps
    assert len(warned) == 1 and load_weights(run).steps == steps
    steps = small_run(run, steps=100, resume=True).steps
    assert load_weights(run / "agent.safetensors").steps == steps


def test_events_that_cannot_be_written_only_warn(tmp_path, monkeypatch):
    def refusing(*_):
        raise PermissionError(errno.EACCES, "Access is denied")

    monkeypatch.setattr("boardgame_training.run.logs.open", refusing, raising=False)
    with pytest.warns(UserWarning, match="tensorboard"):
        assert small_run(tmp_path, steps=100).steps >= 100


def test_a_checkpoints_rename_is_retried(tmp_path, monkeypatch):
    refusals = [True, True]
    refuse_renames(monkeypatch, lambda to: to.name.isdigit() and refusals and refusals.pop())
    assert small_run(tmp_path, steps=100).steps == load_weights(tmp_path).steps and not refusals


@pytest.mark.parametrize("reason", ["ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def test_a_network_folder_is_no_obstacle(tmp_path, monkeypatch, reason):
    fcntl = pytest.importorskip("fcntl")

    def flock(*_):
        raise OSError(getattr(errno, reason), "no locks")

    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.warns(UserWarning, match="cannot be locked"):
        small_run(tmp_path, steps=100)
        assert small_run(tmp_path, steps=100, resume=True).steps >= 200


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    small_run("~/run", steps=100)
    assert os.listdir() == ["home"] and (tmp_path / "home" / "run" / "run.json").exists()
