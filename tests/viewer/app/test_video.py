import av
import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.app import video
from tests.games import toys
from tests.helpers import greedy_replay
from tests.viewer.pictures import frames_of, hud_of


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


def test_a_script_saves_a_video_with_a_models_thoughts(tmp_path):
    game, asked = bg.load_game("pig", goal=8), []

    def forward(_, masks):
        asked.append(len(masks))
        return np.zeros(masks.shape), np.zeros(len(masks))

    replay = bg.match(game, ["random"] * 2, 1, replays=True).replays[0]
    for name, thoughts in (("a.mp4", False), ("b.mp4", bg.Model(forward))):
        bg.save_video(replay, tmp_path / name, size=(160, 120), speed=32, thoughts=thoughts)
    plain, thinking = (frames_of(tmp_path / name) for name in ("a.mp4", "b.mp4"))
    assert asked and len(plain) == len(thinking) and (plain[0] != thinking[0]).any()
    with pytest.raises(bg.OptionError, match=r"\.mp4 or \.gif"):
        bg.save_video(replay, tmp_path / "c.avi")


def test_a_forfeited_replay_ends_on_the_forfeit():
    replay = bg.Replay(bg.load_game("pig"), (), (-1, 0), ("a", "b"), forfeited=True)
    status = hud_of(Timeline(replay).keyframes[-1]).status
    assert status == "Winner: Player 2 — Player 1 forfeited with an illegal action"


@pytest.mark.parametrize(
    "game",
    [
        ["pig", "--import", toys.EXAMPLES / "pig.py"],
        ["connect_four", "--import", toys.EXAMPLES / "connect_four.py"],
        ["mine"],
        ["mine", "--set", "miners=1"],
    ],
)
def test_watch_films_any_game_between_the_default_players(boardgame, tmp_path, game):
    files = ["--video", tmp_path / "a.mp4", "--image", tmp_path / "a.png"]
    flags = ["--seed", 3, "--moves", 8, "--size", "160x120", "--speed", 4]
    status, _, err = boardgame("watch", *game, *files, *flags)
    assert status == 0, err
    frames, end = frames_of(tmp_path / "a.mp4"), np.array(Image.open(tmp_path / "a.png"), int)
    assert np.abs(frames[-1] - end).mean() < np.abs(frames[0] - end).mean()


def test_a_video_names_its_colour_space_and_is_converted_by_it(tmp_path):
    red, green, blue = colour = (30, 200, 60)
    picture = np.full((32, 32, 3), colour, np.uint8)
    video.save_video(lambda *_: picture, 0, tmp_path / "green.mp4", 1)
    with av.open(tmp_path / "green.mp4") as file:
        codec, frame = file.streams.video[0].codec_context, next(file.decode(video=0))
        tags = codec.colorspace, codec.color_primaries, codec.color_trc, codec.color_range
    assert tags == (1, 1, 13, 1)  # BT.709's matrix and primaries, sRGB's curve, limited range.
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    wanted = [
        16 + luma * 219 / 255,
        128 + (blue - luma) / 1.8556 * 224 / 255,
        128 + (red - luma) / 1.5748 * 224 / 255,
    ]
    assert np.allclose([bytes(plane)[0] for plane in frame.planes], wanted, atol=2)
