"""Checks what a game's class says of its seats, teams, actions and outcomes, and completes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from boardgame_envs.engine.compiled.layout import MAX_SEATS, Array, SlotGroup
from boardgame_envs.engine.errors import OptionError, RulesError, brief
from boardgame_envs.engine.options import whole_number

MAX_MOVE_NUMBER = 2**15 - 1
MAX_SLOT_GROUPS = 4


def _count(rules: Any, name: str, value: Any, low: int, high: int) -> int:
    try:
        return whole_number(name, value, low, high)
    except OptionError as error:
        raise RulesError(f"{type(rules).__name__}: {error}") from None


def _require(rules: Any, condition: Any, problem: str) -> None:
    if not condition:
        raise RulesError(f"{type(rules).__name__}: {problem}")


def squeezed(name: str) -> str:
    """Names that differ only in case and spacing are the same."""
    return "".join(name.lower().split())


def _names(rules: Any, member: str, given: Any, most: int, prefix: str = "") -> tuple[str, ...]:
    """From names, or from how many there are."""
    if not isinstance(given, Sequence):
        return tuple(f"{prefix}{n}" for n in range(_count(rules, member, given, 1, most)))
    names = () if isinstance(given, str) else tuple(given)
    is_text = all(isinstance(name, str) and name.strip() for name in names)
    _require(rules, names and is_text, f"{member} must be names or a count, not {brief(given)}")
    _count(rules, f"the number of {member}", len(names), 1, most)
    _require(rules, len(set(map(squeezed, names))) == len(names), f"two {member} have one name")
    return names


def count_seats(rules: Any, option: str | None) -> None:
    seats = getattr(rules, option or "seats")
    if option and isinstance(rules.seats, Sequence):
        _require(rules, len(rules.seats) >= seats, f"seats has too few names for {option}={seats}")
        seats = rules.seats[:seats]
    rules.agents = _names(rules, "seats", seats, MAX_SEATS, "player_")
    rules.num_seats = len(rules.agents)


def complete(rules: Any, seats_option: str | None) -> None:
    count_seats(rules, seats_option)
    rules.action_names = _names(rules, "actions", rules.actions, MAX_MOVE_NUMBER)
    rules.num_actions = len(rules.action_names)
    rules.num_outcomes = len(even_odds(rules))
    rules.max_moves = _count(rules, "max_moves", rules.max_moves, 1, 2**62)
    rules.max_decisions = rules.max_decisions or rules.max_moves
    seats = list(range(rules.num_seats))
    teams = rules.teams or [[seat] for seat in seats]
    _require(
        rules,
        all(isinstance(team, Sequence) and team for team in teams)
        and sorted(seat for team in teams for seat in team) == seats,
        f"teams must list each of the {len(seats)} seats once, as in ((0, 2), (1, 3))",
    )
    rules.teams = tuple(tuple(map(int, team)) for team in teams)
    named = [f"team_{n}" if team[1:] else rules.agents[team[0]] for n, team in enumerate(teams)]
    rules.team_names = _names(rules, "team_names", rules.team_names or named, MAX_SEATS)
    _require(rules, len(rules.team_names) == len(teams), "team_names needs one for each team")


def outcome_names(rules: Any) -> Sequence[str]:
    """None, if they are known by their numbers."""
    given = rules.outcomes
    return given if isinstance(given, Sequence) and given and isinstance(given[0], str) else ()


def even_odds(rules: Any) -> Array:
    """A weight for each number up to the highest outcome."""
    given, most = rules.outcomes, MAX_MOVE_NUMBER
    if outcome_names(rules) or not isinstance(given, Sequence):
        return np.ones(len(_names(rules, "outcomes", given, most)) if given else 0)
    numbers = [_count(rules, "each outcome", outcome, 0, most) for outcome in given]
    return np.bincount(np.array(numbers, np.int64)).astype(np.float64)


def slot_group_fits(group: SlotGroup, vector_size: int, num_actions: int) -> bool:
    start, slots, features, first_action, kinds = group
    fits = start + slots * features <= vector_size and first_action + kinds * slots <= num_actions
    return fits and min(start, slots, features, kinds) > 0 and first_action >= 0


def check_observations(rules: Any) -> None:
    rules.vector_names, rules.plane_grid = tuple(rules.vector_names), tuple(rules.plane_grid)
    _require(rules, rules.vector_names, "observe_vector needs vector_names, one for each feature")
    has_planes = len(rules.plane_grid) == 2 and rules.plane_highs
    _require(rules, has_planes, "observe_planes needs plane_grid (rows, cols) and plane_highs")
    for high in rules.plane_highs.values():
        _count(rules, "each of plane_highs", high, 1, 255)
    rules.slot_groups = groups = tuple(rules.slot_groups)
    _count(rules, "the number of slot_groups", len(groups), 0, MAX_SLOT_GROUPS)
    owners = np.zeros(rules.num_actions, np.int64)
    for group in groups:
        fits = slot_group_fits(group, len(rules.vector_names), len(owners))
        _require(rules, fits, "a slot group lies outside the vector or the actions")
        _, slots, _, first_action, kinds = group
        owners[first_action : first_action + kinds * slots] += 1
    plain = np.flatnonzero(owners == 0)
    _require(rules, owners.max() <= 1, "two slot groups have the same action")
    _require(rules, (np.diff(plain) == 1).all(), "the actions of no slot must be consecutive")
