import itertools
import subprocess
import threading

import numpy as np
import pytest
from PIL import ImageGrab

import boardgame_envs as bg
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_viewer.app.playing import PlayLoop
from boardgame_viewer.render.window import GameWindow
from boardgame_viewer.scene import props
from tests.helpers import COMMAND, greedy_replay
from tests.viewer.windows import (
    LEFT,
    VIEW,
    WHEEL_UP,
    Hands,
    eventually,
    find_window,
    press_close_button,
    start_playing,
    xdotool,
)


def make_move(hands, state, action):
    """As a person would: choose the tool if one is needed, then click the place or the button."""
    name, scene = state.game.action_name(action), hands.stage.scene
    for tool in filter(name.startswith, scene.tools):
        hands.press(tool.capitalize())
    if name in scene.buttons:
        hands.press(name.capitalize())
    else:
        hands.click(scene.place_of(state, action))


EVERY_KIND = (
    "move S, move NE, pick up NE, end turn, pick up NW, deliver, boost, move S, pick up SE, "
    "move NW, place poop SW, move N, place poop SE, place poop SW, end turn, remove poop S, "
    "drop trash SW, end turn, move NE, teleport 1, pick up S, deliver"
)


def next_in(script, timeline):
    """Some of its moves have played themselves."""
    return timeline.game.parse_action(script[len(timeline.keyframes) - 1])


@pytest.mark.usefixtures("window_process")
@pytest.mark.parametrize("name", ["trash_pandas", "farming"])
def test_a_whole_game_is_played_by_mouse(name):
    options = {
        "trash_pandas": {"board": "D.TS\n.T..\nS.TN", "trash_to_win": 2, "raccoon_speed": 2},
        "farming": {"goal": 22, "rows": 3, "cols": 3, "start_seeds": 2, "max_seeds": 2},
    }
    game = bg.load_game(name, **options[name])
    hands, timeline = start_playing(game, seed=0)
    adviser, script, kinds = bg.load_player("greedy", game), EVERY_KIND.split(", "), set()
    while not (state := timeline.keyframes[-1].state).is_over:
        action = adviser.act(state) if name == "farming" else next_in(script, timeline)
        count = len(timeline.keyframes)
        kinds.add(game.action_name(action).split()[0])
        make_move(hands, state, action)
        hands.wait_for(lambda: len(timeline.keyframes) > count)  # noqa: B023
        assert timeline.replay().moves[count - 1] == action
        hands.wait_for(lambda: hands.has_a_choice() or hands.loop.keyframe.state.is_over)
    assert kinds >= ({"pull", "water", "pest"} if name == "farming" else {"drop", "teleport"})
    hands.do("key", "s")
    assert list(bg.Replay.load(f"{name}-1.json").returns) == state.returns
    hands.wait_for(lambda: hands.shot.dialog)
    winner = hands.stage.director.seat_names(()).teams[game.teams.of(state.returns.index(1))]
    assert hands.shot.dialog.title == f"Winner: {winner}"
    assert state.ending() in hands.shot.dialog.paragraphs[0]
    assert hands.stage.sheet.sprite.y > 400
    hands.press("Review")
    hands.wait_for(lambda: hands.loop.review and hands.has_thoughts())
    assert len(hands.loop.review.win_chances) == len(timeline.keyframes)
    hands.press("Rematch")
    assert (hands.loop.is_ready, len(hands.loop.keyframes)) == (True, 1)


@pytest.mark.usefixtures("window_process")
def test_a_far_click_walks_and_undo_takes_it_back():
    game = bg.load_game("trash_pandas")
    hands, timeline = start_playing(game, ["human", "greedy"])
    labels = {button.label for button, _ in hands.stage.hud.buttons}
    assert "Boost (B)" in labels and "Place poop (P)" not in labels
    hands.click((2, 6))
    hands.wait_for(lambda: hands.loop.is_ready)
    assert hands.loop.keyframe.state.to_dict()["positions"][0] == [2, 6]
    hands.click((5, 6))
    assert len(timeline.keyframes) == 3 and "out of reach" in hands.loop.hint
    for _ in range(2):
        hands.do("key", "e")
    hands.wait_for(lambda: hands.loop.keyframe.state.to_dict()["round"] == 2)
    for length in (4, 3, 1):
        hands.press("Undo")
        hands.wait_for(lambda: len(timeline.keyframes) == length)  # noqa: B023
    first = min(hands.loop.choices().clicks)
    hands.do("key", "Tab", "Return")
    assert tuple(timeline.keyframes[-1].state.to_dict()["positions"][0]) == first


