"""The two observations. Each is written through a record, whose fields give the values names."""

from typing import Any, TypeAlias

import numpy as np

from boardgame_envs import GAME_OVER, Array, SlotGroup, kernel
from boardgame_envs.games.features import Features, feature_names, features
from boardgame_envs.games.trash_pandas import rules
from boardgame_envs.games.trash_pandas.boards.board import MAX_SEWERS, Tile
from boardgame_envs.games.trash_pandas.options import Setup
from boardgame_envs.games.trash_pandas.position import (
    HUMAN_0,
    HUMAN_1,
    RACCOON,
    Action,
    Litter,
    Phase,
    Town,
)
from boardgame_envs.games.trash_pandas.routes import (
    NO_CACHE,
    RANKED,
    TRASH_LIST,
    Goal,
    nearest_trash,
    route,
    survey,
    toll,
    trash_by_home,
)
from boardgame_envs.intrinsics import cast, fields_of, record, unchecked

# "human" is the observer, or human_0 for the Raccoon; "other_human" is the other one.
PLANES = record(
    *fields_of("?", "street dump den cobbler sewer odd_column trash poop"),
    *fields_of("?", "human other_human raccoon"),
    *fields_of("?", "i_am_human_1 i_am_raccoon human_turn other_human_turn raccoon_turn"),
    *fields_of("?", "scared has_acted"),
    *fields_of("?", "human_carrying other_human_carrying human_boost other_human_boost"),
    *fields_of("<u2", "raccoon_carrying poop_held moves_left round_number"),
    *fields_of("<u2", "our_score their_score trash_to_scatter"),
)
_GROUND = record(("ground", "<i8"), ("rest", "u1", (PLANES.itemsize - 8,)))
"""A hex's first eight planes, which say what is there, as one word."""
_LITTER_PLANES = np.array([0, *(1 << 8 * PLANES.fields[name][1] for name in ("trash", "poop"))])  # type: ignore[index]


def bare_grounds(setup: Setup) -> Array:
    planes, tiles = np.zeros(setup.places, PLANES), setup.tiles[: setup.places]
    for tile in (Tile.STREET, Tile.DUMP, Tile.DEN, Tile.COBBLER, Tile.SEWER):
        planes[tile.name.lower()] = tiles == tile
    planes["odd_column"] = np.arange(setup.places) % setup.cols % 2
    return planes.view(_GROUND)["ground"].copy()


def _counts(most: int, names: str) -> list[tuple[str, np.dtype[Any]]]:
    """Features that are written as whole numbers, and come out as shares of `most`."""
    return [(name, np.dtype("i4", metadata={"most": most})) for name in names.split()]


_PAWN = record(
    *_counts(8, "carrying"),
    *_counts(1, "is_loaded is_full load_wins boost"),
    *_counts(8, "speed"),
    *_counts(16, "to_trash to_home"),
    *_counts(8, "to_cobbler turns_to_trash turns_to_home"),
    *_counts(1, "trash_in_reach home_in_reach"),
)
_TARGET = record(
    *_counts(16, "from_me to_my_home to_rivals_home from_first_other from_second_other")
)
_Targets: TypeAlias = tuple[int, int, int, int, int]
"""The three Trash nearest to the observer, and the two nearest to the rivals' base."""
_OVERVIEW = record(
    *_counts(1, "i_am_human_1 i_am_raccoon my_move scared has_acted"),
    *_counts(8, "moves_left"),
    *_counts(1, "no_moves_left"),
    *_counts(32, "rounds_left"),
    *_counts(8, "we_need they_need"),
    *_counts(16, "trash_on_board"),
    *_counts(8, "poop_held"),
    *_counts(16, "poop_on_board"),
    *_counts(4, "boost_hexes"),
    *_counts(16, "between_humans human_to_raccoon other_human_to_raccoon"),
    *_counts(1, "beside_rival on_sewer"),
    *((name, _PAWN) for name in ("me", "human", "other_human", "raccoon")),
    ("target", _TARGET, (5,)),
    ("haul", record(*_counts(16, "ours theirs")), (RANKED,)),
)
_DIRECTION = record(
    *_counts(1, "can_enter is_open trash poop sewer"),
    *_counts(1, "toward_trash toward_home toward_cobbler toward_first_other toward_second_other"),
    *_counts(1, " ".join(f"toward_target_{index}" for index in range(5))),
    *_counts(1, "beside_rival in_rivals_reach on_rivals_path"),
    *_counts(16, "to_my_home to_rivals_home"),
)
_SEWER = record(
    *_counts(1, "is_free"), *_counts(4, "toward_trash toward_home"), *_counts(1, "in_rivals_reach")
)
VECTOR = record(
    *((name, _OVERVIEW[name]) for name in _OVERVIEW.names or ()),
    ("direction", _DIRECTION, (6,)),
    ("sewer", _SEWER, (MAX_SEWERS,)),
)
_AS_FLOATS = np.dtype([(name, "f4") for name in feature_names(VECTOR)])
_SCALES = np.array([1 / kind.metadata["most"] for _, kind in features(VECTOR)], np.float32)
_OVERVIEW_SIZE, _DIRECTION_SIZE, _SEWER_SIZE = (
    part.itemsize // 4 for part in (_OVERVIEW, _DIRECTION, _SEWER)
)
_FIRST_SEWER = _OVERVIEW_SIZE + 6 * _DIRECTION_SIZE
SLOT_GROUPS = (
    SlotGroup(_OVERVIEW_SIZE, 6, _DIRECTION_SIZE, Action.MOVE.value, kinds=5),
    SlotGroup(_FIRST_SEWER, MAX_SEWERS, _SEWER_SIZE, Action.TELEPORT.value, kinds=1),
)


