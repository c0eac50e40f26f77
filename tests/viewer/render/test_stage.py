from itertools import pairwise

import boardgame_envs as bg
import boardgame_viewer
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.render.stage import Stage
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.ui.shots import poses_of
from tests.helpers import greedy_replay
from tests.viewer.pictures import SIZE


def test_every_change_on_the_table_is_animated(game):
    scene, keyframes = scene_for(game), Timeline(greedy_replay(game)).keyframes
    for before, after in pairwise(keyframes):
        old, new = (
            {k: p for k, p in scene.pieces(x.state).items() if k[0] != "halo"}
            for x in (before, after)
        )
        if old != new:
            early, late = poses_of(scene, after, (0.3, 0.6))
            assert early != late
    assert all(keyframe.caption for keyframe in keyframes[1:])


def test_models_that_are_no_longer_shown_are_let_go():
    stage = Stage(bg.load_game("pig"), SIZE, {})
    for value in range(500):
        stage.pose([boardgame_viewer.Piece(boardgame_viewer.disc, (value, "red"))])
    assert stage._root.get_num_children() < 250
