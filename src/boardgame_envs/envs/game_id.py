"""How an env's spec names its game."""

from typing import Any

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.registry import Listing


class GameId(str):
    """The `game` of an env's spec. Pickled, it takes the class along, which a worker may lack."""

    _received: Listing | None = None

    @property
    def listing(self) -> Listing:
        """Looked up when it is wanted, since a notebook's cell may be run again."""
        return self._received or registry.find(self)

    def __reduce__(self) -> tuple[Any, ...]:
        from boardgame_envs.engine import pickling

        if isinstance(self.listing.source, str):  # It is installed, and not yet imported.
            return GameId, (str(self),)
        return _receive, (pickling.pack(self.listing),)

    def __deepcopy__(self, _: object) -> "GameId":
        return self


def _receive(packed: bytes) -> GameId:
    from boardgame_envs.engine import pickling

    listing = pickling.unpack(packed)
    game = GameId(listing.id)
    game._received = listing
    return game
