"""Which policy a run trains, and how its weights go from a torch module to data and back."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import (
    MaskableActorCriticCnnPolicy,
    MaskableActorCriticPolicy,
)
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.utils import FloatSchedule

from boardgame_envs.engine.game import OBSERVATIONS, Game, require_game
from boardgame_envs.players.architecture import Widths
from boardgame_envs.players.familiarity import Familiarity, unwarned
from boardgame_envs.players.feature_names import Names
from boardgame_envs.players.loading import is_built_in, load_player, load_weights
from boardgame_envs.players.models import Model, TrainedPlayer
from boardgame_envs.players.weights import OwnPolicy, Weights
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError, PlayerError, brief
from boardgame_envs.support.files import StrPath, as_path
from boardgame_envs.support.validation import one_of
from boardgame_training.policy.extractor import PlanesExtractor
from boardgame_training.policy.network import SlotPolicy
from boardgame_training.sb3.player import SB3Player

PolicyLike = str | type[MaskableActorCriticPolicy]
_OURS = "network."
"""What `SlotPolicy` puts before the names that our network's tensors have in a file."""


@dataclass(frozen=True)
class PolicySpec:
    policy: type[MaskableActorCriticPolicy] = SlotPolicy
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    """As the user gave them."""
    observation: str = "vector"
    name: str = ""
    """Of the user's policy. Our own network, which plays without torch, has none."""
    omits_seat: bool = False
    """Whether it carries on from planes that were learned without the observer's seat."""

    @classmethod
    def read(
        cls, policy: Any, kwargs: Any, observation: Any, start: Weights | None
    ) -> "PolicySpec":
        """From a user's arguments. The observation is by default that of `start`."""
        if not isinstance(kwargs, Mapping | None) or not all(type(k) is str for k in kwargs or ()):
            raise OptionError(f"policy_kwargs must be a dict, not {brief(kwargs)}")
        found = SlotPolicy if policy is None else policy
        if isinstance(policy, str):
            found = MaskablePPO.policy_aliases[one_of("policy", policy, ("MlpPolicy", "CnnPolicy"))]
        if not (isinstance(found, type) and issubclass(found, MaskableActorCriticPolicy)):
            raise OptionError(
                "policy must be 'MlpPolicy', 'CnnPolicy' or a subclass of sb3-contrib's "
                f"MaskableActorCriticPolicy, not {brief(policy)}"
            )
        if observation is None:
            extractor = (kwargs or {}).get("features_extractor_class")
            is_cnn = extractor is PlanesExtractor or issubclass(found, MaskableActorCriticCnnPolicy)
            observation = start.observation if start else "planes" if is_cnn else "vector"
        observation = one_of("observation", observation, OBSERVATIONS)
        if policy is None and kwargs:
            raise OptionError("policy_kwargs needs a policy; hidden and slot size our own network")
        if policy is None and start and start.own:
            return cls()  # For require_fit to refuse.
        if issubclass(found, SlotPolicy) and observation != "vector":
            raise OptionError(
                "our network reads the vector: for planes, give a policy such as 'CnnPolicy'"
            )
        if found is SlotPolicy and not kwargs:
            return cls()
        name = repr(policy) if isinstance(policy, str) else found.__name__
        omits_seat = start is not None and start.names != Names.of(start.game, start.observation)
        return cls(found, dict(kwargs or {}), observation, name, omits_seat)

    def names(self, game: Game) -> Names:
        return Names.of(game, self.observation, self.omits_seat)

    @property
    def described_kwargs(self) -> dict[str, str]:
        return {name: _describe(value) for name, value in self.kwargs.items()}

    def require_fit(self, weights: Weights, label: str, is_resuming: bool = False) -> None:
        """What the tensors' shapes cannot show, such as an activation that was left out."""
        own, given = weights.own, self.described_kwargs
        if own and not self.name:
            again = " and its policy_kwargs" if own.kwargs else ""
            raise OptionError(f"{label} was trained with policy={own.name}: give that{again} again")
        if self.name and not own and (is_resuming or not issubclass(self.policy, SlotPolicy)):
            raise OptionError(f"{label} holds our own network, and does not fit policy={self.name}")
        if weights.observation != self.observation:
            raise OptionError(f"{label} observes {weights.observation}, not {self.observation}")
        if own and is_resuming:
            is_alike = given == own.kwargs
        else:
            needed = (name for name in own.kwargs) if own else ()
            is_alike = all(name in given or name.startswith("optimizer_") for name in needed)
        if own and not is_alike:
            was = ", ".join(f"{name}={value}" for name, value in own.kwargs.items())
            raise OptionError(
                f"{label} was trained with policy_kwargs=dict({was}): give the same again"
            )

    def observed(self, game: Game) -> spaces.Box:
        space = game.observation_space(self.observation)
        if self.omits_seat:
            highs = space.high[..., : len(self.names(game).features)]
            return spaces.Box(0, highs, dtype=np.uint8)
        return space

    def space(self, game: Game) -> spaces.Box:
        space = self.observed(game)
        # As floats, planes that all reach 255 are not taken by SB3 for a picture.
        return spaces.Box(0, 255, space.shape, np.float32) if is_image_space(space) else space

    def arguments(self, game: Game, widths: Widths) -> dict[str, Any]:
        """The user's `policy_kwargs`, with what we can fill in."""
        if issubclass(self.policy, SlotPolicy):
            return {**SlotPolicy.kwargs(game, *widths), **self.kwargs}
        if self.policy is MaskableActorCriticCnnPolicy:
            return {"features_extractor_class": PlanesExtractor, **self.kwargs}
        return dict(self.kwargs)

    def blank(self, game: Game, widths: Widths) -> MaskableActorCriticPolicy:
        actions, arguments = spaces.Discrete(game.num_actions), self.arguments(game, widths)
        return self.policy(self.space(game), actions, FloatSchedule(3e-4), **arguments)

    def build(self, weights: Weights, label: str) -> MaskableActorCriticPolicy:
        """A module with these weights, on the CPU. It draws none of the caller's dice."""
        with torch.random.fork_rng(devices=[]):
            policy = self.blank(weights.game, weights.widths)
        self.fill(policy, weights, label)
        policy.set_training_mode(False)
        return policy

    def fill(
        self, policy: torch.nn.Module, weights: Weights, label: str, value_unit: float = 1.0
    ) -> None:
        """`value_unit` is what our network's values are to be in. A user's keeps its own."""
        given = weights.tensors
        if not weights.own:
            given = _with_values_times(1 / value_unit, given, weights.widths.values)
            given = {_OURS + name: tensor for name, tensor in given.items()}
        wanted = _tensors_of(policy)
        for name in wanted | dict(given):
            there, here = (
                f"of shape {tuple(tensors[name].shape)}" if name in tensors else "missing"
                for tensors in (given, wanted)
            )
            if there != here:
                raise OptionError(
                    f"{label} does not fit policy={self.name} with these policy_kwargs: "
                    f"{brief(name)} is {there} there, and {here} here"
                )
        with torch.no_grad():
            for name, tensor in wanted.items():
                tensor.copy_(torch.tensor(given[name]))
        vars(policy)["value_unit"] = weights.own.value_unit if weights.own else value_unit

    def export(
        self, policy: torch.nn.Module, value_unit: float, num_values: int = 1
    ) -> tuple[dict[str, Array], OwnPolicy | None]:
        """The tensors to store, and what to say of a user's policy."""
        tensors = {name: to_numpy(value) for name, value in _tensors_of(policy).items()}
        if not self.name:
            tensors = {name.removeprefix(_OURS): tensor for name, tensor in tensors.items()}
            return _with_values_times(value_unit, tensors, num_values), None
        return tensors, OwnPolicy(self.name, self.described_kwargs, self.observation, value_unit)

    def parameters(self, policy: torch.nn.Module) -> dict[str, torch.nn.Parameter]:
        """By their names in a file."""
        prefix = "" if self.name else _OURS
        return {name.removeprefix(prefix): each for name, each in policy.named_parameters()}

    def player(self, weights: Weights, name: str, device: torch.device) -> Model:
        if not weights.own:
            return TrainedPlayer(weights, name, warns=False)
        forward = SB3Player(self.build(weights, name).to(device)).as_model(weights.game).forward
        return Model(forward, self.observation, name, temperature=weights.temperature)


