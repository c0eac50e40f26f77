"""Games with no scene of their own."""

import numpy as np

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.render.stage import Stage, pieces_at
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.scene.view import check_view
from tests.viewer.pictures import HOLD, ROLL, SIZE, after, edited


def test_a_grids_pieces_have_their_seats_colours_and_row_0_is_on_top():
    keyframe = after(bg.load_game("connect_four"), 0, 0, 0, 0, 0, 0, 6)
    stage, picture = Stage(keyframe.state.game, SIZE, {}), bg.render(keyframe.state)
    pixels = {cell: stage.camera.pixel_of(*at) for cell, at in stage.scene.places().items()}
    assert pixels[0, 0][1] < pixels[5, 0][1] and pixels[5, 0][0] < pixels[5, 6][0]
    colours = [list(bytes.fromhex(card.colour[1:])) for card in stage.hud.content.cards]
    for cell, (x, y) in pixels.items():
        seen = picture[round(y) + stage.hud.view[1], round(x)]
        seats = [seat for seat in (0, 1) if np.allclose(seen, colours[seat], atol=8)]
        assert (seats or [bg.EMPTY]) == [keyframe.state.position.pieces[cell]]


def test_a_new_piece_falls_and_a_moved_one_hops():
    game = bg.load_game("connect_four")
    scene, left, right = scene_for(game), after(game, 0), after(game, 4)
    (early,), (late,) = (pieces_at(scene, left, at) for at in (0.3, 0.7))
    assert early.z > late.z > 0 and early.x == late.x == 0
    (hopping,) = pieces_at(scene, right._replace(before=left.state), 0.5)
    assert hopping.x == 2 and hopping.z > 0


def test_the_table_itself_shows_each_field_and_the_last_roll():
    game = bg.load_game("pig")
    start = Keyframe(game.new_state())
    keyframes = [start, start._replace(outcome=2), start._replace(outcome=5)]
    changes = ({"at_stake": 7}, {"scores": [7, 0]}, {"scores": [0, 7]}, {"to_act": 1})
    keyframes += [Keyframe(edited(game, **fields)) for fields in changes]
    _, top, _, bottom = Stage(game, SIZE, {}).hud.view
    with Renderer(check_view(SIZE)) as renderer:
        assert len({renderer.draw(it)[top:bottom].tobytes() for it in keyframes}) == len(keyframes)
    assert after(game, ROLL, 5, HOLD).outcome == 5
