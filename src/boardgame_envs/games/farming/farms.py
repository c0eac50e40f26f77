"""Who sits where, and what grows on a land."""

from boardgame_envs import kernel
from boardgame_envs.games.farming.cells import Cells
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import Farm, Village


@kernel
def opponent_of(setup: Setup, state: Village, seat: int) -> int:
    """The next seat clockwise that has not left the game."""
    while True:
        seat = seat + 1 if seat + 1 < setup.num_players else 0
        if not state.finished[seat]:
            return seat


@kernel
def first_to_play(setup: Setup, state: Village) -> int:
    starter = state.starter
    return opponent_of(setup, state, starter) if state.finished[starter] else starter


@kernel
def plants(farm: Farm) -> Cells:
    return farm.seeds | farm.sprouts | farm.mature


@kernel
def immature(farm: Farm) -> Cells:
    return farm.seeds | farm.sprouts


@kernel
def free_cells(setup: Setup, farm: Farm) -> Cells:
    return setup.land & ~plants(farm)


@kernel
def clear(farm: Farm, cells: Cells) -> None:
    farm.seeds &= ~cells
    farm.sprouts &= ~cells
    farm.mature &= ~cells
    farm.advanced &= ~cells


@kernel
def grow(farm: Farm, cells: Cells) -> None:
    farm.mature |= farm.sprouts & cells
    farm.sprouts = (farm.sprouts & ~cells) | (farm.seeds & cells)
    farm.seeds &= ~cells
