import numpy as np

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_viewer.render.stage import Stage
from boardgame_viewer.scene import props

SIZE = (640, 480)


def shot_of(state, named, chances=()):
    weights = np.zeros(state.game.num_actions)
    weights[list(map(state.game.parse_action, named))] = list(named.values())
    stage = Stage(state.game, SIZE, {})
    return stage, stage.director.shot(Keyframe(state), thought=Thoughts(tuple(weights), chances))


def test_a_policy_is_drawn_on_its_hexes_and_the_chances_on_the_cards():
    state = bg.load_game("trash_pandas").new_state()
    stage, shot = shot_of(state, {"move S": 0.6, "move SE": 0.1, "end turn": 0.3}, (0.8, 0.2))
    points = {label.text: label.point for label in shot.labels}
    south = stage.scene.place_of(state, state.game.parse_action("move S"))
    assert stage.scene.place_at(*points["60%"][:2]) == south and points["end turn 30%"] is None
    assert shot.content.gauges == ((0.8, "wins 80%"), (0.8, "wins 80%"), (0.2, "wins 20%"))


def test_a_pieces_move_is_an_arrow():
    _, shot = shot_of(bg.load_game("clobber").new_state(), {"0,0 right": 0.9, "0,2 down": 0.1})
    arrows = [piece for piece in shot.pieces if piece.model is props.arrow]
    assert [(it.x, it.y, it.heading) for it in arrows] == [(0, 0, 90), (2, 0, 0)]
    assert arrows[0].arguments[1] > arrows[1].arguments[1]


def test_numbers_that_are_no_chances_are_drawn_as_they_are():
    _, shot = shot_of(bg.load_game("connect_four").new_state(), {"column 0": -0.25, "column 3": 41})
    assert sorted(label.text for label in shot.labels) == ["-0.25", *"00000", "41"]
