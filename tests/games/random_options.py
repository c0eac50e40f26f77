"""Games under random options, and what must hold in every position of them."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import boardgame_envs as bg

GAMES = ("trash_pandas", "farming")


def random_game(name: str, rng: np.random.Generator) -> bg.Game:
    """A short game, often with a cramped board or with options at their limits."""
    draw = {"trash_pandas": _trash_pandas_options, "farming": _farming_options}[name]
    while True:
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", ".*can be stranded")
                return bg.load_game(name, **draw(rng))
        except bg.BoardError:
            continue  # A random board may wall a base in, or lack room for random Trash.


def _between(rng: np.random.Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high + 1))


def _pick(rng: np.random.Generator, choices: Sequence[Any]) -> Any:
    return choices[rng.integers(len(choices))]


def _random_board(rng: np.random.Generator) -> str:
    rows, cols = _between(rng, 2, 6), _between(rng, 3, 7)
    extras = "S" * _pick(rng, [0, 1, 2, 3, 8]) + "C" * _between(rng, 0, 2)
    filler = "".join(rng.choice(list(".T-"), rows * cols, p=[0.7, 0.22, 0.08]))
    tiles = rng.permutation(list(("DNT" + extras + filler)[: rows * cols]))
    return "".join("".join(row) + "\n" for row in tiles.reshape(rows, cols))


def _trash_pandas_options(rng: np.random.Generator) -> dict[str, Any]:
    board = "park" if rng.random() < 0.15 else _random_board(rng)
    trash = 10 if board == "park" else board.count("T")
    start_poop = _between(rng, 0, 4)
    return {
        "board": board,
        "random_trash": rng.random() < 0.4,
        "trash_to_win": _between(rng, 1, min(trash, 5)),
        "raccoon_speed": _between(rng, 1, 6),
        "human_speed": _between(rng, 1, 3),
        "boost_hexes": _between(rng, 0, 3),
        "raccoon_capacity": _between(rng, 1, 6),
        "start_poop": start_poop,
        "poop_capacity": start_poop + _between(rng, 0, 2),
        "poop_tokens": start_poop + _between(rng, 0, 4),
        "max_rounds": _pick(rng, [1, 5, 15, 30]),
    }


def _farming_options(rng: np.random.Generator) -> dict[str, Any]:
    rows, cols = _pick(rng, [(3, 3), (8, 8), (_between(rng, 3, 8), _between(rng, 3, 8))])
    table = {
        "num_players": _pick(rng, [2, 2, 2, 3, 3, 4, 5, 6, 7, 8]),
        "spinner": _pick(rng, [(1, 1, 1), (4, 1, 1), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0, 2)]),
        "pest_entry": _pick(rng, ["far_row", "any_edge"]),
        "max_rounds": _pick(rng, [1, 4, 12, 25]),
    }
    if rng.random() < 0.15:
        return table | {"variant": "playtest_2", "rows": max(rows, 4), "cols": cols}
    money, max_seeds = _pick(rng, [0, 2, 6, 15, 40, 300]), _between(rng, 1, 5)
    price = _pick(rng, [0, 1, 3, 7, 7, 12, 300])
    return table | {
        "rows": rows,
        "cols": cols,
        "start_money": money,
        "goal": money + _pick(rng, [1, 20, 85, 5000]),
        "start_seeds": _pick(rng, [0, 1, 3, 3, 9]),
        "min_seeds": _between(rng, 0, min(max_seeds, 2)),
        "max_seeds": max_seeds,
        "min_plants": _pick(rng, [0, 0, 0, 4, 9]),
        "harvest_group": _pick(rng, [1, 1, 1, 2, 3, 9]),
        "basic_price": price,
        "basic_floor": max(0, price - _between(rng, 0, 2)),
        "advanced_crops": rng.random() < 0.8,
    }


def random_playthrough(game: bg.Game, rng: np.random.Generator) -> Iterator[bg.State]:
    """Every position of one game. Half its actions are greedy's, so that it gets somewhere."""
    state, greedy = game.new_state(), bg.load_player("greedy", game)
    while not state.is_over:
        yield state.clone()
        if state.current_player == bg.CHANCE:
            state.apply(_pick(rng, state.chance_outcomes())[0])
        else:
            is_greedy = rng.random() < 0.5
            state.apply(greedy.act(state) if is_greedy else _pick(rng, state.legal_actions()))
    yield state


def check_invariants(state: bg.State) -> None:
    """Assert what holds in every position that play from `new_state` can reach."""
    legal, outcomes = state.legal_actions(), state.chance_outcomes()
    assert bool(legal) == (state.current_player >= 0)
    assert legal == sorted(set(legal)) == np.flatnonzero(state.action_mask()).tolist()
    assert bool(outcomes) == (state.current_player == bg.CHANCE)
    assert not outcomes or abs(sum(chance for _, chance in outcomes) - 1) < 1e-9
    assert state.is_over == (state.current_player == bg.GAME_OVER)
    assert state.is_over or not state.truncated
    assert set(state.returns) <= {-1, 0, 1}
    assert 1 not in state.returns or (state.is_over and not state.truncated)
    check = {"trash_pandas": _check_trash_pandas, "farming": _check_farming}[state.game.name]
    check(state, state.to_dict(), state.game.options)


def _check_trash_pandas(state: bg.State, position: dict[str, Any], options: dict[str, Any]) -> None:
    board = options["board"].split()
    trash = len(position["trash"]) + sum(position["carrying"]) + sum(position["score"])
    printed = options["board"].count("T")
    assert trash < printed if position["phase"] == "scatter" else trash == printed
    poop = position["poop_held"] + len(position["poop"])
    assert 0 <= position["poop_held"] <= options["poop_capacity"]
    assert poop <= options["poop_tokens"]
    for load, limit in zip(position["carrying"], (1, 1, options["raccoon_capacity"]), strict=True):
        assert 0 <= load <= limit
    assert all(board[row][col] in ".T" for row, col in position["trash"] + position["poop"])
    for seat, (row, col) in enumerate(position["positions"]):
        if board[row][col] != "DDN"[seat]:
            assert board[row][col] in ".TS"
            assert position["positions"].count([row, col]) == 1
            assert [row, col] not in position["trash"]
            assert seat == 2 or [row, col] not in position["poop"]
    assert position["moves_left"] >= 0
    assert 1 <= position["round"] <= options["max_rounds"]
    assert (max(position["score"]) >= options["trash_to_win"]) == (1 in state.returns)


def _check_farming(state: bg.State, position: dict[str, Any], options: dict[str, Any]) -> None:
    players = position["players"]
    for player, reward in zip(players, state.returns, strict=True):
        assert player["money"] >= 0
        assert not (player["bankrupt"] and player["money"])
        assert options["basic_floor"] <= player["basic_price"] <= options["basic_price"]
        assert player["advanced_price"] in (6, 8, 10, 12)
        assert options["advanced_crops"] or not player["advanced_unlocked"]
        assert player["advanced_unlocked"] or all(p[2] == "basic" for p in player["plants"])
        assert len({(row, col) for row, col, *_ in player["plants"]}) == len(player["plants"])
        if player["has_left"]:
            assert (player["dog"], player["pest"], player["plants"], reward) == (None, None, [], -1)
        elif not state.is_over:
            assert reward == 0
    staying = [player for player in players if not player["has_left"]]
    assert len(staying) >= 2
    for player, opponent in zip(staying, staying[1:] + staying[:1], strict=True):
        assert player["pest"] is None or player["pest"] != opponent["dog"]
    assert state.returns.count(1) <= 1
    assert 0 <= position["round"] <= options["max_rounds"]