@kernel
def _humans(seat: int) -> tuple[int, int]:
    return (HUMAN_1, HUMAN_0) if seat == HUMAN_1 else (HUMAN_0, HUMAN_1)


@unchecked
def observe_planes(setup: Setup, state: Town, seat: int, out: Array) -> None:
    planes = cast(out, PLANES)
    human, other_human = _humans(seat)
    team, live = rules.team_of(seat), state.to_act != GAME_OVER
    shared = planes[-1]
    shared.i_am_human_1, shared.i_am_raccoon = seat == HUMAN_1, seat == RACCOON
    shared.human_turn = live and state.turn == human
    shared.other_human_turn = live and state.turn == other_human
    shared.raccoon_turn = live and state.turn == RACCOON
    shared.scared, shared.has_acted = state.phase == Phase.SCARED, state.has_acted != 0
    shared.human_carrying = state.carrying[human] > 0
    shared.other_human_carrying = state.carrying[other_human] > 0
    shared.human_boost = state.boosts[human] > 0
    shared.other_human_boost = state.boosts[other_human] > 0
    shared.raccoon_carrying, shared.poop_held = state.carrying[RACCOON], state.poop_held
    shared.moves_left, shared.round_number = state.moves_left * live, state.round_number
    shared.our_score, shared.their_score = state.score[team], state.score[1 - team]
    shared.trash_to_scatter = state.trash_to_scatter
    rows = cast(out, _GROUND)
    for at in range(setup.places):
        if at < len(planes) - 1:
            planes[at] = shared
        rows[at].ground = setup.grounds[at] | _LITTER_PLANES[state.litter[at]]
    planes[state.position[human]].human = True
    planes[state.position[other_human]].other_human = True
    planes[state.position[RACCOON]].raccoon = True


@kernel
def _moves_to_come(setup: Setup, state: Town, seat: int) -> int:
    """In the turn under way if it is this seat's, and otherwise in its next."""
    is_moving = state.to_act == seat and state.phase == Phase.TURN
    moves = state.moves_left if is_moving else rules.speed(setup, state, seat)
    return moves + state.boosts[seat] * setup.boost_hexes


@kernel
def _turns(steps: int, moves: int, speed: int) -> int:
    """How many turns after the coming one it takes to stand beside a goal."""
    return int(np.float32(max(0, steps - 1 - moves) + speed - 1) / np.float32(speed))


@kernel
def _describe_pawn(setup: Setup, state: Town, cache: Array, seat: int, out: Features) -> None:
    at, team, load = state.position[seat], rules.team_of(seat), state.carrying[seat]
    to_trash = cache[route(setup, state, cache, team, Goal.TRASH)][at]
    # A pawn on its base must step off it to deliver.
    to_home = cache[route(setup, state, cache, team, Goal.HOME)][at] + 2 * (at == setup.home[team])
    moves, speed = _moves_to_come(setup, state, seat), rules.speed(setup, state, seat)
    out.carrying, out.is_loaded = load, load > 0
    out.is_full = load >= rules.capacity(setup, seat)
    out.load_wins = state.score[team] + load >= setup.trash_to_win
    out.boost, out.speed = state.boosts[seat], speed
    out.to_trash, out.to_home = to_trash, to_home
    out.to_cobbler = setup.to_cobbler[at]
    out.turns_to_trash = _turns(to_trash, moves, speed)
    out.turns_to_home = _turns(to_home, moves, speed)
    out.trash_in_reach, out.home_in_reach = to_trash - 1 <= moves, to_home - 1 <= moves


