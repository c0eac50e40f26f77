"""Selling crops, and how each player's prices slide."""

from boardgame_envs import kernel
from boardgame_envs.games.farming.cells import Cells, count, first, group_around
from boardgame_envs.games.farming.farms import clear
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import (
    Farm,
)


@kernel
def harvest(setup: Setup, farm: Farm) -> Cells:
    """The mature plants that stand in groups large enough to sell."""
    if setup.harvest_group == 1:
        return farm.mature
    unsorted, crop = farm.mature, farm.mature
    while unsorted != 0:
        group = group_around(setup, first(unsorted), unsorted)
        unsorted &= ~group
        if count(group) < setup.harvest_group:
            crop &= ~group
    return crop


@kernel
def worth(farm: Farm, crop: Cells) -> int:
    basic, advanced = count(crop & ~farm.advanced), count(crop & farm.advanced)
    return basic * farm.basic_price + advanced * farm.advanced_price


@kernel
def sell_mature_crops(setup: Setup, farm: Farm) -> None:
    crop = harvest(setup, farm)
    basic, advanced = crop & ~farm.advanced, crop & farm.advanced
    farm.money += worth(farm, crop)
    clear(farm, crop)
    if basic != 0:
        slide_basic_price(setup, farm)
    if advanced != 0:
        slide_advanced_price(setup, farm)


@kernel
def slide_basic_price(setup: Setup, farm: Farm) -> None:
    """Every second selling turn takes $1 off. The floor unlocks Advanced crops."""
    is_at_floor = farm.basic_price == setup.basic_floor
    if not is_at_floor:
        farm.basic_price, farm.basic_sold = farm.basic_price - farm.basic_sold, not farm.basic_sold
    if is_at_floor or (setup.unlock == "price" and farm.basic_price == setup.basic_floor):
        farm.advanced_unlocked = setup.advanced_crops


@kernel
def slide_advanced_price(setup: Setup, farm: Farm) -> None:
    """Every second selling turn takes $2 off. The first sale at the floor resets Basic."""
    if not farm.advanced_sold:
        farm.advanced_sold = True
        if farm.advanced_price == setup.advanced_floor:
            farm.basic_price, farm.basic_sold = setup.basic_price, False
    elif farm.advanced_price > setup.advanced_floor:
        farm.advanced_price = max(setup.advanced_floor, farm.advanced_price - 2)
        farm.advanced_sold = False
