"""Which algorithm trains a game."""

import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from boardgame_envs.authoring.seats import CHANCE
from boardgame_envs.engine.compiled.dice import make_dice
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.state_batch import StateBatch
from boardgame_envs.support.errors import OptionError
from boardgame_training.settings import ONLY_FOR, TrainingSettings, algorithm_implied

_GAMES, _MOST_DECISIONS = 64, 200
_DISCOUNT_IN_CIRCLES = 0.98
"""With none, going round in circles keeps whatever value the network has dreamt up for it."""


class Choice(NamedTuple):
    algorithm: str
    reason: str = ""
    """Why `auto` chose it."""


def choose_algorithm(game: Game, settings: Mapping[str, Any], code: Mapping[str, Any]) -> Choice:
    """`settings` are those that the user gave, and `code` the arguments that only PPO takes."""
    given = {name for name, value in code.items() if value is not None}
    if game.has_secrets:
        if algorithm_implied(settings) == "search":
            raise OptionError(
                f"the algorithm search cannot learn {game.name}, which has secrets: to look ahead "
                "it would have to see them, and it would never learn to bluff. Use ppo"
            )
        choice = Choice("ppo", "" if "algorithm" in settings else f"{game.name} has secrets")
    elif settings.get("algorithm", "auto") != "auto":
        choice = Choice(algorithm_implied(settings))
    elif for_ppo := given | settings.keys() & {"opponent", *ONLY_FOR["ppo"]}:
        choice = Choice("ppo", f"{min(for_ppo)} is given")
    elif for_search := settings.keys() & ONLY_FOR["search"]:
        choice = Choice("search", f"{min(for_search)} is given")
    elif (implied := algorithm_implied(game.rules.training_settings)) != "auto":
        choice = Choice(implied, f"the training_settings of {game.name} are for it")
    else:
        choice = _by_length(game)
    require_fit(choice.algorithm, given | settings.keys())
    return choice


def usual_settings(game: Game, algorithm: str) -> TrainingSettings:
    usual = TrainingSettings.usual_for(game, algorithm)
    if algorithm == "search" and "gamma" not in game.rules.training_settings and _can_circle(game):
        return replace(usual, gamma=_DISCOUNT_IN_CIRCLES)
    return usual


def _can_circle(game: Game) -> bool:
    """Whether random play comes back to a position with no roll of the dice between."""
    rng, dice = random.Random(0), make_dice(0, 1)[0]
    state, seen = game.new_state(), set[bytes]()
    for _ in range(_GAMES * _MOST_DECISIONS):
        if state.key() in seen:
            return True
        if state.is_over:
            state, seen = game.new_state(), set()
        elif state.current_player == CHANCE:
            state.apply(state.roll(dice))
            seen.clear()
        else:
            seen.add(state.key())
            state.apply(rng.choice(state.legal_actions()))
    return False


def require_fit(algorithm: str, given: set[str]) -> None:
    """That nothing is given which this algorithm would ignore."""
    foreign = set(ONLY_FOR["search"])
    if algorithm == "search":
        foreign = {*ONLY_FOR["ppo"], "policy", "callback", "shaping"}
    if strays := given & foreign:
        other = "ppo" if algorithm == "search" else "search"
        raise OptionError(f"{min(strays)} is for the algorithm {other}, and not for {algorithm}")


def _by_length(game: Game) -> Choice:
    """A value must travel back through a whole game, and a policy need not wait for it."""
    batch = StateBatch([game], _GAMES, 0, skips_forced=True)
    batch.restart(rows := batch.rows)
    for _ in range(_MOST_DECISIONS):
        rows = rows[~batch.is_over(rows)]
        batch.step(rows, batch.random_actions(rows, batch.player_dice))
    if np.mean(batch.is_over(batch.rows) & ~batch.truncated) >= 0.5:
        return Choice("search", f"most random games end within {_MOST_DECISIONS} decisions")
    return Choice("ppo", f"most random games do not end within {_MOST_DECISIONS} decisions")
