"""Lists what is public. `python -m tests.public_interface` adds what is new to the frozen list."""

import argparse
import inspect

import gymnasium

import boardgame_envs as bg
import boardgame_training
import boardgame_viewer
from boardgame_envs import farming_v0, inputs, intrinsics, trash_pandas_v0
from boardgame_envs.authoring import registry
from boardgame_envs.cli.commands import make_parser
from boardgame_envs.engine.batch import Step
from boardgame_training.run.loop import TrainingResult
from tests.helpers import FIXTURES

FROZEN = FIXTURES / "public_interface.txt"
TYPES = {
    "State",
    "View",
    "Simultaneous",
    "Array",
    "Seat",
    "Position",
    "Record",
    "Rules",
    "Scene",
    "Mesh",
    "JsonValue",
}
MEMBERS = {
    "Game": "name version options rules agents teams num_actions action_name parse_action "
    "observation_space observation_names new_state state_from_dict rules_text has_secrets",
    "State": "game current_player is_over truncated returns legal_actions chance_outcomes apply "
    "observe action_mask clone to_dict key after describe parse_action view",
    "View": "seat game current_player is_over truncated returns key parse_action position "
    "legal_actions action_mask observe information_state sample",
    "Batch": "game num_games reset step random_actions state observe final_observations "
    "games set_states",
    "Replay": "game moves returns players start forfeited save load states",
    "MatchResult": "game players resolved returns distinct_games replays wins win_rates summary "
    "forfeits rows",
    "Player": "name act act_batch",
    "AEC": "game game_state replay state state_space",
    "OneSide": "game game_state replay action_masks set_opponent",
}
AUTHORS = (
    "actions outcomes seats teams team_names max_moves title interchangeable_seats prepare set_up "
    "is_legal legal_actions apply_action chance_weights apply_outcome observe_vector vector_names "
    "observe_planes plane_grid plane_highs slot_groups greedy_action next_seat win position_text "
    "prompt narrate ending write_position read_position scene place_of return_range "
    "outcome_name events rules_text levels kind_of score_of symmetric_seats zero_sum "
    "is_decisive max_decisions cache_shape read_field boards activity_of outlines round_of "
    "starter_of training_settings training_options evaluation_options warm_up_score pretrained "
    "announced resample sees"
)


def describe(name, thing):
    """A line for the thing, and one for each parameter: its place, kind and default."""
    yield name
    if callable(thing) and not (isinstance(thing, type) and issubclass(thing, Exception)):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            where = (
                place if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD else parameter.kind.name
            )
            default = "" if parameter.default is parameter.empty else f" = {parameter.default!r}"
            yield f"{name}({where}: {parameter.name}{default})"


def flags(name, parser):
    for action in parser._actions:
        yield from (f"{name} {flag}" for flag in action.option_strings or [action.metavar])
        if isinstance(action, argparse._SubParsersAction):
            for command, inner in action.choices.items():
                yield from flags(f"{name} {command}", inner)


def current():
    for module in (
        bg,
        inputs,
        intrinsics,
        trash_pandas_v0,
        farming_v0,
        boardgame_training,
        boardgame_viewer,
    ):
        for name in module.__all__:
            thing = getattr(module, name)
            yield from describe(f"{module.__name__}.{name}", None if name in TYPES else thing)
    game = bg.load_game("farming")
    result, aec = bg.match(game, ["greedy"] * 2, 1, replays=True), farming_v0.env()
    one_side = gymnasium.make("boardgame_envs/Farming-v0").unwrapped
    aec.reset(), one_side.reset()
    things = (
        game,
        game.new_state(),
        game.new_state().view(0),
        bg.Batch(game, 1),
        result.replays[0],
        result,
    )
    things += (bg.load_player("random", game), aec, one_side)
    for (kind, members), thing in zip(MEMBERS.items(), things, strict=True):
        for member in members.split():
            yield from describe(f"{kind}.{member}", getattr(thing, member))
    for kind, maker in (("AEC", type(aec)), ("OneSide", type(one_side)), ("Step", Step)):
        yield from describe(kind, maker)
    yield from describe("TrainingResult", TrainingResult)
    yield from flags("boardgame", make_parser())
    for listing in map(registry.find, ("trash_pandas-v0", "farming-v0")):
        name, rules = listing.name, listing.rules_type()
        yield from (listing.gymnasium_id, listing.pettingzoo_id)
        yield from (
            f"{name} option {key} = {value!r}" for key, value in listing.declared.defaults.items()
        )
        yield from (f"{name} board {board}" for board in rules.boards)
    for member in AUTHORS.split():
        thing = getattr(bg.Rules, member)
        yield from describe(f"Rules.{member}", thing if inspect.isfunction(thing) else None)


def frozen():
    return set(FROZEN.read_text().splitlines())


if __name__ == "__main__":
    lines = set(current()) | (frozen() if FROZEN.exists() else set())
    FROZEN.write_text("".join(f"{line}\n" for line in sorted(lines)))
