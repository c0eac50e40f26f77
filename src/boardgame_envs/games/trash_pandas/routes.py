"""Path distances around Trash and Poop, for the vector observation and for `greedy`.

Tokens seldom move, so the distances are kept in a game's `cache` until one does. Each of
the cache's rows has a value for each place.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from boardgame_envs import Array, kernel
from boardgame_envs.games.trash_pandas.boards.board import Tile
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import FAR, HUMAN_TEAM, Litter, Town
from boardgame_envs.intrinsics import cast

NO_CACHE = np.zeros((0, 0), np.int16)
"""Lets a method that takes `cache` override one that does not. The engine always gives one."""
POOP_TOLL = 2
"""Clearing Poop costs a Human a turn: about this many moves."""
SEWER_TOLL = 2
"""A teleport wastes the rest of the Raccoon's turn: about this many moves."""


class Goal(IntEnum):
    TRASH = 0
    HOME = 1


_STATUS, _LITTER, TRASH_LIST, _FIRST_ROUTE = range(4)
_EVEN_FRONTIER, _ODD_FRONTIER = _FIRST_ROUTE + 4, _FIRST_ROUTE + 5
_IS_SURVEYED, _TRASH_COUNT, _BY_HOME = 4, 5, 6
"""The status row holds whether each of the four routes is up to date, and then these."""
RANKED = 4
_KEY = 2048
"""Trash is ranked by `distance * _KEY + hex`."""


def cache_shape(places: int) -> tuple[int, int]:
    return _ODD_FRONTIER + 1, max(places + 2, _BY_HOME + 2 * RANKED)


@kernel
def survey(setup: Setup, state: Town, cache: Array) -> int:
    """Bring the cache up to date with the tokens. Returns the length of the Trash list."""
    words = (setup.places + 3) // 4
    now, seen = (
        cast(state.litter[: 4 * words], np.int32),
        cast(cache[_LITTER, : 2 * words], np.int32),
    )
    changed = np.int32(not cache[_STATUS, _IS_SURVEYED])
    for word in range(len(now)):
        changed |= now[word] ^ seen[word]
    if changed:
        _note_changes(setup, state, cache, cast(seen, np.uint8))
    return cache[_STATUS, _TRASH_COUNT]


@kernel
def _note_changes(setup: Setup, state: Town, cache: Array, seen: Array) -> None:
    count = 0
    for at in range(setup.places):
        cache[TRASH_LIST, _unsigned(count)] = at
        count += state.litter[at] == Litter.TRASH
        if seen[at] != state.litter[at]:
            _forget_spoilt_routes(setup, state, cache, at, seen[at] ^ state.litter[at])
            seen[at] = state.litter[at]
    cache[_STATUS, _IS_SURVEYED], cache[_STATUS, _TRASH_COUNT] = True, count
    for team in range(2):
        ranked = nearest_trash(setup, cache[TRASH_LIST, :count], setup.home[team])
        for rank in range(RANKED):
            cache[_STATUS, _BY_HOME + team * RANKED + rank] = ranked[rank]


@kernel
def _forget_spoilt_routes(setup: Setup, state: Town, cache: Array, at: int, tokens: int) -> None:
    """`tokens` came to this hex, or left it. Poop is nothing to the Raccoon."""
    has_trash_moved = tokens & Litter.TRASH != 0
    for index in range(4 if has_trash_moved else 2):
        team, goal = divmod(index, 2)
        if has_trash_moved and goal == Goal.TRASH:
            cache[_STATUS, index] = False
        elif cache[_STATUS, index]:
            cache[_STATUS, index] = _holds_around(
                setup, state, cache[_FIRST_ROUTE + index], team, at
            )


