"""The two observations. Each is written through a record, whose fields give the values names."""

import numpy as np

from boardgame_envs import Array, SlotGroup, kernel
from boardgame_envs.games.farming import farms, rules
from boardgame_envs.games.farming.cells import Cells, beside, count, first, has, only, without_first
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    OFF_THE_LAND,
    WALK_DIE,
    Action,
    Farm,
    Phase,
    Village,
    Weather,
)
from boardgame_envs.games.features import (
    Features,
    feature_names,
    plane_highs,
)
from boardgame_envs.intrinsics import cast, copy, fields_of, record, unchecked

_PHASE_NAMES = [phase.name.lower() for phase in Phase]
_SHARED_PLANES = record(
    *fields_of("?", " ".join(f"phase_{name}" for name in _PHASE_NAMES)),
    *fields_of("?", "rain dry crop_failure new_seed watered"),
    *fields_of("u1", "my_seat die to_do"),
    ("round_number", "<u2"),
)
_FARM_PLANES = record(
    *fields_of("?", "seed sprout mature advanced dog pest"),
    *fields_of("?", "has_turn is_starter bankrupt has_left"),
    *fields_of("?", "advanced_unlocked basic_sold advanced_sold"),
    ("advanced_price", "u1"),
    ("basic_price", "<u2"),
    *fields_of("<u4", "money opening_money"),
)
_SHARED_BYTES, _FARM_BYTES = _SHARED_PLANES.itemsize, _FARM_PLANES.itemsize

_FARM = record(
    *fields_of("f4", "money pocket_money near_goal bankrupt yet_to_play"),
    *fields_of("f4", "basic_price basic_sold advanced_unlocked advanced_price advanced_sold"),
    *fields_of("f4", "seeds sprouts mature advanced advanced_sprouts ripening_worth"),
    *fields_of("f4", "pest_inside pest_threat catch_odds"),
)
_OVERVIEW = record(
    *fields_of("f4", " ".join(f"phase_{name}" for name in _PHASE_NAMES[: Phase.PICK_STARTER])),
    *fields_of("f4", "my_move rain dry crop_failure first_round rounds_left players"),
    *fields_of("f4", "to_do new_seeds rain_odds failure_odds harvest_group lead"),
    *((name, _FARM) for name in ("me", "opponent", "attacker", "richest_rival")),
)
_CELL = record(
    *fields_of("f4", "seed sprout mature advanced dog pest"),
    *fields_of("f4", "pest_odds entry_odds dog_odds centrality new_risk raid_odds beside_plant"),
)
_OVERVIEW_SIZE = _OVERVIEW.itemsize // 4
_FACE = np.float32(1 / WALK_DIE)


def name_planes(num_players: int) -> dict[str, int]:
    """Farms go clockwise from the observer's, which is `farm[0]`."""
    highs = plane_highs(_SHARED_PLANES)
    for offset in range(num_players):
        highs |= plane_highs(_FARM_PLANES, f"farm[{offset}].")
    return highs


def name_vector(rows: int, cols: int) -> tuple[str, ...]:
    cells = (f"cell[{row},{col}]." for row in range(rows) for col in range(cols))
    per_cell = (name for cell in cells for name in feature_names(_CELL, cell))
    return (*feature_names(_OVERVIEW), *per_cell)