@pytest.mark.usefixtures("uncompiled_window_process")
def test_connect_four_is_won_by_clicks_anywhere_in_its_columns():
    hands, timeline = start_playing(bg.load_game("connect_four"))
    assert set(hands.loop.choices().clicks) == {(5, col) for col in range(7)} and not hands.menu()
    for cell in [(0, 3), (5, 4), (5, 3), (2, 4), (3, 3), (3, 4), (4, 3)]:
        hands.click(cell)
    assert timeline.replay().moves == (3, 4, 3, 4, 3, 4, 3)
    hands.wait_for(lambda: hands.stage.hud.content.status == "Winner: Player 1")


@pytest.mark.usefixtures("uncompiled_window_process")
def test_a_piece_captures_by_a_click_on_it_and_then_on_its_target():
    game = bg.load_game("clobber")
    hands, timeline = start_playing(game)
    assert not hands.menu()
    for cell, words in [
        ((0, 1), "First click the piece"),
        ((0, 0), "Now click where it goes"),
        ((3, 0), "cannot move there"),
        ((0, 2), "Now click where it goes"),
    ]:
        hands.click(cell)
        assert words in hands.loop.hint and not timeline.replay().moves
    assert len(hands.shot.markers) == 4
    hands.do("key", "Escape")
    assert hands.loop.window.is_open and len(hands.shot.markers) == 15
    hands.click((0, 2))
    hands.click((1, 2))
    assert timeline.replay().moves == (game.parse_action("0,2 down"),)
    assert hands.log() == ["White moves from [0, 2] to [1, 2]", "Black loses [1, 2]"]


@pytest.mark.usefixtures("window_process")
def test_a_tool_says_what_to_click_and_a_hint_shows_the_whole_turn():
    game = bg.load_game("trash_pandas")
    hands, timeline = start_playing(game, ["greedy", "human"])
    hands.wait_for(hands.has_a_choice)
    hands.do("key", "d")
    assert hands.loop.hint == "“Deliver” is not legal now."
    hands.do("key", "p")
    assert hands.loop.hint == "Place poop: click an outlined place. Esc cancels."
    hands.click((4, 4))
    assert hands.loop.hint.startswith("You cannot place poop there")
    hands.do("key", "Escape")
    assert hands.loop.window.is_open and hands.loop.tool is None
    count = len(timeline.keyframes)
    hands.do("key", "i")
    hands.wait_for(lambda: "Enter plays" in hands.loop.hint)
    arrows = [piece for piece in hands.shot.pieces if piece.model is props.arrow]
    hands.do("key", "Return")
    turn = itertools.takewhile(lambda it: it.before.current_player == 2, timeline.keyframes[count:])
    names = [game.action_name(keyframe.move) for keyframe in turn]
    assert len(arrows) == sum(name.startswith(("move", "teleport")) for name in names) > 2


@pytest.mark.usefixtures("uncompiled_window_process")
def test_undo_works_after_carrying_on_and_meets_the_same_roll():
    game, moves = bg.load_game("pig"), (0, 6, 0, 6, 0, 6)
    timeline = LiveTimeline.between(
        game, ["human", "random"], 0, bg.Replay(game, moves, (0, 0), ())
    )
    hands = Hands(PlayLoop(GameWindow(game, VIEW), timeline, Autosave(), speed=32))
    hands.do("key", "u")
    hands.do("key", "u")
    assert timeline.replay().moves == moves[:2]
    hands.do("key", "u")
    assert hands.loop.hint == "You have no move to undo."
    for _ in range(2):
        hands.press("roll")
        hands.wait_for(hands.has_a_choice)
    assert timeline.replay().moves == moves


@pytest.mark.usefixtures("uncompiled_window_process")
def test_pig_is_played_by_buttons_that_stay_in_place():
    game = bg.load_game("pig", goal=25)
    hands, timeline = start_playing(game, ["human", "random"], seed=1)
    boxes = [box for _, box in hands.stage.hud.buttons]
    hands.wait_for(hands.has_a_choice)
    assert timeline.replay().moves[0] == 0, "with nothing to hold, the roll plays itself"
    played = set()
    while not timeline.keyframes[-1].state.is_over:
        action, count = int(bool(played)), len(timeline.keyframes)
        hands.press(game.action_name(action))
        assert timeline.replay().moves[count - 1] == action
        played.add(action)
        hands.wait_for(lambda: hands.has_a_choice() or hands.loop.keyframe.state.is_over)
        assert hands.loop.dialog() or [box for _, box in hands.stage.hud.buttons][:2] == boxes[:2]
    assert played == {0, 1}


@pytest.mark.usefixtures("uncompiled_window_process")
def test_each_of_400_actions_has_a_button_on_some_page():
    hands, timeline = start_playing(bg.load_game("raffle", tickets=400))
    seen = hands.menu()
    while 399 not in seen:
        hands.press("Page")
        assert hands.menu()[0] == len(seen)
        seen += hands.menu()
    hands.press("ticket 399")
    hands.do("key", "Tab", "Tab", "Return")
    assert timeline.replay().moves[:2] == (399, 1)


