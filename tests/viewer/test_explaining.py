"""Thoughts, names and art, in pictures that need no window."""

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe, Thoughts
from boardgame_viewer import Piece
from boardgame_viewer.render.stage import Stage
from boardgame_viewer.scene.seat_names import SeatNames, titles_of
from tests.games import toys  # noqa: F401
from tests.helpers import greedy_replay
from tests.viewer.test_pictures import frames_of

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


def test_render_draws_weights_only_when_asked(game):
    state = list(greedy_replay(game).states())[30]
    seen, plain = bg.evaluate([state], "pretrained"), bg.render(state)
    drawn = bg.render(state, weights=seen.priors[0], win_chances=seen.win_chances[0])
    is_magenta = [(abs(x - np.array([196, 22, 140])).sum(axis=2) < 9).any() for x in (plain, drawn)]
    assert is_magenta == [False, True]
    np.testing.assert_array_equal(bg.render(state), plain)


@pytest.mark.parametrize(
    "bad", [{"weights": [1]}, {"weights": [np.nan, 0]}, {"weights": "ab"}, {"win_chances": [2, 0]}]
)
def test_bad_weights_are_refused(bad):
    with pytest.raises(bg.OptionError, match=next(iter(bad))):
        bg.render(bg.load_game("pig").new_state(), **bad)


def test_a_script_saves_a_video_with_a_models_thoughts(tmp_path):
    game, asked = bg.load_game("pig", goal=8), []

    def forward(_, masks):
        asked.append(len(masks))
        return np.zeros(masks.shape), np.zeros(len(masks))

    replay = bg.match(game, ["random"] * 2, 1, replays=True).replays[0]
    for name, thoughts in (("a.mp4", False), ("b.mp4", bg.Model(forward))):
        bg.save_video(replay, tmp_path / name, size=(160, 120), speed=32, thoughts=thoughts)
    plain, thinking = (frames_of(tmp_path / name) for name in ("a.mp4", "b.mp4"))
    assert asked and len(plain) == len(thinking) and (plain[0] != thinking[0]).any()
    with pytest.raises(bg.OptionError, match=r"\.mp4 or \.gif"):
        bg.save_video(replay, tmp_path / "c.avi")


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("player_0 goes bankrupt", "You go bankrupt"),
        ("player_0 carries 1. player_0 catches it", "You carry 1. You catch it"),
        ("The pest eats player_0's seed", "The pest eats your seed"),
        ("player_1 scares player_0 into it", "Player 2 scares you into it"),
        ("player_0's price falls", "Your price falls"),
        ("player_0: roll", "You: roll"),
        ("player_10 sells", "player_10 sells"),
    ],
)
def test_the_person_at_the_window_is_you(text, told):
    game = bg.load_game("farming")
    assert SeatNames(game, titles_of(game.agents), ("human", "greedy")).tell(text) == told


def test_seats_have_titles():
    assert titles_of(bg.load_game("trash_pandas").agents) == ["Human 1", "Human 2", "Raccoon"]


@pytest.mark.parametrize("farmers", [2, 3, 5, 8])
def test_lands_and_cards_run_in_one_order(farmers):
    scene = Stage(bg.load_game("farming", num_players=farmers), SIZE, {}).scene
    corners = [(-y, x) for x, y in (scene.places()[seat, 0, 0] for seat in range(farmers))]
    assert corners == sorted(corners)


def test_no_dog_covers_a_badge():
    game = bg.load_game("farming", num_players=4)
    stage, position = Stage(game, SIZE, {}), game.new_state().to_dict()
    for player in position["players"]:
        player["dog"] = [4, 0]
    state = game.state_from_dict(position | {"round": 1, "phase": "spin"})
    stage.arrange(SIZE, stage.shot(Keyframe(state)))
    for seat in range(4):
        badge: Piece = stage.scene.pieces(state)["badge", seat]
        x, y = stage.camera.pixel_of(badge.x, badge.y + 0.3, 0.12)
        assert stage.thing_at((x, y + stage.hud.view[1])).key == ("badge", seat)
