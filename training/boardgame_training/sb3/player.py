"""Makes a user's own SB3 model a player, and a `Model`."""

import functools
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import ObservationWrapper
from gymnasium.wrappers import FlattenObservation
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from boardgame_envs.engine.game import Game, State, require_game
from boardgame_envs.engine.state_batch import distinct_games
from boardgame_envs.players.familiarity import Familiarity
from boardgame_envs.players.models import Model
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import PlayerError, brief
from boardgame_envs.support.validation import check_seed
from boardgame_training.policy.network import SlotPolicy

_USUAL_PATH = ("get_distribution", "predict_values", "_get_action_dist_from_latent")


class SB3Player:
    """A `MaskablePPO` model or its policy, on either observation, wherever a player or model goes.

    Observations are normalised as in the model's env, or by `vec_normalize` if that is given.
    """

    def __init__(
        self,
        model: MaskablePPO | MaskableActorCriticPolicy,
        deterministic: bool = True,
        *,
        vec_normalize: VecNormalize | None = None,
    ) -> None:
        if not isinstance(model, MaskablePPO | MaskableActorCriticPolicy):
            raise PlayerError(
                f"SB3Player needs a MaskablePPO model or its policy, not {type(model).__name__}"
            )
        if vec_normalize is not None:
            _check_statistics(vec_normalize, model)
        self.model = model
        self.deterministic = deterministic
        self.vec_normalize = vec_normalize
        self._rng = np.random.default_rng()
        _refuse_observation_wrappers(self._env)
        # SB3 saves this attribute with the model, and sets it only under a VecNormalize.
        if not self._normalisers() and getattr(model, "_last_original_obs", None) is not None:
            warnings.warn(
                "this model was trained under VecNormalize, but has no statistics now; "
                "give them as SB3Player(model, vec_normalize=...)",
                stacklevel=2,
            )

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(check_seed(seed))

    @property
    def _env(self) -> Any:
        return self.model.get_env() if isinstance(self.model, MaskablePPO) else None

    @property
    def _policy(self) -> Any:
        return self.model.policy if isinstance(self.model, MaskablePPO) else self.model

    @property
    def familiarity(self) -> Familiarity | None:
        """What `load_policy` knew of the module's training."""
        return getattr(self._policy, "familiarity", None)

    def _normalisers(self) -> list[VecNormalize]:
        """Innermost first. They are looked up each time, since a model's env can be changed."""
        found: list[VecNormalize] = []
        env = self._env
        while isinstance(env, VecEnvWrapper):
            if isinstance(env, VecNormalize):
                found.insert(0, env)
            elif env.observation_space != env.venv.observation_space:
                raise PlayerError(f"SB3Player cannot repeat what {type(env).__name__} observes")
            env = env.venv
        return found if self.vec_normalize is None else [self.vec_normalize]

    def __repr__(self) -> str:
        return f"<SB3Player of a {type(self.model).__name__}>"

    def act(self, state: State) -> int:
        return self.act_batch([state])[0]

    def as_model(self, game: Game) -> Model:
        """Its logits, and its values in the game's rewards. It follows further training."""
        kind = self._observation_in(require_game(game))
        forward = functools.partial(self._forward, game)
        model = Model(forward, kind, "SB3Player", temperature=0 if self.deterministic else 1)
        model.familiarity = self.familiarity
        return model

    def _as_learned(self, game: Game, seen: Array) -> Array:
        """Default planes that were learned without the observer's seat are read without it."""
        shape: Any = self.model.observation_space.shape
        if shape == _seatless_shape(game) and seen.shape[1:] == game.plane_shape:
            return seen[..., : shape[-1]]
        return seen

    def _forward(self, game: Game, seen: Any, masks: Array) -> tuple[Any, Array]:
        policy, normalisers, seen = self._policy, self._normalisers(), self._as_learned(game, seen)
        if seen.shape[1:] != (shape := policy.observation_space.shape):
            raise PlayerError(f"the model observes {shape}, not {seen.shape[1:]}")
        for normaliser in normalisers:
            seen = normaliser.normalize_obs(seen)
        policy.set_training_mode(False)
        with torch.no_grad():
            logits, values = _heads(policy, torch.as_tensor(seen, device=policy.device), masks)
        # `train` learns values in a unit of its own, and so does a VecNormalize.
        values = values.float().cpu().numpy() * getattr(policy, "value_unit", 1.0)
        for normaliser in normalisers:
            values = normaliser.unnormalize_reward(values)
        return logits, values

    def _observation_in(self, game: Game) -> str:
        shape: Any = self.model.observation_space.shape
        kind = "planes" if shape in (game.plane_shape, _seatless_shape(game)) else "vector"
        if kind == "vector" and shape != (game.vector_size,):
            raise PlayerError(
                f"the model observes {shape}, but this game's vector is ({game.vector_size},) "
                f"and its planes are {game.plane_shape}"
            )
        return kind

    def act_batch(self, states: Sequence[State]) -> list[int]:
        kind = self._observation_in(states[0].game)
        if self.familiarity:
            self.familiarity.meet(*distinct_games(states))
        if any(state.current_player < 0 for state in states):
            raise PlayerError("SB3Player was asked to act, but no seat is to act")
        seen: Any = np.stack([state.observe(state.current_player, kind) for state in states])
        seen = self._as_learned(states[0].game, seen)
        masks = np.stack([state.action_mask() for state in states]).astype(np.bool_)
        for normaliser in self._normalisers():
            seen = normaliser.normalize_obs(seen)
        if self.deterministic:
            actions, _ = self.model.predict(seen, action_masks=masks, deterministic=True)
        else:
            actions = self._sample(seen, masks)
        return [int(action) for action in actions]

    def _sample(self, seen: Array, masks: Array) -> Array:
        """By the Gumbel-max trick, since `predict` would draw from torch's global generator."""
        policy = self._policy
        policy.set_training_mode(False)
        with torch.no_grad():
            odds = policy.get_distribution(policy.obs_to_tensor(seen)[0], action_masks=masks)
        scores = odds.distribution.logits.cpu().numpy() + self._rng.gumbel(size=masks.shape)
        actions: Array = np.where(masks, scores, -np.inf).argmax(axis=1)
        return actions


