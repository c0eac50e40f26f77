"""Positions to draw, and what was drawn."""

import av

from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.ui.shots import Director


def frames_of(path):
    with av.open(str(path)) as video:
        return [frame.to_ndarray(format="rgb24") for frame in video.decode(video=0)]


SIZE = (640, 480)
ROLL, HOLD = 0, 1


def after(game, *moves):
    return Keyframe(game.new_state()).followed_by(moves)[-1]


def hud_of(keyframe):
    return Director(keyframe.state.game).describe(keyframe)


def edited(game, **fields):
    return game.state_from_dict(game.new_state().to_dict() | fields)
