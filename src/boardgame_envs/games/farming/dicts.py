"""Positions as plain dicts, and the checks that an edited one must pass."""

from typing import Any

from boardgame_envs import JsonValue
from boardgame_envs.games.farming import farms, rules
from boardgame_envs.games.farming.cells import Cells, as_list, as_set, count, has, only
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    OFF_THE_LAND,
    WALK_DIE,
    Farm,
    Phase,
    Village,
    Weather,
)

_PHASES = [phase.name.lower() for phase in Phase]
_WEATHER = ["rain", "dry", "crop_failure"]
_KINDS = ["basic", "advanced"]
_GROWTH = ("seeds", "sprouts", "mature")
_FLAGS = ("bankrupt", "advanced_unlocked", "basic_sold", "advanced_sold")
_SET_UP = (Phase.PLACE_DOG, Phase.FIRST_SEEDS, Phase.PICK_STARTER)


def coordinates(setup: Setup, cell: int) -> list[int] | None:
    return None if cell == OFF_THE_LAND else list(divmod(int(cell), setup.cols))


def write_position(setup: Setup, state: Village) -> dict[str, Any]:
    return {
        "round": state.round_number,
        "weather": None if state.weather == Weather.UNSPUN else _WEATHER[state.weather],
        "phase": _PHASES[state.phase],
        "turn": state.turn,
        "starter": state.starter,
        "die": state.die,
        "to_do": state.to_do,
        "new_seeds": [coordinates(setup, cell) for cell in as_list(state.new_seeds)],
        "watered": [coordinates(setup, cell) for cell in as_list(state.watered)],
        "players": [_write_player(setup, state, seat) for seat in range(setup.num_players)],
    }


def _write_player(setup: Setup, state: Village, seat: int) -> dict[str, Any]:
    farm, victim = state.farms[seat], state.farms[farms.opponent_of(setup, state, seat)]
    return {
        "money": farm.money,
        "opening_money": farm.opening_money,
        "dog": coordinates(setup, farm.dog),
        "pest": None if state.finished[seat] else coordinates(setup, victim.pest),
        "basic_price": farm.basic_price,
        "advanced_price": farm.advanced_price,
        **{name: getattr(farm, name) for name in _FLAGS},
        "has_left": bool(state.finished[seat]),
        "plants": sorted(
            [*divmod(cell, setup.cols), _KINDS[has(farm.advanced, cell)], growth]
            for growth, name in enumerate(_GROWTH)
            for cell in as_list(getattr(farm, name))
        ),
    }


def read_position(setup: Setup, position: JsonValue, state: Village) -> None:
    phase = Phase(position["phase"].choice(_PHASES))
    setup.read_field(state, "round_number", position["round"])
    weather = position["weather"]
    state.weather = Weather.UNSPUN if weather.is_null else Weather(weather.choice(_WEATHER))
    for name in ("turn", "starter", "die", "to_do"):
        setup.read_field(state, name, position[name])
    players = position["players"].items(setup.num_players)
    keys = _write_player(setup, state, 0)
    for seat, player in enumerate(players):
        player.allow_only(keys)
        _read_farm(setup, player, state.farms[seat])
        state.finished[seat] = has_left = player["has_left"].boolean()
        state.returns[seat] = -has_left
    staying = (~state.finished).sum()
    position["players"].require(staying >= 2, "must have two or more who have not left")
    for seat, player in enumerate(players):
        _read_pest(setup, player["pest"], state, seat)
        _check_player(setup, player, state, seat, phase)
    farm = state.farms[state.turn]
    # A plant that was edited away takes its marks with it.
    state.new_seeds = _read_cells(setup, position["new_seeds"]) & farm.seeds
    state.watered = _read_cells(setup, position["watered"]) & farms.plants(farm)
    _check_phase(setup, position, state, phase)
    if phase == Phase.OVER:
        rules.close_round(setup, state)
        position["phase"].require(state.phase == Phase.OVER, "is 'over', but the game would go on")
    rules.enter(setup, state, phase)


def _read_cell(setup: Setup, item: JsonValue) -> int:
    return item.grid_index(setup.rows, setup.cols)


def _read_cells(setup: Setup, items: JsonValue) -> Cells:
    return as_set(_read_cell(setup, item) for item in items.items(0, setup.cells))


