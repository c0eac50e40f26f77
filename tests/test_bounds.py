"""The largest of everything, with Numba checking every index."""

import pytest

import boardgame_envs as bg
from tests.helpers import python

MOST = 10_000
CROWDED = (
    "DSSSSSSSSC" + "T" * 22 + "\n" + ("." * 32 + "\n" + "T" * 32 + "\n") * 15 + "." * 31 + "N\n"
)
WINDING = "".join(
    ("D" + "." * 31 if row == 0 else "T" + "." * 30 + "N" if row == 30 else "." * 32) + "\n"
    if row % 2 == 0
    else ("-" * 31 + "." if row % 4 == 1 else "." + "-" * 31) + "\n"
    for row in range(32)
)
COUNTS = (
    "raccoon_speed human_speed boost_hexes raccoon_capacity start_poop poop_capacity poop_tokens"
)
LARGEST = {
    "trash_pandas": [
        {
            "board": CROWDED,
            "trash_to_win": 200,
            "max_rounds": MOST,
            **dict.fromkeys(COUNTS.split(), MOST),
        },
        {"board": CROWDED, "random_trash": True, "max_rounds": 3},
        {
            "board": WINDING,
            "trash_to_win": 1,
            "start_poop": 900,
            "poop_capacity": 900,
            "poop_tokens": 900,
        },
        {"board": "DTN\n", "trash_to_win": 1},
        {"board": "D\nT\nN\n", "trash_to_win": 1},
    ],
    "farming": [
        {
            **{"num_players": 8, "rows": 8, "cols": 8, "start_seeds": 64, "min_plants": 64},
            **dict.fromkeys(["goal", "max_seeds", "min_seeds", "basic_price", "max_rounds"], MOST),
            **{"start_money": MOST - 1, "harvest_group": 64, "pest_entry": "any_edge"},
        },
        {
            "num_players": 8,
            "rows": 8,
            "cols": 8,
            "max_seeds": 64,
            "basic_price": 2,
            "basic_floor": 2,
            "start_money": 900,
            "goal": MOST,
        },
        {
            "num_players": 8,
            "rows": 3,
            "cols": 3,
            "start_seeds": 0,
            "start_money": 0,
            "spinner": (1e308, 1e308, 1e-300),
        },
        {"num_players": 8},
    ],
}


def exercise(name):
    """Every compiled entry point, on each of a game's extremes."""
    for options in LARGEST[name]:
        game = bg.load_game(name, **options)
        for kind in ("planes", "vector"):
            batch = bg.Batch(game, 6, seed=0, observation=kind)
            batch.reset()
            for _ in range(1200):
                batch.step(batch.random_actions())
            batch.final_observations(len(game.agents) - 1)
        names = ["greedy", "mcts:3", "pretrained", "champion:40"]
        players = [bg.load_player(player, game, 0) for player in names]
        for index in range(6):
            state = batch.state(index)
            for step in range(24):
                state.observe(0, "planes"), state.observe(1, "vector"), state.action_mask()
                if state.current_player == bg.CHANCE:
                    state.apply(state.chance_outcomes()[-1][0])
                elif not state.is_over:
                    state.apply(players[step % len(players)].act(state))
        print("played")


@pytest.mark.parametrize("name", LARGEST)
def test_no_index_is_out_of_bounds(name):
    code = f"from tests.test_bounds import exercise; exercise({name!r})"
    assert python(code, NUMBA_BOUNDSCHECK="1").stdout.split() == ["played"] * len(LARGEST[name])


def test_the_bounds_check_would_notice():
    code = (
        "import boardgame_envs as bg; state = bg.load_game('trash_pandas').new_state(); "
        "state.position.position[0] = 10**6; state.observe(0, 'planes')"
    )
    assert "index is out of bounds" in python(code, check=False, NUMBA_BOUNDSCHECK="1").stderr
