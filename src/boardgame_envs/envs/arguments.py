"""What every env makes of its arguments and its reset options."""

import warnings
from collections.abc import Mapping
from typing import Any

from boardgame_envs.authoring import registry
from boardgame_envs.engine.game import Game, State
from boardgame_envs.envs.game_id import GameId
from boardgame_envs.support.errors import OptionError, brief

ON_ILLEGAL = ("raise", "forfeit")
_OURS = ("state", "reset_mask")


def as_game(game: Game | str, options: Mapping[str, Any]) -> Game:
    if isinstance(game, Game):
        return game.with_options(**options)
    return Game(game.listing if isinstance(game, GameId) else game, **options)


def warn_of_forfeit(refusal: str) -> None:
    warnings.warn(
        f"{refusal}. The game is forfeited; use the action mask, or on_illegal='raise'.",
        stacklevel=4,
    )


def check_reset_options(options: Any) -> Mapping[str, Any]:
    if options and not isinstance(options, Mapping):
        raise OptionError(f"options must be a dict such as {{'state': ...}}, not {brief(options)}")
    return options or {}


def read_changes(game: Game, options: Mapping[str, Any]) -> dict[str, Any]:
    """The game's loaded options among reset options. Another game's is a mistake; others pass."""
    given = {key: value for key, value in options.items() if value is not None and key not in _OURS}
    strangers = given.keys() - game.rules.options.keys()
    others = registry.listings() if strangers else []
    # A stray key is no reason to import somebody else's package.
    for listing in others:
        if isinstance(listing.source, str) and not listing.source.startswith("boardgame_envs."):
            continue
        if keys := strangers.intersection(listing.declared.loaded):
            raise OptionError(
                f"unknown option {min(keys)!r} for {game.id}; "
                f"{min(keys)!r} is an option of {listing.id}"
            )
    return {key: given[key] for key in game.listing.declared.loaded if key in given}


def read_start(game: Game, options: Mapping[str, Any]) -> State:
    """The position that reset options give, or else a new game's."""
    start = game.new_state() if options.get("state") is None else options["state"]
    state = start if isinstance(start, State) else game.state_from_dict(start)
    if state.is_over:
        raise OptionError("an episode cannot start from a game that is over")
    return state
