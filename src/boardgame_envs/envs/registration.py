"""Lists every game with Gymnasium and PettingZoo, without importing the game or the library."""

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.registry import Listing
from boardgame_envs.envs.game_id import GameId
from boardgame_envs.support.lazy import when_imported


def register_envs() -> None:
    when_imported("gymnasium", lambda: registry.on_register(_with_gymnasium))
    when_imported("pettingzoo", lambda: registry.on_register(_with_pettingzoo))


def _with_gymnasium(listing: Listing) -> None:
    import gymnasium

    gymnasium.register(
        listing.gymnasium_id,
        entry_point="boardgame_envs.envs.one_side:OneSideEnv",
        vector_entry_point="boardgame_envs.envs.vector:OneSideVectorEnv",
        kwargs={"game": GameId(listing.id)},
    )


def _with_pettingzoo(listing: Listing) -> None:
    import pettingzoo

    kwargs = {"game": GameId(listing.id), "on_illegal": "forfeit"}
    name = listing.pettingzoo_id
    pettingzoo.register("aec", name, "boardgame_envs.envs.aec:BoardGameEnv", kwargs=kwargs)
    # Whether a game is simultaneous is not known until it is imported, so the env itself refuses.
    parallel = "boardgame_envs.envs.parallel:ParallelGameEnv"
    pettingzoo.register("parallel", name, parallel, kwargs=dict(kwargs))
