import base64
import io

import numpy as np
import pytest
from PIL import Image

import boardgame_envs as bg
from boardgame_envs.session.keyframes import Keyframe
from boardgame_viewer.page import writing
from boardgame_viewer.render.offscreen import Renderer
from boardgame_viewer.scene.view import check_view
from tests.helpers import greedy_replay, python
from tests.viewer.crowded import ODD_TEXT

MARKUP = "</script><img src=x onerror=boom()>{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def replay():
    game = bg.load_game("trash_pandas")
    return bg.match(game, ["greedy", "pretrained-v0"], 1, replays=True).replays[0]


@pytest.fixture(scope="module")
def file(replay, tmp_path_factory):
    bg.save_html(replay, path := tmp_path_factory.mktemp("page") / "game.html", thoughts=True)
    return path


def press(tab, *keys):
    tab.wait_for_selector("#cards li[aria-current]")
    for key in keys:
        tab.keyboard.press(key)


def board(tab):
    tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    url = tab.locator("canvas").first.evaluate("canvas => canvas.toDataURL()")
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")


def drag(tab, button, start, end):
    tab.mouse.move(*start)
    tab.mouse.down(button=button)
    tab.mouse.move(*end, steps=2)
    tab.mouse.up(button=button)


def test_the_mouse_moves_the_camera_as_it_does_in_a_window(browse, file, replay):
    press(tab := browse(file), "t", "End")
    box = tab.locator("canvas").first.bounding_box()
    size, top = (round(box["width"]), round(box["height"])), box["y"]
    keyframe = Keyframe(replay.last_state())
    with Renderer(check_view(size)) as renderer:
        renderer.draw(keyframe)
        stage = renderer._stage
        # With no HUD, the whole picture is the view.
        stage.lay_out, stage.hud.view, stage.hud.sprites = lambda *_: None, (0, 0, *size), []
        stage.camera.resize(size)

        def difference():
            ours = np.array(board(tab).resize(size, Image.Resampling.BOX), float)
            return np.abs(ours - renderer.draw(keyframe)).mean()

        assert difference() < 1.5
        for button, gesture in (("left", stage.camera.pan), ("right", stage.camera.rotate)):
            drag(tab, button, (300, top + 300), (380, top + 240))
            assert difference() > 6
            gesture((300, 300), (380, 240))
            assert difference() < 1.5
        for _ in range(3):
            tab.mouse.wheel(0, -300)
        assert difference() > 6
        stage.camera.zoom_by(9)
        assert difference() < 1.5
        press(tab, "r")
        stage.camera.reset()
        assert difference() < 1.5


def test_it_plays_pauses_steps_seeks_and_shows_the_review(browse, file, replay):
    tab, last = browse(file), len(replay.moves)
    tab.wait_for_function("document.getElementById('timeline').value >= 2")
    press(tab, "Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    assert tab.inner_text("#caption").startswith(f"Move 2 of {last}")
    assert tab.inner_text("#log").startswith("Human 1 ") and "%" in tab.inner_text("#labels")
    assert "Carries" in tab.inner_text("#cards") and "wins" in tab.inner_text("#cards")
    paused = board(tab)
    tab.wait_for_timeout(500)
    assert board(tab) == paused
    press(tab, "t")
    assert board(tab) != paused and "wins" not in tab.inner_text("#cards")
    worst = bg.analyse(replay, "pretrained-v0").told[0]
    press(tab, "m")
    assert tab.inner_text("#caption").startswith(f"Before move {worst['move']} of")
    assert (
        worst["better"] in tab.inner_text("#note")
        and board(tab)
        and "Better" in tab.inner_text("#labels")
    )
    box = tab.locator("#timeline").bounding_box()
    drag(tab, "left", (box["x"] + 2, box["y"] + 2), (box["x"] + box["width"] / 2, box["y"] - 80))
    assert abs(int(tab.input_value("#timeline")) - last / 2) <= 1
    press(tab, "PageDown", *["ArrowUp"] * 5, " ")
    tab.wait_for_selector("#ending")
    assert tab.inner_text("#status").startswith("Winner: ") and tab.inner_text("#speed") == "32× +"
    press(tab, "h")
    assert "Cobbler" in tab.inner_text("#rules")


def test_fingers_work_it_on_a_narrow_screen(browse, file):
    tab = browse(file, 360, 640, has_touch=True, is_mobile=True)
    press(tab, "Home")
    assert tab.locator("canvas").first.bounding_box()["height"] > 250
    for button in tab.locator("nav button").all():
        box = button.bounding_box()
        assert box["x"] + box["width"] <= 360 and box["y"] + box["height"] <= 640
    screen, pictures = tab.context.new_cdp_session(tab), [board(tab).tobytes()]
    for start, end in ([(150,), (220,)], [(150, 210), (100, 260)]):
        for kind, columns in (("touchStart", start), ("touchMove", end), ("touchEnd", ())):
            points = [{"x": x, "y": 180, "id": n} for n, x in enumerate(columns)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        pictures.append(board(tab).tobytes())
    tab.tap("text=Reset view")
    assert len(set(pictures)) == 3 and board(tab).tobytes() == pictures[0]


def test_users_text_stays_text(browse, tmp_path):
    game = bg.load_game("raffle", label=MARKUP + ODD_TEXT)
    state = game.new_state().after(1).after(2).after(0)
    bg.save_html(bg.Replay.of(state, [MARKUP, "&amp;"]), path := tmp_path / "odd.html")
    press(tab := browse(path), "End", "h")
    assert not tab.locator("img[src=x]").count()
    assert all(MARKUP in tab.text_content(part) for part in ("#cards", "#log", "#rules"))
    assert "&amp;" in tab.inner_text("#cards") and "\x1b" not in tab.text_content("#log")


def test_two_replays_in_a_notebook_leave_each_other_alone(browse, replay, tmp_path):
    cell = replay._repr_mimebundle_()["text/html"]
    (path := tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{cell}{cell}", "utf-8")
    tab = browse(path, 1000, 1300)
    first, second = (tab.frame_locator("iframe").nth(n) for n in (0, 1))
    for frame in (first, second):
        frame.locator("#cards li[aria-current]").first.wait_for()
        frame.get_by_role("button", name="Start").click()
    second.locator("canvas").click()
    tab.keyboard.press("End")
    moves = [frame.locator("#timeline").input_value() for frame in (first, second)]
    assert moves == ["0", str(len(replay.moves))]


def test_the_command_writes_a_small_page_without_panda3d(tmp_path):
    arguments = ["watch", "farming", "--seed", "1", "--html", str(path := tmp_path / "game.html")]
    python(
        "import sys; sys.modules.update(panda3d=None, av=None);"
        f"from boardgame_envs.cli.main import main; assert not main({arguments!r})"
    )
    assert 100_000 < path.stat().st_size < 500_000


def test_what_cannot_be_a_page_is_refused_and_writes_nothing(monkeypatch, tmp_path):
    replay = greedy_replay(bg.load_game("trash_pandas"))
    with pytest.raises(bg.OptionError, match="must end in .html"):
        bg.save_html(replay, tmp_path / "game.json")
    with pytest.raises(bg.OptionError, match="needs a Replay"):
        bg.save_html(replay.last_state(), tmp_path / "game.html")
    monkeypatch.setattr(writing, "MOST_MOVES", 5)
    with pytest.raises(bg.OptionError, match="at most 5 moves"):
        bg.save_html(replay, tmp_path / "game.html")
    assert not list(tmp_path.iterdir())
