import itertools
import math

import pytest

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_viewer.render.stage import Stage
from boardgame_viewer.ui.choices import Pager
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import Button
from boardgame_viewer.ui.panels import place_labels
from boardgame_viewer.ui.track import Track
from tests.viewer.crowded import ODD_TEXT
from tests.viewer.pictures import HOLD, ROLL, SIZE, after, edited, hud_of

DIG = 0


def test_the_hud_has_the_scores_and_what_the_board_does_not_show():
    pig = hud_of(after(bg.load_game("pig"), ROLL, 5, HOLD, ROLL, 3))
    assert (pig.heading, [card.figure for card in pig.cards]) == ("Pig", ["5", "0"])
    mine = hud_of(after(bg.load_game("mine"), 1, DIG, 2, DIG, 0))
    assert [card.figure for card in mine.cards] == ["", "+1.75", ""]
    assert mine.status == "Player 3 to act"
    assert hud_of(after(bg.load_game("flags"), 1)).cards[0].detail == "Kept: 2 of 1000"


@pytest.mark.parametrize(
    ("options", "returns", "result"),
    [
        ({}, [0.5, 2.25, 1.0], "Winner: Player 2"),
        ({}, [-3.0, -2.0, -0.5], "Winner: Player 3"),
        ({}, [2.0, 2.0, 1.0], "No winner"),
        ({"miners": 1}, [0.25], "Winner: Player"),
        ({"miners": 1}, [-0.25], "No winner"),
    ],
)
def test_the_highest_return_wins_if_it_stands_alone(options, returns, result):
    state = edited(bg.load_game("mine", **options), to_act=bg.GAME_OVER, returns=returns)
    assert hud_of(Keyframe(state)).status == result


@pytest.mark.parametrize("seats", [1, 16])
@pytest.mark.parametrize("label", ["ticket", ODD_TEXT * 20])
@pytest.mark.parametrize("count", [1, 7, 40, 400])
def test_buttons_are_all_reached_and_leave_room_for_the_board(count, label, seats):
    stage = Stage(bg.load_game("raffle", buyers=seats), SIZE, {})
    pager = Pager(stage.scene)
    buttons, seen = [Button(action, f"{label} {action}") for action in range(count)], []
    while pager.page < pager.pages:
        controls = Controls((Button("s", "Save"),), pager.menu(buttons, stage.hud), "")
        stage.lay_out(SIZE, stage.hud.content._replace(controls=controls))
        for button, (left, top, right, bottom) in stage.hud.buttons[:-1]:
            assert 0 <= left < right - 50 < SIZE[0] and stage.hud.view[3] <= top < bottom < SIZE[1]
            assert stage.button_at((left, top)) == button
            seen.append(button)
        pager.page += 1
    assert seen == buttons and stage.hud.view_size[1] > SIZE[1] / 3


@pytest.mark.parametrize("size", [(64, 64), SIZE])
@pytest.mark.parametrize(
    ("name", "options"),
    [("raffle", {"buyers": 16, "label": ODD_TEXT * 50}), ("flags", {"side": 19, "planters": 16})],
)
def test_any_text_and_16_seats_are_drawn(name, options, size):
    state = bg.load_game(name, **options).new_state()
    assert bg.render(state, size=size).std() > 10
    assert len({card.colour for card in hud_of(Keyframe(state)).cards}) == 16


def test_four_farmers_with_thoughts_leave_the_board_most_of_the_window():
    state, size = bg.load_game("farming", num_players=4).new_state().after(127), (960, 720)
    stage, buttons = Stage(state.game, size, {}), (Button("space", "Pause"),)
    controls = Controls(buttons, hint="", track=Track(0, 1, "", "", (), (), None), has_log=True)
    even = Thoughts(tuple(state.action_mask() / state.action_mask().sum()), (0.25,) * 4)
    shot = stage.director.shot(Keyframe(state), ["pretrained"] * 4, 1, even, (), controls)
    stage.arrange(size, shot)
    assert math.prod(stage.hud.view_size) > 0.6 * math.prod(size)
    stage.camera.zoom_by(-5)
    boxes = [sprite.box for sprite in place_labels(shot.labels, stage.camera, stage.hud)]
    assert 0 < len(boxes) < len(shot.labels)
    for one, other in itertools.combinations(boxes, 2):
        assert any(one[i + 2] <= other[i] or other[i + 2] <= one[i] for i in (0, 1))
