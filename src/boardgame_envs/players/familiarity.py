"""Warns when an agent plays under rules or options that it was not trained on."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from boardgame_envs.authoring.options import as_typed
from boardgame_envs.engine.game import Game
from boardgame_envs.players.weights import Weights
from boardgame_envs.support.errors import brief


class UnfamiliarWarning(UserWarning):
    """An agent fits the game, but did not learn this very one."""


def unwarned() -> AbstractContextManager[Any]:
    """For loading an agent again, when the user has been warned already."""
    return warnings.catch_warnings(action="ignore", category=UnfamiliarWarning)


def warn_of(text: str) -> None:
    # From one line, so that Python shows each text once however the agent was reached.
    warnings.warn(text, UnfamiliarWarning, stacklevel=1)


def code_warnings(weights: Weights, label: str, game: Game) -> list[str]:
    if not weights.fingerprint or weights.fingerprint == game.fingerprint:
        return []
    return [
        f"{label} was not trained on these rules, and may play worse: "
        f"the code of {game.id} has changed since the agent learned it"
    ]


def unfamiliar_warnings(
    weights: Weights, label: str, games: Sequence[Game], given: Sequence[Mapping[str, Any]] = ()
) -> list[str]:
    """For all of `games` together. `given` has each one's options as the user wrote them."""
    values = dict.fromkeys(
        f"{name}={_shown((game.options | dict(given[row] if given else {}))[name])}"
        for row, game in enumerate(games)
        for name in weights.unfamiliar_options(game)
    )
    found = code_warnings(weights, label, games[0])
    if values:
        shown = [*list(values)[:20], "and more"] if len(values) > 20 else values
        found.append(f"{label} was not trained with {', '.join(shown)}, and may play worse there")
    return found


def _shown(value: Any) -> str:
    text = as_typed(value)
    return text if text.isprintable() and len(text) <= 200 else brief(value)


class Familiarity:
    """The games that a loaded agent has met. In play, it warns only once of each option."""

    def __init__(self, weights: Weights, label: str) -> None:
        self.weights, self.label = weights, label
        self._strange: dict[Game, set[str]] = {}
        """What is strange in each game: options by name, and the code as an empty name."""

    def meet(self, *games: Game, is_loading: bool = False) -> None:
        """Refuse a game that the weights do not fit as they are, and warn of a strange one."""
        new = [game for game in games if game not in self._strange]
        if not (new or is_loading):
            return
        told = set() if is_loading else set().union(*self._strange.values())
        found = {game: self._strange_in(game) for game in new}
        known = self._strange | found
        if any(known[game] - told for game in games):
            for text in unfamiliar_warnings(self.weights, self.label, games):
                warn_of(text)
        self._strange = known

    def _strange_in(self, game: Game) -> set[str]:
        self.weights.require_fit(game, self.label)
        options = set(self.weights.unfamiliar_options(game))
        return options | {""} if code_warnings(self.weights, self.label, game) else options
