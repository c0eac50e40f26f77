"""Users' own players: an object or a function, given as it is or made by a factory."""

import hashlib
import importlib
import inspect
import operator
from collections.abc import Callable, Iterable
from typing import Any

from boardgame_envs.engine.compiled.bulk import FORFEIT
from boardgame_envs.engine.game import BaseState, Game, State, as_move
from boardgame_envs.engine.state_batch import StateBatch, as_indices
from boardgame_envs.players.base import BulkPlayer
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.players.models import Model
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import IllegalActionError, PlayerError, brief


class CustomPlayer(BulkPlayer):
    """It is shown copies of the states, or their movers' views, and its actions are checked."""

    def __init__(self, player: Any, name: str | None = None, game: Game | None = None) -> None:
        super().__init__()
        self._game = game
        ways = (getattr(player, "act", player), getattr(player, "act_batch", None))
        if isinstance(player, type) or not any(map(callable, ways)):
            found = (
                f"the class {player.__name__}"
                if isinstance(player, type)
                else type(player).__name__
            )
            raise PlayerError(
                "a player is a name, a function of a state, or an object with act(state) or "
                f"act_batch(states), not {found}"
            )
        self.player, self._forfeits = player, False
        self.reads_history = getattr(player, "reads_history", False) is True
        if isinstance(familiarity := getattr(player, "familiarity", None), Familiarity):
            self.familiarity = familiarity
        own = player.__name__ if inspect.isroutine(player) else type(player).__name__
        self.name = name or (player.name if self.reads_history else own)

    def side_by_side(self, game: Game) -> int:
        """A transcript is easier to read one game at a time."""
        return 1 if self.reads_history else super().side_by_side(game)

    def allow_forfeits(self) -> None:
        self._forfeits = True

    def as_model(self, game: Game) -> Any:
        return self.player.as_model(game) if hasattr(self.player, "as_model") else None

    def reseed(self, seed: int | None) -> None:
        if callable(reseed := getattr(self.player, "reseed", None)):
            reseed(_safe_to_share(seed, self._game))

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        chosen = self._ask([batch.shown(row) for row in rows.tolist()])
        if len(chosen) != len(rows):
            raise PlayerError(f"{self.name} gave {len(chosen)} actions for {len(rows)} states")
        if self._forfeits:
            return as_indices(list(map(_legal_or_forfeit, map(batch.state, rows), chosen)))
        try:
            actions = as_indices([as_move(action, batch.num_actions) for action in chosen])
            batch.require_legal(rows, actions)
        except IllegalActionError as error:
            raise IllegalActionError(f"player {self.name}, {error}") from None
        return actions

    def _ask(self, states: list[BaseState]) -> list[Any]:
        """A player gives up by raising IllegalActionError, as `parse_action` does."""
        act, act_batch = (
            getattr(self.player, "act", self.player),
            getattr(self.player, "act_batch", None),
        )
        if self._forfeits and len(states) > 1 and not act_batch:
            return [self._ask([state])[0] for state in states]
        try:
            # Not map(), which would take a player's StopIteration for the end of the states.
            given = act_batch(states) if act_batch else [act(state) for state in states]
        except IllegalActionError:
            if not self._forfeits:
                raise
            return [None] if len(states) == 1 else [self._ask([state])[0] for state in states]
        if not isinstance(given, Iterable):
            raise PlayerError(f"{self.name} gave {brief(given)}, not an action for each state")
        return list(given)


def _safe_to_share(seed: int | None, game: Game | None) -> int | None:
    """A player's seed follows from the match's, and so would the deal."""
    if seed is None or not (game and game.has_secrets):
        return seed
    return int.from_bytes(hashlib.sha256(f"player {seed}".encode()).digest()[:4]) >> 1


def _legal_or_forfeit(state: State, action: Any) -> int:
    try:
        state.apply(action)
    except IllegalActionError:
        return FORFEIT
    return int(action)


def as_bulk_player(player: Any, name: str | None = None, game: Game | None = None) -> BulkPlayer:
    return player if isinstance(player, BulkPlayer) else CustomPlayer(player, name, game)


class ImportedPlayer(BulkPlayer):
    """`module:attribute`. Its factory is what takes a seed, so a new seed makes it again."""

    def __init__(self, name: str, game: Game, seed: int | None) -> None:
        super().__init__()
        self.name, self._game = name, game
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        made = _factory(self.name)(self._game, _safe_to_share(seed, self._game))
        self.made = as_bulk_player(made, self.name, self._game)
        self.reads_history, self.familiarity = self.made.reads_history, self.made.familiarity

    def side_by_side(self, game: Game) -> int:
        return self.made.side_by_side(game)

    def allow_forfeits(self) -> None:
        self.made.allow_forfeits()

    def as_model(self, game: Game) -> Any:
        return self.made.as_model(game)

    def choose(self, batch: StateBatch, rows: Array, dice: Array) -> Array:
        return self.made.choose(batch, rows, dice)


def _factory(name: str) -> Callable[[Game, int | None], Any]:
    module, attribute = name.split(":")
    try:
        factory: Callable[..., Any] = operator.attrgetter(attribute)(
            importlib.import_module(module)
        )
    except (ImportError, AttributeError) as error:
        # The cause's traceback matters when it is the module's own code that raised.
        raise PlayerError(f"cannot load the player {name}: {error}") from error
    if isinstance(factory, Model):
        return lambda _game, _seed: factory
    try:
        inspect.signature(factory).bind("game", "seed")
    except TypeError:
        raise PlayerError(f"{name} must be callable, as {attribute}(game, seed)") from None
    except ValueError:  # Some compiled callables have no signature to check.
        pass
    return factory
