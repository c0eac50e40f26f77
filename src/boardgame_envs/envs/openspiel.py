"""Importing this registers every game with OpenSpiel, as `boardgame_NAME` and `boardgame_NAME_vN`.

Parameters are the games' options, and `observation`. Rewards come only at the end, as OpenSpiel's
MCTS requires.
"""

import itertools
import os
import re
import warnings
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import unquote

import numpy as np

from boardgame_envs.authoring import registry
from boardgame_envs.authoring.introspection import declared_options, seat_range
from boardgame_envs.authoring.options import parse_typed
from boardgame_envs.authoring.rules import Rules
from boardgame_envs.authoring.seats import CHANCE, GAME_OVER
from boardgame_envs.engine.game import Game
from boardgame_envs.engine.log import Remembered, read_log
from boardgame_envs.envs.zero_sum import is_zero_sum
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import MissingExtraError, OptionError, printable

try:
    import pyspiel
except ImportError:
    raise MissingExtraError.of("openspiel", "The OpenSpiel adapter") from None

__all__: list[str] = []

_PLAYERS = {CHANCE: pyspiel.PlayerId.CHANCE, GAME_OVER: pyspiel.PlayerId.TERMINAL}
_LINE_END = "|"
_MISREAD = re.compile(r"[,()=%|]|^(?=[-+.0-9]+$|[Tt]rue$|[Ff]alse$).")
"""What a game string cannot hold, and the start of a text that it would take for another type."""
_LONGEST = 2**30 - 1
"""OpenSpiel adds the limits on decisions and on chance in 32 bits."""
_FILLED_IN = "#"
"""OpenSpiel appends the default of each parameter that was not given, in the order of their names.

This parameter sorts first and does nothing, so the ones before it are those that were given.
"""


def _as_parameter(value: Any) -> Any:
    if isinstance(value, tuple):
        return ":".join(map(str, value)) + ("" if value[1:] else ":")
    if isinstance(value, str):
        return _MISREAD.sub(lambda found: f"%{ord(found[0]):02X}", value).replace("\n", _LINE_END)
    return value


def _as_option(name: str, value: Any, default: Any) -> Any:
    if not isinstance(value, str):
        return value
    text = value if os.path.exists(value) else unquote(value.replace(_LINE_END, "\n"))
    return parse_typed(name, text, default)


def _default_parameters(rules: Rules[Any]) -> dict[str, Any]:
    parameters: dict[str, Any] = {"observation": "planes"}
    for key, default in declared_options(type(rules)).defaults.items():
        # A parameter has the type of its default, and `x: float = 1` is no int.
        is_float = type(rules.options[key]) is float
        parameters.setdefault(key, _as_parameter(float(default) if is_float else default))
    if declared_options(type(rules)).with_presets:
        parameters[_FILLED_IN] = ""
    return parameters


def _given_options(params: Mapping[str, Any], rules: Rules[Any]) -> dict[str, Any]:
    """A default that was given overrides a preset, and one that OpenSpiel filled in does not."""
    given = set(itertools.takewhile(lambda key: key != _FILLED_IN, params))
    declared, filled_in = declared_options(type(rules)), _default_parameters(rules)
    return {
        key: _as_option(key, value, declared.defaults.get(key))
        for key, value in params.items()
        if key not in ("observation", _FILLED_IN)
        if value != filled_in.get(key) or (key in given and declared.with_presets)
    }


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    id: str
    short_name: str

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params, listing = params or {}, registry.find(self.id)
        self.observation = params.get("observation", "planes")
        rules = listing.rules_type()()
        self.game = game = Game(listing, **_given_options(params, rules))
        self.shape = _planes_first(game.observation_space(self.observation).low).shape
        (lowest, highest), zero_sum = game.return_range, is_zero_sum(game)
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=game.rules.num_outcomes,
            num_players=len(game.agents),
            min_utility=float(lowest),
            max_utility=float(highest),
            utility_sum=0.0 if zero_sum else None,
            max_game_length=min(game.rules.max_decisions, _LONGEST),
        )
        # What was loaded is written out, so that a serialised game needs no file.
        parameters = {key: _as_parameter(value) for key, value in game.options.items()}
        game_type = _game_type(self.short_name, game.rules, _default_parameters(rules), zero_sum)
        super().__init__(game_type, info, parameters | {"observation": self.observation})

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling the Game registers it, in a process that has not imported it."""
        return _load_game, (_versioned(self.game.listing), self.get_parameters(), self.game)

    def __repr__(self) -> str:
        return printable(str(self))

    def max_chance_nodes_in_history(self) -> int:
        return min(self.game.rules.max_moves, _LONGEST) if self.game.rules.num_outcomes else 0

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        if params:
            raise OptionError(f"observers take no parameters, not {params}")
        return _Observer(self, iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False))


def _planes_first(observation: Array) -> Array:
    """OpenSpiel's C++ side takes every Python game's tensor to be laid out so."""
    return np.moveaxis(observation, -1, 0)


def _load_game(name: str, parameters: dict[str, Any], _: Game | None = None) -> Any:
    return pyspiel.load_game(name, parameters)


class SpielState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self.game_state = game.game.new_state()

    def current_player(self) -> Any:
        seat = self.game_state.current_player
        return _PLAYERS.get(seat, seat)

    def _legal_actions(self, player: int) -> list[int]:
        return self.game_state.legal_actions()

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.game_state.chance_outcomes()

    def _apply_action(self, action: int) -> None:
        self.game_state.apply(action)

    def _action_to_string(self, player: int, action: int) -> str:
        state = self.game_state
        if player >= 0:
            return state.game.action_name(action)
        is_due = action in dict(state.chance_outcomes())
        return (
            state.game.rules.outcome_name(state.position, action) if is_due else f"outcome {action}"
        )

    def is_terminal(self) -> bool:
        return self.game_state.is_over

    def returns(self) -> list[float]:
        returns = self.game_state.returns
        return returns if self.game_state.is_over else [0.0] * len(returns)

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "SpielState":
        """One that a game's own `resample` has dealt was reached by no moves, so has no history."""
        sample = self.game_state.view(player).sample(int(sampler() * 2**53))
        state, (first, moves) = SpielState(self.get_game()), read_log(sample.log)
        if isinstance(first, Remembered):
            state.game_state = sample
            return state
        for move in moves:
            state.apply_action(move)
        return state

    def __str__(self) -> str:
        return str(self.game_state)

    def __repr__(self) -> str:
        return printable(str(self))