def _read_farm(setup: Setup, player: JsonValue, farm: Farm) -> None:
    for name in ("money", "opening_money", "basic_price", "advanced_price", *_FLAGS):
        setup.read_field(farm, name, player[name])
    farm.dog = OFF_THE_LAND if player["dog"].is_null else _read_cell(setup, player["dog"])
    is_step = (setup.advanced_price - farm.advanced_price) % 2 == 0
    parity = "odd" if setup.advanced_price % 2 else "even"
    player["advanced_price"].require(
        is_step or farm.advanced_price == setup.advanced_floor, f"must be {parity}"
    )
    for plant in player["plants"].items(0, setup.cells):
        row, col, kind, growth = plant.items(4)
        cell = only(row.integer(0, setup.rows - 1) * setup.cols + col.integer(0, setup.cols - 1))
        plant.require(farms.plants(farm) & cell == 0, "is on a cell that already has a plant")
        stage = _GROWTH[growth.integer(0, 2)]
        setattr(farm, stage, getattr(farm, stage) | cell)
        farm.advanced |= cell * kind.choice(_KINDS)
    if not setup.advanced_crops and (farm.advanced_unlocked or farm.advanced):
        player.refuse("has Advanced crops, but advanced_crops is off")


def _read_pest(setup: Setup, pest: JsonValue, state: Village, seat: int) -> None:
    if not pest.is_null:
        pest.require(not state.finished[seat], "must be null for a player who has left")
        victim = state.farms[farms.opponent_of(setup, state, seat)]
        victim.pest = _read_cell(setup, pest)
        pest.require(victim.pest != victim.dog, "is on the opponent's dog")


def _check_player(setup: Setup, player: JsonValue, state: Village, seat: int, phase: Phase) -> None:
    farm, has_left = state.farms[seat], state.finished[seat]
    player["money"].require(not (farm.bankrupt and farm.money), "must be 0 when bankrupt")
    waits_to_set_up = phase in _SET_UP[:2] and seat > state.turn - (phase == Phase.PLACE_DOG)
    if has_left or waits_to_set_up:
        is_bare = farm.dog == OFF_THE_LAND and farms.plants(farm) == 0
        player.require(is_bare, "can have no dog or plants before set-up or after leaving")
    else:
        player["dog"].require(farm.dog != OFF_THE_LAND, "must be on a cell")
    order = [(other - state.starter) % setup.num_players for other in (seat, state.turn)]
    has_played = phase not in (*_SET_UP, Phase.SPIN) and order[0] < order[1]
    may_be_bankrupt = has_played or phase == Phase.OVER or (has_left and phase not in _SET_UP)
    player["bankrupt"].require(may_be_bankrupt or not farm.bankrupt, "is true before the turn")
    player["has_left"].require(farm.bankrupt or not has_left, "is true, but not bankrupt")


def _check_phase(setup: Setup, position: JsonValue, state: Village, phase: Phase) -> None:
    """Refuse a position whose step could not be carried out."""
    name = repr(_PHASES[phase])
    is_set_up = phase in _SET_UP
    position["round"].require(is_set_up == (state.round_number == 0), f"does not fit phase {name}")
    is_unspun = is_set_up or phase == Phase.SPIN
    position["weather"].require(
        is_unspun == (state.weather == Weather.UNSPUN), f"does not fit phase {name}"
    )
    farm, to_do = state.farms[state.turn], state.to_do
    if phase != Phase.OVER:
        position["turn"].require(not state.finished[state.turn], "is of a player who has left")
    is_buying = phase in (Phase.BUY, Phase.FAILURE_ROLL, Phase.PULL)
    position["new_seeds"].require(is_buying or not state.new_seeds, f"must be empty in {name}")
    position["watered"].require(
        phase == Phase.WATER or not state.watered, f"must be empty in {name}"
    )
    free = count(farms.free_cells(setup, farm))
    affordable = min(free, farm.money // setup.basic_cost, setup.max_seeds - count(state.new_seeds))
    most_to_do = {
        Phase.FIRST_SEEDS: free,
        Phase.BUY: affordable,
        Phase.PULL: count(rules.old_plants(state)),
        Phase.WATER: count(rules.thirsty_plants(state)),
    }
    fewest = phase in most_to_do and phase != Phase.BUY
    position["to_do"].require(
        fewest <= to_do <= most_to_do.get(phase, 0), f"cannot be done, in phase {name}"
    )
    is_possible = {
        Phase.SPIN: state.turn == farms.first_to_play(setup, state),
        Phase.BUY: state.round_number > 1 and rules.can_buy(setup, state),
        Phase.FAILURE_ROLL: state.weather == Weather.CROP_FAILURE and rules.old_plants(state) != 0,
        Phase.PULL: state.weather == Weather.CROP_FAILURE,
        Phase.WATER_ROLL: state.weather != Weather.RAIN and farms.immature(farm) != 0,
        Phase.WATER: state.weather != Weather.RAIN,
        Phase.MOVE_PEST: 1 <= state.die <= WALK_DIE,
        Phase.DOG_ROLL: state.round_number > 1,
        Phase.MOVE_DOG: state.round_number > 1 and 1 <= state.die <= WALK_DIE,
    }
    position["phase"].require(is_possible.get(phase, True), f"cannot be {name} in this position")