@kernel
def _describe_trash(
    setup: Setup, state: Town, cache: Array, seat: int, targets: _Targets, out: Features
) -> None:
    """The Trash that is worth going for, and how far each team must go for its next few."""
    team, (first, second) = rules.team_of(seat), _others(seat)
    for index in range(len(targets)):
        steps, target = setup.distance[targets[index]], out.target[index]
        target.from_me = steps[state.position[seat]]
        target.to_my_home = steps[setup.home[team]]
        target.to_rivals_home = steps[setup.home[1 - team]]
        target.from_first_other = steps[state.position[first]]
        target.from_second_other = steps[state.position[second]]
    for rank in range(RANKED):
        out.haul[rank].ours = _haul(setup, cache, team, rank)
        out.haul[rank].theirs = _haul(setup, cache, 1 - team, rank)


@kernel
def _haul(setup: Setup, cache: Array, team: int, rank: int) -> int:
    """Steps from a base to one of its nearest Trash. With none left to fetch, the fewest: 1."""
    at = trash_by_home(cache, team, rank)
    return 1 if at == setup.places else setup.distance[setup.home[team], at]


@kernel
def _describe_overview(setup: Setup, state: Town, seat: int, out: Features) -> None:
    team = rules.team_of(seat)
    human, other_human = _humans(seat)
    from_human = setup.distance[state.position[human]]
    from_raccoon = setup.distance[state.position[RACCOON]]
    moves_left = state.moves_left * (state.to_act != GAME_OVER)
    out.i_am_human_1, out.i_am_raccoon = seat == HUMAN_1, seat == RACCOON
    out.my_move, out.scared = state.to_act == seat, state.phase == Phase.SCARED
    out.has_acted = state.has_acted
    out.moves_left, out.no_moves_left = moves_left, moves_left == 0
    out.rounds_left = setup.max_rounds - state.round_number
    out.we_need = setup.trash_to_win - state.score[team]
    out.they_need = setup.trash_to_win - state.score[1 - team]
    out.poop_held, out.poop_on_board = state.poop_held, state.poop_placed
    out.boost_hexes = setup.boost_hexes
    out.between_humans = from_human[state.position[other_human]]
    out.human_to_raccoon = from_raccoon[state.position[human]]
    out.other_human_to_raccoon = from_raccoon[state.position[other_human]]
    out.beside_rival = (from_raccoon[state.position[human]] == 1) | (
        (seat == RACCOON) & (from_raccoon[state.position[other_human]] == 1)
    )
    out.on_sewer = setup.tiles[state.position[seat]] == Tile.SEWER


@kernel
def _heading(setup: Setup, state: Town, cache: Array, seat: int) -> int:
    """The route that a pawn is most likely following."""
    goal = Goal.HOME if state.carrying[seat] >= rules.capacity(setup, seat) else Goal.TRASH
    return route(setup, state, cache, rules.team_of(seat), goal)


