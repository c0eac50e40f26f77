"""A real window, driven by xdotool. The scenarios run in a process apart from the tests."""

import os
import subprocess
import threading
import time

import numpy as np
import pytest

import boardgame_envs as bg
from boardgame_envs.session.autosave import Autosave
from boardgame_envs.session.timelines import LiveTimeline, Timeline
from boardgame_viewer.app.lobby import LobbyLoop
from boardgame_viewer.app.playing import PlayLoop
from boardgame_viewer.app.watching import WatchLoop
from boardgame_viewer.render.window import GameWindow
from boardgame_viewer.scene.view import check_view
from tests.games import toys  # noqa: F401
from tests.helpers import greedy_replay
from tests.viewer import crowded  # noqa: F401

LEFT, RIGHT, WHEEL_UP, WHEEL_DOWN = 1, 3, 4, 5
VIEW = check_view((800, 600))


def xdotool(*arguments):
    command = ["xdotool", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


def run(name, folder, software, *arguments):
    os.chdir(folder)
    os.environ["BOARDGAME_SOFTWARE_RENDERER"] = software
    try:
        globals()[name](*arguments)
    finally:
        while Hands.windows:
            Hands.windows.pop().close()


class Hands:
    windows = []  # noqa: RUF012

    def __init__(self, loop):
        self.loop, self.stage = loop, loop.window.stage
        self.windows.append(loop.window)
        self.settle()
        (self.id,) = xdotool("search", "--name", self.stage.scene.game.rules.title[0])
        self.do("windowfocus", "--sync", self.id)

    def settle(self):
        for _ in range(3):
            time.sleep(0.004)
            self.loop.tick()
            self.loop = self.loop.following

    def wait_for(self, condition):
        for _ in range(5000):
            if condition():
                return
            self.settle()
        raise AssertionError("it never happened")

    def do(self, *arguments):
        xdotool(*arguments)
        self.settle()

    def point(self, pixel):
        self.do("mousemove", "--window", self.id, round(pixel[0]), round(pixel[1]))

    def drag(self, button, start, end):
        self.point(start)
        self.do("mousedown", button)
        for share in (0.5, 1):
            self.point(np.add(start, share * np.subtract(end, start)))
        self.do("mouseup", button)

    def pixel_of(self, place, z=0):
        x, y = self.stage.camera.pixel_of(*self.stage.scene.places()[place], z)
        return x, y + self.stage.hud.view[1]

    def click(self, place):
        """On a part of it that nothing stands in front of."""
        pixels = (np.add(self.pixel_of(place), (x, y)) for y in (0, -9, 9) for x in (0, -14, 14))
        self.point(next(at for at in pixels if self.stage.thing_at(at.round()).place == place))
        self.do("click", LEFT)

    def press(self, label):
        boxes = self.stage.sheet.buttons if self.stage.sheet else self.stage.hud.buttons
        box = next(box for button, box in boxes if button.label.startswith(label))
        self.point(np.reshape(box, (2, 2)).mean(axis=0))
        self.do("click", LEFT)

    @property
    def shot(self):
        return self.stage._shot

    def log(self):
        return [entry.text for entry in reversed(self.shot.log.entries)]

    def menu(self):
        return [button.key for button in self.stage.hud.content.controls.menu.buttons]

    def camera(self):
        camera = self.stage.camera
        return {
            "move": tuple(camera.offset),
            "turn": (camera.heading, camera.pitch),
            "zoom": camera.zoom,
        }


def start_playing(game, players=None, seed=0):
    timeline = LiveTimeline.between(game, players or ["human"] * len(game.teams), seed)
    return Hands(PlayLoop(GameWindow(game, VIEW), timeline, Autosave(), speed=32)), timeline


def each_gesture_changes_one_thing(name):
    hands, timeline = start_playing(bg.load_game(name))
    home = hands.camera()

    def changed_by(gesture, *arguments):
        before = hands.camera()
        gesture(*arguments)
        return {key for key, value in hands.camera().items() if value != before[key]}

    target = next(iter(hands.loop.choices().clicks))
    start = np.round(hands.pixel_of(target))
    end = np.add(start, (60, 45))
    assert changed_by(hands.drag, LEFT, start, end) == {"move"}
    np.testing.assert_allclose(hands.pixel_of(target), end, atol=1.5)
    assert changed_by(hands.drag, RIGHT, (400, 300), (480, 330)) == {"turn"}
    assert changed_by(hands.do, "click", WHEEL_UP) == {"zoom"}
    assert hands.camera()["zoom"] > 1
    assert changed_by(hands.do, "click", "--repeat", 2, WHEEL_DOWN) == {"zoom"}
    assert hands.camera()["zoom"] < 1
    assert len(timeline.keyframes) == 1, "a drag that starts and ends on a target picks nothing"

    expected = hands.loop.choices().clicks[target]
    assert changed_by(hands.click, target) == set()
    assert list(timeline.replay().moves) == expected

    for _ in range(3):
        hands.drag(RIGHT, (400, 550), (400, 10))
        hands.drag(LEFT, (20, 400), (780, 70))
    camera = hands.stage.camera
    assert camera.eye[2] > 1
    assert (np.abs(camera.offset[:2]) <= np.ptp(hands.stage.scene.bounds(), axis=0)[:2]).all()
    hands.do("key", "r")
    assert hands.camera() == home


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


def a_whole_game_is_played_by_mouse(name):
    options = {
        "trash_pandas": {"board": "D.TS\n.T..\nS.TN", "trash_to_win": 2, "raccoon_speed": 2},
        "farming": {"goal": 22, "rows": 3, "cols": 3, "start_seeds": 2, "max_seeds": 2},
    }
    game = bg.load_game(name, **options[name])
    hands, timeline = start_playing(game, seed=0)
    adviser, script, kinds = bg.load_player("greedy", game), iter(EVERY_KIND.split(", ")), set()
    while not (state := timeline.keyframes[-1].state).is_over:
        action = adviser.act(state) if name == "farming" else game.parse_action(next(script))
        count = len(timeline.keyframes)
        kinds.add(game.action_name(action).split()[0])
        make_move(hands, state, action)
        hands.wait_for(lambda: len(timeline.keyframes) > count)  # noqa: B023
        assert timeline.replay().moves[count - 1] == action
        hands.wait_for(lambda: hands.loop.is_ready or hands.loop.keyframe.state.is_over)
    assert kinds >= ({"pull", "water", "pest"} if name == "farming" else {"drop", "teleport"})
    hands.do("key", "s")
    assert list(bg.Replay.load(f"{name}-1.json").returns) == state.returns
    hands.wait_for(lambda: hands.shot.dialog)
    winner = hands.stage.seat_names(()).teams[game.teams.of(state.returns.index(1))]
    assert hands.shot.dialog.title == f"Winner: {winner}"
    assert state.ending() in hands.shot.dialog.paragraphs[0]
    assert hands.stage.sheet.sprite.y > 400
    hands.press("Review")
    hands.wait_for(lambda: hands.loop.review and hands.shot.content.gauge.teams)
    assert len(hands.loop.review.win_chances) == len(timeline.keyframes)
    hands.press("Rematch")
    assert (hands.loop.is_ready, len(hands.loop.keyframes)) == (True, 1)


def a_far_click_walks_and_undo_takes_it_back():
    game = bg.load_game("trash_pandas")
    hands, timeline = start_playing(game, ["human", "greedy"])
    labels = {button.label for button, _ in hands.stage.hud.buttons}
    assert "Boost (B)" in labels and "Place poop (P)" not in labels
    hands.click((2, 6))
    hands.wait_for(lambda: hands.loop.is_ready)
    assert hands.loop.keyframe.state.to_dict()["positions"][0] == [2, 6]
    hands.click((5, 6))
    assert len(timeline.keyframes) == 3
    for _ in range(2):
        hands.do("key", "e")
    hands.wait_for(lambda: hands.loop.keyframe.state.to_dict()["round"] == 2)
    for length in (4, 3, 1):
        hands.press("Undo")
        hands.wait_for(lambda: len(timeline.keyframes) == length)  # noqa: B023
    first = min(hands.loop.choices().clicks)
    hands.do("key", "Tab", "Return")
    assert tuple(timeline.keyframes[-1].state.to_dict()["positions"][0]) == first


def connect_four_is_won_by_clicks_on_its_cells():
    hands, timeline = start_playing(bg.load_game("connect_four"))
    assert set(hands.loop.choices().clicks) == {(5, col) for col in range(7)} and not hands.menu()
    hands.click((0, 3))
    assert timeline.replay().moves == ()
    for cell in [(5, 3), (5, 4), (4, 3), (4, 4), (3, 3), (3, 4), (2, 3)]:
        hands.click(cell)
    assert timeline.replay().moves == (3, 4, 3, 4, 3, 4, 3)
    hands.wait_for(lambda: hands.stage.hud.content.status == "Winner: Player 1")


def pig_is_played_by_buttons_that_stay_in_place():
    game = bg.load_game("pig", goal=12)
    hands, timeline = start_playing(game, ["human", "random"], seed=1)
    boxes = [box for _, box in hands.stage.hud.buttons]
    hands.press("hold")
    assert timeline.replay().moves == (), "there is nothing to hold yet"
    played = set()
    while not (state := timeline.keyframes[-1].state).is_over:
        action, count = state.legal_actions()[-1], len(timeline.keyframes)
        hands.press(game.action_name(action))
        assert timeline.replay().moves[count - 1] == action
        played.add(action)
        hands.wait_for(lambda: hands.loop.is_ready or hands.loop.keyframe.state.is_over)
        assert [box for _, box in hands.stage.hud.buttons][:2] == boxes[:2]
    assert played == {0, 1}


def each_of_400_actions_has_a_button_on_some_page():
    hands, timeline = start_playing(bg.load_game("raffle", tickets=400))
    seen = hands.menu()
    while 399 not in seen:
        hands.press("Page")
        assert hands.menu()[0] == len(seen)
        seen += hands.menu()
    hands.press("ticket 399")
    hands.do("key", "Tab", "Tab", "Return")
    assert timeline.replay().moves[:2] == (399, 1)


def a_click_on_a_shared_cell_asks_which_action():
    hands, timeline = start_playing(bg.load_game("flags"))
    assert hands.menu()[:4] == [0, 1, 2, 3]
    hands.click((1, 2))
    assert (hands.menu(), timeline.replay().moves) == ([10, 11], ())
    hands.press("large at (1, 2)")
    hands.press("◂")
    hands.press("roll")
    assert timeline.replay().moves[:2] == (11, 18)


def watching_pauses_steps_and_changes_speed():
    game = bg.load_game("farming")
    hands = Hands(WatchLoop(GameWindow(game, VIEW), Timeline(greedy_replay(game))))
    loop = hands.loop
    hands.wait_for(lambda: loop.cursor >= 2)
    hands.do("key", "space")
    paused_at = loop.cursor
    hands.wait_for(lambda: loop.elapsed > 2)
    hands.do("key", "Right", "Right", "Right")
    hands.wait_for(lambda: loop.cursor == paused_at + 3)
    hands.press("Back")
    assert loop.cursor == paused_at + 2 and loop.is_paused
    hands.do("key", "Up", "Up", "Down")
    assert loop.speed == 2
    hands.do("windowsize", "--sync", hands.id, 400, 700)
    hands.wait_for(lambda: hands.stage.hud.size == (400, 700))
    corners = [hands.pixel_of(place) for place in hands.stage.scene.places()]
    assert np.min(corners) > 0 and (np.max(corners, axis=0) < (400, 700)).all()
    hands.do("key", "Escape")
    assert not loop.window.is_open


def a_click_on_the_top_of_a_bag_picks_it_up_and_pointing_says_so_first():
    hands, timeline = start_playing(bg.load_game("trash_pandas"), ["human", "greedy"])
    bag, walk = next(each for each in hands.loop.choices().clicks.items() if len(each[1]) == 3)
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


def a_newcomer_picks_a_side_reads_the_rules_and_takes_a_hint():
    game = bg.load_game("farming", goal=44)
    window, autosave = GameWindow(game, VIEW), Autosave()

    def begin(players):
        return PlayLoop(
            window, LiveTimeline.between(game, players, 0, knows_levels=True), autosave, speed=32
        )

    hands = Hands(LobbyLoop(window, game.new_state(), begin))
    for label in ("Farmer 2", "Medium", "Read the rules"):
        hands.press(label)
    assert "$44" in hands.shot.dialog.paragraphs[0] and hands.shot.dialog.legend
    hands.do("click", WHEEL_DOWN)
    assert hands.shot.dialog.scroll > 0 and hands.camera()["zoom"] == 1
    hands.do("key", "Escape")
    hands.press("Start")
    loop = hands.loop
    assert loop.players == ("Medium", "human")
    hands.wait_for(lambda: loop.is_ready)
    hands.do("key", "i")
    hands.wait_for(lambda: loop.hint.startswith("Hint: You move the dog"))
    hands.do("key", "Return", "t")
    hands.wait_for(lambda: any(label.text.endswith("%") for label in hands.shot.labels))
    assert (
        hands.log()[-1].startswith("You move the dog") and len(hands.shot.content.gauge.teams) == 2
    )
    assert bg.Replay.load("farming-1.json").moves == loop.timeline.replay().moves
    hands.point(np.reshape(hands.stage.hud.log_box, (2, 2)).mean(axis=0))
    hands.do("click", WHEEL_UP)
    assert hands.log()[-1].startswith("Farmer 1")
    hands.press("Log")
    assert hands.stage.hud.view_size[0] == 800 and not hands.shot.log


def the_window_answers_while_the_computer_thinks():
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


def the_timeline_seeks_by_drag_round_and_mistake():
    game = bg.load_game("trash_pandas")
    replay = bg.match(game, ["greedy", "pretrained-v0"], 1, replays=True).replays[0]
    hands = Hands(WatchLoop(GameWindow(game, VIEW), Timeline(replay)))
    loop, (left, top, right, bottom) = hands.loop, hands.stage.hud.track_box
    hands.drag(LEFT, (left + 3, bottom - 5), ((left + right) / 2, top - 50))
    assert abs(loop.cursor - len(replay.moves) / 2) <= 1 and hands.camera()["move"] == (0, 0, 0)
    was = loop.timeline.round_at(loop.cursor)
    hands.do("key", "Page_Down")
    assert [loop.timeline.round_at(loop.cursor - back) for back in (1, 0)] == [was, was + 1]
    hands.press("End")
    assert hands.shot.content.controls.track.caption.startswith(f"Move {len(replay.moves)} of")
    hands.wait_for(lambda: loop.review)
    hands.do("key", "m", "Right")
    hands.wait_for(lambda: loop.cursor == loop.review.mistakes[0].index + 1)
    assert any(game.action_name(loop.review.mistakes[0].better) in line for line in hands.log())


def the_ecosystems_render_checks_pass():
    import gymnasium
    from gymnasium.utils.env_checker import check_env
    from pettingzoo.test import render_test

    from boardgame_envs import farming_v0, trash_pandas_v0
    from boardgame_envs.envs import aec

    aec.RENDER_FPS = 60
    render_test(trash_pandas_v0.env)
    render_test(farming_v0.env)
    check_env(gymnasium.make("boardgame_envs/Farming-v0").unwrapped)
    with pytest.raises(ChildProcessError):
        os.wait()
