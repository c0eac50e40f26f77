"""The shipped games. Each has a folder with the same file names, and one line here."""

from boardgame_envs.authoring.registry import offer

offer("trash_pandas-v0", "boardgame_envs.games.trash_pandas.game:TrashPandas")
offer("farming-v0", "boardgame_envs.games.farming.game:Farming")
