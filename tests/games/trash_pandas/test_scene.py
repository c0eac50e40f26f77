import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer import Piece
from boardgame_viewer.render.stage import Stage

SIZE = (640, 480)


def test_no_dog_covers_a_badge():
    game = bg.load_game("farming", num_players=4)
    stage, position = Stage(game, SIZE, {}), game.new_state().to_dict()
    for player in position["players"]:
        player["dog"] = [4, 0]
    state = game.state_from_dict(position | {"round": 1, "phase": "spin"})
    stage.arrange(SIZE, stage.director.shot(Keyframe(state)))
    for seat in range(4):
        badge: Piece = stage.scene.pieces(state)["badge", seat]
        x, y = stage.camera.pixel_of(badge.x, badge.y + 0.3, 0.12)
        assert stage.thing_at((x, y + stage.hud.view[1])).key == ("badge", seat)