def _seatless_shape(game: Game) -> tuple[int, ...]:
    return (*game.plane_shape[:-1], game.plane_shape[-1] - game.rules.num_seat_planes)


def _heads(policy: Any, seen: torch.Tensor, masks: Array) -> Any:
    """Logits and values, in one pass unless a subclass has its own way to either."""

    def follows(base: type) -> bool:
        return all(getattr(type(policy), name) is getattr(base, name) for name in _USUAL_PATH)

    if follows(SlotPolicy):
        return policy.network(seen)
    if not (follows(MaskableActorCriticPolicy) and policy.share_features_extractor):
        return policy.get_distribution(seen, masks).distribution.logits, policy.predict_values(seen)
    for_actions, for_values = policy.mlp_extractor(policy.extract_features(seen))
    return policy.action_net(for_actions), policy.value_net(for_values)


def _check_statistics(statistics: Any, model: Any) -> None:
    if not isinstance(statistics, VecNormalize):
        raise PlayerError(
            "vec_normalize must be a VecNormalize, such as VecNormalize.load(path, env) gives, "
            f"not {brief(statistics)}"
        )
    theirs, ours = statistics.observation_space.shape, model.observation_space.shape
    if theirs != ours:
        raise PlayerError(f"the statistics are for shape {theirs}, but the model observes {ours}")


def _refuse_observation_wrappers(env: Any) -> None:
    """Flattening leaves a vector as it is, and flattened planes are refused for their shape."""
    # The workers of a closed SubprocVecEnv can no longer answer.
    if env is None or getattr(env.unwrapped, "closed", False):
        return
    if env.env_is_wrapped(ObservationWrapper, 0)[0] > env.env_is_wrapped(FlattenObservation, 0)[0]:
        raise PlayerError(
            "SB3Player cannot repeat what an ObservationWrapper in the model's env does; "
            "write a player whose act(state) changes the observation in the same way"
        )