@kernel
def _holds_around(setup: Setup, state: Town, steps: Array, team: int, changed: int) -> bool:
    """There is usually another way as short. If each neighbour still has one, nothing is new."""
    for side in range(6):
        at, fewest = setup.neighbours[changed, side], FAR
        if at == setup.places or steps[at] == 0:
            continue
        for d in range(6):
            near = setup.neighbours[at, d]
            is_a_way = (steps[near] == 0) | _is_passable(setup, state, near)
            fewest = min(fewest, steps[near] + toll(state, team, near) + 1 + FAR * (not is_a_way))
        if fewest != steps[at]:
            return False
    return True


@kernel
def _is_passable(setup: Setup, state: Town, at: int) -> bool:
    return (setup.walkable[at] > 0) & (state.litter[at] != Litter.TRASH)


@kernel
def nearest_trash(setup: Setup, trash: Array, here: int) -> tuple[int, int, int, int]:
    """The nearest hexes with Trash. Where there are too few, the place off the board."""
    first = second = third = fourth = FAR * _KEY + setup.places
    steps = setup.distance[here]
    for at in trash:
        key = int(steps[_unsigned(at)]) * _KEY + int(at)
        fourth = min(fourth, max(third, key))
        third = min(third, max(second, key))
        second = min(second, max(first, key))
        first = min(first, key)
    return first % _KEY, second % _KEY, third % _KEY, fourth % _KEY


@kernel
def trash_by_home(cache: Array, team: int, rank: int) -> Any:
    """One of `nearest_trash` for the team's base. Call `survey` first."""
    return np.int64(cache[_STATUS, _BY_HOME + team * RANKED + rank])


@kernel
def route(setup: Setup, state: Town, cache: Array, team: int, goal: int) -> int:
    """The cache's row of the team's steps to the goal; 1 is beside it. Call `survey` first."""
    index = 2 * team + goal
    if not cache[_STATUS, index]:
        _search(setup, state, cache, team, goal, cache[_FIRST_ROUTE + index])
        cache[_STATUS, index] = True
    return _FIRST_ROUTE + index


@kernel
def toll(state: Town, team: int, at: int) -> int:
    return POOP_TOLL * ((team == HUMAN_TEAM) & (state.litter[at] == Litter.POOP))


@kernel
def _search(setup: Setup, state: Town, cache: Array, team: int, goal: int, steps: Array) -> None:
    """Breadth first from the goal. Pawns are ignored, since they will have moved on."""
    for at in range(setup.places):
        steps[at] = FAR
    steps[setup.places] = 0
    count = 1 if goal == Goal.HOME else cache[_STATUS, _TRASH_COUNT]
    for index in range(count):
        at = setup.home[team] if goal == Goal.HOME else cache[TRASH_LIST, index]
        steps[at], cache[_EVEN_FRONTIER, index] = 0, at
    sewers_open = team != HUMAN_TEAM
    for level in range(FAR - SEWER_TOLL - 1):
        frontier, following = cache[_EVEN_FRONTIER + level % 2], cache[_ODD_FRONTIER - level % 2]
        found = 0
        for index in range(count):
            at = _unsigned(frontier[index])
            if level > 0 and not _is_passable(setup, state, at):
                continue
            if steps[at] + toll(state, team, at) > level:
                following[found] = at
                found += 1
                continue
            if sewers_open and setup.tiles[at] == Tile.SEWER:
                sewers_open = False
                for sewer in setup.sewers:
                    found = _reach(steps, following, found, sewer, level + SEWER_TOLL + 1)
            for d in range(6):
                found = _reach(steps, following, found, setup.neighbours[at, d], level + 1)
        count = found
        if count == 0:
            break
    steps[setup.places] = FAR


@kernel
def _reach(steps: Array, frontier: Array, count: int, at: int, distance: int) -> int:
    """Note a way to `at`, which joins the frontier if it is new. No branch is mispredicted."""
    known = steps[at]
    frontier[_unsigned(count)], steps[at] = at, min(known, distance)
    return count + (known == FAR)


@kernel
def _unsigned(index: int) -> Any:
    """As an index, it spares the check for counting from the end."""
    return np.uint32(index)
