"""Games with no scene of their own."""

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.render.stage import Stage
from boardgame_viewer.scene import components, props
from boardgame_viewer.scene.colours import seat_colours
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.scene.meshes import rgba
from boardgame_viewer.scene.view import check_view
from boardgame_viewer.ui.shots import poses_of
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
    (early,), (late,) = poses_of(scene, left, (0.3, 0.7))
    assert early.z > late.z > 0 and early.x == late.x == 0
    [(hopping,)] = poses_of(scene, right._replace(before=left.state), [0.5])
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


def test_a_piece_that_captures_hops_onto_its_victim():
    game = bg.load_game("clobber")
    keyframe = after(game, game.parse_action("0,0 right"))
    [pieces] = poses_of(scene_for(game), keyframe, [0.5])
    changing = {
        (piece.x, piece.z > 0, piece.arguments[0])
        for piece in pieces
        if piece.y == 0 and piece.x <= 1
    }
    assert changing == {(0.5, True, 0), (1, False, 1)}


@pytest.mark.parametrize("names", [("black", "white"), ("Black_1", "the white team", "other")])
def test_a_seat_that_is_named_for_a_colour_has_it(names):
    black, white, *_ = (rgba(colour)[:3] for colour in seat_colours(names))
    assert max(black) < 40 and min(white) > 230
    assert len(set(seat_colours(["first", "red", "third", "yellow"]))) == 4


def drawn(state, owner, name):
    pieces = scene_for(state.game).pieces(state).items()
    return {
        key[2]: piece
        for key, piece in pieces
        if isinstance(key, tuple) and key[:2] == (owner, name)
    }


def test_fields_are_drawn_as_they_are_declared():
    state = edited(
        bg.load_game("climb"),
        dice=[6, 1, 3],
        owners=[-1, 1, -1, 0],
        heights=[[0, 7, 3, 0], [0] * 4],
        score=[15, 30],
    )
    dice = drawn(state, None, "dice").values()
    assert [(die.model, die.arguments) for die in dice] == [(props.die, (n, True)) for n in "613"]
    owners = {at: pawn.arguments[0] for at, pawn in drawn(state, None, "owners").items()}
    assert owners == dict(zip((3, 1), seat_colours(state.game.agents), strict=True))
    half, whole = (drawn(state, seat, "score")["bar"].arguments[0] for seat in (0, 1))
    assert half == pytest.approx(whole / 2, abs=0.01) and whole > 0
    bars = [piece for piece in drawn(state, 0, "heights").values() if piece.model is components.bar]
    assert [bar.arguments[0] / bars[1].arguments[0] for bar in bars] == pytest.approx(
        [0, 1, 3 / 7, 0], abs=0.01
    )
    assert (
        scene_for(state.game).name_of(state, None, (None, "owners", 1))
        == "Owners: –, Player 2, –, Player 1"
    )