def slot_groups(cells: int) -> tuple[SlotGroup, ...]:
    return (
        SlotGroup(_OVERVIEW_SIZE, cells, _CELL.itemsize // 4, 0, kinds=Action.STOP_BUYING.value),
    )


@kernel
def _clockwise(setup: Setup, start: int, seat: int) -> int:
    """How many seats clockwise `seat` is from `start`."""
    return seat - start + setup.num_players * (seat < start)


@kernel
def _farm_planes(out: Array, start: int) -> Features:
    return cast(out[start : start + _FARM_BYTES], _FARM_PLANES)[0]


@kernel
def _shared_planes(out: Array, start: int) -> Features:
    return cast(out[start : start + _SHARED_BYTES], _SHARED_PLANES)[0]


@unchecked
def observe_planes(setup: Setup, state: Village, seat: int, out: Array) -> None:
    out = cast(out, np.uint8)
    channels = _SHARED_BYTES + setup.num_players * _FARM_BYTES
    _write_counts(setup, state, seat, out[:channels])
    # Counts are the same in every cell. Each copy doubles the cells that hold them.
    filled = channels
    while filled < len(out):
        copy(out[: min(filled, len(out) - filled)], out[filled:])
        filled *= 2
    marked = state.new_seeds | state.watered
    while marked != 0:
        cell = first(marked)
        marked = without_first(marked)
        shared = _shared_planes(out, cell * channels)
        shared.new_seed, shared.watered = has(state.new_seeds, cell), has(state.watered, cell)
    for owner in range(setup.num_players):
        farm, offset = (
            state.farms[owner],
            _SHARED_BYTES + _clockwise(setup, seat, owner) * _FARM_BYTES,
        )
        occupied = farms.plants(farm) | only(farm.dog) | only(farm.pest)
        while occupied != 0:
            cell = first(occupied)
            occupied = without_first(occupied)
            _write_contents(farm, cell, _farm_planes(out, cell * channels + offset))


@kernel
def _write_contents(farm: Farm, cell: int, out: Features) -> None:
    out.seed, out.sprout = has(farm.seeds, cell), has(farm.sprouts, cell)
    out.mature, out.advanced = has(farm.mature, cell), has(farm.advanced, cell)
    out.dog, out.pest = farm.dog == cell, farm.pest == cell


@kernel
def _write_weather(state: Village, out: Features) -> None:
    out.rain, out.dry = state.weather == Weather.RAIN, state.weather == Weather.DRY
    out.crop_failure = state.weather == Weather.CROP_FAILURE


@kernel
def _write_counts(setup: Setup, state: Village, seat: int, out: Array) -> None:
    out[int(Phase.OVER if state.forfeited else state.phase)] = 1
    shared = _shared_planes(out, 0)
    _write_weather(state, shared)
    shared.my_seat, shared.die, shared.to_do = seat, state.die, state.to_do
    shared.round_number = state.round_number
    for owner in range(setup.num_players):
        farm = state.farms[owner]
        shown = _farm_planes(out, _SHARED_BYTES + _clockwise(setup, seat, owner) * _FARM_BYTES)
        shown.has_turn = owner == state.turn
        shown.is_starter = owner == state.starter and state.round_number > 0
        shown.bankrupt, shown.has_left = farm.bankrupt, state.finished[owner]
        shown.advanced_unlocked = farm.advanced_unlocked
        shown.basic_sold, shown.advanced_sold = farm.basic_sold, farm.advanced_sold
        shown.basic_price, shown.advanced_price = farm.basic_price, farm.advanced_price
        shown.money, shown.opening_money = farm.money, farm.opening_money


@kernel
def _share(value: float, whole: float) -> np.float32:
    """`value / whole`, kept within -1 and 1."""
    return max(np.float32(-1), min(np.float32(value) / np.float32(whole), np.float32(1)))


@kernel
def odds_of_hitting(reach: Array, targets: Cells) -> np.float32:
    """The chance that the four-sided die lets a piece with this reach land on a target."""
    faces = 0
    for face in range(WALK_DIE):
        faces += reach[face] & targets != 0
    return np.float32(faces) * _FACE


@kernel
def _describe_farm(setup: Setup, state: Village, owner: int, out: Features) -> None:
    farm = state.farms[owner]
    out.money, out.pocket_money = _share(farm.money, setup.goal), _share(farm.money, 16)
    out.near_goal = 1 - _share(max(0, setup.goal - farm.money), 32)
    out.bankrupt = farm.bankrupt
    out.yet_to_play = _clockwise(setup, state.starter, owner) > _clockwise(
        setup, state.starter, state.turn
    )
    out.basic_price = _share(farm.basic_price, 16)
    out.advanced_price = _share(farm.advanced_price, 16)
    out.basic_sold, out.advanced_sold = farm.basic_sold, farm.advanced_sold
    out.advanced_unlocked = farm.advanced_unlocked
    out.seeds, out.sprouts = _share(count(farm.seeds), 8), _share(count(farm.sprouts), 8)
    out.mature, out.advanced = _share(count(farm.mature), 16), _share(count(farm.advanced), 8)
    out.advanced_sprouts = _share(count(farm.advanced & farm.sprouts), 8)
    ripening = farm.sprouts | farm.mature
    worth = count(ripening & ~farm.advanced) * farm.basic_price
    out.ripening_worth = _share(worth + count(ripening & farm.advanced) * farm.advanced_price, 64)
    out.pest_inside = farm.pest != OFF_THE_LAND
    exposed = farms.plants(farm) & ~only(farm.dog)
    out.pest_threat = odds_of_hitting(setup.pest_reach[farm.pest], exposed)
    out.catch_odds = odds_of_hitting(setup.dog_reach[farm.dog], only(farm.pest))


def bare_lands(setup: Setup) -> Array:
    """The cells' features with nothing on the land but the pest, for each place that it can be."""
    lands = np.zeros((setup.cells + 1, setup.cells), _CELL)
    lands["pest"], lands["pest_odds"] = np.eye(*lands.shape), setup.pest_odds
    lands["entry_odds"], lands["centrality"] = setup.pest_odds[OFF_THE_LAND], setup.centrality
    return lands.view(np.float32)


@kernel
def _count_in(cell: int, first: Cells, second: Cells, third: Cells, fourth: Cells) -> np.float32:
    """The share of the die's faces whose set has this cell."""
    return (
        np.float32(has(first, cell) + has(second, cell) + has(third, cell) + has(fourth, cell))
        * _FACE
    )


@kernel
def _describe_land(setup: Setup, farm: Farm, out: Array) -> None:
    """Each cell: what is on it, who can land on it next, and what a pest on it could reach."""
    copy(setup.bare_lands[farm.pest], out)
    cells, plants = cast(out, _CELL), farms.plants(farm)
    # Walks can be reversed, so a pest can raid a plant from wherever it could walk to from there.
    raid_1 = raid_2 = raid_3 = raid_4 = 0
    left = plants | only(farm.dog)
    while left != 0:
        cell = first(left)
        left = without_first(left)
        _write_contents(farm, cell, cells[cell])
        near, others = setup.pest_reach[cell], ~only(cell) * has(plants, cell)
        raid_1, raid_2 = raid_1 | near[0] & others, raid_2 | near[1] & others
        raid_3, raid_4 = raid_3 | near[2] & others, raid_4 | near[3] & others
    # A plant adds risk only on the rolls with which the pest would otherwise go hungry.
    reach = setup.pest_reach[farm.pest]
    hungry_1, hungry_2 = reach[0] * (reach[0] & plants == 0), reach[1] * (reach[1] & plants == 0)
    hungry_3, hungry_4 = reach[2] * (reach[2] & plants == 0), reach[3] * (reach[3] & plants == 0)
    dog_odds, beside_plant = setup.dog_odds[farm.dog], beside(setup, plants)
    for cell in range(setup.cells):
        shown = cells[cell]
        shown.dog_odds, shown.beside_plant = dog_odds[cell], has(beside_plant, cell)
        shown.new_risk = _count_in(cell, hungry_1, hungry_2, hungry_3, hungry_4)
        shown.raid_odds = _count_in(cell, raid_1, raid_2, raid_3, raid_4)


@unchecked
def observe_vector(setup: Setup, state: Village, seat: int, out: Array) -> None:
    """The cells are those of the land that the observer must decide about, or else its own."""
    overview = cast(out[:_OVERVIEW_SIZE], _OVERVIEW)[0]
    if state.phase < Phase.PICK_STARTER:
        out[int(state.phase)] = 1
    opponent = attacker = richest = farms.opponent_of(setup, state, seat)
    rival, players = opponent, 1
    for _step in range(setup.num_players - 1):
        attacker, players = rival, players + 1
        richest = rival if state.farms[rival].money > state.farms[richest].money else richest
        rival = farms.opponent_of(setup, state, rival)
        if (rival == seat) | (rival == opponent):
            break
    _write_weather(state, overview)
    overview.my_move, overview.first_round = state.to_act == seat, state.round_number == 1
    overview.rounds_left = _share(setup.max_rounds - state.round_number, 32)
    overview.players = _share(players - 2, 4)
    overview.to_do, overview.new_seeds = _share(state.to_do, 8), _share(count(state.new_seeds), 4)
    overview.rain_odds, overview.failure_odds = setup.weather_odds[0], setup.weather_odds[2]
    overview.harvest_group = _share(setup.harvest_group - 1, 16)
    overview.lead = _share(state.farms[seat].money - state.farms[richest].money, 64)
    _describe_farm(setup, state, seat, overview.me)
    _describe_farm(setup, state, opponent, overview.opponent)
    overview.attacker = overview.opponent
    overview.richest_rival = overview.opponent
    if attacker != opponent:
        _describe_farm(setup, state, attacker, overview.attacker)
    if richest != opponent:
        _describe_farm(setup, state, richest, overview.richest_rival)
    owner = rules.land_in_play(setup, state) if state.to_act == seat else seat
    _describe_land(setup, state.farms[owner], out[_OVERVIEW_SIZE:])
