"""Games with no scene of their own, and the interface for writing one."""

import re

import gymnasium
import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
import boardgame_viewer
from boardgame_envs.session.keyframes import Keyframe
from boardgame_envs.session.timelines import Timeline
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.render.stage import Stage, pieces_at
from boardgame_viewer.scene.default import scene_for
from boardgame_viewer.scene.view import check_view
from boardgame_viewer.ui.choices import Pager
from boardgame_viewer.ui.hud import Controls
from boardgame_viewer.ui.painting import Button
from tests.games import toys
from tests.helpers import ROOT, python
from tests.viewer.crowded import ODD_TEXT
from tests.viewer.test_pictures import frames_of

SIZE = (640, 480)
ROLL, HOLD = 0, 1
DIG = 0


def after(game, *moves):
    return Keyframe(game.new_state()).followed_by(moves)[-1]


def hud_of(keyframe):
    return Stage(keyframe.state.game, SIZE, {}).describe(keyframe)


def edited(game, **fields):
    return game.state_from_dict(game.new_state().to_dict() | fields)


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


def test_the_hud_has_every_field_and_any_return():
    pig = hud_of(after(bg.load_game("pig"), ROLL, 5, HOLD, ROLL, 3))
    assert pig.heading == "Pig  ·  at stake 3  ·  roller Player 2"
    assert [(card.figure, card.detail) for card in pig.cards] == [
        ("", "scores 5"),
        ("", "scores 0"),
    ]
    mine = hud_of(after(bg.load_game("mine"), 1, DIG, 2, DIG, 0))
    assert [card.figure for card in mine.cards] == ["", "+1.75", ""]
    assert mine.status == "Player 3 to act"
    raffle = hud_of(Keyframe(bg.load_game("raffle").new_state()))
    assert raffle.cards[0].detail == "coins 0  ·  in debt no"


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


def test_models_that_are_no_longer_shown_are_let_go():
    stage = Stage(bg.load_game("pig"), SIZE, {})
    for value in range(500):
        stage.pose([boardgame_viewer.Piece(boardgame_viewer.disc, (value, "red"))])
    assert stage._root.get_num_children() < 250


def test_a_forfeited_replay_ends_on_the_forfeit():
    replay = bg.Replay(bg.load_game("pig"), (), (-1, 0), ("a", "b"), forfeited=True)
    status = hud_of(Timeline(replay).keyframes[-1]).status
    assert status == "Winner: Player 2 — Player 1 forfeited with an illegal action"


def test_an_env_draws_its_last_roll():
    env = gymnasium.make("boardgame_envs/Pig-v0", side="player_0", render_mode="rgb_array")
    env.reset(seed=0)
    env.step(ROLL)
    keyframe = after(env.unwrapped.game, *env.unwrapped.replay().moves)
    with Renderer(check_view()) as renderer:
        np.testing.assert_array_equal(env.render(), renderer.draw(keyframe))
    assert keyframe.outcome


@pytest.mark.parametrize(
    "game",
    [
        ["pig", "--import", toys.EXAMPLES / "pig.py"],
        ["connect_four", "--import", toys.EXAMPLES / "connect_four.py"],
        ["mine"],
        ["mine", "--set", "miners=1"],
    ],
)
def test_watch_films_any_game_between_the_default_players(boardgame, tmp_path, game):
    files = ["--video", tmp_path / "a.mp4", "--image", tmp_path / "a.png"]
    flags = ["--seed", 3, "--moves", 8, "--size", "160x120", "--speed", 4]
    status, _, err = boardgame("watch", *game, *files, *flags)
    assert status == 0, err
    frames, end = frames_of(tmp_path / "a.mp4"), np.array(Image.open(tmp_path / "a.png"), int)
    assert np.abs(frames[-1] - end).mean() < np.abs(frames[0] - end).mean()


def test_the_manuals_scene_is_drawn(monkeypatch):
    page = (ROOT / "docs" / "viewer.md").read_text(encoding="utf-8")
    scope = {}
    exec(re.search(r"```python\n(from boardgame_viewer .*?)```", page, re.DOTALL)[1], scope)
    monkeypatch.setattr(toys.pig.Pig, "scene", lambda _: scope["Race"], raising=False)
    game = bg.load_game("pig")
    start, ahead = (bg.render(edited(game, scores=[score, 0]))[60:400] for score in (0, 50))
    assert (start != ahead).any()
    assert all(f"`{name}" in page for name in boardgame_viewer.__all__)


def test_a_scene_of_the_wrong_type_is_refused(monkeypatch):
    monkeypatch.setattr(toys.pig.Pig, "scene", lambda _: "pig.obj", raising=False)
    with pytest.raises(bg.RulesError, match="subclass of Scene, not 'pig.obj'"):
        bg.render(bg.load_game("pig").new_state())


def test_scenes_and_envs_load_without_the_extra():
    python(
        "import sys; sys.modules.update(panda3d=None, PIL=None, av=None);"
        "import boardgame_envs.games.farming.scene, boardgame_envs.games.trash_pandas.scene;"
        "from boardgame_envs import farming_v0; farming_v0.env(render_size=(99, 99))"
    )


@pytest.mark.parametrize("game", ["farming", "trash_pandas"])
def test_the_shipped_scenes_import_only_the_viewers_public_names(game):
    folder = ROOT / "src" / "boardgame_envs" / "games"
    for path in (folder / "shapes.py", *(folder / game).glob("*.py")):
        assert "boardgame_viewer." not in path.read_text(encoding="utf-8"), path