class _Observer:
    def __init__(self, game: SpielGame, wanted: Any) -> None:
        self._kind, self._has_recall = game.observation, wanted.perfect_recall
        self._is_public = wanted.public_info
        is_one_seats = wanted.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        if game.game.has_secrets and not (self._is_public and is_one_seats):
            raise OptionError(
                f"{game.id} has secrets, and is observed only as one seat sees it: ask for "
                "public_info=True and private_info=SINGLE_PLAYER"
            )
        self.dict: dict[str, Array] = {}
        self.tensor = None
        if self._is_public and not self._has_recall:
            self.dict["observation"] = np.zeros(game.shape, np.float32)
            self.tensor = self.dict["observation"].reshape(-1)

    def set_from(self, state: SpielState, player: int) -> None:
        for view in self.dict.values():
            view[...] = _planes_first(state.game_state.observe(player, self._kind))

    def string_from(self, state: SpielState, player: int) -> str:
        if state.game_state.game.has_secrets:
            view = state.game_state.view(player)
            return view.information_state().hex() if self._has_recall else str(view)
        if not self._is_public:  # Nothing is private.
            return ""
        return str(state.history_str() if self._has_recall else state)


def _game_type(
    short_name: str, rules: Rules[Any], parameters: Mapping[str, Any], zero_sum: bool = False
) -> Any:
    kinds, (fewest, most) = pyspiel.GameType, seat_range(type(rules))
    chance, information = kinds.ChanceMode, kinds.Information.PERFECT_INFORMATION
    if rules.has_secrets:
        information = kinds.Information.IMPERFECT_INFORMATION
    return kinds(
        short_name=short_name,
        long_name=rules.title,
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=chance.EXPLICIT_STOCHASTIC if rules.num_outcomes else chance.DETERMINISTIC,
        information=information,
        utility=kinds.Utility.ZERO_SUM if zero_sum else kinds.Utility.GENERAL_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        # `prepare` may have set the seats from another option.
        min_num_players=min(fewest, rules.num_seats),
        max_num_players=max(most, rules.num_seats),
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=parameters,
    )


def _versioned(listing: registry.Listing) -> str:
    return f"boardgame_{listing.name}_v{listing.version}"


def _register(listing: registry.Listing) -> None:
    """One game's fault must not keep the others out, nor break the import that registers it."""
    names = [_versioned(listing)]
    if not any(x.name == listing.name and x.version > listing.version for x in registry.listings()):
        names.append(f"boardgame_{listing.name}")
    try:
        rules = listing.rules_type()()
        for name in names:
            maker = type(SpielGame.__name__, (SpielGame,), {"id": listing.id, "short_name": name})
            pyspiel.register_game(_game_type(name, rules, _default_parameters(rules)), maker)
    except Exception as error:
        warnings.warn(f"{listing.id} is not registered with OpenSpiel: {error}", stacklevel=1)


registry.on_register(_register)
