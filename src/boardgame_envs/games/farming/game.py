"""The farming game: its parts, put together."""

from collections.abc import Mapping, Sequence
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any, ClassVar

from boardgame_envs import Outline, register
from boardgame_envs.games.farming import (
    dicts,
    events,
    geometry,
    greedy,
    observations,
    rulebook,
    rules,
    text,
)
from boardgame_envs.games.farming.options import Setup, check_options
from boardgame_envs.games.farming.position import PLANT_DIE, Action, Village


@register("farming-v0")
class Farming(Setup):
    outcomes = range(PLANT_DIE + 1)
    return_range = (-1, 1)
    is_decisive = True
    training_settings: ClassVar[Mapping[str, Any]] = {
        "tables": 512,
        # With shorter rollouts, it gives up advanced crops before it learns what they are worth.
        "rollout": 32_768,
        "thinning": True,
        "batch_size": 1024,
        "learning_rate": 4e-3,
        "entropy": 0.03,
        "gae_lambda": 0.9,
        "truncation_reward": -1.0,
    }

    set_up = rules.set_up
    legal_actions = rules.legal_actions
    apply_action = rules.apply_action
    chance_weights = rules.chance_weights
    apply_outcome = rules.apply_outcome
    observe_planes = observations.observe_planes
    observe_vector = observations.observe_vector
    greedy_action = greedy.greedy_action
    position_text = text.position_text
    rules_text = rulebook.rules_text
    narrate = text.narrate
    outcome_name = text.outcome_name
    events = events.events
    prompt = text.prompt
    ending = text.ending
    write_position = dicts.write_position
    read_position = dicts.read_position

    def prepare(self) -> None:
        check_options(self)
        geometry.survey(self)
        self.zero_sum = self.num_players == 2
        self.bare_lands = observations.bare_lands(self)
        self.actions = text.action_names(self.rows, self.cols)
        self.plane_grid = (self.rows, self.cols)
        self.plane_highs = observations.name_planes(self.num_players)
        self.vector_names = observations.name_vector(self.rows, self.cols)
        self.slot_groups = observations.slot_groups(self.cells)
        turn = min(self.max_seeds, self.cells) + 2 * PLANT_DIE + 3
        self.max_decisions = self.num_players * (1 + self.start_seeds + self.max_rounds * turn)
        # The rounds run out first: there are fewer rolls than decisions.
        self.max_moves = 2 * self.max_decisions

    def round_of(self, state: Village) -> int:
        return state.round_number

    def starter_of(self, state: Village) -> int:
        return state.starter

    def score_of(self, state: Village, team: int) -> float:
        return state.farms[team].money

    def place_of(self, state: Village, action: int) -> tuple[int, int] | None:
        kind, cell = divmod(action, self.cells)
        return None if kind == Action.STOP_BUYING else divmod(cell, self.cols)

    def activity_of(self, state: Village, action: int) -> str:
        kind = action // self.cells
        if kind in (Action.MOVE_PEST, Action.MOVE_DOG):
            return "Pests" if kind == Action.MOVE_PEST else "Dogs"
        return "Planting, watering and pulling"

    def outlines(self) -> list[Outline]:
        return Outline.squares(self.rows, self.cols)

    def scene(self) -> type[Any]:
        from boardgame_envs.games.farming.scene import FarmingScene

        return FarmingScene

    def levels(self) -> Sequence[tuple[str, float]]:
        return ("greedy", 0), ("pretrained", 0.08), ("champion:200", 0)

    @classmethod
    def training_options(cls, seed: int) -> list[dict[str, Any]]:
        latest = [{"num_players": players} for players in (*[2] * 8, 3, 4)]
        return [*latest, *[{"variant": "playtest_2"}] * 2]

    @classmethod
    def pretrained(cls) -> Mapping[int, Traversable]:
        return {v: resources.files(__package__) / f"pretrained-v{v}.safetensors" for v in (0, 1)}
