"""Works out, once for a set of options, the shape of a land and where each roll can lead."""

import numpy as np

from boardgame_envs.games.farming import rules
from boardgame_envs.games.farming.cells import as_set, has
from boardgame_envs.games.farming.options import Setup
from boardgame_envs.games.farming.position import OFF_THE_LAND, WALK_DIE


def survey(setup: Setup) -> None:
    # Scaling down only what could overflow keeps ordinary probabilities exact.
    weights = np.array(setup.spinner, np.float64)
    setup.weather_weights = weights if 1e-100 < weights.max() < 1e100 else weights / weights.max()
    rain, dry, failure = setup.weather_weights
    setup.weather_odds = setup.weather_weights / (rain + dry + failure)
    setup.cells = setup.rows * setup.cols
    setup.last_cell, setup.last_seat = setup.cells - 1, setup.num_players - 1
    cells = np.arange(setup.cells)
    row, col = np.divmod(cells, setup.cols)
    from_rim_row = np.minimum(row, setup.rows - 1 - row)
    from_rim_col = np.minimum(col, setup.cols - 1 - col)
    rim = as_set(cells[(from_rim_row == 0) | (from_rim_col == 0)])
    setup.land, setup.far_row = as_set(cells), as_set(cells[row == 0])
    setup.entry = rim if setup.pest_entry == "any_edge" else setup.far_row
    setup.not_last_row = as_set(cells[row < setup.rows - 1])
    setup.not_last_col = as_set(cells[col < setup.cols - 1])
    setup.centrality = ((from_rim_row + from_rim_col) / 8).astype(np.float32)
    starts, rolls = (*cells, OFF_THE_LAND), range(1, WALK_DIE + 1)
    setup.pest_reach, setup.dog_reach = (
        np.array([[walk(setup, start, roll) for roll in rolls] for start in starts], np.int64)
        for walk in (rules.pest_walk, rules.dog_walk)
    )
    setup.pest_odds, setup.dog_odds = (
        np.asarray(np.mean(has(reach[..., None], cells), axis=1), np.float32)
        for reach in (setup.pest_reach, setup.dog_reach)
    )
