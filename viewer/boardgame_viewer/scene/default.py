"""Which scene draws a game."""

from boardgame_envs.engine.game import Game
from boardgame_envs.support.errors import RulesError, brief
from boardgame_viewer.scene.base import Scene
from boardgame_viewer.scene.grid import GridScene
from boardgame_viewer.scene.table import TableScene


def scene_for(game: Game) -> Scene:
    if (own := game.rules.scene()) is None:
        has_grid = game.rules.layout.grid is not None
        return GridScene(game) if has_grid else TableScene(game)
    if not (isinstance(own, type) and issubclass(own, Scene)):
        raise RulesError(f"{game.id}: scene() must give a subclass of Scene, not {brief(own)}")
    return own(game)
