"""Which variants of a game a run trains on, and which it is measured on."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from boardgame_envs.engine.game import Game
from boardgame_envs.players.weights import as_recorded, have_same_shape
from boardgame_envs.support.errors import BoardgameError

_MOST_EARLIER = 1000


@dataclass(frozen=True)
class Curriculum:
    game: Game
    """With the user's options, and the defaults for the rest."""
    fixed: tuple[str, ...]
    """The options that the user set."""
    training: list[Game]
    evaluation: Game

    @classmethod
    def plan(
        cls,
        game: Game,
        fixed: tuple[str, ...],
        variety: bool,
        seed: int,
        observation: str = "vector",
    ) -> "Curriculum":
        if not variety:
            return cls(game, fixed, [game], game)
        given = {name: game.options[name] for name in fixed}
        made: dict[str, Game | None] = {}
        # A variation must not bring a warning, but the user's own options may.
        is_strict = _playable(game, given, is_strict=True) is not None

        def variant(changes: Mapping[str, Any]) -> Game | None:
            options = {**changes, **given}
            key = json.dumps(options, sort_keys=True)
            if key not in made:
                made[key] = _playable(game, options, is_strict)
            return made[key]

        *varied, evaluation = map(
            variant, [*game.rules.training_options(seed), game.rules.evaluation_options()]
        )
        # The tables need one vector, whatever the policy observes.
        misfits = {
            each
            for each in made.values()
            if each and not all(have_same_shape(each, game, k) for k in {"vector", observation})
        }
        if misfits:
            warnings.warn(
                f"training leaves out {len(misfits)} of the variants of {game.name}, since they "
                f"change its {observation} or its actions",
                stacklevel=1,
            )
        training = [each for each in varied if each and each not in misfits]
        evaluation = evaluation if evaluation and evaluation not in misfits else game
        return cls(game, fixed, training or [game], evaluation)

    def trained_on(self, earlier: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
        """Each option's values here, and those that the weights had met before."""
        seen = {name: earlier.get(name, [])[-_MOST_EARLIER:] for name in self.game.options}
        for game in self.training:
            for name, value in game.options.items():
                if (recorded := as_recorded(value)) not in seen[name]:
                    seen[name].append(recorded)
        return seen


def _playable(game: Game, options: Mapping[str, Any], is_strict: bool) -> Game | None:
    """None if the user's options and the variation do not go together."""
    with warnings.catch_warnings():
        warnings.simplefilter("error" if is_strict else "ignore", UserWarning)
        try:
            return Game(game.listing, **options)
        except (BoardgameError, UserWarning):
            return None
