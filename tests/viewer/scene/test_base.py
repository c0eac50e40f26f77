import re

import pytest

import boardgame_envs as bg
import boardgame_viewer
from tests.games import toys
from tests.helpers import ROOT, python
from tests.viewer.pictures import edited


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
