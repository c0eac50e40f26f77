import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_viewer.app.lobby import LobbyLoop
from boardgame_viewer.app.playing import PlayLoop
from boardgame_viewer.render.window import GameWindow
from tests.viewer.windows import VIEW, WHEEL_DOWN, WHEEL_UP, Hands


@pytest.mark.usefixtures("window_process")
def test_a_newcomer_picks_a_side_reads_the_rules_and_takes_a_hint():
    game = bg.load_game("farming", goal=44)
    window, autosave = GameWindow(game, VIEW), Autosave()

    def begin(players):
        return PlayLoop(
            window, LiveTimeline.between(game, players, 0, knows_levels=True), autosave, speed=32
        )

    hands = Hands(LobbyLoop(window, game.new_state(), begin))
    for label in ("Farmer 2", "Medium", "Read the rules"):
        hands.press(label)
    assert "$44" in hands.shot.dialog.paragraphs[0] and hands.shot.dialog.legend
    hands.do("click", WHEEL_DOWN)
    assert hands.shot.dialog.scroll > 0 and hands.camera()["zoom"] == 1
    hands.do("key", "Escape")
    hands.press("Start")
    loop = hands.loop
    assert loop.players == ("Medium", "human")
    hands.wait_for(lambda: loop.is_ready)
    hands.do("key", "i")
    hands.wait_for(lambda: loop.hint.startswith("Hint: dog 0,"))
    hands.do("key", "t")
    hands.wait_for(lambda: any(label.text.endswith("%") for label in hands.shot.labels))
    hands.do("key", "Return")
    hands.wait_for(lambda: loop.cursor > 4 and hands.has_a_choice())
    assert any(line.startswith("You move the dog") for line in hands.log())
    assert len(hands.shot.content.gauges) == 2
    assert bg.Replay.load("farming-1.json").moves == loop.timeline.replay().moves
    hands.point(np.reshape(hands.stage.hud.log_box, (2, 2)).mean(axis=0))
    before = hands.log()
    hands.do("click", WHEEL_UP)
    assert hands.log() == before[: len(hands.log())] != before
    hands.press("Log")
    assert hands.stage.hud.view_size[0] == 800 and not hands.shot.log
