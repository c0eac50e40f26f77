"""The rules of the farming game. `setup` is what the options fix, and `state` is the position.

Each step of a turn either waits, by entering a phase, or calls the next step.
"""

from boardgame_envs import CHANCE, GAME_OVER, Array, kernel
from boardgame_envs.games.farming.cells import Cells, count, first, only, walk, without_first
from boardgame_envs.games.farming.farms import (
    clear,
    first_to_play,
    free_cells,
    grow,
    immature,
    opponent_of,
    plants,
)
from boardgame_envs.games.farming.market import sell_mature_crops
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    DOG_BONUS,
    OFF_THE_LAND,
    PLANT_DIE,
    WALK_DIE,
    Action,
    Ending,
    Farm,
    Phase,
    Village,
    Weather,
)


@kernel
def enter(setup: Setup, state: Village, phase: Phase) -> None:
    state.phase = phase
    if phase == Phase.PULL:
        state.to_act = opponent_of(setup, state, state.turn)
    elif phase < Phase.PICK_STARTER:
        state.to_act = state.turn
    else:
        state.to_act = GAME_OVER if phase == Phase.OVER else CHANCE


# Set-up


def set_up(setup: Setup, state: Village) -> None:
    for farm in state.farms:
        farm.money = farm.opening_money = setup.start_money
        farm.basic_price, farm.advanced_price = setup.basic_price, setup.advanced_price
    enter(setup, state, Phase.PLACE_DOG)


@kernel
def continue_set_up(setup: Setup, state: Village) -> None:
    if state.to_do > 0:
        enter(setup, state, Phase.FIRST_SEEDS)
    elif state.turn + 1 < setup.num_players:
        state.turn += 1
        enter(setup, state, Phase.PLACE_DOG)
    else:
        enter(setup, state, Phase.PICK_STARTER)


# A round


@kernel
def start_round(setup: Setup, state: Village) -> None:
    state.round_number += 1
    state.weather = Weather.UNSPUN
    state.turn = first_to_play(setup, state)
    for farm in state.farms:
        farm.opening_money = farm.money
    enter(setup, state, Phase.SPIN)


@kernel
def start_turn(setup: Setup, state: Village) -> None:
    farm = state.farms[state.turn]
    if state.round_number == 1:
        face_crop_failure(setup, state)
        return
    state.to_do = seeds_owed(setup, farm)
    if farm.money < seed_bill(setup, farm):
        go_bankrupt(setup, state)
    else:
        continue_buying(setup, state)


@kernel
def end_turn(setup: Setup, state: Village) -> None:
    state.new_seeds = state.watered = state.to_do = 0
    following = opponent_of(setup, state, state.turn)
    if following == first_to_play(setup, state):
        close_round(setup, state)
    else:
        state.turn = following
        start_turn(setup, state)


@kernel
def go_bankrupt(setup: Setup, state: Village) -> None:
    farm = state.farms[state.turn]
    farm.money, farm.bankrupt = 0, True
    end_turn(setup, state)


# 1. Buy


@kernel
def seeds_owed(setup: Setup, farm: Farm) -> int:
    wanted = max(setup.min_seeds, setup.min_plants - count(plants(farm)))
    return min(count(free_cells(setup, farm)), setup.max_seeds, wanted)


@kernel
def seed_bill(setup: Setup, farm: Farm) -> int:
    return seeds_owed(setup, farm) * setup.basic_cost


@kernel
def can_buy(setup: Setup, state: Village) -> bool:
    farm = state.farms[state.turn]
    has_room = free_cells(setup, farm) != 0 and count(state.new_seeds) < setup.max_seeds
    return has_room and farm.money >= setup.basic_cost


@kernel
def can_buy_advanced(setup: Setup, state: Village) -> bool:
    """It must leave enough for each seed that is still owed."""
    farm = state.farms[state.turn]
    still_owed = max(0, state.to_do - 1)
    return (
        farm.advanced_unlocked and farm.money >= setup.advanced_cost + still_owed * setup.basic_cost
    )


@kernel
def buy_seed(setup: Setup, state: Village, cell: int, is_advanced: bool) -> None:
    farm = state.farms[state.turn]
    farm.money -= setup.advanced_cost if is_advanced else setup.basic_cost
    farm.seeds |= only(cell)
    if is_advanced:
        farm.advanced |= only(cell)
    state.new_seeds |= only(cell)
    state.to_do = max(0, state.to_do - 1)
    continue_buying(setup, state)


@kernel
def continue_buying(setup: Setup, state: Village) -> None:
    if can_buy(setup, state):
        enter(setup, state, Phase.BUY)
    else:
        face_crop_failure(setup, state)


# 2. Crop failure


@kernel
def old_plants(state: Village) -> Cells:
    """Seeds planted this turn are safe from crop failure."""
    return plants(state.farms[state.turn]) & ~state.new_seeds


