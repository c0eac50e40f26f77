"""Names and numbers a game's seats, teams, actions and outcomes, from what its class says."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from boardgame_envs.authoring.base import RulesBase
from boardgame_envs.authoring.seats import MAX_SEATS
from boardgame_envs.support.arrays import Array
from boardgame_envs.support.errors import OptionError, RulesError, brief
from boardgame_envs.support.validation import whole_number

MAX_MOVE_NUMBER = 2**15 - 1


def checked_count(rules: RulesBase[Any], name: str, value: object, low: int, high: int) -> int:
    try:
        return whole_number(name, value, low, high)
    except OptionError as error:
        raise RulesError(f"{type(rules).__name__}: {error}") from None


def require(rules: RulesBase[Any], condition: object, problem: str) -> None:
    if not condition:
        raise RulesError(f"{type(rules).__name__}: {problem}")


def squeezed(name: str) -> str:
    """Names that differ only in case and spacing are the same."""
    return "".join(name.lower().split())


def _names(
    rules: RulesBase[Any], member: str, given: object, most: int, prefix: str = ""
) -> tuple[str, ...]:
    """From names, or from how many there are."""
    if not isinstance(given, Sequence):
        return tuple(f"{prefix}{n}" for n in range(checked_count(rules, member, given, 1, most)))
    names = () if isinstance(given, str) else tuple(given)
    is_text = all(isinstance(name, str) and name.strip() for name in names)
    require(rules, names and is_text, f"{member} must be names or a count, not {brief(given)}")
    checked_count(rules, f"the number of {member}", len(names), 1, most)
    require(rules, len(set(map(squeezed, names))) == len(names), f"two {member} have one name")
    return names


def count_seats(rules: RulesBase[Any], option: str | None) -> None:
    seats = getattr(rules, option or "seats")
    if option and isinstance(rules.seats, Sequence):
        require(rules, len(rules.seats) >= seats, f"seats has too few names for {option}={seats}")
        seats = rules.seats[:seats]
    rules.agents = _names(rules, "seats", seats, MAX_SEATS, "player_")
    rules.num_seats = len(rules.agents)


def complete(rules: RulesBase[Any], seats_option: str | None) -> None:
    count_seats(rules, seats_option)
    rules.action_names = _names(rules, "actions", rules.actions, MAX_MOVE_NUMBER)
    rules.num_actions = len(rules.action_names)
    rules.num_outcomes = len(even_odds(rules))
    rules.max_moves = checked_count(rules, "max_moves", rules.max_moves, 1, 2**62)
    rules.max_decisions = rules.max_decisions or rules.max_moves
    seats = list(range(rules.num_seats))
    teams = rules.teams or [[seat] for seat in seats]
    require(
        rules,
        all(isinstance(team, Sequence) and team for team in teams)
        and sorted(seat for team in teams for seat in team) == seats,
        f"teams must list each of the {len(seats)} seats once, as in ((0, 2), (1, 3))",
    )
    rules.teams = tuple(tuple(map(int, team)) for team in teams)
    named = [f"team_{n}" if team[1:] else rules.agents[team[0]] for n, team in enumerate(teams)]
    rules.team_names = _names(rules, "team_names", rules.team_names or named, MAX_SEATS)
    require(rules, len(rules.team_names) == len(teams), "team_names needs one for each team")


def outcome_names(rules: RulesBase[Any]) -> Sequence[str]:
    """None, if they are known by their numbers."""
    given = rules.outcomes
    if isinstance(given, Sequence) and given and isinstance(given[0], str):
        return cast(Sequence[str], given)
    return ()


def even_odds(rules: RulesBase[Any]) -> Array:
    """A weight for each number up to the highest outcome."""
    given, most = rules.outcomes, MAX_MOVE_NUMBER
    if outcome_names(rules) or not isinstance(given, Sequence):
        return np.ones(len(_names(rules, "outcomes", given, most)) if given else 0)
    numbers = [checked_count(rules, "each outcome", outcome, 0, most) for outcome in given]
    return np.bincount(np.array(numbers, np.int64)).astype(np.float64)
