import pytest

from boardgame_training import train
from tests.games import toys
from tests.training.runs import FLAGS, SMALL, TINY, tiny_run


def test_a_run_leaves_a_page_of_its_agent(boardgame, browse, tmp_path):
    _, out, _ = boardgame(
        "train", "pig", "--set", "goal=10", "--out", tmp_path, "--steps", 256, *FLAGS
    )
    assert out.endswith(f"open {tmp_path / 'game.html'}\n")
    tab = browse(tmp_path / "game.html")
    tab.wait_for_selector("text=Bars: chance of winning, says agent")
    tab.keyboard.press("End")
    assert tab.inner_text("#status").startswith("Winner")


def test_a_users_own_page_is_kept(tmp_path):
    (tmp_path / "game.html").write_text("mine")
    with pytest.warns(UserWarning, match="game.html is not up to date"):
        assert tiny_run(tmp_path).page is None
    assert (tmp_path / "game.html").read_text() == "mine"


def test_a_broken_scene_does_not_lose_the_run(monkeypatch, tmp_path):
    monkeypatch.setattr(toys.pig.Pig, "scene", lambda _: "pig.obj", raising=False)
    with pytest.warns(UserWarning, match="game.html is not written: .*subclass of Scene"):
        result = train("pig", tmp_path, progress=False, **SMALL | TINY)
    assert result.steps >= 256 and (tmp_path / "agent.safetensors").exists()
