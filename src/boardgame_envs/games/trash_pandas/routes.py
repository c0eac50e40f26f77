"""Path distances around Trash and Poop, for the vector observation and for `greedy`.

Tokens seldom move, so the distances are kept in a game's `memo` until one does. Each of
the memo's rows has a value for each place.
"""

from enum import IntEnum

from boardgame_envs.core.compiled.jit import inline_kernel, kernel
from boardgame_envs.core.compiled.layout import Array, Record
from boardgame_envs.games.trash_pandas.board import Tile
from boardgame_envs.games.trash_pandas.layout import FAR, HUMAN_TEAM, Litter

POOP_TOLL = 2
"""Clearing Poop costs a Human a turn: about this many moves."""
SEWER_TOLL = 2
"""A teleport wastes the rest of the Raccoon's turn: about this many moves."""
_WAIT = 2048
"""A queue entry is a place, plus this for each step of toll that it has yet to wait."""


class Goal(IntEnum):
    TRASH = 0
    HOME = 1


_STATUS, _LITTER, TRASH_LIST, _QUEUE, _FIRST_ROUTE = range(5)
_TRASH_COUNT = 4
"""The status row holds whether each of the four routes is up to date, and then this."""


def memo_shape(places: int) -> tuple[int, int]:
    return _FIRST_ROUTE + 4, places + 2


@kernel
def survey(setup: Record, state: Record, memo: Array) -> int:
    """Forget the routes that a moved token spoils. Returns the length of the Trash list."""
    seen, changed = memo[_LITTER], 0
    for at in range(setup.places):
        changed |= seen[at] ^ state.litter[at]
    if changed:
        count = 0
        for at in range(setup.places):
            seen[at] = state.litter[at]
            memo[TRASH_LIST, count] = at
            count += state.litter[at] == Litter.TRASH
        memo[_STATUS, _TRASH_COUNT] = count
        # The Humans' two routes come first, and Poop is nothing to the Raccoon's.
        for index in range(4 if changed & Litter.TRASH.value else 2):
            memo[_STATUS, index] = False
    return memo[_STATUS, _TRASH_COUNT]


@inline_kernel
def route(setup: Record, state: Record, memo: Array, team: int, goal: int) -> int:
    """The memo's row of the team's steps to the goal; 1 is beside it. Call `survey` first."""
    index = 2 * team + goal
    if not memo[_STATUS, index]:
        _search(setup, state, memo, team, goal, memo[_FIRST_ROUTE + index])
        memo[_STATUS, index] = True
    return _FIRST_ROUTE + index


@inline_kernel
def toll(state: Record, team: int, at: int) -> int:
    return POOP_TOLL * ((team == HUMAN_TEAM) & (state.litter[at] == Litter.POOP))


@inline_kernel
def _push(queue: Array, tail: int, item: int, is_wanted: bool) -> int:
    """The queue is a ring. It cannot fill, since a place is in it at most once."""
    queue[tail] = item
    tail += is_wanted
    return 0 if tail == len(queue) else tail


@kernel
def _search(setup: Record, state: Record, memo: Array, team: int, goal: int, steps: Array) -> None:
    """Breadth first from the goal. Pawns are ignored, since they will have moved on."""
    queue, head, tail = memo[_QUEUE], 0, 0
    for at in range(setup.places):
        steps[at] = FAR
    steps[setup.places] = 0
    for index in range(1 if goal == Goal.HOME else memo[_STATUS, _TRASH_COUNT]):
        at = setup.home[team] if goal == Goal.HOME else memo[TRASH_LIST, index]
        steps[at] = 0
        tail = _push(queue, tail, at, True)
    sewers_open = team != HUMAN_TEAM
    while head != tail:
        item = queue[head]
        head = 0 if head + 1 == len(queue) else head + 1
        if item >= _WAIT:
            tail = _push(queue, tail, item - _WAIT, True)
            continue
        if sewers_open and setup.tiles[item] == Tile.SEWER:
            sewers_open = False
            for sewer in setup.sewers[: setup.num_sewers]:
                if steps[sewer] == FAR:
                    steps[sewer] = min(steps[item] + SEWER_TOLL + 1, FAR - 1)
                    tail = _push(queue, tail, sewer + _WAIT * SEWER_TOLL, True)
        onward = min(steps[item] + toll(state, team, item) + 1, FAR - 1)
        for d in range(6):
            near = setup.neighbours[item, d]
            is_clear = (setup.walkable[near] > 0) & (state.litter[near] != Litter.TRASH)
            delayed = near + _WAIT * toll(state, team, near)
            tail = _push(queue, tail, delayed, is_clear & (steps[near] == FAR))
            steps[near] = min(steps[near], onward)
    steps[setup.places] = FAR