def load_policy(
    source: StrPath,
    game: Game,
    policy: PolicyLike | None = None,
    policy_kwargs: Mapping[str, Any] | None = None,
) -> MaskableActorCriticPolicy:
    """The torch module of a shipped agent, a run or an exported agent, on the CPU.

    A run of your own class needs the `policy` and `policy_kwargs` that it was trained with.
    `SB3Player` makes the module a player, or a model.
    """
    weights = find_weights(source, require_game(game))
    policy_spec, label = PolicySpec.read(policy, policy_kwargs, None, weights), os.fspath(source)
    policy_spec.require_fit(weights, label)
    module = policy_spec.build(weights, label)
    familiarity = vars(module)["familiarity"] = Familiarity(replace(weights, tensors={}), label)
    familiarity.meet(game)
    return module


def find_weights(source: Any, game: Game) -> Weights:
    """Of a shipped agent, a run or an exported agent, if they fit `game`."""
    if isinstance(source, str) and is_built_in(source):
        with unwarned():
            player = load_player(source, game)
        if isinstance(player, TrainedPlayer):
            return player.network.weights
    elif isinstance(source, str | os.PathLike) and source and os.path.exists(as_path(source)):
        return load_weights(source, may_be_own=True).fitted(game, os.fspath(source))
    shown = os.fspath(source) if isinstance(source, str | os.PathLike) else brief(source)
    raise PlayerError(
        f"there are no weights at {shown}: give 'pretrained', a run's folder or an exported agent"
    )


