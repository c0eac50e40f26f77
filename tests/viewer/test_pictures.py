import ctypes.util
import functools
import gc
import os
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import av
import gymnasium
import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from boardgame_envs import farming_v0, trash_pandas_v0
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.session.timelines import Timeline
from boardgame_envs.support.errors import DisplayError
from boardgame_viewer.render import pipes
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.render.stage import pieces_at
from boardgame_viewer.scene.camera import Camera
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.scene.view import check_view
from tests.helpers import decisions, greedy_replay, python

SMALL = (160, 120)


@pytest.fixture(autouse=True)
def no_display(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)


def test_size_and_camera_can_be_set(game):
    state = decisions(game)[20]
    picture = bg.render(state, "rgb_array", size=(333, 201))
    assert (picture.shape, picture.dtype) == ((201, 333, 3), np.uint8)
    np.testing.assert_array_equal(picture, bg.render(state, size=(333, 201)))
    for camera in ({"heading": 90}, {"pitch": 20}, {"zoom": 2}):
        assert (bg.render(state, size=(333, 201), camera=camera) != picture).mean() > 0.1


@pytest.mark.parametrize(
    "bad", [{"size": (0, 0)}, {"size": 640}, {"camera": {"pitch": -5}}, {"camera": {"zom": 2}}]
)
def test_a_bad_size_or_camera_is_refused(game, bad):
    with pytest.raises(bg.OptionError):
        bg.render(game.new_state(), **bad)


@pytest.mark.parametrize("size", [(640, 300), (200, 900), (2000, 200)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("trash_pandas", {}),
        ("trash_pandas", {"board": bg.generate_board(0, 32, 6)}),
        *(("farming", {"num_players": count, "rows": 8, "cols": 3}) for count in (2, 5, 8)),
    ],
)
def test_the_whole_board_is_framed_and_each_place_is_under_its_own_pixel(name, options, size):
    scene = scene_for(bg.load_game(name, **options))
    camera = Camera(scene.bounds(), size, {"pitch": scene.pitch})
    pixels = np.array([camera.pixel_of(*centre) for centre in scene.places().values()])
    assert (pixels > 0).all() and (pixels < size).all()
    table = np.array([camera.pixel_of(x, y) for x, y, _ in scene.bounds()])
    assert (table > 0).all() and (table < size).all()
    assert (np.ptp(table, axis=0) / size).max() > 0.7
    assert [scene.place_at(*camera.ground_at(pixel)[:2]) for pixel in pixels] == list(
        scene.places()
    )


def test_every_change_on_the_table_is_animated(game):
    scene, keyframes = scene_for(game), Timeline(greedy_replay(game)).keyframes
    for before, after in pairwise(keyframes):
        old, new = (
            {k: p for k, p in scene.pieces(x.state).items() if k[0] != "halo"}
            for x in (before, after)
        )
        if old != new:
            early, late = (pieces_at(scene, after, at) for at in (0.3, 0.6))
            assert early != late
    assert all(keyframe.caption for keyframe in keyframes[1:])


def test_two_envs_render_at_once():
    envs = [
        module.env(render_mode="rgb_array", render_size=SMALL)
        for module in (farming_v0, trash_pandas_v0)
    ]
    for env in envs:
        env.reset(seed=0)
    alone = [bg.render(env.game_state, size=SMALL) for env in envs]
    with ThreadPoolExecutor(2) as pool:
        together = list(pool.map(lambda env: [env.render() for _ in range(5)][-1], envs))
    np.testing.assert_array_equal(together, alone)
    envs[0].close()
    envs[1].step(envs[1].game.parse_action("move S"))
    assert (envs[1].render() != alone[1]).any()


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="reads Linux's /proc")
def test_200_open_and_close_cycles_leave_memory_flat():
    state = bg.load_game("farming", rows=3, cols=3).new_state()

    def megabytes_after(cycles):
        for _ in range(cycles):
            with Renderer(check_view((320, 240))) as renderer:
                renderer.draw(Keyframe(state))
        gc.collect()
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    warm = megabytes_after(20)
    assert megabytes_after(200) - warm < 10


def test_rendering_works_in_a_subproc_vec_env_worker():
    from stable_baselines3.common.vec_env import SubprocVecEnv

    name = "boardgame_envs:boardgame_envs/Farming-v0"
    make = functools.partial(
        gymnasium.make, name, side="player_0", render_mode="rgb_array", render_size=SMALL
    )
    expected = bg.render(bg.load_game("farming").new_state(), size=SMALL)
    envs = SubprocVecEnv([make], start_method="fork")
    envs.reset()
    np.testing.assert_array_equal(envs.get_images()[0], expected)
    envs.close()


def frames_of(path):
    with av.open(str(path)) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


def test_record_video(tmp_path):
    env = gymnasium.make(
        "boardgame_envs/TrashPandas-v0", side="raccoon", render_mode="rgb_array", render_size=SMALL
    )
    env = gymnasium.wrappers.RecordVideo(env, str(tmp_path / "videos"), disable_logger=True)
    env.reset(seed=0)
    for _ in range(4):
        env.step(32)
    env.close()
    assert len(frames_of(next(tmp_path.rglob("*.mp4")))) == 5


def test_vector_envs_render_each_game():
    envs = gymnasium.make_vec(
        "boardgame_envs/Farming-v0", 2, render_mode="rgb_array", render_size=SMALL
    )
    envs.reset(seed=0)
    assert [picture.shape for picture in envs.render()] == [(120, 160, 3)] * 2


@pytest.mark.parametrize("name", ["a b.mp4", "é.gif"])
def test_watch_writes_a_video_that_ends_on_the_picture(boardgame, tmp_path, game, name):
    greedy_replay(game).save(tmp_path / "game.json")
    files = ["--video", tmp_path / name, "--image", tmp_path / "end.png"]
    status, _, err = boardgame(
        "watch", tmp_path / "game.json", *files, "--size", "320x240", "--speed", 8, "--moves", 40
    )
    frames, end = frames_of(tmp_path / name), np.array(Image.open(tmp_path / "end.png"))
    assert status == 0, err
    assert np.abs(frames[-1] - end.astype(int)).mean() < 6
    assert len({frame.tobytes() for frame in frames}) > 25
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(
        ["game.json", name, "end.png"]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["farming", "--video", "out.avi"], ".mp4 or .gif"),
        (["farming", "--image", "out.png", "--size", "big"], "WIDTHxHEIGHT"),
        (["farming", "--players", "human", "greedy"], "boardgame play"),
        (["missing.json"], "missing.json"),
        (["farmin"], "did you mean"),
    ],
)
def test_watch_refuses_a_mistake(boardgame, arguments, message):
    status, _, err = boardgame("watch", *arguments)
    assert (status, err.count("\n")) == (2, 1) and message in err


def test_without_the_extra_one_line_gives_the_install_command():
    code = (
        "import sys; sys.modules['panda3d'] = None; from boardgame_envs.cli.main import main;"
        "sys.exit(main(['watch', 'farming']))"
    )
    done = python(code, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "pip install 'boardgame-envs[viewer]'" in done.stderr


def test_without_libx11_one_line_says_to_install_it(monkeypatch):
    class NoPipes:
        def make_pipe(self, *_):
            return None

    monkeypatch.setattr(pipes, "_selection", NoPipes)
    monkeypatch.setattr(pipes, "_USES_X11", True)
    monkeypatch.setattr(ctypes.util, "find_library", lambda _: None)
    with pytest.raises(DisplayError, match=r": install libX11 \(apt install libx11-6\)$"):
        pipes.offscreen_pipe.__wrapped__()
