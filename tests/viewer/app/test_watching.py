import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.app.watching import WatchLoop
from boardgame_viewer.render.window import GameWindow
from tests.helpers import greedy_replay
from tests.viewer.windows import LEFT, VIEW, Hands


@pytest.mark.usefixtures("window_process")
def test_watching_pauses_steps_and_changes_speed():
    game = bg.load_game("farming")
    hands = Hands(WatchLoop(GameWindow(game, VIEW), Timeline(greedy_replay(game))))
    loop = hands.loop
    hands.wait_for(lambda: loop.cursor >= 2)
    hands.do("key", "space")
    paused_at = loop.cursor
    hands.wait_for(lambda: loop.elapsed > 2)
    hands.do("key", "Right", "Right", "Right")
    hands.wait_for(lambda: loop.cursor == paused_at + 3)
    hands.press("Back")
    assert loop.cursor == paused_at + 2 and loop.is_paused
    hands.do("key", "Up", "Up", "Down")
    assert loop.speed == 2
    hands.do("windowsize", "--sync", hands.id, 400, 700)
    hands.wait_for(lambda: hands.stage.hud.size == (400, 700))
    corners = [hands.pixel_of(place) for place in hands.stage.scene.places()]
    assert np.min(corners) > 0 and (np.max(corners, axis=0) < (400, 700)).all()
    hands.do("key", "Escape")
    assert not loop.window.is_open


@pytest.mark.usefixtures("window_process")
def test_the_timeline_seeks_by_drag_round_and_mistake():
    game = bg.load_game("trash_pandas")
    replay = bg.match(game, ["greedy", "pretrained-v0"], 1, replays=True).replays[0]
    hands = Hands(WatchLoop(GameWindow(game, VIEW), Timeline(replay)))
    loop, (left, top, right, bottom) = hands.loop, hands.stage.hud.track_box
    hands.drag(LEFT, (left + 3, bottom - 5), ((left + right) / 2, top - 50))
    assert abs(loop.cursor - len(replay.moves) / 2) <= 1 and hands.camera()["move"] == (0, 0, 0)
    was = loop.timeline.round_at(loop.cursor)
    hands.do("key", "Page_Down")
    assert [loop.timeline.round_at(loop.cursor - back) for back in (1, 0)] == [was, was + 1]
    hands.press("End")
    assert hands.shot.content.controls.track.caption.startswith(f"Move {len(replay.moves)} of")
    hands.wait_for(lambda: loop.review)
    hands.do("key", "m", "Right")
    hands.wait_for(lambda: loop.cursor == loop.review.mistakes[0].index + 1)
    assert any(game.action_name(loop.review.mistakes[0].better) in line for line in hands.log())
    [worst, *_] = loop.review.told
    assert any(
        line.startswith(f"Move {worst['move']}: {worst['seat']} gives") for line in hands.log()
    )
    hands.do("key", "Left")
    assert hands.shot.content.controls.track.caption.startswith(f"Before move {worst['move']} of")
    assert any(label.text.startswith("Better") for label in hands.shot.labels)