def to_numpy(value: Any) -> Array:
    tensor = torch.as_tensor(value).detach().cpu()
    return (tensor.float() if tensor.dtype == torch.bfloat16 else tensor).numpy().copy()


def _tensors_of(policy: torch.nn.Module) -> dict[str, torch.Tensor]:
    """Parameters and buffers, each once: SB3 lists a shared extractor's under three names."""
    found: dict[int, tuple[str, torch.Tensor]] = {}
    for name, value in policy.state_dict(keep_vars=True).items():
        if not isinstance(value, torch.Tensor):
            raise OptionError(f"a run stores only tensors, and the policy's {name} is not one")
        found.setdefault(id(value), (name, value))
    return dict(found.values())


def _with_values_times(factor: float, tensors: Mapping[str, Array], count: int) -> dict[str, Array]:
    """Our network's stored weights give values in the game's own unit, as the last outputs."""
    scaled = {name: tensors[name].copy() for name in ("outputs.weight", "outputs.bias")}
    for tensor in scaled.values():
        tensor[-count:] *= factor
    return {**tensors, **scaled}


def name_of(thing: Any) -> str:
    """A label for a user's function, class or object."""
    return str(getattr(thing, "__qualname__", type(thing).__name__))


def _describe(value: Any) -> str:
    """Text that is the same in every process, which an object's repr may not be."""
    if isinstance(value, Mapping):
        text = "{" + ", ".join(sorted(f"{k!r}: {_describe(v)}" for k, v in value.items())) + "}"
    elif isinstance(value, list | tuple):
        text = f"[{', '.join(map(_describe, value))}]"
    else:
        value = value.item() if isinstance(value, np.generic) else value
        text = repr(value) if isinstance(value, str | int | float | None) else name_of(value)
    return text[:500]
