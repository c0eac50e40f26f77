"""`greedy-v0`: a scripted player. Papers quote it, so its choices must never change."""

from boardgame_envs import Array, kernel
from boardgame_envs.games.trash_pandas import rules
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import (
    FAR,
    HUMAN_0,
    HUMAN_1,
    HUMAN_TEAM,
    RACCOON,
    RACCOON_TEAM,
    Action,
    Litter,
    Phase,
    Town,
)
from boardgame_envs.games.trash_pandas.routes import NO_CACHE, SEWER_TOLL, Goal, route, survey, toll

_NONE = -1
_GOOD_LOAD = 3


@kernel
def greedy_action(setup: Setup, state: Town, cache: Array = NO_CACHE) -> int:
    survey(setup, state, cache)
    if state.phase == Phase.SCARED:
        return _drop_far_from_humans(setup, state)
    if state.to_act == RACCOON:
        return _raccoon_action(setup, state, cache)
    return _human_action(setup, state, cache)


@kernel
def _human_action(setup: Setup, state: Town, cache: Array) -> int:
    seat = state.to_act
    here = state.position[seat]
    if rules.can_deliver(setup, state, seat):
        return Action.DELIVER
    pick_up = _pick_up(setup, state)
    if pick_up != _NONE:
        return pick_up
    steps = cache[_human_route(setup, state, cache, seat)]
    to_raccoon = setup.distance[state.position[RACCOON]]
    if _should_scare(setup, state, steps[here], to_raccoon[here]):
        if to_raccoon[here] == 1:
            return Action.END_TURN
        steps = to_raccoon
    direction = _best_step(setup, state, steps)
    if direction == _NONE:
        return Action.END_TURN
    if state.litter[setup.neighbours[here, direction]] == Litter.POOP:
        return Action.REMOVE_POOP + direction
    if state.moves_left > 0:
        return Action.MOVE + direction
    return Action.BOOST if state.boosts[seat] else Action.END_TURN


@kernel
def _human_route(setup: Setup, state: Town, cache: Array, seat: int) -> int:
    goal = Goal.HOME if state.carrying[seat] else Goal.TRASH
    return route(setup, state, cache, HUMAN_TEAM, goal)


@kernel
def _should_scare(setup: Setup, state: Town, to_goal: int, to_raccoon: int) -> bool:
    """Worth a turn if the Raccoon is about to win, or if this Human has nothing better in reach."""
    seat, load = state.to_act, state.carrying[RACCOON]
    reach = state.moves_left + state.boosts[seat] * setup.boost_hexes + 1
    if load == 0 or to_raccoon > reach or to_goal <= reach:
        return False
    return state.carrying[seat] == 0 or state.score[RACCOON_TEAM] + load >= setup.trash_to_win


@kernel
def _raccoon_action(setup: Setup, state: Town, cache: Array) -> int:
    here, load = state.position[RACCOON], state.carrying[RACCOON]
    poop = _poop_in_a_humans_way(setup, state, cache)
    if poop != _NONE:
        return poop
    to_trash = cache[route(setup, state, cache, RACCOON_TEAM, Goal.TRASH)]
    enough = min(setup.raccoon_capacity, setup.trash_to_win - state.score[RACCOON_TEAM])
    more_in_reach = to_trash[here] <= state.moves_left + 1
    going_home = (
        load >= enough or to_trash[here] == FAR or (load >= _GOOD_LOAD and not more_in_reach)
    )
    if load > 0 and rules.can_deliver(setup, state, RACCOON) and (going_home or not more_in_reach):
        return Action.DELIVER
    pick_up = _pick_up(setup, state)
    if pick_up != _NONE and load < enough:
        return pick_up
    steps = cache[route(setup, state, cache, RACCOON_TEAM, Goal.HOME)] if going_home else to_trash
    for sewer in range(setup.num_sewers):
        gain = steps[here] - steps[setup.sewers[sewer]]
        if rules.can_teleport(setup, state, sewer) and gain > min(state.moves_left, SEWER_TOLL):
            return Action.TELEPORT + sewer
    direction = _best_step(setup, state, steps) if state.moves_left > 0 else _NONE
    return Action.END_TURN if direction == _NONE else Action.MOVE + direction


@kernel
def _pick_up(setup: Setup, state: Town) -> int:
    seat = state.to_act
    for d in range(6):
        if rules.can_pick_up(setup, state, seat, setup.neighbours[state.position[seat], d]):
            return Action.PICK_UP + d
    return _NONE


@kernel
def _best_step(setup: Setup, state: Town, steps: Array) -> int:
    """The direction of a shortest path. It sidesteps a pawn, and may point at Poop to remove."""
    seat = state.to_act
    here, team = state.position[seat], rules.team_of(seat)
    best, fewest = _NONE, FAR
    for turn in range(6):
        # Ties go a different way each round, so that pawns do not block each other for ever.
        d = (turn + state.round_number + 3 * seat) % 6
        at = setup.neighbours[here, d]
        removable = seat != RACCOON and rules.can_remove_poop(state, at)
        cost = steps[at] + toll(state, team, at)
        if cost < fewest and (removable or rules.can_enter(setup, state, seat, at)):
            best, fewest = d, cost
    # Going backwards is a last resort, for a pawn that has not moved at all.
    return best if fewest <= steps[here] or not state.has_acted else _NONE


@kernel
def _poop_in_a_humans_way(setup: Setup, state: Town, cache: Array) -> int:
    if state.poop_held == 0:
        return _NONE
    for human in (HUMAN_0, HUMAN_1):
        start, steps = state.position[human], cache[_human_route(setup, state, cache, human)]
        for d in range(6):
            at = setup.neighbours[state.position[RACCOON], d]
            on_path = setup.distance[start, at] + steps[at] <= steps[start] < FAR
            if on_path and rules.is_open(setup, state, at):
                return Action.PLACE_POOP + d
    return _NONE


@kernel
def _drop_far_from_humans(setup: Setup, state: Town) -> int:
    best, farthest = 0, -1
    for d in range(6):
        at = setup.neighbours[state.position[RACCOON], d]
        steps = setup.distance[at]
        gap = min(steps[state.position[HUMAN_0]], steps[state.position[HUMAN_1]])
        if gap > farthest and rules.is_open(setup, state, at):
            best, farthest = d, gap
    return Action.DROP_TRASH + best
