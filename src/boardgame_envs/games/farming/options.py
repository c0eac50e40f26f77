"""The options of the farming game, and what follows from them."""

from typing import Any, Literal

from boardgame_envs import Array, OptionError, Rules, field
from boardgame_envs.games.farming.position import MAX_PLAYERS, MAX_SIDE, Village

MOST, DEAREST = 10_000, 255
VARIANTS: dict[str, dict[str, Any]] = {
    "latest": {},
    "playtest_2": {
        "start_money": 75,
        "goal": 200,
        "start_seeds": 10,
        "max_seeds": 5,
        "min_plants": 10,
        "harvest_group": 8,
        "basic_price": 10,
        "basic_floor": 10,
        "advanced_crops": False,
    },
}


class Setup(Rules[Village]):
    variant: str = field("latest", presets=VARIANTS)
    """A set of defaults for the other options."""
    num_players: int = field(2, low=2, high=MAX_PLAYERS, counts_seats=True)
    """Farmers; one boxed set seats 4."""
    rows: int = field(5, low=3, high=MAX_SIDE)
    """Rows of cells in each land."""
    cols: int = field(5, low=3, high=MAX_SIDE)
    """Columns of cells in each land."""
    start_money: int = field(15, high=MOST)
    """Each farmer's dollars at set-up."""
    goal: int = field(100, high=MOST)
    """Dollars that end the game; more than start_money."""
    start_seeds: int = field(3, high=MOST)
    """Seeds planted at set-up; they must fit on a land."""
    min_seeds: int = field(1, high="max_seeds")
    """Seeds owed each turn."""
    max_seeds: int = field(3, low=1, high=MOST)
    """The most seeds bought in a turn."""
    min_plants: int = field(0, high=MOST)
    """A farmer with fewer plants owes the shortfall in seeds."""
    harvest_group: int = field(1, low=1, high=MOST)
    """Mature plants sell only in groups this large, joined along rows and columns."""
    basic_price: int = field(7, high=MOST)
    """What Basic first sells for."""
    basic_floor: int = field(5, high="basic_price")
    """Where Basic's price stops falling."""
    advanced_crops: bool = True
    """Whether Advanced seeds can be unlocked."""
    spinner: tuple[float, float, float] = (1, 1, 1)
    """Weights of Rain, Dry and Crop failure."""
    pest_entry: Literal["far_row", "any_edge"] = "far_row"
    """Where a pest enters: row 0, or the whole rim."""
    max_rounds: int = field(200, low=1, high=MOST)
    """Rounds before truncation."""
    basic_cost: int = field(1, low=1, high="advanced_cost")
    """The cost of a Basic seed."""
    advanced_cost: int = field(3, low=1, high=DEAREST)
    """The cost of an Advanced seed."""
    water_cost: int = field(1, low=1, high=DEAREST)
    """The cost of watering one plant."""
    advanced_price: int = field(12, low=1, high=DEAREST)
    """What Advanced first sells for."""
    advanced_floor: int = field(6, low=1, high="advanced_price")
    """Where Advanced's price stops falling."""
    unlock: Literal["sale", "price"] = "sale"
    """What unlocks Advanced: selling Basic at its floor price, or just reaching that price."""

    # Worked out in geometry.py.
    cells: int
    last_cell: int
    last_seat: int
    weather_weights: Array
    weather_odds: Array
    # Sets of cells.
    land: int
    far_row: int
    entry: int
    not_last_row: int
    not_last_col: int
    # For the observations and `greedy`. The last row is for a piece that is off the land.
    pest_reach: Array
    dog_reach: Array
    pest_odds: Array
    dog_odds: Array
    centrality: Array
    bare_lands: Array


def check_options(setup: Setup) -> None:
    cells = setup.rows * setup.cols
    for name in ("start_seeds", "min_plants", "harvest_group"):
        if (value := getattr(setup, name)) > cells:
            raise OptionError(f"{name} ({value}) must not be above rows * cols ({cells})")
    if setup.goal <= setup.start_money:
        raise OptionError(f"goal ({setup.goal}) must be above start_money ({setup.start_money})")
    if not any(setup.spinner):
        raise OptionError("spinner's weights (rain, dry, crop failure) must not all be 0")
