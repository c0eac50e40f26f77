"""Trash Pandas: its parts, put together."""

from collections.abc import Mapping, Sequence
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any, ClassVar

from boardgame_envs import Outline, register
from boardgame_envs.games.features import feature_names, plane_highs
from boardgame_envs.games.trash_pandas import (
    dicts,
    events,
    geometry,
    greedy,
    observations,
    routes,
    rulebook,
    rules,
    text,
    variety,
)
from boardgame_envs.games.trash_pandas.boards.board import LETTERS, Tile
from boardgame_envs.games.trash_pandas.boards.files import shipped_boards
from boardgame_envs.games.trash_pandas.boards.parsing import parse_board
from boardgame_envs.games.trash_pandas.options import Setup, check_options
from boardgame_envs.games.trash_pandas.position import (
    AGENTS,
    HUMAN_0,
    HUMAN_1,
    RACCOON,
    Action,
    Town,
)


@register("trash_pandas-v0")
class TrashPandas(Setup):
    seats = AGENTS
    teams = ((HUMAN_0, HUMAN_1), (RACCOON,))
    team_names = ("humans", "raccoon")
    interchangeable_seats = False
    actions = text.ACTION_NAMES
    return_range = (-1, 1)
    is_decisive = True
    boards = shipped_boards()
    plane_highs = plane_highs(observations.PLANES)
    vector_names = tuple(feature_names(observations.VECTOR))
    slot_groups = observations.SLOT_GROUPS
    # With no discount, a team that is sure to win stops hurrying, and in time forgets how to.
    training_settings: ClassVar[Mapping[str, Any]] = {
        "hidden": 96,
        "slot": 64,
        "tables": 512,
        "rollout": 12_288,
        "thinning": True,
        "epochs": 2,
        "batch_size": 700,
        "learning_rate": 6e-3,
        "entropy": 0.06,
        "league_share": 0.0,
        "warm_up": 3_000_000,
        "gamma": 0.998,
        "gae_lambda": 0.8,
        "truncation_reward": -1.0,
    }

    set_up = rules.set_up
    legal_actions = rules.legal_actions
    apply_action = rules.apply_action
    chance_weights = rules.chance_weights
    apply_outcome = rules.apply_outcome
    observe_planes = observations.observe_planes
    observe_vector = observations.observe_vector
    warm_up_score = observations.warm_up_score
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
        self.hexes = hexes = parse_board(self.board)
        check_options(self, hexes)
        geometry.survey(self, hexes)
        self.grounds = observations.bare_grounds(self)
        self.outcomes = self.places
        self.most_moves = max(self.raccoon_speed, self.human_speed + self.boost_hexes)
        self.cache_shape = routes.cache_shape(self.places)
        self.plane_grid = (hexes.rows, hexes.cols)
        human_turn = self.human_speed + self.boost_hexes + 3
        raccoon_turn = self.raccoon_speed + self.poop_capacity + 1
        self.max_decisions = self.max_rounds * (2 * human_turn + raccoon_turn)
        # The rounds run out first.
        self.max_moves = 2 * self.max_decisions + self.places

    def round_of(self, state: Town) -> int:
        return state.round_number

    def starter_of(self, state: Town) -> int:
        return HUMAN_0

    def score_of(self, state: Town, team: int) -> float:
        return state.score[team]

    def kind_of(self, action: int) -> str:
        name = self.action_names[action]
        return name if Action.BOOST <= action < Action.TELEPORT else name.rpartition(" ")[0]

    def place_of(self, state: Town, action: int) -> tuple[int, int] | None:
        if action in (Action.BOOST, Action.END_TURN):
            return None
        if action == Action.DELIVER:
            return divmod(int(self.home[rules.team_of(state.to_act)]), self.cols)
        return divmod(int(rules.target_of(self, state, action)), self.cols)

    def activity_of(self, state: Town, action: int) -> str:
        return self.team_names[rules.team_of(state.to_act)].title()

    def outlines(self) -> list[Outline]:
        return [
            Outline(divmod(at, self.cols), self.hexes.corners(at), LETTERS[tile].strip(".T"))
            for at, tile in enumerate(self.hexes.tiles)
            if tile != Tile.NO_HEX
        ]

    def scene(self) -> type[Any]:
        from boardgame_envs.games.trash_pandas.scene import TrashPandasScene

        return TrashPandasScene

    def levels(self) -> Sequence[tuple[str, float]]:
        return ("greedy", 0), ("pretrained", 0.01), ("champion:200", 0)

    @classmethod
    def training_options(cls, seed: int) -> list[dict[str, Any]]:
        return variety.training_options(seed)

    @classmethod
    def evaluation_options(cls) -> dict[str, Any]:
        return {"random_trash": True}

    @classmethod
    def pretrained(cls) -> Mapping[int, Traversable]:
        return {v: resources.files(__package__) / f"pretrained-v{v}.safetensors" for v in (0, 1)}
