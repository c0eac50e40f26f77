"""A position of the farming game, and the numbers that the rulebook fixes."""

from collections.abc import Sequence
from enum import IntEnum

from boardgame_envs import Position, Record, field

MAX_SIDE, MAX_PLAYERS = 8, 8
MAX_MONEY = 1_000_000
OFF_THE_LAND = -1
PLANT_DIE, WALK_DIE, DOG_BONUS = 10, 4, 2


class Action(IntEnum):
    """An action's number is its kind times the number of cells, plus the cell."""

    PLANT_BASIC = 0
    PLANT_ADVANCED = 1
    PULL = 2
    WATER = 3
    MOVE_PEST = 4
    MOVE_DOG = 5
    STOP_BUYING = 6


class Weather(IntEnum):
    UNSPUN = -1
    RAIN = 0
    DRY = 1
    CROP_FAILURE = 2


class Phase(IntEnum):
    """Decisions come first, and chance's steps from PICK_STARTER on."""

    PLACE_DOG = 0
    FIRST_SEEDS = 1
    BUY = 2
    PULL = 3
    WATER = 4
    MOVE_PEST = 5
    MOVE_DOG = 6
    PICK_STARTER = 7
    SPIN = 8
    FAILURE_ROLL = 9
    WATER_ROLL = 10
    PEST_ROLL = 11
    DOG_ROLL = 12
    OVER = 13


class Ending(IntEnum):
    NONE = 0
    ALL_BANKRUPT = 1
    LAST_STANDING = 2
    GOAL = 3
    OUT_OF_ROUNDS = 4


class Farm(Record):
    # Sets of cells: the plants of growth 0, 1 and 2, and those among them that are Advanced.
    # A set uses all 64 bits, and so has no limits.
    seeds: int
    sprouts: int
    mature: int
    advanced: int
    money: int = field(high=MAX_MONEY)
    opening_money: int = field(high=MAX_MONEY)
    dog: int = field(OFF_THE_LAND, high="last_cell")
    pest: int = field(OFF_THE_LAND, high="last_cell")
    """The pest on this land, which belongs to the player before."""
    basic_price: int = field(low="basic_floor", high="basic_price")
    advanced_price: int = field(low="advanced_floor", high="advanced_price")
    # Whether a crop has had a selling turn at its present price.
    basic_sold: bool
    advanced_sold: bool
    advanced_unlocked: bool
    bankrupt: bool


class Village(Position):
    round_number: int = field(high="max_rounds")
    starter: int = field(high="last_seat")
    """The seat that opens each round."""
    turn: int = field(high="last_seat")
    phase: Phase
    weather: Weather = Weather.UNSPUN
    ending: Ending
    die: int = field(high=PLANT_DIE)
    to_do: int = field(high="cells")
    """Seeds owed, or plants yet to be planted, pulled or watered."""
    # Sets of cells.
    new_seeds: int
    watered: int
    farms: Sequence[Farm] = field(per_seat=True)