@kernel
def face_crop_failure(setup: Setup, state: Village) -> None:
    if state.weather == Weather.CROP_FAILURE and old_plants(state) != 0:
        enter(setup, state, Phase.FAILURE_ROLL)
    else:
        grow_crops(setup, state)


@kernel
def pull_plant(setup: Setup, state: Village, cell: int) -> None:
    clear(state.farms[state.turn], only(cell))
    state.to_do -= 1
    if state.to_do == 0:
        grow_crops(setup, state)


# 3. Grow


@kernel
def thirsty_plants(state: Village) -> Cells:
    return immature(state.farms[state.turn]) & ~state.watered


@kernel
def grow_crops(setup: Setup, state: Village) -> None:
    farm = state.farms[state.turn]
    state.new_seeds = 0
    if state.weather == Weather.RAIN:
        grow(farm, immature(farm))
    elif immature(farm) != 0:
        enter(setup, state, Phase.WATER_ROLL)
        return
    go_to_market(setup, state)


@kernel
def plants_to_water(farm: Farm, roll: int) -> int:
    return min(roll, count(immature(farm)))


@kernel
def water_bill(setup: Setup, farm: Farm, roll: int) -> int:
    return plants_to_water(farm, roll) * setup.water_cost


@kernel
def pay_for_water(setup: Setup, state: Village, roll: int) -> None:
    """Water is not optional."""
    farm = state.farms[state.turn]
    state.to_do, bill = plants_to_water(farm, roll), water_bill(setup, farm, roll)
    if farm.money < bill:
        go_bankrupt(setup, state)
    else:
        farm.money -= bill
        enter(setup, state, Phase.WATER)


@kernel
def water_plant(setup: Setup, state: Village, cell: int) -> None:
    grow(state.farms[state.turn], only(cell))
    state.watered |= only(cell)
    state.to_do -= 1
    if state.to_do == 0:
        go_to_market(setup, state)


# 4. Sell


@kernel
def go_to_market(setup: Setup, state: Village) -> None:
    state.watered = 0
    sell_mature_crops(setup, state.farms[state.turn])
    enter(setup, state, Phase.PEST_ROLL)


# 5. Pest


@kernel
def pest_walk(setup: Setup, start: int, roll: int) -> Cells:
    """From outside, the first step is onto the land."""
    if start == OFF_THE_LAND:
        return walk(setup, setup.entry, roll - 1)
    return walk(setup, only(start), roll)


@kernel
def move_pest(setup: Setup, state: Village, cell: int) -> None:
    victim = state.farms[opponent_of(setup, state, state.turn)]
    victim.pest = cell
    clear(victim, only(cell))
    if state.round_number > 1:
        enter(setup, state, Phase.DOG_ROLL)
    else:
        end_turn(setup, state)


# 6. Dog


@kernel
def dog_walk(setup: Setup, start: int, roll: int) -> Cells:
    return walk(setup, only(start), roll + DOG_BONUS)


@kernel
def move_dog(setup: Setup, state: Village, cell: int) -> None:
    farm = state.farms[state.turn]
    farm.dog = cell
    if farm.pest == cell:
        farm.pest = OFF_THE_LAND
    end_turn(setup, state)


# Closing a round


@kernel
def close_round(setup: Setup, state: Village) -> None:
    solvent = with_money = most = 0
    for farm in state.farms:
        solvent += not farm.bankrupt
        with_money += farm.money > 0
        most = max(most, farm.money)
    if solvent == 0:
        award_game(setup, state, Ending.ALL_BANKRUPT)
    elif solvent == 1 or with_money == 1:
        award_game(setup, state, Ending.LAST_STANDING)
    elif most >= setup.goal:
        award_game(setup, state, Ending.GOAL)
    else:
        dismiss_bankrupt_players(setup, state)
        if state.round_number < setup.max_rounds:
            start_round(setup, state)
        else:
            state.truncated, state.ending = True, Ending.OUT_OF_ROUNDS
            enter(setup, state, Phase.OVER)


@kernel
def standing(state: Village, seat: int, ending: Ending) -> int:
    """What decides the winner. A solvent player with $0 still stands above a bankrupt one."""
    if state.finished[seat]:
        return -1
    farm = state.farms[seat]
    return farm.opening_money if ending == Ending.ALL_BANKRUPT else farm.money + (not farm.bankrupt)


@kernel
def award_game(setup: Setup, state: Village, ending: Ending) -> None:
    """A sole winner gets +1, players tied for the win 0, and everyone else -1."""
    best = winners = 0
    for seat in range(setup.num_players):
        best = max(best, standing(state, seat, ending))
    for seat in range(setup.num_players):
        winners += standing(state, seat, ending) == best
    for seat in range(setup.num_players):
        is_best = standing(state, seat, ending) == best
        state.returns[seat] = int(winners == 1) if is_best else -1
    state.ending = ending
    enter(setup, state, Phase.OVER)


