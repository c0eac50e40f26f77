"""One scene for each game."""

from boardgame_viewer.scene import Scene
from boardgame_viewer.scenes.farming import FarmingScene
from boardgame_viewer.scenes.trash_pandas import TrashPandasScene

SCENES: dict[str, type[Scene]] = {"trash_pandas": TrashPandasScene, "farming": FarmingScene}
