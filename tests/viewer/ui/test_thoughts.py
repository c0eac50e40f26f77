import numpy as np

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_viewer.render.stage import Stage

SIZE = (640, 480)


def shot_of(state, named, chances=()):
    weights = np.zeros(state.game.num_actions)
    weights[list(map(state.game.parse_action, named))] = list(named.values())
    stage = Stage(state.game, SIZE, {})
    return stage, stage.shot(Keyframe(state), thought=Thoughts(tuple(weights), chances))


def test_a_policy_is_drawn_on_its_hexes_and_its_buttons():
    state = bg.load_game("trash_pandas").new_state()
    stage, shot = shot_of(state, {"move S": 0.6, "move SE": 0.1, "end turn": 0.3}, (0.8, 0.2))
    south = stage.scene.places()[stage.scene.place_of(state, state.game.parse_action("move S"))]
    assert {label.text: label.point[:2] for label in shot.labels}["60%"] == south
    assert [button.label for button in shot.content.controls.menu.buttons] == ["end turn 30%"]
    assert [(name, x) for name, _, x in shot.content.gauge.teams] == [
        ("Humans", 0.8),
        ("Raccoon", 0.2),
    ]


def test_numbers_that_are_no_chances_are_drawn_as_they_are():
    _, shot = shot_of(bg.load_game("connect_four").new_state(), {"column 0": -0.25, "column 3": 41})
    assert sorted(label.text for label in shot.labels) == ["-0.25", *"00000", "41"]
