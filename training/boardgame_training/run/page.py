"""A page of the final agent playing itself."""

from boardgame_envs.engine.game import Game
from boardgame_envs.players.loading import PlayerLike
from boardgame_envs.session.background import BackgroundPlayers
from boardgame_envs.session.timelines import LiveTimeline
from boardgame_viewer.page.writing import MOST_UNASKED_MOVES, is_made_by, page_of

_MAKER = "training"


def is_page(content: bytes) -> bool:
    return is_made_by(_MAKER, content)


def draw_page(game: Game, agent: PlayerLike, seed: int) -> str:
    """With the agent's thoughts, but no review, whose searches could outlast a short run."""
    timeline = LiveTimeline.between(game, [agent] * len(game.teams), seed).up_to(MOST_UNASKED_MOVES)
    return page_of(timeline, BackgroundPlayers(game, chosen=agent), reviews=False, maker=_MAKER)