@pytest.mark.usefixtures("uncompiled_window_process")
def test_a_click_on_a_shared_cell_asks_which_action():
    hands, timeline = start_playing(bg.load_game("flags"))
    assert hands.menu()[:4] == [0, 1, 2, 3]
    hands.click((1, 2))
    assert (hands.menu(), timeline.replay().moves) == ([10, 11], ())
    hands.press("large at (1, 2)")
    hands.press("◂")
    hands.press("roll")
    assert timeline.replay().moves[:2] == (11, 18)


@pytest.mark.usefixtures("window_process")
def test_a_click_on_the_top_of_a_bag_picks_it_up_and_pointing_says_so_first():
    hands, timeline = start_playing(bg.load_game("trash_pandas"), ["human", "greedy"])
    bag, walk = next(each for each in hands.loop.choices().clicks.items() if len(each[1]) == 3)
    hands.stage.camera.pitch = 40
    top = hands.pixel_of(bag, z=1)
    assert (
        hands.stage.scene.place_at(*hands.stage.camera.ground_at(hands.stage.in_view(top))[:2])
        != bag
    )
    assert len({marker.arguments[0] for marker in hands.shot.markers}) == 2
    hands.point(top)
    assert hands.shot.tooltip.name.startswith("Trash")
    assert all(words in hands.shot.tooltip.effect for words in ("2 of 2 moves", "picks up", "ends"))
    hands.do("click", LEFT)
    assert list(timeline.replay().moves) == walk
    hands.wait_for(lambda: "Picked up" in [label.text for label in hands.shot.labels])
    assert hands.log()[-1] == "Human 1 carries 1 of 1 Trash"
    assert hands.shot.content.status.startswith("Your turn as Human 2")


@pytest.mark.usefixtures("window_process")
def test_the_window_answers_while_the_computer_thinks():
    game, may_answer = bg.load_game("farming"), threading.Event()

    def slow(state):
        may_answer.wait(60)
        return state.legal_actions()[0]

    hands, timeline = start_playing(game, ["human", "human"])
    timeline._seating.numbers[0, 0] = timeline._seating.add(bg.load_player(slow, game))
    hands.wait_for(lambda: hands.shot.content.status.startswith("Farmer 1 is thinking"))
    hands.point((300, 300))
    hands.do("click", WHEEL_UP)
    assert hands.camera()["zoom"] > 1 and len(timeline.keyframes) == 1
    may_answer.set()
    hands.wait_for(lambda: hands.loop.is_ready)


def test_playing_again_and_closing_at_once_keeps_the_saved_game(display, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", display)
    saved = greedy_replay(bg.load_game("trash_pandas"))
    saved.save(tmp_path / "tp.json")
    with subprocess.Popen(
        [
            *COMMAND,
            "play",
            "trash_pandas",
            "--players",
            "human",
            "greedy",
            "--save",
            tmp_path / "tp.json",
        ]
    ) as game:
        try:
            window = find_window()
            eventually(lambda: np.std(ImageGrab.grab(xdisplay=display)) > 20)
            press_close_button(window)
            assert game.wait(60) == 0
        finally:
            game.kill()
    assert [bg.Replay.load(path) for path in tmp_path.iterdir()] == [saved]


def test_a_saved_game_is_carried_on_and_survives_a_kill(display, monkeypatch, tmp_path):
    monkeypatch.setenv("DISPLAY", display)
    game, path = bg.load_game("trash_pandas"), tmp_path / "tp.json"
    moves = tuple(map(game.parse_action, ("move S", "end turn")))
    bg.Replay(game, moves[:1], (0, 0, 0), ("human", "human", "greedy")).save(path)
    with subprocess.Popen([*COMMAND, "play", path], cwd=tmp_path) as playing:
        try:
            window = find_window()
            eventually(lambda: np.std(ImageGrab.grab(xdisplay=display)) > 20)
            xdotool("windowfocus", "--sync", window, "key", "e")
            eventually(lambda: bg.Replay.load(path).moves == moves)
        finally:
            playing.kill()
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("rival", ["tests.helpers:FirstLegal", "runs/mine", "mcts@runs/mine"])
def test_a_saved_game_loads_no_code_and_no_path(boardgame, tmp_path, rival):
    bg.Replay(bg.load_game("farming"), (), (0, 0), ("human", rival)).save(tmp_path / "g.json")
    status, _, err = boardgame("play", tmp_path / "g.json")
    assert (status, err.count("\n")) == (2, 1) and "with --players" in err
