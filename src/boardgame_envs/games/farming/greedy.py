"""`greedy-v0`: a scripted player. Papers quote it, so its choices must never change."""

from boardgame_envs import kernel
from boardgame_envs.games.farming import farms, rules
from boardgame_envs.games.farming.cells import beside, count, first, has, only, without_first
from boardgame_envs.games.farming.observations import odds_of_hitting
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    OFF_THE_LAND,
    PLANT_DIE,
    Action,
    Farm,
    Phase,
    Village,
    Weather,
)


@kernel
def greedy_action(setup: Setup, state: Village) -> int:
    kind, cells = rules.choices(setup, state)
    farm = state.farms[rules.land_in_play(setup, state)]
    if state.phase == Phase.BUY:
        spare = farm.money - _water_money(setup, state, farm)
        pays_better = (
            farm.advanced_price - setup.advanced_cost > farm.basic_price - setup.basic_cost
        )
        if pays_better and rules.can_buy_advanced(setup, state) and spare >= setup.advanced_cost:
            kind = Action.PLANT_ADVANCED
        elif state.to_do == 0 and spare < setup.basic_cost:
            return Action.STOP_BUYING * setup.cells
    best, best_appeal = first(cells), -1e9
    while cells != 0:
        cell = first(cells)
        cells = without_first(cells)
        appeal = _appeal(setup, state, farm, cell)
        if appeal > best_appeal:
            best, best_appeal = cell, appeal
    return kind * setup.cells + best


@kernel
def _water_money(setup: Setup, state: Village, farm: Farm) -> int:
    """Enough for the worst roll with one more seed, and for next turn's seed."""
    if state.weather == Weather.RAIN and farm.sprouts != 0:
        return 0
    return min(PLANT_DIE, count(farms.immature(farm)) + 1) * setup.water_cost + setup.basic_cost


@kernel
def _worth(farm: Farm, cell: int) -> float:
    """Ripeness first, then price; 0 for a free cell."""
    ripeness = has(farm.seeds, cell) + 2 * has(farm.sprouts, cell) + 3 * has(farm.mature, cell)
    return ripeness + 0.5 * has(farm.advanced, cell)


@kernel
def _appeal(setup: Setup, state: Village, farm: Farm, cell: int) -> float:
    phase, plants = state.phase, farms.plants(farm)
    danger = float(setup.pest_odds[farm.pest, cell])
    central = float(setup.centrality[cell])
    if phase == Phase.PLACE_DOG:
        return central
    if phase in (Phase.FIRST_SEEDS, Phase.BUY):
        company = count(beside(setup, only(cell)) & plants) if setup.harvest_group > 1 else 0
        return company - danger - 2 * float(setup.pest_odds[OFF_THE_LAND, cell])
    if phase == Phase.WATER:
        return _worth(farm, cell) + 0.1 * danger
    if phase == Phase.PULL:
        return _worth(farm, cell) - 0.1 * danger
    if phase == Phase.MOVE_PEST:
        next_meal = odds_of_hitting(setup.pest_reach[cell], plants & ~only(cell))
        return _worth(farm, cell) + 0.4 * float(next_meal)
    catches = cell == farm.pest
    return 10 * catches + _worth(farm, cell) * danger + 0.1 * central