@kernel
def dismiss_bankrupt_players(setup: Setup, state: Village) -> None:
    for seat in range(setup.num_players):
        farm = state.farms[seat]
        if farm.bankrupt and not state.finished[seat]:
            state.farms[opponent_of(setup, state, seat)].pest = OFF_THE_LAND
            farm.dog = farm.pest = OFF_THE_LAND
            clear(farm, setup.land)
            state.finished[seat] = True
            state.returns[seat] = -1


# Decisions and chance


@kernel
def land_in_play(setup: Setup, state: Village) -> int:
    """Whose land the decision at hand is about."""
    return opponent_of(setup, state, state.turn) if state.phase == Phase.MOVE_PEST else state.turn


@kernel
def choices(setup: Setup, state: Village) -> tuple[Action, Cells]:
    """The kind of action that is due, and the cells where it is legal."""
    farm, phase = state.farms[land_in_play(setup, state)], state.phase
    if phase == Phase.PLACE_DOG:
        return Action.MOVE_DOG, setup.far_row
    if phase == Phase.PULL:
        return Action.PULL, old_plants(state)
    if phase == Phase.WATER:
        return Action.WATER, thirsty_plants(state)
    if phase == Phase.MOVE_PEST:
        return Action.MOVE_PEST, pest_walk(setup, farm.pest, state.die) & ~only(farm.dog)
    if phase == Phase.MOVE_DOG:
        return Action.MOVE_DOG, dog_walk(setup, farm.dog, state.die)
    return Action.PLANT_BASIC, free_cells(setup, farm)


@kernel
def legal_actions(setup: Setup, state: Village, legal: Array) -> int:
    """List the legal actions in order, and return how many there are."""
    kind, cells = choices(setup, state)
    total = count(cells)
    for index in range(total):
        legal[index] = kind * setup.cells + first(cells)
        cells = without_first(cells)
    if state.phase == Phase.BUY:
        if can_buy_advanced(setup, state):
            for index in range(total):
                legal[total + index] = Action.PLANT_ADVANCED * setup.cells + legal[index]
            total *= 2
        if state.to_do == 0:
            legal[total] = Action.STOP_BUYING * setup.cells
            total += 1
    return total


@kernel
def apply_action(setup: Setup, state: Village, action: int) -> None:
    kind, cell = divmod(action, setup.cells)
    if state.phase == Phase.PLACE_DOG:
        state.farms[state.turn].dog = cell
        state.to_do = setup.start_seeds
        continue_set_up(setup, state)
    elif state.phase == Phase.FIRST_SEEDS:
        state.farms[state.turn].seeds |= only(cell)
        state.to_do -= 1
        continue_set_up(setup, state)
    elif kind == Action.STOP_BUYING:
        face_crop_failure(setup, state)
    elif kind == Action.PULL:
        pull_plant(setup, state, cell)
    elif kind == Action.WATER:
        water_plant(setup, state, cell)
    elif kind == Action.MOVE_PEST:
        move_pest(setup, state, cell)
    elif kind == Action.MOVE_DOG:
        move_dog(setup, state, cell)
    else:
        buy_seed(setup, state, cell, kind == Action.PLANT_ADVANCED)


@kernel
def chance_weights(setup: Setup, state: Village, weights: Array) -> int:
    """Weigh each outcome of the chance step that is due, and return one more than the highest."""
    if state.phase == Phase.SPIN:
        for weather in range(3):
            weights[weather] = setup.weather_weights[weather]
        return 3
    if state.phase == Phase.PICK_STARTER:
        lowest, highest = 0, setup.num_players - 1
    elif state.phase >= Phase.PEST_ROLL:
        lowest, highest = 1, WALK_DIE
    else:
        # The ten-sided die is rerolled until it is no higher than the number of plants.
        lowest, highest = 1, min(PLANT_DIE, count(plants(state.farms[state.turn])))
    for outcome in range(lowest, highest + 1):
        weights[outcome] = 1
    return highest + 1


@kernel
def apply_outcome(setup: Setup, state: Village, outcome: int) -> None:
    phase = state.phase
    if phase == Phase.PICK_STARTER:
        state.starter = outcome
        start_round(setup, state)
    elif phase == Phase.SPIN:
        state.weather = Weather(outcome)
        start_turn(setup, state)
    else:
        state.die = outcome
        if phase == Phase.FAILURE_ROLL:
            state.to_do = min(outcome, count(old_plants(state)))
            enter(setup, state, Phase.PULL)
        elif phase == Phase.WATER_ROLL:
            pay_for_water(setup, state, outcome)
        else:
            enter(setup, state, Phase.MOVE_PEST if phase == Phase.PEST_ROLL else Phase.MOVE_DOG)