@kernel
def _describe_ways(
    setup: Setup, state: Town, cache: Array, seat: int, targets: _Targets, out: Features
) -> None:
    """What lies in each direction and at each Sewer, and what going there would gain."""
    here, team = state.position[seat], rules.team_of(seat)
    to_trash = cache[route(setup, state, cache, team, Goal.TRASH)]
    to_home = cache[route(setup, state, cache, team, Goal.HOME)]
    to_rivals_home = cache[route(setup, state, cache, 1 - team, Goal.HOME)]
    first, second = _others(seat)
    from_first = setup.distance[state.position[first]]
    from_second = setup.distance[state.position[second]]
    # A Human has one rival, who is then counted twice.
    rival = first if seat == RACCOON else second
    from_rival = setup.distance[state.position[rival]]
    rival_way = cache[_heading(setup, state, cache, rival)]
    second_way = cache[_heading(setup, state, cache, second)]
    rival_trip, second_trip = rival_way[state.position[rival]], second_way[state.position[second]]
    rival_reach = _moves_to_come(setup, state, rival) + 1
    second_reach = _moves_to_come(setup, state, second) + 1
    from_here = setup.distance[here]
    for d in range(6):
        at, way = setup.neighbours[here, d], out.direction[d]
        if at == setup.places:
            continue
        litter, delay = state.litter[at], toll(state, team, at)
        way.can_enter = rules.can_enter(setup, state, seat, at)
        way.is_open, way.sewer = rules.is_open(setup, state, at), setup.tiles[at] == Tile.SEWER
        way.trash, way.poop = litter == Litter.TRASH, litter == Litter.POOP
        way.toward_trash = to_trash[here] - to_trash[at] - delay
        way.toward_home = to_home[here] - to_home[at] - delay
        way.toward_cobbler = setup.to_cobbler[here] - setup.to_cobbler[at]
        way.toward_first_other = from_first[here] - from_first[at]
        way.toward_second_other = from_second[here] - from_second[at]
        from_there = setup.distance[at]
        way.toward_target_0 = from_here[targets[0]] - from_there[targets[0]]
        way.toward_target_1 = from_here[targets[1]] - from_there[targets[1]]
        way.toward_target_2 = from_here[targets[2]] - from_there[targets[2]]
        way.toward_target_3 = from_here[targets[3]] - from_there[targets[3]]
        way.toward_target_4 = from_here[targets[4]] - from_there[targets[4]]
        way.beside_rival = (from_rival[at] == 1) | (from_second[at] == 1)
        way.in_rivals_reach = (from_rival[at] <= rival_reach) | (from_second[at] <= second_reach)
        way.on_rivals_path = (from_rival[at] + rival_way[at] <= rival_trip) | (
            from_second[at] + second_way[at] <= second_trip
        )
        way.to_my_home = to_home[at]
        way.to_rivals_home = to_rivals_home[at]
    if seat == RACCOON and setup.tiles[here] == Tile.SEWER:
        for index in range(setup.num_sewers):
            at, sewer = setup.sewers[index], out.sewer[index]
            sewer.is_free = not rules.has_pawn(state, at)
            sewer.toward_trash = to_trash[here] - to_trash[at]
            sewer.toward_home = to_home[here] - to_home[at]
            sewer.in_rivals_reach = from_rival[at] <= rival_reach or from_second[at] <= second_reach


@kernel
def _others(seat: int) -> tuple[int, int]:
    """For a Human, its teammate and the Raccoon; for the Raccoon, the two Humans."""
    return (HUMAN_0, HUMAN_1) if seat == RACCOON else (1 - seat, RACCOON)


@unchecked
def observe_vector(
    setup: Setup, state: Town, seat: int, out: Array, cache: Array = NO_CACHE
) -> None:
    vector, here = cast(out, VECTOR)[0], state.position[seat]
    trash = cache[TRASH_LIST, : survey(setup, state, cache)]
    human, other_human = _humans(seat)
    _describe_overview(setup, state, seat, vector)
    vector.trash_on_board = len(trash)
    _describe_pawn(setup, state, cache, human, vector.human)
    _describe_pawn(setup, state, cache, other_human, vector.other_human)
    _describe_pawn(setup, state, cache, RACCOON, vector.raccoon)
    vector.me = vector.raccoon if seat == RACCOON else vector.human
    near, rivals = nearest_trash(setup, trash, here), 1 - rules.team_of(seat)
    targets = (*near[:3], trash_by_home(cache, rivals, 0), trash_by_home(cache, rivals, 1))
    _describe_trash(setup, state, cache, seat, targets, vector)
    _describe_ways(setup, state, cache, seat, targets, vector)
    # One pass in vector instructions is far quicker than scaling each feature as it is written.
    numbers = cast(out, np.int32)
    for index in range(len(_SCALES)):
        share = np.float32(numbers[index]) * _SCALES[index]
        numbers[index] = np.float32(max(np.float32(-1), min(share, np.float32(1)))).view(np.int32)


def warm_up_score(setup: Setup, vectors: Array) -> Array:
    """A quarter for each Trash delivered, and half that if carried: ours, less the rivals'."""
    seen = vectors.view(_AS_FLOATS)[:, 0]
    humans_lead = seen["human.carrying"] + seen["other_human.carrying"] - seen["raccoon.carrying"]
    lead = np.where(seen["i_am_raccoon"], -humans_lead, humans_lead)
    return lead + 2 * (seen["they_need"] - seen["we_need"])
