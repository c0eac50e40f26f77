"""A page of the final agent playing itself."""

from boardgame_envs.engine.game import Game
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_viewer.page.writing import example_page, is_made_by

_MAKER = "training"


def is_page(content: bytes) -> bool:
    return is_made_by(_MAKER, content)


def draw_page(game: Game, agent: PlayerLike, seed: int) -> str:
    """With the agent's thoughts."""
    timeline = LiveTimeline.between(game, [agent] * len(game.teams), seed)
    return example_page(_MAKER, timeline, BackgroundPlayers(game, chosen=agent))
